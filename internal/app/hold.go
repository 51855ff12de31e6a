package app

import (
	"context"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Hold is the state of a power hold.
type Hold struct {
	// Spec is the configuration as last applied.
	Spec     hold.Spec
	HostUUID string
	// PoweredOn is nil if the power is not known, or the hold is not wholly in place.
	PoweredOn *bool
	Memory    Memory
}

func (h Hold) existing() hold.Spec {
	h.Spec.HostUUID = h.HostUUID
	return h.Spec
}

// hostIsMissing reports whether the last refresh found no node. The host may be back under another UUID.
func (h Hold) hostIsMissing() bool { return h.PoweredOn == nil && h.Memory.Node == nil }

// RefreshHold reads the held host. A hold that Ironic lacks stays in state, and the next apply places it again. If it
// were dropped for a wrong endpoint, the right Ironic would have a hold that no state knows of.
func (a *App) RefreshHold(ctx context.Context, prior Hold, timeout time.Duration) (r Refreshed[Hold]) {
	want := prior.existing()
	ctx, cancel, ok := a.Begin(ctx, want.Goal().Object, ReadLimit().Unless(timeout), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	switch n, err := a.client.Refresh(ctx, want.HostUUID); {
	case err != nil:
		r.Explain(ctx, want.Goal().Object, "refresh", err)
	case prior.Memory.JustImported() && !want.On(n) && !want.BeingLifted(n):
		r.Gone = true
	default:
		r.Seen.Node, r.State = n, Hold{Spec: prior.Spec, HostUUID: prior.HostUUID, Memory: Memory{Node: n.TenantView()}}
		// A hold that is missing or partly lifted shows as drift: a destroy finishes lifting it, and an apply places it again.
		if want.On(n) {
			r.State.PoweredOn = PoweredOn(n)
		}
	}
	return r
}

// HoldPermit is what a hold's plan allows its apply.
type HoldPermit struct {
	// Move lets the apply find the host by its id. Otherwise it keeps to the node in state.
	Move bool
}

// HoldPlan is the plan of a hold's create or update.
type HoldPlan struct {
	Announcement
	Permit HoldPermit
}

// PlanHold plans a create if prior is nil, and else an update.
func PlanHold(prior *Hold, diff Diff) (p HoldPlan) {
	if p.Permit.Move = prior == nil || diff.Host || prior.hostIsMissing(); !p.Permit.Move {
		p.HostUUID = prior.HostUUID
	}
	if p.Permit.Move || prior.PoweredOn == nil || *prior.PoweredOn {
		p.Effect, p.Actions = step.ChangesPower, step.PowerOff
	}
	if p.Permit.Move && prior != nil {
		p.Actions |= step.PowerOn // the host that the hold leaves
	}
	p.Acts = diff.Changed || p.Effect != step.NoEffect
	return p
}

// ApplyHold places the hold, and then lifts the prior one if that had another key or host. In the other order the
// machine could boot in between.
func (a *App) ApplyHold(ctx context.Context, config hold.Spec, prior *Hold, permit HoldPermit, timeout time.Duration) (r Applied[Hold]) {
	want, limit := config, MachineLimit().Unless(timeout)
	want.UID = a.config.NewID()
	if prior != nil && !permit.Move {
		want.HostUUID = prior.HostUUID
	}
	if prior != nil && prior.Spec.Key == want.Key {
		want.PlacedOn = prior.HostUUID
		// State may name a node of another Ironic, while the host of that name has had this hold all along.
		want.AdoptExisting = want.AdoptExisting || prior.hostIsMissing() && prior.Spec.Host == want.Host
	}
	// Lifting the old hold has a time limit of its own, so this uses the outer context.
	a.drive(ctx, want.Goal(), limit, &r.Report, func(_ context.Context, seen step.Observed, failure *step.Failure) {
		n := seen.Node
		r.Seen = seen
		if prior == nil {
			// A hold is never tainted: destroying it to create it again would power the host on.
			begun := failure != nil && want.PlacedBy(seen)
			r.Save = r.created(failure, begun, true, step.ImportBlock(holdType, want.Key, want.ID()))
			if r.Save != SaveNothing {
				a.created.holds.Store(placedHold{n.UUID, want.Key}, true)
			}
		} else {
			switch r.fail(failure); {
			case failure == nil && want.PlacedOn != n.UUID:
				a.remove(ctx, prior.existing().LiftGoal(), limit, &r.Report)
			case failure != nil && n != nil && hold.MayHavePlaced(seen) && want.PlacedOn != n.UUID:
				a.undoMove(ctx, Hold{Spec: config, HostUUID: n.UUID}, &r.Report)
			}
			if !r.Failed() {
				r.Save = SaveKept
			}
		}
		if r.Save != SaveNothing {
			r.State = Hold{Spec: config, HostUUID: n.UUID, PoweredOn: PoweredOn(n), Memory: Memory{Node: n.TenantView()}}
		}
	})
	return r
}

// undoMove lifts the hold that a failed move has placed. State keeps the old hold, so no destroy would ever lift this one.
// It has its own time limit, because the user's timeout may be what made the move fail.
func (a *App) undoMove(ctx context.Context, placed Hold, report *Report) {
	want := placed.existing()
	var lifting Report
	if a.remove(ctx, want.LiftGoal(), QuickLimit(), &lifting); !lifting.Failed() {
		report.warn("Power hold "+want.ID()+" is lifted again", "The move has failed, so the hold stays where it was. The next apply begins the move anew.")
		return
	}
	report.warn("Power hold "+want.ID()+" may be in place, and is in no state", "Apply again to finish the move. To give the move up, "+
		"import this hold and then destroy it:\n\n"+step.ImportBlock(holdType, want.Key, want.ID()))
}

const holdType = "baremetal_power_hold"

// PlanDestroy says whether DestroyHold may power the host on. It ignores the host's other holds, because the same apply may
// destroy them too.
func (h Hold) PlanDestroy() Announcement {
	p := Announcement{Acts: true, HostUUID: h.HostUUID}
	if n := h.Memory.Node; n == nil || n.WantedOnline() {
		p.Effect = step.ChangesPower
	}
	return p
}

// DestroyHold lifts the hold. The last one to go restores the host's power.
func (a *App) DestroyHold(ctx context.Context, prior Hold, timeout time.Duration) (report Report) {
	if _, takenOver := a.created.holds.Load(placedHold{prior.HostUUID, prior.Spec.Key}); takenOver {
		report.warnOfTakeOver("Power hold " + prior.Spec.ID())
		return report
	}
	a.remove(ctx, prior.existing().LiftGoal(), MachineLimit().Unless(timeout), &report)
	return report
}

// ImportHold accepts any id of a host, a slash, and the key. The refresh that follows finds out whether the hold exists.
func (a *App) ImportHold(ctx context.Context, id string) (r Imported[Hold]) {
	id = strings.TrimSpace(id)
	slash := strings.LastIndex(id, "/")
	if slash < 0 {
		r.refuse("Invalid id of a power hold", "Expected namespace/host/key.")
		return r
	}
	ctx, cancel, ok := a.Begin(ctx, "power hold "+id, ReadLimit(), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	if r.Node = a.findHost(ctx, id[:slash], &r.Report); r.Node != nil {
		r.State.HostUUID, r.State.Memory.OpenImport = r.Node.UUID, 1
		r.State.Spec = hold.Spec{Host: ImportedID(r.Node, a.config.Namespace), Key: id[slash+1:], Mode: spec.Soft, Manager: a.config.Manager}
	}
	return r
}
