package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

type hostResource struct{ resourceBase }

var (
	_ resource.ResourceWithValidateConfig = (*hostResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*hostResource)(nil)
	_ resource.ResourceWithImportState    = (*hostResource)(nil)
)

func newHostResource() resource.Resource { return &hostResource{resourceBase{&backend{}, "host"}} }

func (r *hostResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config, reader := readConfig[hostModel](ctx, req.Config, &resp.Diagnostics)
	if !reader.ok() {
		return
	}
	if err := ironic.CheckSize(config.host(reader, r.settings)); err != nil && reader.ok() {
		resp.Diagnostics.AddError("The host's settings are too large", spec.Capitalise(err.Error())+".")
	}
	if reader.ok() {
		reader.warnOfYAML("preprovisioning_network_data", config.NetworkData)
	}
}

// saved is the host that this state and private state describe.
func (m hostModel) saved(s settings, private privateState) app.Host {
	return app.Host{Spec: m.host(stateReader(), s), UUID: value(m.UUID), Manager: value(m.Manager), Memory: private.Memory}
}

// hostPermit reads the permit back from the values that the plan left unknown.
func hostPermit(plan *configReader) app.HostPermit {
	return app.HostPermit{RAID: plan.unknown("raid_id"), Erase: plan.unknown("last_erase")}
}

func (r *hostResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, newCreate[hostModel](ctx, req, resp))
}

func (r *hostResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, newUpdate[hostModel](ctx, req, resp))
}

func (r *hostResource) apply(ctx context.Context, c *change[hostModel]) {
	config, permit := c.config.host(c.reader, r.settings), hostPermit(c.plan)
	if c.diags.HasError() {
		return
	}
	result := r.app.ApplyHost(ctx, config, priorOf(c, hostModel.saved, r.settings), permit, c.timeout(c.config.Timeouts))
	model, n := c.planned, result.Seen.Node
	show(c.diags, result.Report)
	if warnOfBootMAC(c.diags, n); result.Save == app.SaveNothing {
		return
	}
	model.setID(config.ID)
	failedUpdate := result.Failed() && !c.creates
	if failedUpdate {
		model = c.prior // so that the next plan shows the same changes
	}
	if failedUpdate || permit.RAID {
		model.observeRAID(n)
	}
	if c.creates {
		model.UUID = &result.State.UUID
	} else {
		model.hostStatusModel, model.LastErase = c.prior.hostStatusModel, c.prior.LastErase
		model.observeErase(n)
	}
	if n != nil {
		model.hostStatusModel = newHostStatus(n, result.InstallFailure)
	}
	c.finish(ctx, model, result.State.Memory)
}

func (r *hostResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[hostModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, req.State, diags)
	if !reader.ok() || r.client == nil {
		return
	}
	prior := model.saved(r.settings, before)
	if model.ID == nil {
		prior.Spec.ID = spec.ID{} // in the middle of an import, errors name the node
	}
	result := r.app.RefreshHost(ctx, prior, timeoutOf(model.Timeouts, "read"))
	if !show(diags, result.Report) {
		return
	}
	seen := result.Seen
	switch n := seen.Node; {
	case n == nil && model.ID == nil:
		resp.State.RemoveResource(ctx) // deleted in the middle of its import
		return
	case n == nil:
		model.set(node.MissingStatus(node.ProvisioningState(value(model.ProvisioningState))))
		model.PoweredOn = nil
	default:
		if model.ID == nil {
			model.describe(n, *seen.Ports, r.settings)
		} else if result.ShowsDrift {
			model.refresh(n, *seen.Ports, r.settings)
			model.refreshSettings(seen)
		} else if !r.app.OwnedByAnother(n) {
			model.Paused = new(n.HostRecord().Paused)
		}
		model.observeRAID(n)
		model.observeErase(n)
		hardware := model.Hardware
		if model.hostStatusModel = newHostStatus(n, result.InstallFailure); n.Host == nil {
			model.Hardware = hardware
		}
		r.warnOfTwin(diags, n)
	}
	diags.Append(tfvalue.Set(ctx, &resp.State, model)...)
	privateState{Memory: result.State.Memory}.beside(resp.State).store(ctx, resp.Private, diags)
}

func (r *hostResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := readConfig[hostModel](ctx, req.State, diags)
	if prior := state.saved(r.settings, loadPrivate(ctx, req.Private, req.State, diags)); reader.ok() {
		show(diags, r.app.DestroyHost(ctx, prior, timeoutOf(state.Timeouts, "delete")))
	}
}

func (r *hostResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	result := r.app.ImportHost(ctx, req.ID)
	if !show(diags, result.Report) {
		return
	}
	// Read, which follows, fills in the rest.
	id := result.State.Spec.ID
	diags.Append(resp.State.SetAttribute(ctx, path.Root("uuid"), result.State.UUID)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("namespace"), id.Namespace)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("name"), id.Name)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("hardware"), newHardwareModel(result.Hardware))...)
	privateState{Memory: result.State.Memory}.store(ctx, resp.Private, diags)
}
