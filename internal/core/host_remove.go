package core

import "time"

const (
	removeStep = "be destroyed"
	// markPatience is how long a claim may take over its next write before its mark counts as abandoned.
	markPatience = 20 * time.Second

	detachAdvice = "To drop the host from Ironic and leave the machine as it is, set detached = true, apply, then destroy."
)

// NextHostRemoval is the next step towards deleting a host's node. It never undeploys.
func NextHostRemoval(want Host, seen Observed) Step {
	if seen.Node == nil {
		return Step{}
	}
	t := newHostTurn(want, seen)
	return firstOf(
		func() Step { return unreadable(seen.Node) },
		t.checkOwnerForRemoval,
		func() Step { return t.whilePaused(removeStep) },
		t.checkRemovable,
		t.abortAnyInspection,
		func() Step { return seen.whenAtRest(func(o Observed) Step { return newHostTurn(want, o).remove() }) },
	)
}

// keepsRunning reports whether the operator has said that the machine goes on without us.
func (t hostTurn) keepsRunning() bool { return t.record.Detached || t.record.External }

func (t hostTurn) checkRemovable() Step {
	switch n := t.Node; {
	case t.handsBack():
		return Step{}
	case n.Protected:
		return refused(removeStep, "its node is protected", "Set protected = false on its claim and apply that first.")
	case n.foreignMaintenance() && !t.record.Detached:
		return t.handsOff(removeStep)
	case t.keepsRunning() || n.releasing():
		return Step{}
	case n.Consumer() != "":
		return refused(removeStep, "it is held by "+n.Consumer(), "Destroy the claim first, which erases the host. "+detachAdvice)
	case n.Parked() && (!n.State.In(DeployFailed, TeardownFailed) || t.record.Parked != ""):
		return refused(removeStep, "it is parked: its disks may hold somebody's data",
			"Let its former claim take it back, or change unpark_trigger to return it to the pool. "+detachAdvice)
	}
	return Step{}
}

func (t hostTurn) abortAnyInspection() Step {
	if n := t.Node; n.State != InspectWait || n.Locked || t.handsBack() {
		return Step{}
	}
	step := send("abort the inspection", Abort)
	if t.tried(step.Name) {
		return Step{}
	}
	step.Optional = true // not every inspect interface can abort
	return step
}

func (t hostTurn) remove() Step {
	n := t.Node
	if t.handsBack() {
		return t.handBack()
	}
	if n.releasing() && !t.keepsRunning() {
		if step := t.waitUpTo(markPatience, "wait for its claim to finish the release"); step.Action != nil {
			return step
		}
		if !n.State.idle() || n.InstanceUUID != "" || n.erasesByAgent() && !n.erased(n.CleaningMode()) {
			return refused(removeStep, "a claim has not finished releasing it: "+n.cause(), "Destroy that claim again. "+detachAdvice)
		}
	}

	if n.DataImage != nil && !n.Detached() {
		if step := t.eject(driveAdvice + " " + detachAdvice); step.Action != nil {
			return step
		}
	}

	powerOff := do(string(PowerOff), SetPower{Target: PowerOff}).with(ChangesPower)
	powerOff.Optional = true // a host with a dead BMC must still go
	// A failed create is destroyed to be made again, perhaps as externally provisioned this time.
	untouched := t.record.Unfinished && (!t.record.Inspection.Begun || t.record.Inspection.Mode != InspectAgent)
	mayPowerOff := !untouched && !t.keepsRunning() && !n.DisablePowerOff && !n.Maintenance && !t.record.Unverified && !n.State.deployed()
	switch {
	case n.State == InspectFailed && !n.Maintenance:
		return t.leaveFailure()
	case n.Power == PowerOn && mayPowerOff && !t.tried(powerOff.Name):
		return powerOff
	case n.workLocked():
		return do("give up the unfinished work", UpdateNode{InstanceUUID: new("")})
	case n.Maintenance || n.InstanceUUID == "" && n.State.In(Enroll, Manageable, Available, AdoptFailed):
		return do("delete the node", DeleteNode{})
	}
	return do("allow the deletion", SetMaintenance{Reason: briefReason})
}
