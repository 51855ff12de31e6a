package dataimage

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

var identity = bridge.Identity{Parts: []string{"namespace", "host"}, Mutable: true}

type adapter struct{ bridge.ResourceBase }

func NewResource() resource.Resource {
	return identity.Wrap(&adapter{bridge.NewResourceBase("data_image")})
}

func (r *adapter) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[Model](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.Spec(reader, r.Settings)
	}
}

func (r *adapter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, bridge.NewCreate[Model](ctx, req, resp))
}

func (r *adapter) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	prior := model.saved(r.Settings, bridge.LoadPrivate(ctx, req.Private, req.State, diags))
	if !reader.OK() || r.Client == nil {
		return
	}
	if result := r.App.RefreshDataImage(ctx, prior, bridge.TimeoutOf(model.Timeouts, "read")); bridge.Show(diags, result.Report) {
		model.Attached = &result.State.Attached
		diags.Append(resp.State.Set(ctx, model)...)
		bridge.PrivateState{Memory: result.State.Memory}.Store(ctx, resp.Private, diags)
	}
}

func (r *adapter) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, bridge.NewUpdate[Model](ctx, req, resp))
}

func (r *adapter) apply(ctx context.Context, c *bridge.Change[Model]) {
	model, config := c.Planned, c.Planned.Spec(c.Plan, r.Settings)
	if c.Diags.HasError() {
		return
	}
	permit := app.DataImagePermit{Attach: c.Plan.Unknown("attached"), Move: c.Plan.Unknown("host_uuid")}
	result := r.App.ApplyDataImage(ctx, config, bridge.PriorOf(c, Model.saved, r.Settings), permit, c.Timeout(model.Timeouts))
	if bridge.Show(c.Diags, result.Report); result.Save == app.SaveNothing {
		return
	}
	if result.Failed() && !c.Creates {
		model = c.Prior // so that the next plan shows the same changes
	}
	next := result.State
	if permit.Move {
		model.ID, model.Host = new(next.Spec.Host.String()), c.Planned.Host
	}
	model.UID, model.HostUUID, model.Attached = &next.UID, &next.HostUUID, &next.Attached
	c.Finish(ctx, model, next.Memory)
}

func (r *adapter) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	if prior := state.saved(r.Settings, bridge.LoadPrivate(ctx, req.Private, req.State, diags)); reader.OK() {
		bridge.Show(diags, r.App.DestroyDataImage(ctx, prior, bridge.TimeoutOf(state.Timeouts, "delete")))
	}
}

func (r *adapter) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	result := r.App.ImportDataImage(ctx, req.ID)
	if !bridge.Show(diags, result.Report) {
		return
	}
	state, host := result.State, result.State.Spec.Host.String()
	for name, text := range map[string]*string{
		"id": &host, "uid": &state.UID, "host": &host, "host_uuid": &state.HostUUID,
		"url": bridge.OrNull(state.Spec.URL), "install_id": bridge.OrNull(state.Spec.InstallID),
	} {
		diags.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
	}
	diags.Append(resp.State.SetAttribute(ctx, path.Root("reboot"), state.Spec.Reboot)...)
	bridge.PrivateState{Memory: state.Memory}.Store(ctx, resp.Private, diags)
}
