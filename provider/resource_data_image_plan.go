package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func (r *dataImageResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var prior *app.DataImage
	if seen := loadPrivate(ctx, req.Private, req.State, diags); !req.State.Raw.IsNull() {
		state, _ := readConfig[dataImageModel](ctx, req.State, diags)
		prior = new(state.saved(r.settings, seen))
	}
	if req.Plan.Raw.IsNull() {
		removal := value(prior).PlanDestroy()
		warnOfImagePlan(diags, value(prior).Spec, removal.Goal, removal.Forecast, removal.Refused)
		return
	}
	config, reader := readConfig[dataImageModel](ctx, req.Config, diags)
	want := config.image(reader, r.settings)
	if !reader.ok() {
		return
	}
	editor := newPlanEditor(req, resp)
	defer editor.finish()
	editor.keep("id", "uid", "host_uuid", "attached")
	diff := app.Diff{Changed: editor.changes(), Host: editor.changes("host"), Unknown: reader.unknown("url", "install_id", "reboot")}
	plan := r.app.PlanDataImage(ctx, want, prior, diff)
	show(diags, plan.Report)

	// attached and host_uuid carry the permit. An unknown argument may turn out unchanged, and then only drift is left to apply.
	if plan.Permit.Attach || editor.configHasUnknowns && plan.Forecast != nil && !plan.Forecast.Idle() {
		editor.unknown("attached")
	}
	if plan.Permit.Move {
		editor.unknown("id", "host_uuid")
	}
	if plan.Forecast != nil {
		warnOfImagePlan(diags, want, want.Goal(), *plan.Forecast, plan.Refused)
	} else if plan.Effect == step.Reboots || reader.unknown("reboot") {
		warnOfPossibleReboot(diags, want.Host, prior == nil)
	}
	if plan.RebootsFormerHost {
		warnOfPossibleReboot(diags, value(prior).Spec.Host, false)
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
	warnOfNotice(diags, goal, forecast.Outcome)
	switch {
	case forecast.Failure != nil:
		warnOfFailure(diags, forecast.Failure, refused)
		if want.Reboot {
			warnOfPossibleReboot(diags, want.Host, false) // the same apply may remove the obstacle
		}
	case forecast.Effect() != step.NoEffect:
		found := forecast.Seen.Run.Found
		turn := turnNote(found.BoundClaim().Rollout, found)
		diags.AddWarning("Host "+want.Host.String()+" will be "+powerOutcome(forecast)+" for its data image", stepList(forecast)+turn)
	}
}
