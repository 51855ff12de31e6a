package app

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// ReleasePlan is the plan of a claim's destroy.
type ReleasePlan struct {
	Announcement
	// Spec is the claim as it will be released.
	Spec     claim.Spec
	Forecast claim.Forecast
	// Abandons says that the release fails as things stand, and that the claim will then abandon its host.
	Abandons bool
}

// PlanDestroy forecasts DestroyClaim. There is no permit to hand over, because DestroyClaim makes the same forecast.
func (c Claim) PlanDestroy() ReleasePlan {
	want, n := c.Existing(c.Spec), c.Memory.Node
	forecast := want.ForeseeRelease(n)
	p := ReleasePlan{Announcement: announce(forecast.Forecast, c.HostUUID, true), Spec: want, Forecast: forecast}
	p.Abandons = want.Abandons(forecast.Failure, n) && !p.Effect.Erases()
	p.Refused, p.MayAbandon = p.Refused && !p.Abandons, p.Abandons || want.AbandonOnFailure && p.Effect.Erases()
	if p.Effect.Erases() {
		p.Erase = want.KindOfRelease(n)
	}
	return p
}

// Released is the result of a claim's destroy. The claim leaves state unless there is an error.
type Released struct {
	Report
	// Abandoned says that the claim has left its host with the data not erased.
	Abandoned bool
}

// DestroyClaim erases the claim's host as the plan has shown, and gives it back.
func (a *App) DestroyClaim(ctx context.Context, prior Claim, timeout time.Duration) (r Released) {
	want, n := prior.Existing(prior.Spec), prior.Memory.Node
	// The plan that replaces a tainted claim shows no forecast, only the kind of erase that state has.
	if want.Permit = want.ReleasePermit(n); prior.MemoryWithheld {
		want.Permit = claim.PermitToRelease(prior.ReleaseErase)
	}
	if a.created.tookOverClaim(want, &r.Report) {
		return r
	}
	defer a.planned.beginRelease(want.HostUUID)()
	r.Abandoned = a.release(ctx, want, MachineLimit().plus(want.Rollout).Unless(timeout), &r.Report)
	if !r.Failed() {
		a.rollouts.Forget(want.ID)
	}
	return r
}

// onlyRecordsChoice reports whether the apply sets AbandonOnFailure after a failed destroy. Such an apply only saves the
// setting. A normal update would finish the release and take a new host, although the user may want the claim gone.
func (c Claim) onlyRecordsChoice(want claim.Spec) bool {
	return want.AbandonOnFailure && want.HasBegunRelease(c.Memory.Node) && !c.Spec.AbandonOnFailure
}

// mayAbandonFirst reports whether an update must first finish a release, and may abandon that host.
func mayAbandonFirst(want claim.Spec, n *node.Node) bool {
	return want.AbandonOnFailure && want.RelationTo(n) == claim.Releasing
}

// release erases the claim's host and gives it back. After a failure it abandons the host, if the claim says so.
func (a *App) release(ctx context.Context, want claim.Spec, limit Limit, report *Report) (abandoned bool) {
	a.drive(ctx, want.ReleaseGoal(), limit, report, func(_ context.Context, seen step.Observed, failure *step.Failure) {
		// What follows runs in the outer context, since the release may have used up its own.
		switch n := seen.Node; {
		case failure == nil:
		case want.Abandons(failure, n):
			abandoned = a.abandon(ctx, want, n, failure, report)
		default:
			// A timeout is not marked as a failure, because Ironic is still at work and may succeed.
			if (failure.Kind == step.Failed || failure.Kind == step.Refused) && want.HasBegunRelease(n) {
				a.noteFailedRelease(ctx, want, n)
			}
			if want.CouldAbandon(failure, n) {
				failure.Advice += "\n\nTo give up on this machine and leave the data on it, set on_release_failure = \"abandon\" on the claim and apply that first."
			}
			report.fail(failure)
		}
	})
	return abandoned
}

// noteFailedRelease marks the host for its operator. It has a short limit and reports nothing, because the mark is only
// a courtesy, and Ironic may be what has failed.
func (a *App) noteFailedRelease(ctx context.Context, want claim.Spec, n *node.Node) {
	a.remove(ctx, want.FailedReleaseGoal(n), Limit{Total: 20 * time.Second, FirstAnswer: 5 * time.Second}, &Report{})
}

func (a *App) abandon(ctx context.Context, want claim.Spec, n *node.Node, cause *step.Failure, report *Report) (abandoned bool) {
	a.drive(ctx, want.AbandonGoal(n), QuickLimit(), report, func(_ context.Context, seen step.Observed, failure *step.Failure) {
		switch {
		case failure != nil:
			report.fail(cause)
			report.fail(failure)
		case seen.Node != nil && seen.Node.Custody().InRelease():
			abandoned = true
			cause.Advice = "The claim has let go, as on_release_failure asks. The host is parked with the data on its disks, and no " +
				"claim takes it until its operator changes its erase_trigger or unpark_trigger. The machine may still run the claim's system."
			report.warn("Claim "+want.ID.String()+" has abandoned host "+n.Label()+", with its data not erased", cause.Error())
		}
	})
	return abandoned
}
