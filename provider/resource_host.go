package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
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

// existingHost adds to the configuration's spec what only state and private state know.
func existingHost(want host.Spec, state hostModel, private privateState) host.Spec {
	want.UUID, want.Prior, want.KnownMissing = value(state.UUID), private.hostRecord(), private.Node == nil
	want.KnownParked = private.Node != nil && private.Node.LeftWithData()
	want.ID = spec.ID{Namespace: cmp.Or(want.ID.Namespace, value(state.Namespace)), Name: cmp.Or(want.ID.Name, value(state.Name))}
	want.Manager, want.JustImported = cmp.Or(want.Manager, value(state.Manager)), private.justImported()
	return want
}

func (r *hostResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, newCreate[hostModel](ctx, req, resp))
}

func (r *hostResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, newUpdate[hostModel](ctx, req, resp))
}

func (r *hostResource) apply(ctx context.Context, c *change[hostModel]) {
	want, finish := allowRAID(c.config.host(c.reader, r.settings), c.plan), r.finishCreate
	if !c.creates {
		want, finish = allowErase(existingHost(want, c.prior, c.priorPrivate), c.plan), r.finishUpdate
	}
	limit := c.limit(eraseLimit(want.Permit, c.priorPrivate.Node), c.config.Timeouts)
	r.drive(ctx, want.Goal(), limit, c.diags, func(ctx context.Context, seen step.Observed, failure *step.Failure) {
		finish(ctx, c, want, seen, failure)
		warnOfBootMAC(c.diags, seen.Node)
	})
}

func (r *hostResource) finishCreate(ctx context.Context, c *change[hostModel], want host.Spec, seen step.Observed, failure *step.Failure) {
	model, n := c.planned, seen.Node
	if failure != nil {
		begun := n != nil && n.HostRecord().Manager == want.Manager && n.Host.Unfinished
		valuable := begun && n.Host.Preparation.HasResults()
		if !failedCreate(c.diags, failure, begun, valuable, step.ImportBlock("baremetal_host", want.ID.Name, want.ID.String())) {
			return
		}
	}
	model.setID(want.ID)
	model.UUID, model.hostStatusModel = &n.UUID, r.hostStatus(ctx, n, n)
	if want.Permit.Loss.Erases() {
		model.observeRAID(n)
	}
	c.save(ctx, model)
	c.savePrivate(ctx, privateState{}.ofHost(seen, r.manager))
}

func (r *hostResource) finishUpdate(ctx context.Context, c *change[hostModel], want host.Spec, seen step.Observed, failure *step.Failure) {
	model := c.planned
	model.setID(want.ID)
	if failure != nil {
		reportFailure(c.diags, failure)
		model = c.prior // so that the next plan shows the same changes
		r.client.StopAwaitingMachine(want.UUID)
	}
	if failure != nil || want.Permit.Loss.Erases() {
		model.observeRAID(seen.Node)
	}
	model.hostStatusModel, model.LastErase = c.prior.hostStatusModel, c.prior.LastErase
	model.observeErase(seen.Node)
	if seen.Node != nil {
		model.hostStatusModel = r.hostStatus(ctx, seen.Node, seen.Node)
		seen.Ports, seen.PortGroups = cmp.Or(seen.Ports, c.priorPrivate.Ports), cmp.Or(seen.PortGroups, c.priorPrivate.PortGroups)
		c.savePrivate(ctx, c.priorPrivate.ofHost(seen, r.manager).updatedFrom(c.priorPrivate, failure))
	}
	c.save(ctx, model)
}

func (r *hostResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[hostModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, req.State, diags)
	if !reader.ok() || r.client == nil {
		return
	}
	object := "host " + cmp.Or(value(model.ID), value(model.UUID))
	ctx, cancel, ok := r.begin(ctx, object, readLimit.configured(model.Timeouts, "read"), diags)
	defer cancel()
	if !ok {
		return
	}
	seen, err := r.observeHost(ctx, value(model.UUID))
	if err == nil {
		seen.BIOS, err = r.observeBIOS(ctx, model.preparationModel, seen.Node)
	}
	if err != nil {
		reportError(ctx, diags, object, "refresh", err)
		return
	}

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
		} else if n.Paused() && !r.ownedByAnother(n) {
			model.Paused = new(n.HostRecord().Paused) // other drift cannot be repaired yet, and would keep every plan from being empty
		} else if !r.ownedByAnother(n) {
			model.refresh(n, *seen.Ports, r.settings)
			model.refreshSettings(seen)
		}
		model.observeRAID(n)
		model.observeErase(n)
		hardware := model.Hardware
		if model.hostStatusModel = r.hostStatus(ctx, n, n); n.Host == nil {
			model.Hardware = hardware
		}
		warnOfOwnParent(diags, n)
		r.warnOfTwin(diags, n)
	}
	diags.Append(tfvalue.Set(ctx, &resp.State, model)...)
	before.ofHost(seen, r.manager).refreshedFrom(before).beside(resp.State).store(ctx, resp.Private, diags)
}

func (b *backend) ownedByAnother(node *node.Node) bool {
	return node.Host != nil && b.manager != "" && node.Host.Manager != b.manager
}

// observeHost reads all that a plan of the host rests on.
func (b *backend) observeHost(ctx context.Context, uuid string) (seen step.Observed, err error) {
	if seen.Node, err = b.client.RefreshHost(ctx, uuid); seen.Node == nil {
		return seen, err
	}
	if seen.Ports, err = b.client.RefreshPorts(ctx, uuid); err == nil && seen.Node.HostRecord().Wiring.HasGroups() {
		seen.PortGroups, err = b.client.RefreshPortGroups(ctx, uuid)
	}
	if err == nil && b.ownedByAnother(seen.Node) {
		seen.Registry, err = b.client.Registry(ctx, ironic.Recent)
	}
	return seen, err
}

func (r *hostResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := readConfig[hostModel](ctx, req.State, diags)
	goal := existingHost(state.host(stateReader(), r.settings), state, loadPrivate(ctx, req.Private, req.State, diags)).RemovalGoal()
	if reader.ok() {
		r.remove(ctx, goal, machineLimit.configured(state.Timeouts, "delete"), diags)
	}
}

func (r *hostResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	ctx, cancel, ok := r.begin(ctx, "host "+req.ID, readLimit, diags)
	defer cancel()
	if !ok {
		return
	}
	node, hardware := r.findHostAndHardware(ctx, req.ID, diags)
	switch {
	case node == nil:
		return
	case node.Unreadable != "":
		diags.AddError("Host "+node.Label()+" cannot be imported", spec.Capitalise(node.Unreadable)+".")
	case r.ownedByAnother(node):
		diags.AddError("Host "+node.Label()+" belongs to another manager", fmt.Sprintf("Its manager is %[1]q, and this provider's is %[2]q. "+
			"If this state is that manager's, set manager = %[1]q on the provider. To move the host here, declare it with "+
			"take_over_from = %[1]q and do not import it.", node.Host.Manager, r.manager))
	}
	// Read, which follows, fills in the rest.
	id := importedID(node, r.namespace)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("uuid"), node.UUID)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("namespace"), id.Namespace)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("name"), id.Name)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("hardware"), newHardwareModel(hardware))...)
	privateState{ImportAge: 1}.store(ctx, resp.Private, diags)
}
