package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

func (r *dataImageResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var state dataImageModel
	seen := loadPrivate(ctx, req.Private, req.State, diags)
	if !req.State.Raw.IsNull() {
		state, _ = readConfig[dataImageModel](ctx, req.State, diags)
	}
	if req.Plan.Raw.IsNull() {
		want := existingImage(state.image(stateReader(), r.settings), state, seen)
		warnOfImagePlan(diags, want, want.RemovalGoal(), core.Foresee(want.RemovalGoal(), seen.observed()), false)
		return
	}

	config, reader := readConfig[dataImageModel](ctx, req.Config, diags)
	want := config.image(reader, r.settings)
	if !reader.ok() {
		return
	}
	plan := newPlanEditor(req, resp)
	defer plan.finish()
	plan.keep("id", "uid", "host_uuid", "attached")
	if req.State.Raw.IsNull() || seen.Node == nil || plan.changes("host") || reader.unknown("url", "install_id", "reboot") {
		plan.unknown("attached")
		if seen.Node == nil || plan.changes("host") {
			plan.unknown("id", "host_uuid")
		}
		checkVirtualMedia(diags, r.version(ctx, diags))
		if want.Reboot || reader.unknown("reboot") {
			warnOfPossibleReboot(diags, want.Host, req.State.Raw.IsNull())
		}
		if old := state.image(stateReader(), r.settings); old.Reboot && seen.Node != nil && (old.Host != want.Host || !want.Reboot && plan.changes("host")) {
			warnOfPossibleReboot(diags, old.Host, false)
		}
		return
	}

	want = existingImage(want, state, seen)
	changed, forecast := plan.changes(), core.Foresee(want.Goal(), seen.observed())
	if !forecast.Idle() && (!changed || plan.configHasUnknowns || forecast.Failure != nil || want.Attached(forecast.Seen) != value(state.Attached)) {
		plan.unknown("attached")
	}
	warnOfImagePlan(diags, want, want.Goal(), forecast, changed)
}

// checkVirtualMedia refuses an Ironic that is too old. A version of zero is not known yet, and passes.
func checkVirtualMedia(diags *diag.Diagnostics, version ironic.Version) {
	if version != 0 && version < ironic.VirtualMediaVersion {
		diags.AddError("This Ironic cannot attach a data image", fmt.Sprintf("That needs Ironic API %s, and this Ironic has %s. "+
			"Upgrade Ironic, or pass the data in the claim's user_data_wo.", ironic.VirtualMediaVersion, version))
	}
}

func warnOfPossibleReboot(diags *diag.Diagnostics, host spec.ID, certain bool) {
	subject, verb := "Host "+host.String(), " may"
	if host.Name == "" {
		subject = "A host"
	}
	if certain {
		verb = " will"
	}
	diags.AddWarning(subject+verb+" be rebooted for its data image",
		"With reboot = true, a running host is shut down while its medium is changed, and then powered on. No disk is erased. "+
			"The host of a claim in a group waits its turn.")
}

func warnOfImagePlan(diags *diag.Diagnostics, want dataimage.Spec, goal step.Goal, forecast core.Forecast, changed bool) {
	warnOfNotice(diags, goal, forecast.Outcome)
	switch {
	case forecast.Failure != nil:
		warnOfFailure(diags, forecast.Failure, changed)
		if want.Reboot {
			warnOfPossibleReboot(diags, want.Host, false) // the same apply may remove the obstacle
		}
	case forecast.Effect() != step.NoEffect:
		found := forecast.Seen.Run.Found
		turn := turnNote(found.BoundClaim().Rollout, found)
		diags.AddWarning("Host "+want.Host.String()+" will be "+powerOutcome(forecast)+" for its data image", stepList(forecast)+turn)
	}
}
