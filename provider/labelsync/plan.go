package labelsync

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// ModifyPlan always plans drift as empty. The plan then depends on the configuration alone, and so is the same when
// Terraform makes it again at apply, whatever has happened to hosts and Nodes since.
func (r *adapter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		state, _ := bridge.ReadConfig[Model](ctx, req.State, diags)
		bridge.Show(diags, state.sync(bridge.StateReader()).PlanDestroy())
		return
	}
	config, reader := bridge.ReadConfig[Model](ctx, req.Config, diags)
	sync := config.sync(reader)
	if !reader.OK() {
		return
	}
	plan := bridge.NewPlanEditor(req, resp)
	if plan.Unknown("id"); !reader.Unknown("prefixes") {
		plan.Set("id", new(app.LabelSyncID(sync.Spec)))
	}
	plan.Finish()
	diags.Append(resp.Plan.SetAttribute(ctx, path.Root("drift"), labelDrift{})...)

	scope := []string{"prefixes", "namespace", "label_selector", "paused"}
	diff := app.LabelSyncDiff{Prefixes: plan.Changes("prefixes"), Scope: plan.Changes(scope...), Unknown: reader.Unknown(scope...)}
	bridge.Show(diags, r.App.PlanLabelSync(ctx, sync, diff))
}
