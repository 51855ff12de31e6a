package group

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Disturbs reports whether the rest of a run changes the machine's power or its disks. A turn begins before the first write
// of such a run, so that a member which gets none is left as it was.
func Disturbs(goal step.Goal, seen step.Observed) bool {
	return EffectOfRest(goal, seen) != step.NoEffect
}

// EffectOfRest is the gravest effect that the rest of a run has, whatever its plan permits.
func EffectOfRest(goal step.Goal, seen step.Observed) step.Effect {
	goal.Permit = step.AnyLoss
	return core.Foresee(goal, seen).Effect()
}

// TakingTurns wraps the goal of a resource that may reboot a claim's machine, so that the reboot takes a turn in the claim's
// group. manager is the wrapped resource's manager. With resumes, the goal also ends a turn that an earlier run has left.
func TakingTurns(goal step.Goal, manager string, resumes bool) step.Goal {
	alone := goal
	goal.Next = func(o step.Observed) step.Step {
		next := alone.Next(o)
		if o.Node == nil || o.Node.BoundClaim().Rollout.AsksNothing() || o.Node.Custody().InRelease() {
			return next
		}
		claim := o.Node.BoundClaim()
		turn := Turn{Observed: o, Member: step.Member{ID: claim.ID, Manager: claim.Manager, Rollout: claim.Rollout}}
		// Another manager's addresses and cluster may mean something else from where this configuration runs.
		mayAct := claim.Manager == manager || claim.Rollout.Ready.IsZero() && claim.Rollout.Drain.IsZero()
		// End another run's turn only if the claim has ready_when. Without a check we cannot tell that the system came back.
		mayEnd := o.Tried(downKey) || resumes && o.Node.Unproven() && !claim.Rollout.Ready.IsZero()
		if next.Done() && mayEnd && mayAct && turn.mayWrite() {
			return turn.End().Or(next)
		}
		if _, writes := next.Action.(step.Write); !writes {
			return next
		}
		switch begin := turn.Begin(); {
		case begin.Action == nil || !Disturbs(alone, o):
			return next
		case !mayAct:
			return step.Refuse("reboot the host", fmt.Sprintf("claim %s has ready_when or drain, which only its manager %q runs", claim.ID, claim.Manager),
				"Nothing was changed. Make the change with no reboot, and have the claim's owner change its reboot_trigger.")
		default:
			return begin
		}
	}
	return goal
}

// mayWrite reports whether the node is at rest, and ours to write to.
func (t Turn) mayWrite() bool { return !t.Node.Busy() && t.CheckAccess("").Action == nil }
