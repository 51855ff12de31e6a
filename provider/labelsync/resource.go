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

// Create saves no state after a failure. Terraform would taint a saved resource, and the next apply would begin with a
// destroy that may take the labels off every Node.
func (r *adapter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, req.Plan, "create", &resp.State, &resp.Diagnostics)
}

func (r *adapter) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, req.Plan, "update", &resp.State, &resp.Diagnostics)
}

func (r *adapter) apply(ctx context.Context, plan tfsdk.Plan, operation string, state *tfsdk.State, diags *diag.Diagnostics) {
	model, reader := bridge.ReadConfig[Model](ctx, plan, diags)
	sync := model.spec(reader)
	if reader.OK() && !bridge.Value(model.Paused) {
		r.patchNodes(ctx, sync, app.QuickLimit().Unless(bridge.TimeoutOf(model.Timeouts, operation)), diags)
	}
	if reader.OK() {
		model.ID, model.Drift = new(idOf(sync)), labelDrift{}
		diags.Append(state.Set(context.WithoutCancel(ctx), model)...)
	}
}

func (r *adapter) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	if !reader.OK() || bridge.Value(model.Paused) || r.Client == nil || r.Kubernetes == nil {
		return
	}
	sync, limit := model.spec(bridge.StateReader()), app.ReadLimit().Unless(bridge.TimeoutOf(model.Timeouts, "read"))
	ctx, cancel, ok := r.Begin(ctx, objectOf(sync), limit, diags)
	defer cancel()
	if !ok {
		return
	}
	comparison, cluster := compareLabels(ctx, r.Backend, sync, limit, diags)
	if cluster == nil {
		return
	}
	warnOfSkippedNodes(diags, sync, comparison)
	model.Drift = labelDrift{}
	for _, change := range comparison.Differing() {
		model.Drift[change.Node.Name] = change.Drift()
	}
	diags.Append(resp.State.Set(ctx, model)...)
}

func (r *adapter) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if state, reader := bridge.ReadConfig[Model](ctx, req.State, &resp.Diagnostics); reader.OK() && state.withdraws() {
		sync := state.spec(bridge.StateReader())
		sync.Withdraw = true
		r.patchNodes(ctx, sync, app.QuickLimit().Unless(bridge.TimeoutOf(state.Timeouts, "delete")), &resp.Diagnostics)
	}
}
