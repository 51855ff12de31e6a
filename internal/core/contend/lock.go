package contend

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Ironic loses one of two concurrent writes to a JSON field, and a claim, a data image and a rescue all keep their records
// in instance_info. So each takes a lock first. The lock is a trait, because Ironic loses no writes to traits. A writer adds
// its own lock trait, and goes on only if the node then has no other writer's.

const (
	lockKey   step.Key = "lock"
	unlockKey step.Key = "unlock"
)

// Around is the goal's next step, or a step that must come before it: an answer to a rival, or taking or freeing the lock.
func Around(goal step.Goal, o step.Observed, next step.Step) step.Step {
	if o.Node == nil {
		return next
	}
	return Answer(o, goal.UID).Or(lock(o, goal.Lock, next)).Or(next)
}

// lock takes, waits for or frees the lock with this trait, as the next step requires. It is zero if the step can go ahead.
func lock(o step.Observed, trait string, next step.Step) step.Step {
	n := o.Node
	taken, ending := n.HasTrait(trait), next.Done() || next.Failed() && o.Run.Wrote
	if taken && ending && !o.Run.Refused[unlockKey] {
		return step.Do("unlock its records", step.RemoveTrait{Trait: trait}).As(unlockKey).IfAllowed()
	}
	if update, _ := next.Action.(step.UpdateNode); trait == "" || !update.WritesInstanceInfo() || !SharesInstanceInfo(n) {
		return step.Step{}
	}

	switch rival, contested := n.RivalLock(trait); {
	case !contested && (taken || o.Run.Refused[lockKey]):
		return step.Step{} // credentials that may set no traits go without
	case taken && o.Run.WroteUnderLock:
		return step.Step{} // the rival came later, and waits. Giving way now would show it work that is half done.
	case !contested:
		return step.Do("lock its records", step.AddTrait{Trait: trait}).As(lockKey).IfPermitted()
	case taken && Precedes(rival, trait):
		return step.Do("give way to another writer", step.RemoveTrait{Trait: trait})
	default:
		progress := step.Key(rival + spec.Digest(n.Revisions) + string(n.StateChangedAt+n.PowerChangedAt))
		return Outwait(o, progress, "wait for another writer").Or(step.Do("break an abandoned lock", step.RemoveTrait{Trait: rival}))
	}
}

// SharesInstanceInfo reports whether the node may have a data image or a rescue beside its claim.
func SharesInstanceInfo(n *node.Node) bool {
	return n.State.Running() && (n.HasVirtualMedia() || n.HasRescueRamdisk())
}
