package hold

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (r *adapter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		r.SupplyChanges.Store(true)
		state, _ := bridge.ReadConfig[Model](ctx, req.State, diags)
		prior := state.saved(r.Settings, bridge.LoadPrivate(ctx, req.Private, req.State, diags))
		warnOfDestroy(diags, prior)
		return
	}
	config, reader := bridge.ReadConfig[Model](ctx, req.Config, diags)
	want := config.spec(reader, r.Settings)
	editor := bridge.NewPlanEditor(req, resp)
	defer editor.Finish()
	if req.State.Raw.IsNull() {
		editor.SetActions(app.PlanHold(nil, app.Diff{}).Actions, true)
	} else {
		state, _ := bridge.ReadConfig[Model](ctx, req.State, diags)
		editor.Keep("id", "host_uuid", "powered_on", bridge.PlannedActionsName)
		prior := state.saved(r.Settings, bridge.LoadPrivate(ctx, req.Private, req.State, diags))
		plan := app.PlanHold(&prior, app.Diff{Changed: editor.Changes(), Host: editor.Changes("host")})
		if plan.Acts {
			editor.SetActions(plan.Actions, !reader.Unknown("host"))
		}
		if editor.Changes("key") {
			editor.Unknown("id")
		}
		if plan.Permit.Move {
			editor.Unknown("id", "host_uuid")
		}
		if plan.Effect == step.NoEffect {
			return
		}
		editor.Unknown("powered_on")
	}
	if reader.OK() && !reader.Unknown("host", "key") {
		detail := "It stays off for as long as hold \"" + want.Key + "\" exists."
		if req.State.Raw.IsNull() {
			detail += " " + bridge.CreateFirstNote // a tainted hold is planned as a new one
		}
		diags.AddWarning("Host "+want.Host.String()+" will be powered off", detail)
	}
}
