package group

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Turn has the stages of a member's turn, which lasts from just before its machine is taken down or started until its
// system is ready. The node bears a mark throughout, so that other processes, and the next one after a kill, count the
// member as down.
type Turn struct {
	step.Observed
	Member step.Member
	// RemovesSystem says that the turn is for a reinstall or a release.
	RemovesSystem bool
}

const (
	markKey   step.Key = "begin the turn"
	downKey   step.Key = "go down"
	unmarkKey step.Key = "end the turn"
)

// key names an errand of the current turn. A run that gives a turn back and takes another runs each errand again.
func (t Turn) key(errand string) step.Key {
	return step.Key(fmt.Sprint(errand, " ", t.Run.Tried[unmarkKey]))
}

// drainName is new each time that the run sets its mark. Another state's apply that ends this turn removes the mark and
// lifts the cordon, so the Node must be drained again.
func (t Turn) drainName() string { return fmt.Sprint("drain after mark ", t.Run.Tried[markKey]) }

// once runs the errand, unless it has been run in this turn.
func (t Turn) once(name string, e step.Errand, key string) step.Step {
	if t.Tried(t.key(key)) {
		return step.Step{}
	}
	return step.RunErrand(name, e, t.key(key))
}

// Begin waits for room in the group, marks the member and drains it. It is zero once the machine may be taken down.
// A drain can take long, so the other members are checked again after one.
func (t Turn) Begin() step.Step {
	return step.FirstOf(t.checkSetbacks, t.queue, t.mark, t.confirm("confirm"), t.drain, func() step.Step {
		if !t.Tried(t.key(t.drainName())) {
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

// Leave drains a member that is about to be released. A release waits for no other member.
func (t Turn) Leave() step.Step {
	if t.RemovesSystem = true; !t.drains() {
		return step.Step{}
	}
	return step.FirstOf(t.checkSetbacks, t.mark, t.drain)
}

// queue waits for room in the group. A mark from an earlier run is no turn: a member that has one is judged as any other,
// and may be told to give that turn back.
func (t Turn) queue() step.Step {
	if t.Member.Group.Name == "" {
		return step.Step{}
	}
	wait := t.once(TurnStep(t.Member), step.AwaitTurn{Member: t.Member}, "queue")
	if t.Node.InTurn() {
		return wait.IfAllowed()
	}
	return wait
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
		if IsDown(t.Node) {
			return step.Step{}
		}
		return t.once("check that it may go down", step.ConfirmTurn{Member: t.Member}, key).IfAllowed()
	}
}

// drains reports whether the turn has a drain. Before a system is removed, Ironic's word that it does not run is not
// enough: Ironic reads the power only now and then, and a backup brings back an old power and an old state.
func (t Turn) drains() bool {
	n := t.Node
	hasSystem := n.Installed() != nil || n.State == node.TeardownFailed // a failed teardown has removed the record
	// The record lacks a system that somebody else has deployed, and a backup lacks one that was installed after it.
	mayHaveSystem := n.State.Running() || n.BoundClaim().Reinstalling || n.HostRecord().Parked == node.ParkedAfterLoss
	return !t.Member.Drain.IsZero() && (n.RunsClaimsSystem() || t.RemovesSystem && (hasSystem || mayHaveSystem))
}

func (t Turn) drain() step.Step {
	if !t.drains() {
		return step.Step{}
	}
	drain := step.Drain{Member: t.Member, Unproven: t.Node.Unproven(), SeemsDown: !t.mayRunPods()}
	return t.once("drain its Kubernetes Node", drain, t.drainName()).IfAllowed()
}

// mayRunPods is false only if Ironic shows that the claim's system is not running.
func (t Turn) mayRunPods() bool {
	n, record := t.Node, t.Node.BoundClaim()
	switch {
	case n.RunsClaimsSystem(), failureIsNotItsOwn(n):
		return true
	case n.Installed() == nil:
		return false
	case !n.State.Deployed():
		// Ironic has not adopted the system. After a restore, the power that it shows is as old as the backup.
		return n.Power != node.PowerOff || record.RestoredTo != ""
	}
	// Work that somebody else began may have failed before it stopped the system. Work of ours came after a drain.
	return n.State.In(node.ServiceFailed, node.TeardownFailed) && n.Power != node.PowerOff && record.Pending == nil && !n.Unproven()
}

// resumed reports whether an earlier run began the turn, and so may have cordoned the Node.
func (t Turn) resumed() bool {
	return t.Run.Found != nil && t.Run.Found.InTurn() && !t.Tried(unmarkKey)
}

// checkSetbacks gives the turn back if an errand has failed or has found no room. After a failure the run stops. If there
// was no room, the member queues again.
func (t Turn) checkSetbacks() step.Step {
	for _, err := range t.Run.Setbacks {
		var failure *step.Failure
		if !errors.As(err, &failure) {
			continue
		}
		stop := step.Step{Name: failure.Step, Action: failure}
		return t.giveBack().Or(stop)
	}
	foundNoRoom := func(errand string) bool { return t.Run.Setbacks[t.key(errand)] != nil }
	if !slices.ContainsFunc([]string{"queue", "confirm", "confirm again"}, foundNoRoom) {
		return step.Step{}
	}
	// The new check may be one that only the new system passes, so the running system is held to the recorded one.
	t.Member.Ready = cmp.Or(t.Node.BoundClaim().Rollout.Ready, t.Member.Ready)
	return step.FirstOf(t.giveBack, t.End).Or(step.Refuse(TurnStep(t.Member),
		"the group has no room, and the member has changed while it waited", "This member was not touched. Apply again."))
}

// giveBack ends a turn in which the machine has not gone down.
func (t Turn) giveBack() step.Step {
	switch {
	case t.Node.Unproven():
		return step.Step{} // the machine has been down, so only End can end the turn
	case t.Tried(t.key(t.drainName())) || t.resumed():
		return t.Uncordon(!t.resumed()).Or(t.Unmark())
	}
	return t.Unmark()
}

// End waits until the system is ready, uncordons its Node and removes the marks. Under a hold or in a rescue the system
// cannot become ready, so the marks stay for a later apply.
func (t Turn) End() step.Step {
	switch n := t.Node; {
	case !n.InTurn(), n.InRescue(), len(n.PowerHolds()) > 0 && n.WantedOnline():
		return step.Step{}
	case !n.RunsClaimsSystem():
		return t.Unmark()
	}
	return t.AwaitReady().Or(t.Uncordon(t.Node.BoundClaim().Unfinished)).Or(t.Unmark())
}

// AwaitReady waits until the system passes its check. It is zero if there is no check, or the system has passed in this run.
func (t Turn) AwaitReady() step.Step {
	if t.Member.Ready.IsZero() || t.Tried(unmarkKey) && !t.Node.InTurn() {
		return step.Step{}
	}
	return t.once("become ready", step.AwaitReady{Member: t.Member}, "ready")
}

// Uncordon lifts the cordon of a drain. It falls back on the recorded drain, in case the claim has dropped its own since.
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

// UncordonAfterLoss lifts the cordon of a turn whose marks Ironic has lost. Nothing tells whether there was such a turn, so
// it waits neither for the cluster nor for the system.
func (t Turn) UncordonAfterLoss() step.Step {
	if t.Member.Drain.IsZero() {
		return step.Step{}
	}
	return t.once("uncordon its Kubernetes Node", step.Uncordon{Member: t.Member, IfReachable: true, IfReady: true}, "uncordon after a loss")
}

// Unmark removes the marks of a turn, one at a time.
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
