package dataimage

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (r *adapter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var prior *app.DataImage
	if seen := bridge.LoadPrivate(ctx, req.Private, req.State, diags); !req.State.Raw.IsNull() {
		state, _ := bridge.ReadConfig[Model](ctx, req.State, diags)
		prior = new(state.saved(r.Settings, seen))
	}
	if req.Plan.Raw.IsNull() {
		removal := bridge.Value(prior).PlanDestroy()
		warnOfImagePlan(diags, bridge.Value(prior).Spec, removal.Goal, removal.Forecast, removal.Refused)
		return
	}
	config, reader := bridge.ReadConfig[Model](ctx, req.Config, diags)
	want := config.Spec(reader, r.Settings)
	if !reader.OK() {
		return
	}
	editor := bridge.NewPlanEditor(req, resp)
	defer editor.Finish()
	editor.Keep("id", "uid", "host_uuid", "attached")
	diff := app.Diff{Changed: editor.Changes(), Host: editor.Changes("host"), Unknown: reader.Unknown("url", "install_id", "reboot")}
	plan := r.App.PlanDataImage(ctx, want, prior, diff)
	bridge.Show(diags, plan.Report)

	// attached and host_uuid carry the permit. An unknown argument may turn out unchanged, and then only drift is left to apply.
	if plan.Permit.Attach || editor.ConfigHasUnknowns && plan.Forecast != nil && !plan.Forecast.Idle() {
		editor.Unknown("attached")
	}
	if plan.Permit.Move {
		editor.Unknown("id", "host_uuid")
	}
	if plan.Forecast != nil {
		warnOfImagePlan(diags, want, want.Goal(), *plan.Forecast, plan.Refused)
	} else if plan.Effect == step.Reboots || reader.Unknown("reboot") {
		warnOfPossibleReboot(diags, want.Host, prior == nil)
	}
	if plan.RebootsFormerHost {
		warnOfPossibleReboot(diags, bridge.Value(prior).Spec.Host, false)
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

func warnOfImagePlan(diags *diag.Diagnostics, want dataimage.Spec, goal step.Goal, forecast core.Forecast, refused bool) {
	bridge.WarnOfNotice(diags, goal, forecast.Outcome)
	switch {
	case forecast.Failure != nil:
		bridge.WarnOfFailure(diags, forecast.Failure, refused)
		if want.Reboot {
			warnOfPossibleReboot(diags, want.Host, false) // the same apply may remove the obstacle
		}
	case forecast.Effect() != step.NoEffect:
		found := forecast.Seen.Run.Found
		turn := bridge.TurnNote(found.BoundClaim().Rollout, found)
		diags.AddWarning("Host "+want.Host.String()+" will be "+bridge.PowerOutcome(forecast)+" for its data image", bridge.StepList(forecast)+turn)
	}
}
