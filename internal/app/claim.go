package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Claim is the state of a claim.
type Claim struct {
	// Spec is the configuration as last applied. Before the destroy of a replacement, copy AbandonOnFailure from the new
	// configuration. A tainted claim is never updated, so it cannot get that setting in any other way.
	Spec claim.Spec
	UID  string
	// HostUUID stays when the claim loses its host, so that it can find the host again.
	HostUUID string
	// ReleaseErase is how a release would erase the host, or empty if nothing would be lost.
	ReleaseErase spec.CleaningMode
	Memory       Memory
	// MemoryWithheld says that Memory is empty because it was not passed on. Terraform does that when it destroys a
	// tainted claim.
	MemoryWithheld bool
}

// Existing completes a configuration with the facts that only state has, such as the claim's uid and host.
func (c Claim) Existing(want claim.Spec) claim.Spec {
	want.UID, want.HostUUID, want.Prior, want.Imported = c.UID, c.HostUUID, c.Memory.Claim, c.Memory.Imported
	want.ID, want.LastSeen = completeID(want.ID, c.Spec.ID), c.Memory.witness((*node.Node).ClaimWitness)
	want.Past, want.MemoryWithheld = c.Memory.Past, c.MemoryWithheld
	want.Manager, want.JustImported = cmp.Or(want.Manager, value(c.Memory.Claim).Manager), c.Memory.JustImported()
	return want
}

// observe updates the state from the claim's host or former host.
func (c *Claim) observe(want claim.Spec, n *node.Node) {
	c.UID, c.ReleaseErase, c.Memory = want.UID, want.ReleaseErase(n), c.Memory.OfClaim(want, n)
	if want.Owns(n) {
		c.HostUUID = n.UUID
	}
}

