package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

type hostResource struct{ resourceBase }

var (
	_ resource.ResourceWithValidateConfig = (*hostResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*hostResource)(nil)
	_ resource.ResourceWithImportState    = (*hostResource)(nil)
)

func newHostResource() resource.Resource { return &hostResource{resourceBase{&backend{}, "host"}} }

func (r *hostResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config, f := readConfig[hostModel](ctx, req.Config, &resp.Diagnostics)
	if !f.ok() {
		return
	}
	if err := ironic.CheckSize(config.host(f, r.settings)); err != nil && f.ok() {
		resp.Diagnostics.AddError("The host's settings are too large", spec.Capitalise(err.Error())+".")
	}
}

// existingHost adds what state knows to what the configuration wants.
func existingHost(want host.Spec, state hostModel, m privateState) host.Spec {
	want.UUID, want.Prior, want.KnownMissing = value(state.UUID), m.hostRecord(), m.Node == nil
	want.ID = spec.ID{Namespace: cmp.Or(want.ID.Namespace, value(state.Namespace)), Name: cmp.Or(want.ID.Name, value(state.Name))}
	want.Manager = cmp.Or(want.Manager, value(state.Manager))
	return want
}

func (r *hostResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	config, f := readConfig[hostModel](ctx, req.Config, diags)
	model, plan := readConfig[hostModel](ctx, req.Plan, diags)
	want := allowRAID(config.host(f, r.settings), plan)
	if !f.ok() {
		return
	}
	goal := want.Goal()
	running, cancel, ok := r.begin(ctx, goal.Object, machineLimit.configured(config.Timeouts, "create"), diags)
	defer cancel()
	if !ok {
		return
	}

	outcome, failure := r.run(running, goal, diags)
	node := outcome.Seen.Node
	if failure != nil {
		begun := node != nil && node.HostRecord().Manager == want.Manager && node.Host.Unfinished
		valuable := begun && node.Host.Preparation.HasResults()
		if !failedCreate(diags, failure, begun, valuable, step.ImportBlock("baremetal_host", want.ID.Name, want.ID.String())) {
			return
		}
	}
	model.setID(want.ID)
	model.UUID, model.hostStatusModel = &node.UUID, r.hostStatus(running, node)
	if want.MayErase {
		model.observeRAID(node)
	}
	ctx = context.WithoutCancel(ctx)
	diags.Append(resp.State.Set(ctx, model)...)
	privateState{}.ofHost(outcome.Seen, r.manager).store(ctx, resp.Private, diags)
}

func (r *hostResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, f := readConfig[hostModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, diags)
	if !f.ok() || r.client == nil {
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
		hardware := model.Hardware
		if model.hostStatusModel = r.hostStatus(ctx, n); n.Host == nil {
			model.Hardware = hardware
		}
		warnOfOwnParent(diags, n)
	}
	diags.Append(resp.State.Set(ctx, model)...)
	before.ofHost(seen, r.manager).store(ctx, resp.Private, diags)
}

func (b *backend) ownedByAnother(node *node.Node) bool {
	return node.Host != nil && b.manager != "" && node.Host.Manager != b.manager
}

// observeHost reads all that a plan of the host rests on.
func (b *backend) observeHost(ctx context.Context, uuid string) (seen step.Observed, err error) {
	if seen.Node, err = b.client.Refresh(ctx, uuid); seen.Node == nil {
		return seen, err
	}
	if seen.Ports, err = b.client.RefreshPorts(ctx, uuid); err == nil && b.ownedByAnother(seen.Node) {
		seen.Registry, err = b.client.Registry(ctx, ironic.Recent)
	}
	return seen, err
}

func (r *hostResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	config, f := readConfig[hostModel](ctx, req.Config, diags)
	model, plan := readConfig[hostModel](ctx, req.Plan, diags)
	state, _ := readConfig[hostModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, diags)
	want := allowRAID(existingHost(config.host(f, r.settings), state, before), plan)
	if !f.ok() {
		return
	}
	goal := want.Goal()
	running, cancel, ok := r.begin(ctx, goal.Object, machineLimit.configured(config.Timeouts, "update"), diags)
	defer cancel()
	if !ok {
		return
	}

	outcome, failure := r.run(running, goal, diags)
	model.setID(want.ID)
	if failure != nil {
		reportFailure(diags, failure)
		model = state // so that the next plan shows the same changes
	}
	if failure != nil || want.MayErase {
		model.observeRAID(outcome.Seen.Node)
	}
	ctx = context.WithoutCancel(ctx)
	if node := outcome.Seen.Node; node != nil {
		model.hostStatusModel = r.hostStatus(running, node)
		if outcome.Seen.Ports == nil {
			outcome.Seen.Ports = before.Ports
		}
		before.ofHost(outcome.Seen, r.manager).store(ctx, resp.Private, diags)
	} else {
		model.hostStatusModel = state.hostStatusModel
	}
	diags.Append(resp.State.Set(ctx, model)...)
}

func (r *hostResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, f := readConfig[hostModel](ctx, req.State, diags)
	goal := existingHost(state.host(stored(), r.settings), state, loadPrivate(ctx, req.Private, diags)).RemovalGoal()
	if f.ok() {
		r.remove(ctx, goal, machineLimit.configured(state.Timeouts, "delete"), diags)
	}
}

// remove drives the goal of a Delete.
func (b *backend) remove(ctx context.Context, goal step.Goal, limit timeLimit, diags *diag.Diagnostics) {
	ctx, cancel, ok := b.begin(ctx, goal.Object, limit, diags)
	defer cancel()
	if !ok {
		return
	}
	if _, failure := b.run(ctx, goal, diags); failure != nil {
		reportFailure(diags, failure)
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
	diags.Append(resp.State.SetAttribute(ctx, path.Root("hardware"), hardwareModel(hardware))...)
}
