package hold

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

var identity = bridge.Identity{Parts: []string{"namespace", "host", "key"}, Mutable: true}

type adapter struct{ bridge.ResourceBase }

// NewResource returns the resource baremetal_power_hold.
func NewResource() resource.Resource {
	return identity.Wrap(&adapter{bridge.NewResourceBase("power_hold")})
}

func (r *adapter) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[Model](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.spec(reader, r.Settings)
	}
}

func (r *adapter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, bridge.NewCreate[Model](ctx, req, resp))
}

func (r *adapter) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, bridge.NewUpdate[Model](ctx, req, resp))
}

func (r *adapter) apply(ctx context.Context, c *bridge.Change[Model]) {
	model, config := c.Planned, c.Planned.spec(c.Plan, r.Settings)
	if c.Diags.HasError() {
		return
	}
	permit := app.HoldPermit{Move: c.Plan.Unknown("host_uuid")}
	result := r.App.ApplyHold(ctx, config, bridge.PriorOf(c, Model.saved, r.Settings), permit, c.Timeout(model.Timeouts))
	if bridge.Show(c.Diags, result.Report); result.Save != app.SaveNothing {
		model.ID, model.HostUUID, model.PoweredOn = cmp.Or(model.ID, new(config.ID())), &result.State.HostUUID, result.State.PoweredOn
		c.Finish(ctx, model, result.State.Memory)
	}
}

func (r *adapter) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	before := bridge.LoadPrivate(ctx, req.Private, req.State, diags)
	if !reader.OK() || r.Client == nil {
		return
	}
	switch result := r.App.RefreshHold(ctx, model.saved(r.Settings, before), bridge.TimeoutOf(model.Timeouts, "read")); {
	case !bridge.Show(diags, result.Report):
	case result.Gone:
		resp.State.RemoveResource(ctx)
	default:
		model.PoweredOn = result.State.PoweredOn
		diags.Append(resp.State.Set(ctx, model)...)
		bridge.PrivateState{Memory: result.State.Memory}.Store(ctx, resp.Private, diags)
	}
}

func (r *adapter) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if state, reader := bridge.ReadConfig[Model](ctx, req.State, &resp.Diagnostics); reader.OK() {
		bridge.Show(&resp.Diagnostics, r.App.DestroyHold(ctx, state.saved(r.Settings, bridge.PrivateState{}), bridge.TimeoutOf(state.Timeouts, "delete")))
	}
}
