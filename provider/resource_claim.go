package provider

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

type claimResource struct{ resourceBase }

var (
	_ resource.ResourceWithValidateConfig = (*claimResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*claimResource)(nil)
	_ resource.ResourceWithImportState    = (*claimResource)(nil)
)

func newClaimResource() resource.Resource {
	return &claimResource{resourceBase{&backend{}, "host_claim"}}
}

func (r *claimResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, f := readConfig[claimModel](ctx, req.Config, &resp.Diagnostics); f.ok() {
		config.claim(f, r.settings)
	}
}

// existingClaim adds what state knows to what the configuration wants.
func existingClaim(want claim.Spec, state claimModel, m privateState) claim.Spec {
	want.UID, want.HostUUID, want.Prior, want.Imported = value(state.UID), value(state.HostUUID), m.Claim, m.Imported
	want.ID = spec.ID{Namespace: cmp.Or(want.ID.Namespace, value(state.Namespace)), Name: cmp.Or(want.ID.Name, value(state.Name))}
	want.Manager = cmp.Or(want.Manager, value(m.Claim).Manager)
	return want
}

// asPlanned allows a run what the plan has shown, and no more.
func asPlanned(want claim.Spec, plan *configReader) claim.Spec {
	want.MayErase, want.MayMove, want.InstallID = plan.unknown("install_id"), plan.unknown("host_uuid"), uuid.NewString()
	return want
}

func (r *claimResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	config, f := readConfig[claimModel](ctx, req.Config, diags)
	model, plan := readConfig[claimModel](ctx, req.Plan, diags)
	want := asPlanned(config.claim(f, r.settings), plan)
	want.UID = uuid.NewString()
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
		// A resumed create that runs out of time may not have written its own uid yet.
		begun := want.Owns(node) || failure.Kind == step.TimedOut && want.RelationTo(node) == claim.Namesake
		valuable := begun && (node.Installed() != nil || node.State.Running())
		if !failedCreate(diags, failure, begun, valuable, step.ImportBlock("baremetal_host_claim", want.ID.Name, want.ID.String())) {
			return
		}
	}
	model.setID(want.ID)
	model.observe(want, node)
	if !want.MayErase {
		model.InstallID = nil
	}
	ctx = context.WithoutCancel(ctx)
	diags.Append(resp.State.Set(ctx, model)...)
	privateState{}.ofClaim(want, node).store(ctx, resp.Private, diags)
}

func (r *claimResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, f := readConfig[claimModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, diags)
	if !f.ok() || r.client == nil {
		return
	}
	want := existingClaim(model.claim(stored(), r.settings), model, before)
	object := "claim " + want.ID.String()
	ctx, cancel, ok := r.begin(ctx, object, readLimit.configured(model.Timeouts, "read"), diags)
	defer cancel()
	if !ok {
		return
	}
	node, err := r.observeClaim(ctx, want)
	if err != nil {
		reportError(ctx, diags, object, "refresh", err)
		return
	}

	model.observe(want, node)
	if record := want.Record(node); record != nil && want.Owns(node) {
		model.setID(record.ID)
		if !record.Unfinished {
			model.Detached, model.Paused = &record.Detached, &record.Paused
		}
		if record.Protected {
			model.Protected = &node.Protected
		}
	}
	diags.Append(resp.State.Set(ctx, model)...)
	before.ofClaim(want, node).store(ctx, resp.Private, diags)
}

// observeClaim reads the host that state names, unless an interrupted apply has bound another.
func (b *backend) observeClaim(ctx context.Context, want claim.Spec) (*node.Node, error) {
	node, err := b.client.Refresh(ctx, want.HostUUID)
	if err != nil || want.RelationTo(node) != claim.Unrelated {
		return node, err
	}
	bound, err := b.client.BoundNode(ctx, want.ID.Binding())
	return cmp.Or(bound, node), err
}

func (r *claimResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	config, f := readConfig[claimModel](ctx, req.Config, diags)
	model, plan := readConfig[claimModel](ctx, req.Plan, diags)
	state, _ := readConfig[claimModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, diags)
	want := asPlanned(existingClaim(config.claim(f, r.settings), state, before), plan).SparingOtherDisks(before.Node)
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
	node, planned := outcome.Seen.Node, model.claimStatusModel
	model.setID(want.ID)
	if failure != nil {
		reportFailure(diags, failure)
		model = state // so that the next plan shows the same changes
	}
	ctx = context.WithoutCancel(ctx)
	model.claimStatusModel = state.claimStatusModel
	if want.Owns(node) {
		model.observe(want, node)
		before.ofClaim(want, node).store(ctx, resp.Private, diags)
	}
	// Terraform wants what it planned. The next refresh shows a host that the same apply has renamed.
	if failure == nil && !want.MayMove {
		model.Host = planned.Host
	}
	if failure == nil && !want.MayErase {
		model.InstallID = planned.InstallID
	}
	if failure == nil && !plan.unknown("on_release") {
		model.OnRelease = planned.OnRelease
	}
	diags.Append(resp.State.Set(ctx, model)...)
}

func (r *claimResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, f := readConfig[claimModel](ctx, req.State, diags)
	seen := loadPrivate(ctx, req.Private, diags)
	if !f.ok() {
		return
	}
	want := existingClaim(state.claim(stored(), r.settings), state, seen)
	// A destroy has no planned values, but this is the forecast that its plan has shown. Terraform withholds the private
	// state of a tainted claim, whose plan has shown on_release instead.
	want.MayErase = want.ForeseeRelease(seen.Node).Effect().Erases() || seen.withheld() && state.OnRelease != nil
	want.SparesOtherDisks = !strings.HasPrefix(value(state.OnRelease), claim.AllDisksLost)
	r.remove(ctx, want.ReleaseGoal(), machineLimit.configured(state.Timeouts, "delete"), diags)
}
