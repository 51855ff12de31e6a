package provider

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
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
	if config, reader := readConfig[claimModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		want := config.claim(reader, r.settings)
		warnOfImageFormat(want.Workload, &resp.Diagnostics)
		config.warnOfConfigDrive(reader, want.ConfigDrive)
	}
}

// existingClaim adds to the configuration's spec what only state and private state know.
func existingClaim(want claim.Spec, state claimModel, private privateState) claim.Spec {
	want.UID, want.HostUUID, want.Prior, want.Imported = value(state.UID), value(state.HostUUID), private.Claim, private.Imported
	want.ID = spec.ID{Namespace: cmp.Or(want.ID.Namespace, value(state.Namespace)), Name: cmp.Or(want.ID.Name, value(state.Name))}
	want.Manager, want.JustImported = cmp.Or(want.Manager, value(private.Claim).Manager), private.justImported()
	return want
}

// asPlanned lets a run erase, or take another host, only if the plan left install_id or host_uuid unknown.
// n is the host that the plan was made from.
func asPlanned(want claim.Spec, plan *configReader, n *node.Node) claim.Spec {
	want.MayMove, want.InstallID = plan.unknown("host_uuid"), uuid.NewString()
	if plan.unknown("install_id") {
		want.Permit = want.UpdatePermit(n)
	}
	return want
}

// eraseLimit allows for the hours that a full erase takes, also for one that an earlier run began.
func eraseLimit(permit step.Permit, n *node.Node) timeLimit {
	if permit.Erase == spec.CleanFull || permit.Requested == spec.CleanFull || n != nil && n.OwesFullErase() {
		return fullEraseLimit
	}
	return machineLimit
}
func (r *claimResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, newCreate[claimModel](ctx, req, resp))
}

func (r *claimResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, newUpdate[claimModel](ctx, req, resp))
}

func (r *claimResource) apply(ctx context.Context, c *change[claimModel]) {
	want, finish := c.config.claim(c.reader, r.settings), r.finishCreate
	if c.creates {
		want.UID = uuid.NewString()
	} else {
		want, finish = existingClaim(want, c.prior, c.priorPrivate), r.finishUpdate
	}
	if onlyRecordsChoice(want, c.prior, c.priorPrivate.Node) {
		c.save(ctx, c.planned)
		return
	}
	want = asPlanned(want, c.plan, c.priorPrivate.Node)
	limit := c.limit(eraseLimit(want.Permit, c.priorPrivate.Node).plus(want.Rollout), c.config.Timeouts)
	if want.AbandonOnFailure && want.MayMove && want.RelationTo(c.priorPrivate.Node) == claim.Releasing {
		unfinished := want
		unfinished.Permit = want.ReleasePermit(c.priorPrivate.Node)
		if r.release(ctx, unfinished, limit, c.diags); c.diags.HasError() {
			return
		}
	}
	r.drive(ctx, want.Goal(), limit, c.diags, func(ctx context.Context, seen step.Observed, failure *step.Failure) {
		warnOfDoubts(c.diags, want, seen)
		if failure == nil {
			r.warnOfPlacement(ctx, want, c.priorPrivate.Node, seen.Node, c.diags)
		}
		finish(ctx, c, want, seen.Node, failure)
	})
}

func (*claimResource) finishCreate(ctx context.Context, c *change[claimModel], want claim.Spec, n *node.Node, failure *step.Failure) {
	if failure != nil {
		// A resumed create that runs out of time may not have written its own uid yet.
		begun := want.Owns(n) || failure.Kind == step.TimedOut && want.RelationTo(n) == claim.Namesake
		valuable := begun && (n.Installed() != nil || n.State.Running())
		if !failedCreate(c.diags, failure, begun, valuable, step.ImportBlock("baremetal_host_claim", want.ID.Name, want.ID.String())) {
			return
		}
	}
	model := c.planned
	model.setID(want.ID)
	model.observe(want, n)
	if !c.plan.unknown("install_id") {
		model.InstallID = nil
	}
	c.save(ctx, model)
	c.savePrivate(ctx, privateState{}.ofClaim(want, n))
}

func (*claimResource) finishUpdate(ctx context.Context, c *change[claimModel], want claim.Spec, n *node.Node, failure *step.Failure) {
	model := c.planned
	model.setID(want.ID)
	if failure != nil {
		reportFailure(c.diags, failure)
		model = c.prior // so that the next plan shows the same changes
		// This one needs nothing of the machine, and is set because the machine fails.
		model.OnReleaseFailure = c.planned.OnReleaseFailure
	}
	model.claimStatusModel = c.prior.claimStatusModel
	if want.Owns(n) {
		model.observe(want, n)
		c.savePrivate(ctx, c.priorPrivate.ofClaim(want, n).updatedFrom(c.priorPrivate, failure))
	}
	c.save(ctx, model)
}

func (r *claimResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[claimModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, req.State, diags)
	if !reader.ok() || r.client == nil {
		return
	}
	want := existingClaim(model.claim(stateReader(), r.settings), model, before)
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
	r.refreshVIFs(ctx, &model, want, node, diags)
	if record := want.Record(node); record != nil && want.Owns(node) {
		model.setID(record.ID)
		if !record.Unfinished {
			model.Detached, model.Paused = &record.Detached, &record.Paused
		}
		if record.Protected {
			model.Protected = &node.Protected
		}
	}
	diags.Append(tfvalue.Set(ctx, &resp.State, model)...)
	diags.Append(resp.Private.SetKey(ctx, releaseChoiceKey, nil)...)
	before.ofClaim(want, node).refreshedFrom(before).beside(resp.State).store(ctx, resp.Private, diags)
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

func (r *claimResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := readConfig[claimModel](ctx, req.State, diags)
	seen := loadPrivate(ctx, req.Private, req.State, diags)
	if !reader.ok() {
		return
	}
	want := withReleaseChoice(ctx, req.Private, existingClaim(state.claim(stateReader(), r.settings), state, seen), diags)
	// A destroy has no planned values, but this is the forecast that its plan has shown. Terraform withholds the private
	// state of a tainted claim, whose plan has shown release_erase_mode instead.
	if want.Permit = want.ReleasePermit(seen.Node); seen.withheld() {
		want.Permit = claim.PermitToRelease(spec.CleaningMode(value(state.ReleaseEraseMode)))
	}
	r.release(ctx, want, eraseLimit(want.Permit, seen.Node).plus(want.Rollout).configured(state.Timeouts, "delete"), diags)
}