// RefreshClaim reads the claim's host. The next state's Spec shows drift: the id and the flags that Ironic has, and only
// the Neutron ports that are still attached. A claim that has lost its host stays in state.
func (a *App) RefreshClaim(ctx context.Context, prior Claim, timeout time.Duration) (r Refreshed[Claim]) {
	want := prior.Existing(prior.Spec)
	object := "claim " + want.ID.String()
	ctx, cancel, ok := a.Begin(ctx, object, ReadLimit().Unless(timeout), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	a.rollouts.Know(want.Member(), want.MeantToServe())
	a.client.HideImage(want.Workload)
	n, err := a.observeClaim(ctx, want)
	if err != nil {
		r.Explain(ctx, object, "refresh", err)
		return r
	}
	r.State, r.Seen.Node = prior, n
	r.State.observe(want, n)
	r.State.Memory = r.State.Memory.RefreshedFrom(prior.Memory)

	found := &r.State.Spec
	found.VIFs = a.attachedVIFs(ctx, want, n, &r.Report)
	if record := want.Record(n); record != nil && want.Owns(n) {
		found.ID = record.ID
		if !record.Unfinished {
			found.Detached, found.Paused = record.Detached, record.Paused
		}
		if record.Protected {
			found.Protected = n.Protected
		}
	}
	return r
}

// observeClaim reads the host that state names, unless an interrupted apply has bound another.
func (a *App) observeClaim(ctx context.Context, want claim.Spec) (*node.Node, error) {
	n, err := a.client.Refresh(ctx, want.HostUUID)
	if err != nil || want.RelationTo(n) != claim.Unrelated || want.IronicIsBehind(n) {
		return n, err
	}
	bound, err := a.client.BoundNode(ctx, want.ID.Binding())
	return cmp.Or(bound, n), err
}

// attachedVIFs is the claim's ports, without those that somebody has detached from the running system. It only warns of
// a failure, since Ironic answers only while it can reach Neutron.
func (a *App) attachedVIFs(ctx context.Context, want claim.Spec, n *node.Node, report *Report) []string {
	if len(want.VIFs) == 0 || !want.Owns(n) || n.State != node.Active || n.Installed() == nil || n.Paused() || n.Detached() || n.Maintenance {
		return want.VIFs
	}
	attached, err := a.client.VIFs(ctx, n)
	if err != nil {
		report.warn("The Neutron ports of claim "+want.ID.String()+" could not be checked", spec.Capitalise(n.HideBMC(err.Error())))
		return want.VIFs
	}
	return slices.DeleteFunc(slices.Clone(want.VIFs), func(id string) bool { return !slices.Contains(*attached, id) })
}

// ClaimApplied is the result of a claim's create or update.
type ClaimApplied struct {
	Applied[Claim]
	// Spec is the configuration as it was run, with the claim's uid and permit.
	Spec claim.Spec
	// OnlyRecordedChoice says that the apply only put AbandonOnFailure into state, and did not contact Ironic.
	OnlyRecordedChoice bool
	// Abandoned says that the claim has left its former host with the data not erased.
	Abandoned bool
}

// ApplyClaim creates the claim if prior is nil, and else updates it.
func (a *App) ApplyClaim(ctx context.Context, config claim.Spec, prior *Claim, permit ClaimPermit, timeout time.Duration) (r ClaimApplied) {
	want, before := config, value(prior).Memory.Node
	if prior != nil && prior.Spec.ID != config.ID {
		a.rollouts.Forget(prior.Spec.ID)
	}
	a.rollouts.Know(config.Member(), config.MeantToServe())
	if prior == nil {
		want.UID = a.config.NewID()
	} else if want = prior.Existing(want); prior.onlyRecordsChoice(want) {
		r.Save, r.State, r.Spec, r.OnlyRecordedChoice = SaveKept, *prior, want, true
		r.State.Spec = config
		return r
	}
	want = permit.Grant(want, before, a.config.NewID())
	r.Spec = want
	defer a.successors.Withdraw(want.ID.String()) // after the run, Ironic itself shows which host the claim has
	limit := MachineLimit().plus(want.Rollout).Unless(timeout)
	if want.MayMove && mayAbandonFirst(want, before) {
		unfinished := want
		unfinished.Permit = want.ReleasePermit(before)
		if r.Abandoned = a.release(ctx, unfinished, limit, &r.Report); r.Failed() {
			return r
		}
	}
	a.drive(ctx, want.Goal(), limit, &r.Report, func(ctx context.Context, seen step.Observed, failure *step.Failure) {
		r.Seen = seen
		r.Doubts(want, seen)
		if failure == nil {
			a.warnOfPlacement(ctx, want, before, seen.Node, &r.Report)
		}
		if prior == nil {
			r.finishCreate(config, failure)
			a.created.noteClaim(want, seen)
		} else {
			r.finishUpdate(config, *prior, failure)
		}
	})
	return r
}

func (r *ClaimApplied) finishCreate(config claim.Spec, failure *step.Failure) {
	want, n := r.Spec, r.Seen.Node
	// A resumed create that runs out of time may not have written its own uid yet.
	begun := failure != nil && (want.Owns(n) || failure.Kind == step.TimedOut && want.RelationTo(n) == claim.Namesake)
	valuable := begun && (n.Installed() != nil || n.State.Running())
	if r.Save = r.created(failure, begun, valuable, step.ImportBlock("baremetal_host_claim", want.ID.Name, want.ID.String())); r.Save != SaveNothing {
		r.State.Spec = config
		r.State.observe(want, n)
	}
}

func (r *ClaimApplied) finishUpdate(config claim.Spec, prior Claim, failure *step.Failure) {
	r.Save, r.State = SaveKept, prior
	if r.fail(failure); failure == nil {
		r.State.Spec = config
	}
	// Save AbandonOnFailure after a failure too: users set it exactly when the machine is failing.
	r.State.Spec.AbandonOnFailure = config.AbandonOnFailure
	if n := r.Seen.Node; r.Spec.Owns(n) {
		r.State.observe(r.Spec, n)
		r.State.Memory = r.State.Memory.UpdatedFrom(prior.Memory, failure)
	}
}

// warnOfPlacement warns if a claim that has just taken a host, or joined a group, is not spread as it asks. before is its
// host as the plan saw it.
func (a *App) warnOfPlacement(ctx context.Context, want claim.Spec, before, n *node.Node, report *Report) {
	if want.Owns(before) {
		if before.BoundClaim().Rollout.Group == want.Rollout.Group {
			return
		}
		want.FailureDomain = ""
	}
	var fleet []*node.Node
	if want.Rollout.Group.SpreadBy != "" {
		fleet, _ = a.client.Nodes(ctx, 0) // only a warning depends on it
	}
	if problems := want.Misplacement(n, fleet); len(problems) > 0 {
		report.warn("Claim "+want.ID.String()+" is not spread as it asks", strings.Join(problems, " ")+
			"\n\nA running claim is never moved. To move it once a better host is free, apply with -replace, which erases this one.")
	}
}
