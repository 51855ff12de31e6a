package core

import "cmp"

// This file holds what hosts, claims and holds share: whether the machine may be touched, and whether it can be.

// handsOff explains why nobody may power or provision the machine now, or is zero.
func (o Observed) handsOff(step string) Step {
	switch n := o.Node; {
	case n.HostRecord().Detached:
		return refused(step, "the operator has detached host "+n.Label(),
			"Set detached = false on the baremetal_host and apply that first.")
	case n.boundClaim().Detached:
		return refused(step, "claim "+n.Consumer()+" has detached host "+n.Label(),
			"Set detached = false on the claim, or leave this change for later.")
	case n.foreignMaintenance():
		return refused(step, "somebody put node "+n.Label()+" into maintenance: "+cmp.Or(n.MaintenanceReason, "no reason given"),
			"The provider never ends maintenance that it did not start. When the work is done, run "+
				"`baremetal node maintenance unset "+n.UUID+"` and apply again.")
	}
	return Step{}
}

// whilePaused explains why nothing may be written, or is zero.
func (o Observed) whilePaused(step string) Step {
	switch n := o.Node; {
	case n.HostRecord().Paused:
		return refused(step, "host "+n.Label()+" is paused", "Set paused = false on the baremetal_host and apply that first.")
	case n.boundClaim().Paused:
		return refused(step, "claim "+n.Consumer()+" has paused host "+n.Label(), "Set paused = false on the claim and apply that first.")
	}
	return Step{}
}

// syncDetachment makes Ironic's maintenance follow the two detached flags, which are the truth.
func (o Observed) syncDetachment() Step {
	switch n := o.Node; {
	case n.Detached() && (!n.Maintenance || n.MaintenanceReason == briefReason || n.awaitsErase()):
		return do("detach", SetMaintenance{Reason: detachedReason})
	case !n.Detached() && n.ownMaintenance():
		return do("attach", SetMaintenance{})
	}
	return Step{}
}

const contactBMC = "contact the BMC"

// checkBMC is zero once the BMC has answered. It asks once in a run, since failed logins lock BMC accounts.
func (o Observed) checkBMC(advice string) Step {
	switch {
	case o.BMC == nil:
		return ask(contactBMC, CheckBMC{})
	case o.BMC.Problem != "":
		return failed(contactBMC, o.BMC.Problem, advice)
	}
	return Step{}
}

// clearFault ends maintenance that Ironic started after a failure, once the cause is gone or about to be retried.
func (o Observed) clearFault(advice string) Step {
	n := o.Node
	if !n.Maintenance || n.Fault == "" || n.foreignMaintenance() || n.Detached() {
		return Step{}
	}
	if n.Fault == PowerFault {
		if step := o.checkBMC(advice); step.Action != nil {
			return step
		}
	} else if n.State.Failed() && n.State != CleanFailed {
		return Step{} // the failed state is reported, or left, with the fault in place
	}
	return do("clear the fault", SetMaintenance{})
}

// leaveFailure takes a node from a failed state to manageable, which touches no disk.
func (o Observed) leaveFailure() Step {
	return send("leave state \""+string(o.Node.State)+"\"", Manage)
}
