package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Member is the claim as its group knows it.
func (c Spec) Member() step.Member {
	return step.Member{ID: c.ID, Manager: c.Manager, Rollout: c.Rollout}
}

// MeantToServe reports whether the configuration asks for a running system.
func (c Spec) MeantToServe() bool {
	return !c.Workload.IsZero() && (c.Power.Online == nil || *c.Power.Online)
}

func (d decision) turn() group.Turn {
	member := d.want.Member()
	// Before version 0.3.0, a claim that asked nothing of a rollout did not record its hostname.
	if d.record.Rollout != (spec.Rollout{}) && d.record.Installed != nil {
		member.Hostname = d.record.Rollout.Hostname // other meta data takes effect only with the next install
	}
	return group.Turn{Observed: d.Observed, Member: member}
}

// joined is the rollout to record before any work. It keeps the old check, because the other members judge the running
// system by it. It also keeps a dropped drain until the turn ends, because the cordon is still to be lifted.
func (d decision) joined() spec.Rollout {
	rollout := d.turn().Member.Rollout
	if rollout.Ready = d.record.Rollout.Ready; d.want.Rollout.Ready.IsZero() {
		rollout.Ready = spec.ReadyCheck{}
	}
	if rollout.Drain.IsZero() && d.Node.InTurn() {
		rollout.Drain = d.record.Rollout.Drain
	}
	return rollout
}

// join records the claim's group, so that the other members count it. It touches no machine.
func (d decision) join() step.Step {
	joined, recorded := d.joined(), d.record.Rollout
	if joined == recorded || joined.AsksNothing() && recorded.AsksNothing() {
		return step.Step{}
	}
	if recorded.Group.Name != "" && joined.Group.Name != "" && joined.Group.Name != recorded.Group.Name && d.disturbs() {
		// Members change over one by one, so the first would not see a failure among those still under the old name.
		return step.Refuse("change its group", "the same apply also takes its machine down",
			"Nothing was changed. Change group.name in one apply, and make the other change in the next.")
	}
	var uncordon step.Step
	if joined.Drain.IsZero() && d.record.Installed != nil && !d.Node.RunsClaimsSystem() {
		uncordon = d.turn().Uncordon(true) // the Node was drained for a power-off, and no later turn would lift that cordon
	}
	d.record.Rollout = joined
	return uncordon.Or(d.save("record its group"))
}

// disturbs reports whether the rest of the run changes the machine's power or its disks, or takes a network from it.
func (d decision) disturbs() bool {
	return len(d.want.Disconnects(d.Node)) > 0 || group.Disturbs(d.goalAlone(), d.Observed)
}

// goalAlone is the claim's goal with no turn, check or drain.
func (d decision) goalAlone() step.Goal {
	alone := d.want
	alone.Rollout = spec.Rollout{}
	return alone.Goal()
}

// inTurn puts the beginning of a turn before work that disturbs the machine, and its end after all work.
func (d decision) inTurn(next step.Step) step.Step {
	if next.Action == nil {
		return step.FirstOf(d.turn().End, d.recordReadiness)
	}
	if _, writes := next.Action.(step.Write); !writes || d.want.Rollout.AsksNothing() {
		return next
	}
	if d.adopt().Action != nil {
		return next // adopting touches no machine, and until then the other members cannot tell that this one serves
	}
	turn := d.turn()
	if !d.want.Rollout.Drain.IsZero() && !d.Node.RunsClaimsSystem() { // a forecast is costly, and matters only here
		turn.RemovesSystem = group.EffectOfRest(d.goalAlone(), d.Observed) >= step.RemovesSystem
	}
	if begin := turn.Begin(); begin.Action != nil && d.disturbs() {
		return begin
	}
	return next
}

// endingLostTurn wraps a stage that repairs a loss or a restore of Ironic's database. The marks of an open turn are gone by
// then, but its cordon is not. The uncordon comes before the repair, because afterwards nothing shows that it may be owed.
func (d decision) endingLostTurn(repair func() step.Step) func() step.Step {
	return func() step.Step {
		next := repair()
		if _, writes := next.Action.(step.Write); !writes {
			return next
		}
		return d.uncordonAfterLoss().Or(next)
	}
}

// uncordonAfterLoss is zero if the system is to stay off, or if a reinstall or a power-on will take a turn of its own.
func (d decision) uncordonAfterLoss() step.Step {
	if d.want.Prior == nil || !d.want.MeantToServe() {
		return step.Step{}
	}
	d.record = *d.want.Prior // the node's own record is missing or outdated
	if !d.isWanted(d.record.Installed) || d.Node.Power != node.PowerOn || len(d.Node.PowerHolds()) > 0 {
		return step.Step{}
	}
	return d.turn().UncordonAfterLoss()
}

// recordReadiness stores a new check once the system has passed it. If the system does not run, the check is stored
// at once, and is run at the next start.
func (d decision) recordReadiness() step.Step {
	if d.record.Rollout.Ready == d.want.Rollout.Ready || d.Node.InTurn() {
		return step.Step{}
	}
	if wait := d.turn().AwaitReady(); wait.Action != nil && d.Node.RunsClaimsSystem() {
		return wait
	}
	d.record.Rollout = d.turn().Member.Rollout
	return d.save("record its ready_when")
}

// readyCondition is the condition SystemReady, for a claim with a check. It tells what the last apply saw, since a
// refresh probes nothing.
func (c Spec) readyCondition(n *node.Node) []node.Condition {
	const kind = "SystemReady"
	switch {
	case c.Rollout.Ready.IsZero():
		return nil
	case !c.Owns(n) || !n.RunsClaimsSystem():
		return []node.Condition{node.ConditionFalse(kind, "NotRunning", "The claim's system is not running.")}
	case n.InTurn() || n.BoundClaim().Rollout.Ready.IsZero():
		return []node.Condition{node.ConditionFalse(kind, "NotSeenReady", "The system has not passed ready_when yet. Apply to check it.")}
	}
	return []node.Condition{node.ConditionTrue(kind, "Passed", "The system passed ready_when when an apply last started it, or set the check.")}
}
