package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func reportFailure(diags *diag.Diagnostics, failure *step.Failure) {
	diags.AddError(failure.Summary(), failure.Detail())
}

func reportError(ctx context.Context, diags *diag.Diagnostics, object, step string, err error) {
	failure := core.Explain(ctx, step, err)
	failure.Object = object
	reportFailure(diags, failure)
}

// warnOfNotice names the object in the summary, because Terraform shows only one warning for each summary.
func warnOfNotice(diags *diag.Diagnostics, goal step.Goal, outcome core.Outcome) {
	if outcome.Notice != "" {
		diags.AddWarning(spec.Capitalise(goal.Object)+": the machine is left as it is", outcome.Notice)
	}
}

func warnOfOwnParent(diags *diag.Diagnostics, node *node.Node) {
	if node != nil && node.OwnParent {
		diags.AddWarning("Ironic has made a node its own parent",
			"Node "+node.Label()+" has itself as parent_node. Debian's build of Ironic 29.0.5 does this to every node that is "+
				"updated. The provider works around it, but Ironic hides such nodes from other clients' listings and no longer "+
				"checks their power. Run an Ironic without this fault.")
	}
}

// warnOfFailure fails the plan only for a change that cannot work, so that one host's trouble blocks no other's plan.
func warnOfFailure(diags *diag.Diagnostics, failure *step.Failure, changed bool) {
	if failure.Kind == step.Invalid && changed {
		reportFailure(diags, failure)
		return
	}
	diags.AddWarning(failure.Summary(), "As things stand, apply will stop here. "+failure.Detail())
}

func powerOutcome(forecast core.Forecast) string {
	switch {
	case forecast.Effect() == step.Reboots:
		return "rebooted"
	case forecast.Seen.Node.Power == node.PowerOff:
		return "powered off"
	}
	return "powered on"
}

// stepList says what a run that erases nothing does to the machine and its node.
func stepList(forecast core.Forecast) string {
	var actions []string
	for _, taken := range forecast.Steps {
		if action := describeWrite(taken.Action); action != "" && !slices.Contains(actions, action) {
			actions = append(actions, action)
		}
	}
	if len(actions) == 0 {
		return "Apply will bring its record up to date. No disk is erased."
	}
	return "Apply will: " + strings.Join(actions, ", ") + ". No disk is erased."
}

var (
	powerActions = map[node.PowerState]string{
		node.PowerOn: "power it on", node.PowerOff: "cut its power", node.SoftPowerOff: "shut its system down",
		node.Reboot: "reset it", node.SoftReboot: "have its system restart",
	}
	verbActions = map[node.Verb]string{
		node.Inspect: "inspect the hardware", node.Adopt: "adopt the running system", node.Undeploy: "shut its system down",
		node.Abort: "abort what Ironic is doing",
	}
)

// describeWrite is empty for the provider's own book-keeping.
func describeWrite(action step.Action) string {
	switch w := action.(type) {
	case step.SetPower:
		return powerActions[w.Target]
	case step.SetState:
		if w.Verb == node.Clean || w.Verb == node.Service {
			return "boot the deploy ramdisk to " + w.Steps.Name()
		}
		return verbActions[w.Verb]
	case step.InsertMedium:
		return "attach the image"
	case step.EjectMedium:
		return "eject the data image"
	case step.CreateNode:
		return "register it"
	case step.CreatePort, step.DeletePort, step.EnablePXE:
		return "update its ports in Ironic"
	case step.UpdateNode:
		if w.Host, w.Claim, w.DataImage, w.InstanceUUID = nil, nil, nil, nil; !spec.Same(w, step.UpdateNode{}) {
			return "update its settings in Ironic"
		}
	}
	return ""
}
