package rescue

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func warnOfApply(ctx context.Context, b *bridge.Backend, plan bridge.PlannedAttachment[rescue.Spec]) {
	diags, want := plan.Config.Diags, plan.Want
	if plan.Prior == nil {
		warnOfNewRescue(ctx, b, want, diags)
		return
	}
	mayBeRebooted := hostSubject(want.Host) + " may be rebooted into a rescue system"
	if plan.Forecast == nil {
		diags.AddWarning(mayBeRebooted, "That depends on values that are known only during apply. "+noDiskWritten)
		return
	}
	bridge.WarnOfNotice(diags, want.Goal(), plan.Forecast.Outcome)
	switch {
	case plan.Failure != nil:
		bridge.WarnOfFailure(diags, plan.Failure, plan.Refused)
		diags.AddWarning(mayBeRebooted, "That happens if the obstacle is gone by then. "+noDiskWritten)
	case plan.Effect != step.NoEffect:
		warnOfRescue(diags, want, plan.Prior.Memory.Node)
	}
}

const noDiskWritten = "No disk is written."

func hostSubject(host spec.ID) string {
	if host.Name == "" {
		return "A host"
	}
	return "Host " + host.String()
}

// warnOfNewRescue looks at the host if it is known, to say whose system goes down and what stands in the way.
func warnOfNewRescue(ctx context.Context, b *bridge.Backend, want rescue.Spec, diags *diag.Diagnostics) {
	var n *node.Node
	if want.Host.Name != "" && b.Version(ctx, diags) != 0 {
		ctx, cancel := context.WithTimeout(ctx, app.ReadLimit().FirstAnswer)
		defer cancel()
		n, _ = b.Client.Node(ctx, want.Host.NodeName()) // only a warning depends on it, and apply reports the error
	}
	warnOfRescue(diags, want, n)
	// Forecast only for a host that runs its system. A host in rescue may be in the rescue that this plan replaces, and
	// a host with no system may get one in the same apply.
	if n != nil && n.State.Running() && !n.InRescue() {
		want.UID = "planned"
		if failure := core.Foresee(want.Goal(), step.Observed{Node: n.TenantView()}).Failure; failure != nil {
			bridge.WarnOfFailure(diags, failure, false)
		}
	}
}

func warnOfRescue(diags *diag.Diagnostics, want rescue.Spec, n *node.Node) {
	system, into := "Its installed system", "Ironic's rescue ramdisk"
	if n != nil && n.Consumer() != "" {
		system = "The system of " + n.Consumer()
	}
	if want.Kind == node.RescueByISO {
		into = "a rescue ISO"
	}
	detail := system + " is down until the rescue is destroyed. " + noDiskWritten
	if n != nil && n.DataImage != nil && (want.Kind == node.RescueByISO || strings.HasSuffix(n.Interfaces["boot"], "virtual-media")) {
		detail += " The rescue needs the virtual CD drive, and may take the data image out."
	}
	diags.AddWarning(hostSubject(want.Host)+" will be rebooted into "+into, detail+bridge.Paragraph(rescueCaveats(want, n)))
}

func rescueCaveats(want rescue.Spec, n *node.Node) (sentences []string) {
	if n == nil {
		return nil
	}
	rollout := n.BoundClaim().Rollout
	if name := rollout.Group.Name; name != "" {
		sentences = append(sentences, "A rescue does not wait for its turn in group "+name+", where the member counts as unavailable until the rescue is destroyed.")
	}
	if !rollout.Drain.IsZero() {
		sentences = append(sentences, "Its Kubernetes Node is not drained.")
	}
	if want.Kind == node.RescueByRamdisk && n.HasRescueRamdisk() && n.Interfaces["boot"] == "redfish-virtual-media" {
		sentences = append(sentences, "The host boots by virtual media, where the ramdisk needs a recent Ironic with fast track on. "+
			"On any other, apply fails and leaves the host on its installed system. An iso_url works there.")
	}
	return sentences
}
