package core

const unparkAdvice = "If nothing on its disks is needed, change the host's unpark_trigger: that returns it to the pool " +
	"without erasing, and its next claim erases it. To keep its system, import it as a baremetal_host_claim, or set " +
	"externally_provisioned = true."

// adoptExternal tells Ironic that the machine already runs a system. It changes no power and no disk, but
// with virtual media Ironic empties the CD drive, and sets the boot mode and boot from disk.
func (t hostTurn) adoptExternal() Step {
	switch n := t.Node; {
	case !t.record.External || n.inUse() || n.State.deployed():
		return Step{}
	case n.State.In(Manageable, AdoptFailed):
		return t.once(send("adopt the running system", Adopt), "Correct the cause, then apply again. The machine was not touched.")
	case n.State == Available:
		return send("take the host out of the pool", Manage)
	}
	return Step{}
}

// abandoned reports marks that a claim left when it could not finish, and that only the operator can lift.
func (n *Node) abandoned() bool { return n.InstanceUUID == "" && (n.releasing() || n.kept()) }

func (t hostTurn) unparking() bool {
	n := t.Node
	return fires(t.want.UnparkTrigger, t.record.UnparkTrigger) && !t.want.External && !t.record.External &&
		(n.Parked() || n.abandoned() && (n.State.Failed() || n.hasTrait(suspendedTrait)) || n.LastInstallFailed() && !n.inUse() || t.record.Parked != "" && !n.inUse())
}

// unpark returns a host to the pool and erases nothing. It ends in manageable, so the next claim cleans first.
func (t hostTurn) unpark() Step {
	if !t.unparking() {
		return Step{}
	}
	n := t.Node
	trait, releasing := n.releaseMark()
	_, erasing := n.eraseMark()
	switch {
	case t.record.Parked == "" || n.hasTrait(reclaimedTrait):
		// Without this, the host would look free between the undeploy and the manage, with its disks not cleaned.
		if n.hasTrait(reclaimedTrait) {
			return do("keep the host parked for now", RemoveTrait{Trait: reclaimedTrait})
		}
		t.record.Parked = ParkedByOperator
		return t.save("keep the host parked for now")
	case releasing:
		return do("drop an unfinished release", RemoveTrait{Trait: trait})
	case n.kept():
		return do("drop an unfinished reinstall", UpdateNode{RetiredReason: new("")})
	case n.LastInstallFailed():
		return do("forget the failed install", RemoveTrait{Trait: failedTrait})
	case erasing:
		return t.dropEraseMark()
	case n.awaitsErase():
		return do("end the maintenance", SetMaintenance{})
	case n.State.deployed() && n.cleansByItself():
		return refused("leave parking", "cleaning is still on, so an undeploy would erase the disks", "Apply again.")
	case n.State.deployed():
		return firstOf(func() Step { return t.ejectData(driveAdvice) }, t.leaveAutodetect,
			func() Step {
				return t.once(send("shut down the parked system", Undeploy).with(ChangesPower), powerAdvice)
			})
	case n.State != Manageable:
		return t.leaveFailure()
	}
	t.record.Parked, t.record.UnparkTrigger = "", t.want.UnparkTrigger
	return t.save("return the host to the pool")
}

// recover leaves the failed states that no claim is responsible for, as far as that erases nothing.
func (t hostTurn) recover() Step {
	switch n := t.Node; {
	case n.inUse() || !n.State.Failed():
		return Step{}
	case n.State == InspectFailed && t.record.Inspection.Due && !n.Parked():
		return Step{}
	case !n.State.deployed():
		return t.leaveFailure()
	case t.record.External:
		return failed("leave state \""+string(n.State)+"\"", n.cause(),
			"The provider did not start this operation, and every way out that it has would touch the machine. Finish "+
				"or undo it with Ironic's own client, then apply again.")
	default:
		return failed("leave state \""+string(n.State)+"\"", n.cause(), "No claim holds the host, so it is parked. "+unparkAdvice)
	}
}
