package claim

import (
	"errors"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A release can fail anywhere: in a decision, in a request, or by running out of time. So what follows a failure is a
// goal of its own, with its own time limit.

const abandonStep = "abandon its host"

// Abandons reports whether the claim gives up its host after this failure of its release.
func (c Spec) Abandons(failure *step.Failure, n *node.Node) bool {
	return c.AbandonOnFailure && c.CouldAbandon(failure, n)
}

// CouldAbandon reports whether this failure would let the claim abandon its host, if AbandonOnFailure were set. A pause or
// protection does not, since each is meant to stop a release. Nor does an outdated plan or Ctrl-C, which say nothing about
// the machine.
func (c Spec) CouldAbandon(failure *step.Failure, n *node.Node) bool {
	if relation := c.RelationTo(n); failure == nil || relation == Unrelated || relation == Namesake {
		return false
	}
	gaveUp := failure.Kind == step.Failed || failure.Kind == step.Refused || failure.Kind == step.TimedOut
	return gaveUp && !n.Paused() && !n.Protected && n.Unreadable == ""
}

// AbandonGoal lets go of the host without touching the machine, and leaves it parked.
func (c Spec) AbandonGoal(n *node.Node) step.Goal {
	c.HostUUID, c.Permit = n.UUID, step.Permit{}
	return c.goal(func(want Spec, seen step.Observed) step.Step { return decide(want, seen).abandon() })
}

// HasBegunRelease reports whether a destroy of the claim has marked the node, and not finished.
func (c Spec) HasBegunRelease(n *node.Node) bool {
	if n == nil {
		return false
	} else if n.HasTrait(node.ReleaseTrait(c.UID)) {
		return true
	}
	// Our mark may be gone: a release removes it just before its lock, and another tool may replace the traits. The lock
	// and the maintenance name no claim, so they count only on the host that this claim's state names. They do not count
	// after a restore, because a backup from the middle of a clean reinstall has that maintenance too.
	_, marked := n.ReleaseMark()
	unheld := n.InstanceUUID == "" && n.Consumer() == "" // a clean reinstall keeps its host, also while the claim is renamed
	awaitsErase := n.ReleaseLocked() || n.MaintainedBy(node.ForErase) && unheld
	return awaitsErase && !marked && n.UUID == c.HostUUID && !c.IronicIsBehind(n)
}

// FailedReleaseGoal marks the host's release as failed. The operator needs to know, in case nobody destroys the claim again.
func (c Spec) FailedReleaseGoal(n *node.Node) step.Goal {
	c.HostUUID, c.Permit = n.UUID, step.Permit{}
	return c.goal(func(want Spec, seen step.Observed) step.Step {
		if !want.HasBegunRelease(seen.Node) || seen.Node.Paused() {
			return step.Step{}
		}
		return decide(want, seen).markFailedRelease()
	})
}

// drainToLeave drains the claim's Kubernetes Node before a release. If the drain has failed and the claim will abandon its
// host, it stops with the Node still cordoned. Should the machine come back, it must get no new pods, since its operator is
// going to erase it.
func (d decision) drainToLeave() step.Step {
	for _, err := range d.Run.Setbacks {
		if failure := (*step.Failure)(nil); errors.As(err, &failure) && d.want.Abandons(failure, d.Node) {
			return step.Step{Name: failure.Step, Action: failure}
		}
	}
	return d.turn().Leave()
}

func (d decision) markFailedRelease() step.Step {
	if d.Node.HasTrait(node.ReleaseFailedTrait) {
		return step.Step{}
	}
	return step.Do("mark the release as failed", step.AddTrait{Trait: node.ReleaseFailedTrait})
}

// unmarkFailedRelease removes the mark of a failed release. It must come before the claim's own release mark is removed,
// because a host with only the failure's mark counts as abandoned.
func (d decision) unmarkFailedRelease() step.Step {
	if !d.Node.HasTrait(node.ReleaseFailedTrait) {
		return step.Step{}
	}
	return step.Do("forget that the release had failed", step.RemoveTrait{Trait: node.ReleaseFailedTrait})
}

func (d decision) abandon() step.Step {
	n := d.Node
	if d.relation == Unrelated || d.relation == Namesake {
		return step.Step{}
	}
	return step.CheckReadable(n).Or(d.WhilePaused(abandonStep)).OrElse(func() step.Step {
		if !d.hasData() && n.State.AtRest() {
			return d.letGo()
		}
		return step.FirstOf(d.markFailedRelease, d.turn().Unmark, d.unmarkTenant, d.unplugAbandoned, d.keepPast, d.unbindAbandoned)
	})
}

// keepPast lets the operator see whose data the host has, after an undeploy has removed the claim's record.
func (d decision) keepPast() step.Step {
	if !d.Node.State.AtRest() {
		return step.Step{}
	}
	return d.RestorePast()
}

// unbindAbandoned drops the claim's binding and then its release mark, so that a new claim can use the name.
func (d decision) unbindAbandoned() step.Step {
	n := d.Node
	if d.relation != Bound && !n.IsKept() {
		return step.Do(abandonStep, step.RemoveTrait{Trait: node.ReleaseTrait(d.want.UID)})
	}
	if !n.State.AtRest() {
		return step.Step{Name: fmt.Sprintf("%s, which Ironic does not allow in state %q", abandonStep, n.State), Action: step.Wait{}}
	}
	var update step.UpdateNode
	if d.relation == Bound {
		// The undeploy that is still to come needs the rest of instance_info.
		update.InstanceUUID, update.ClearInstance = new(""), !n.State.Deployed() || d.record.Renaming
	}
	if n.IsKept() {
		update.RetiredReason = new("")
	}
	return step.Do("drop its binding", update)
}
