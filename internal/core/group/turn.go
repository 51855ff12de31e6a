package group

import (
	"errors"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Turn is the time from just before a member's machine is taken down or started until its system is ready. The node bears
// a mark throughout, so that other processes, and the one after a kill, count the member as unavailable.
type Turn struct {
	step.Observed
	Member step.Member
}

const (
	markKey   step.Key = "begin the turn"
	downKey   step.Key = "go down"
	unmarkKey step.Key = "end the turn"
)

// key is new for each turn that a run takes.
func (t Turn) key(errand string) step.Key {
	return step.Key(fmt.Sprint(errand, " ", t.Run.Tried[unmarkKey]))
}

// once is zero after the errand has been run in this turn.
func (t Turn) once(name string, e step.Errand, key string) step.Step {
	if t.Tried(t.key(key)) {
		return step.Step{}
	}
	return step.RunErrand(name, e, t.key(key))
}

// Begin is zero once the machine may be taken down. The second look at the others is for a drain that took long.
func (t Turn) Begin() step.Step {
	return step.FirstOf(t.checkSetbacks, t.queue, t.mark, t.confirm("confirm"), t.drain(false), func() step.Step {
		if !t.Tried(t.key("drain")) {
			return step.Step{}
		}
		return t.confirm("confirm again")()
	}, t.markUnproven)
}

func (t Turn) markUnproven() step.Step {
	if t.Node.Unproven() {
		return step.Step{}
	}
	return step.Do("mark it as not yet seen ready", step.AddTrait{Trait: node.UnprovenTrait}).As(downKey)
}

// Leave is Begin for a release, which waits for nobody.
func (t Turn) Leave() step.Step {
	if t.Member.Drain.IsZero() || Outage(t.Node) != "" || !t.Node.RunsClaimsSystem() {
		return step.Step{}
	}
	return step.FirstOf(t.checkSetbacks, t.mark, t.drain(true))
}

func (t Turn) queue() step.Step {
	if t.Member.Group.Name == "" || t.Node.InTurn() {
		return step.Step{}
	}
	return t.once(TurnStep(t.Member), step.AwaitTurn{Member: t.Member}, "queue")
}

// TurnStep is the name of the wait for a turn.
func TurnStep(m step.Member) string { return "take its turn in group " + m.Group.Name }

func (t Turn) mark() step.Step {
	if t.Node.HasTrait(node.TurnTrait(t.Member.Group.Name)) {
		return step.Step{}
	}
	return step.Do("mark it as unavailable", step.AddTrait{Trait: node.TurnTrait(t.Member.Group.Name)}).As(markKey)
}

func (t Turn) confirm(key string) func() step.Step {
	return func() step.Step {
		if !t.Node.RunsClaimsSystem() || Outage(t.Node) != "" {
			return step.Step{}
		}
		return t.once("check that it may go down", step.ConfirmTurn{Member: t.Member}, key).IfAllowed()
	}
}

func (t Turn) drain(leaving bool) func() step.Step {
	return func() step.Step {
		if t.Member.Drain.IsZero() || !t.Node.RunsClaimsSystem() || Outage(t.Node) != "" {
			return step.Step{}
		}
		return t.once("drain its Kubernetes Node", step.Drain{Member: t.Member, Leaving: leaving, Unproven: t.Node.Unproven()}, "drain").IfAllowed()
	}
}

// resumed reports whether an earlier run began the turn, and so may have cordoned the Node.
func (t Turn) resumed() bool {
	return t.Run.Found != nil && t.Run.Found.InTurn() && !t.Tried(unmarkKey)
}

// checkSetbacks gives back a turn in which the machine could not be taken down. After one that had no room, the member
// queues again.
func (t Turn) checkSetbacks() step.Step {
	for _, err := range t.Run.Setbacks {
		var failure *step.Failure
		if !errors.As(err, &failure) {
			continue
		}
		stop := step.Step{Name: failure.Step, Action: failure}
		return t.giveBack().Or(stop)
	}
	if t.Run.Setbacks[t.key("confirm")] != nil || t.Run.Setbacks[t.key("confirm again")] != nil {
		return t.giveBack()
	}
	return step.Step{}
}

func (t Turn) giveBack() step.Step {
	switch {
	case t.Node.Unproven():
		return step.Step{} // it has been down, so only its readiness can end the turn
	case t.Tried(t.key("drain")) || t.resumed():
		return t.Uncordon(!t.resumed()).Or(t.Unmark())
	}
	return t.Unmark()
}

// End is zero once the system is ready and back in service, or is not meant to run. A machine that a hold or a rescue
// keeps from running its system keeps the mark, so that a later apply ends the turn.
func (t Turn) End() step.Step {
	switch n := t.Node; {
	case !n.InTurn(), n.InRescue(), len(n.PowerHolds()) > 0 && n.WantedOnline():
		return step.Step{}
	case !n.RunsClaimsSystem():
		return t.Unmark()
	}
	return t.AwaitReady().Or(t.Uncordon(t.Node.BoundClaim().Unfinished)).Or(t.Unmark())
}

// AwaitReady is zero once the system has passed its check in this run, or if there is none.
func (t Turn) AwaitReady() step.Step {
	if t.Member.Ready.IsZero() || t.Tried(unmarkKey) && !t.Node.InTurn() {
		return step.Step{}
	}
	return t.once("become ready", step.AwaitReady{Member: t.Member}, "ready")
}

// Uncordon goes by the record too, for a claim that has dropped its drain since the turn began.
func (t Turn) Uncordon(ifReachable bool) step.Step {
	member := t.Member
	if member.Drain.IsZero() {
		member.Drain = t.Node.BoundClaim().Rollout.Drain
	}
	if member.Drain.IsZero() {
		return step.Step{}
	}
	return t.once("uncordon its Kubernetes Node", step.Uncordon{Member: member, IfReachable: ifReachable}, "uncordon")
}

// Unmark is zero once the node has no mark of a turn.
func (t Turn) Unmark() step.Step {
	mark, marked := t.Node.TurnMark()
	if t.Node.Unproven() {
		return step.Do("mark it as available", step.RemoveTrait{Trait: node.UnprovenTrait})
	} else if !marked {
		return step.Step{}
	}
	next := step.Do("mark it as available", step.RemoveTrait{Trait: mark})
	if mark != node.TurnTrait(t.Member.Group.Name) && t.Node.HasTrait(node.TurnTrait(t.Member.Group.Name)) {
		return next // the mark of its former group
	}
	return next.As(unmarkKey)
}
