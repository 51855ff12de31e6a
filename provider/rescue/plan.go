package rescue

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (r *adapter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var prior app.Rescue
	if seen := bridge.LoadPrivate(ctx, req.Private, req.State, diags); !req.State.Raw.IsNull() {
		state, _ := bridge.ReadConfig[Model](ctx, req.State, diags)
		prior = state.saved(r.Settings, seen)
	}
	if req.Plan.Raw.IsNull() {
		warnOfEndOfRescue(diags, prior)
		return
	}
	config, reader := bridge.ReadConfig[Model](ctx, req.Config, diags)
	want := config.Spec(reader, r.Settings)
	if !reader.OK() {
		return
	}
	if req.State.Raw.IsNull() {
		bridge.Show(diags, r.App.PlanRescue(ctx, want, nil, app.Diff{}).Report)
		r.warnOfNewRescue(ctx, want, diags)
		return
	}

	editor := bridge.NewPlanEditor(req, resp)
	editor.Keep("id", "uid", "host_uuid", "active")
	diff := app.Diff{Changed: editor.Changes(), Host: editor.Changes("host"), Unknown: reader.Unknown("iso_url", "password_wo_version")}
	plan := r.App.PlanRescue(ctx, want, &prior, diff)
	if plan.Replaces {
		// Terraform plans the new rescue next, but does not plan the old one's destroy.
		resp.RequiresReplace.Append(path.Root("host"), path.Root("iso_url"))
		warnOfEndOfRescue(diags, prior)
		return
	}
	if plan.Permit.Boot {
		editor.Unknown("active")
	}
	if plan.Permit.Move {
		editor.Unknown("id", "uid", "host_uuid")
	}
	editor.Finish()
	if plan.Forecast == nil {
		diags.AddWarning(hostSubject(want.Host)+" may be rebooted into a rescue system", "That depends on values that are known only during apply. "+noDiskWritten)
		return
	}
	bridge.WarnOfNotice(diags, want.Goal(), plan.Forecast.Outcome)
	switch {
	case plan.Failure != nil:
		bridge.WarnOfFailure(diags, plan.Failure, plan.Refused)
		diags.AddWarning(hostSubject(want.Host)+" may be rebooted into a rescue system", "That happens if the obstacle is gone by then. "+noDiskWritten)
	case plan.Effect != step.NoEffect:
		warnOfRescue(diags, want, prior.Memory.Node)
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
func (r *adapter) warnOfNewRescue(ctx context.Context, want rescue.Spec, diags *diag.Diagnostics) {
	var n *node.Node
	if want.Host.Name != "" && r.Version(ctx, diags) != 0 {
		ctx, cancel := context.WithTimeout(ctx, app.ReadLimit().FirstAnswer)
		defer cancel()
		n, _ = r.Client.Node(ctx, want.Host.NodeName()) // only a warning depends on it, and apply reports the error
	}
	warnOfRescue(diags, want, n)
	// A host that is in rescue may be this resource's own, which the plan replaces. One with no system may be about to get it.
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

func warnOfEndOfRescue(diags *diag.Diagnostics, prior app.Rescue) {
	plan := prior.PlanDestroy()
	old, forecast := prior.Spec, plan.Forecast
	bridge.WarnOfNotice(diags, plan.Goal, forecast.Outcome)
	detail := "Whatever the rescue system has not saved to a disk is lost. " + noDiskWritten
	switch after := forecast.Seen.Node; {
	case forecast.Failure != nil:
		bridge.WarnOfFailure(diags, forecast.Failure, false)
	case forecast.Effect() == step.NoEffect:
	case after.Power != node.PowerOn:
		diags.AddWarning(hostSubject(old.Host)+" will leave its rescue system and be powered off", detail)
	default:
		if image := after.DataImage; image != nil && (!rescue.CanRestore(image) || image.Reboot && old.Kind != node.RescueByISO) {
			detail += " If the rescue took the data image out, the next apply of that baremetal_data_image attaches it again."
		}
		diags.AddWarning(hostSubject(old.Host)+" will be rebooted into its installed system", detail)
	}
}
