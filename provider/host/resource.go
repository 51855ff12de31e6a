package host

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

var identity = bridge.Identity{Parts: []string{"namespace", "name"}, Node: "uuid", Mutable: true}

type adapter struct{ bridge.ResourceBase }

// NewResource returns the resource baremetal_host.
func NewResource() resource.Resource {
	return identity.Wrap(&adapter{bridge.NewResourceBase("host")})
}

func (r *adapter) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config, reader := bridge.ReadConfig[Model](ctx, req.Config, &resp.Diagnostics)
	if !reader.OK() {
		return
	}
	if err := ironic.CheckSize(config.Spec(reader, r.Settings)); err != nil && reader.OK() {
		resp.Diagnostics.AddError("The host's settings are too large", spec.Capitalise(err.Error())+".")
	}
}

// PermitOf reads the permit from a plan. The plan allows a RAID change or a test of the disks by leaving raid_id unknown,
// and an erase by leaving last_erase unknown.
func PermitOf(plan *bridge.Reader) app.HostPermit {
	return app.HostPermit{RAID: plan.Unknown("raid_id"), Erase: plan.Unknown("last_erase")}
}

func (r *adapter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, bridge.NewCreate[Model](ctx, req, resp))
}

func (r *adapter) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, bridge.NewUpdate[Model](ctx, req, resp))
}

func (r *adapter) apply(ctx context.Context, c *bridge.Change[Model]) {
	config, permit := c.Config.Spec(c.Reader, r.Settings), PermitOf(c.Plan)
	if c.Diags.HasError() {
		return
	}
	result := r.App.ApplyHost(ctx, config, bridge.PriorOf(c, Model.saved, r.Settings), permit, c.Timeout(c.Config.Timeouts))
	model, n := c.Planned, result.Seen.Node
	bridge.Show(c.Diags, result.Report)
	if warnOfShortfall(c.Diags, n); !result.Failed() {
		warnOfFailedBurnIn(c.Diags, n)
	}
	warnOfMACs(c.Diags, n)
	warnOfArchitecture(c.Diags, n)
	if result.Save == app.SaveNothing {
		return
	}
	model.setID(config.ID)
	failedUpdate := result.Failed() && !c.Creates
	if failedUpdate {
		model = c.Prior // so that the next plan shows the same changes
	}
	if failedUpdate || permit.RAID {
		model.ObserveRAID(n)
	}
	if c.Creates {
		model.UUID = &result.State.UUID
	} else {
		model.StatusModel, model.LastErase = c.Prior.StatusModel, c.Prior.LastErase
		model.observeErase(n)
	}
	if n != nil {
		model.StatusModel = NewStatus(n, result.InstallFailure)
	}
	c.Finish(ctx, model, result.State.Memory)
}

func (r *adapter) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	before := bridge.LoadPrivate(ctx, req.Private, req.State, diags)
	if !reader.OK() || r.Client == nil {
		return
	}
	prior := model.saved(r.Settings, before)
	if model.ID == nil {
		prior.Spec.ID = spec.ID{} // an import has no id yet, so errors name the node's UUID
	}
	result := r.App.RefreshHost(ctx, prior, bridge.TimeoutOf(model.Timeouts, "read"))
	if !bridge.Show(diags, result.Report) {
		return
	}
	seen := result.Seen
	switch n := seen.Node; {
	case result.Gone, n == nil && model.ID == nil: // the latter's node was deleted between the import and its refresh
		resp.State.RemoveResource(ctx)
		return
	case n == nil:
		model.set(node.MissingStatus(node.ProvisioningState(bridge.Value(model.ProvisioningState))))
		model.PoweredOn = nil
	default:
		if model.ID == nil {
			model.describe(n, *seen.Ports, r.Settings)
		} else if result.ShowsDrift {
			model.refresh(n, *seen.Ports, r.Settings)
			model.refreshSettings(seen)
		} else if !r.App.OwnedByAnother(n) {
			model.Paused = new(n.HostRecord().Paused)
		}
		model.ObserveRAID(n)
		model.observeErase(n)
		hardware := model.Hardware
		if model.StatusModel = NewStatus(n, result.InstallFailure); n.Host == nil {
			model.Hardware = hardware
		}
		r.warnOfTwin(diags, n)
	}
	diags.Append(tfvalue.Set(ctx, &resp.State, model)...)
	bridge.PrivateState{Memory: result.State.Memory}.WithoutHardwareOf(resp.State).Store(ctx, resp.Private, diags)
}

func (r *adapter) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	if prior := state.saved(r.Settings, bridge.LoadPrivate(ctx, req.Private, req.State, diags)); reader.OK() {
		bridge.Show(diags, r.App.DestroyHost(ctx, prior, bridge.TimeoutOf(state.Timeouts, "delete")))
	}
}
