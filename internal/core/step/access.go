package step

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// This file holds what hosts, claims and holds share: whether the machine may be touched, and whether it can be.

// HandsOff explains why nobody may power or provision the machine now, or is zero.
func (o Observed) HandsOff(step string) Step {
	switch n := o.Node; {
	case n.HostRecord().Detached:
		return Refuse(step, "the operator has detached host "+n.Label(),
			"Set detached = false on the baremetal_host and apply that first.")
	case n.BoundClaim().Detached:
		return Refuse(step, "claim "+n.Consumer()+" has detached host "+n.Label(),
			"Set detached = false on the claim, or leave this change for later.")
	case n.ForeignMaintenance():
		return Refuse(step, "somebody put node "+n.Label()+" into maintenance: "+cmp.Or(n.MaintenanceReason, "no reason given"),
			"The provider never ends maintenance that it did not start. When the work is done, run "+
				"`baremetal node maintenance unset "+n.UUID+"` and apply again.")
	}
	return Step{}
}

// WhilePaused explains why nothing may be written, or is zero.
func (o Observed) WhilePaused(step string) Step {
	switch n := o.Node; {
	case n.HostRecord().Paused:
		return Refuse(step, "host "+n.Label()+" is paused", "Set paused = false on the baremetal_host and apply that first.")
	case n.BoundClaim().Paused:
		return Refuse(step, "claim "+n.Consumer()+" has paused host "+n.Label(), "Set paused = false on the claim and apply that first.")
	}
	return Step{}
}

// SyncDetachment makes Ironic's maintenance follow the two detached flags, which are the truth.
func (o Observed) SyncDetachment() Step {
	switch n := o.Node; {
	case n.Detached() && (!n.Maintenance || n.MaintenanceReason == node.BriefReason || n.AwaitsErase()):
		return Do("detach", SetMaintenance{Reason: node.DetachedReason})
	case !n.Detached() && n.OwnMaintenance():
		return Do("attach", SetMaintenance{})
	}
	return Step{}
}

const ContactBMC = "contact the BMC"

// CheckBMC is zero once the BMC has answered. It asks once in a run, since failed logins lock BMC accounts.
func (o Observed) CheckBMC(advice string) Step {
	switch {
	case o.BMC == nil:
		return Ask(ContactBMC, CheckBMC{})
	case o.BMC.Problem != "":
		return Fail(ContactBMC, o.BMC.Problem, advice)
	}
	return Step{}
}

// ClearFault ends maintenance that Ironic started after a failure, once the cause is gone or about to be retried.
func (o Observed) ClearFault(advice string) Step {
	n := o.Node
	if !n.Maintenance || n.Fault == "" || n.ForeignMaintenance() || n.Detached() {
		return Step{}
	}
	if n.Fault == node.PowerFault {
		if step := o.CheckBMC(advice); step.Action != nil {
			return step
		}
	} else if n.State.Failed() && n.State != node.CleanFailed {
		return Step{} // the failed state is reported, or left, with the fault in place
	}
	return Do("clear the fault", SetMaintenance{})
}

// LeaveFailure takes a node from a failed state to manageable, which touches no disk.
func (o Observed) LeaveFailure() Step {
	return Send("leave state \""+string(o.Node.State)+"\"", node.Manage)
}
