package labelsync

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

var identity = bridge.Identity{Parts: []string{"prefixes"}, Mutable: true}

type adapter struct{ bridge.ResourceBase }

// NewResource returns the resource baremetal_node_labels.
func NewResource() resource.Resource {
	return identity.Wrap(&adapter{bridge.NewResourceBase("node_labels")})
}

func (r *adapter) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[Model](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.spec(reader)
	}
}

func (r *adapter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, req.Plan, "create", &resp.State, &resp.Diagnostics)
}

func (r *adapter) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, req.Plan, "update", &resp.State, &resp.Diagnostics)
}

func (r *adapter) apply(ctx context.Context, plan tfsdk.Plan, operation string, state *tfsdk.State, diags *diag.Diagnostics) {
	model, reader := bridge.ReadConfig[Model](ctx, plan, diags)
	sync := model.sync(reader)
	if !reader.OK() {
		return
	}
	applied := r.App.ApplyLabelSync(ctx, sync, bridge.TimeoutOf(model.Timeouts, operation))
	if bridge.Show(diags, applied.Report); applied.Save != app.SaveNothing {
		model.ID, model.Drift = new(app.LabelSyncID(sync.Spec)), applied.State.Drift
		diags.Append(state.Set(context.WithoutCancel(ctx), model)...)
	}
}

func (r *adapter) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	if !reader.OK() {
		return
	}
	refreshed := r.App.RefreshLabelSync(ctx, model.sync(bridge.StateReader()), bridge.TimeoutOf(model.Timeouts, "read"))
	if bridge.Show(diags, refreshed.Report) {
		model.Drift = refreshed.State.Drift
		diags.Append(resp.State.Set(ctx, model)...)
	}
}

func (r *adapter) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if state, reader := bridge.ReadConfig[Model](ctx, req.State, &resp.Diagnostics); reader.OK() {
		bridge.Show(&resp.Diagnostics, r.App.DestroyLabelSync(ctx, state.sync(bridge.StateReader()), bridge.TimeoutOf(state.Timeouts, "delete")))
	}
}
