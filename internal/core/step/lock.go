package step

import (
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Ironic loses one of two concurrent writes to a JSON field, and a claim and a data image both keep their records in
// instance_info. So each takes a lock first. It adds its trait, since traits lose no writes, and goes on only if it
// then sees no other.

const (
	// lockPatience is how long a node may lie idle under another's lock before that writer counts as dead.
	lockPatience = 20 * time.Second

	lock   Key = "lock"
	unlock Key = "unlock"
)

// underLock is the next step, or one that takes or frees the goal's lock before it.
func (g Goal) underLock(o Observed, next Step) Step {
	n := o.Node
	if g.Lock == "" || n == nil {
		return next
	}
	taken := n.HasTrait(g.Lock)
	if taken && (next.Done() || next.Failed() && o.Run.Wrote) && !o.Run.Refused[unlock] {
		return Do("unlock its records", RemoveTrait{Trait: g.Lock}).As(unlock).IfAllowed()
	}
	update, _ := next.Action.(UpdateNode)
	if !update.writesInstanceInfo() || !SharesInstanceInfo(n) {
		return next
	}
	switch rival, contested := n.RivalLock(g.Lock); {
	case !contested && (taken || o.Run.Refused[lock]):
		return next // credentials that may set no traits go without
	case taken && o.Run.WroteUnderLock:
		return next // the rival came later, and waits. Giving way now would show it work that is half done.
	case !contested:
		return Do("lock its records", AddTrait{Trait: g.Lock}).As(lock).IfPermitted()
	case taken && rival < g.Lock:
		return Do("give way to another writer", RemoveTrait{Trait: g.Lock})
	default:
		progress := Key(rival + spec.Digest(n.Revisions) + string(n.StateChangedAt+n.PowerChangedAt))
		return o.WaitUpTo(lockPatience, progress, "wait for another writer").Or(Do("break an abandoned lock", RemoveTrait{Trait: rival}))
	}
}

// SharesInstanceInfo reports whether the node may have a data image or a rescue beside its claim.
func SharesInstanceInfo(n *node.Node) bool {
	return n.State.Running() && (n.HasVirtualMedia() || n.HasRescueRamdisk())
}
