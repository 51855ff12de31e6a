package step

import (
	"cmp"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// This file has what all resources share: whether the machine may be touched, and whether it can be.

// HandsOff explains why nobody may power or provision the machine now, or is zero.
func (o Observed) HandsOff(name string) Step {
	switch n := o.Node; {
	case n.HostRecord().Detached:
		return Refuse(name, "the operator has detached host "+n.Label(),
			"Set detached = false on the baremetal_host and apply that first.")
	case n.BoundClaim().Detached:
		return Refuse(name, "claim "+n.Consumer()+" has detached host "+n.Label(),
			"Set detached = false on the claim, or leave this change for later.")
	case n.ForeignMaintenance():
		return Refuse(name, "somebody put node "+n.Label()+" into maintenance: "+cmp.Or(n.MaintenanceReason, "no reason given"),
			"The provider never ends maintenance that it did not start. When the work is done, run "+
				"`openstack baremetal node maintenance unset "+n.UUID+"` and apply again.")
	}
	return Step{}
}

// WhilePaused explains why nothing may be written, or is zero.
func (o Observed) WhilePaused(name string) Step {
	switch n := o.Node; {
	case n.HostRecord().Paused:
		return Refuse(name, "host "+n.Label()+" is paused", "Set paused = false on the baremetal_host and apply that first.")
	case n.BoundClaim().Paused:
		return Refuse(name, "claim "+n.Consumer()+" has paused host "+n.Label(), "Set paused = false on the claim and apply that first.")
	}
	return Step{}
}

// WhileHeld explains why the machine may not be started now, or is zero.
func (o Observed) WhileHeld(name string) Step {
	n := o.Node
	holds := n.PowerHolds()
	if len(holds) == 0 {
		return Step{}
	}
	return Refuse(name, fmt.Sprintf("power holds %q keep the host off", holds), "Destroy the holds first. If no state has one, as after "+
		"a kill or a restore, import it and then destroy it:\n\n"+ImportBlock("baremetal_power_hold", holds[0], n.Label()+"/"+holds[0]))
}

// SyncDetachment makes Ironic's maintenance follow the two detached flags, which are the truth.
func (o Observed) SyncDetachment() Step {
	n := o.Node
	if n.Detached() || n.MaintainedBy(node.ForDetachment) {
		if next := o.DropProof(); next.Action != nil {
			return next // a detached machine may be used with no trace in Ironic
		}
	}
	switch {
	case n.Detached() && (!n.Maintenance || n.MaintainedBy(node.ForOneWrite) || n.MaintainedBy(node.ForErase)):
		return Do("detach", StartMaintenance{For: node.ForDetachment})
	case !n.Detached() && n.OwnMaintenance() && n.AwaitsEraseInPool():
		return Do("attach", StartMaintenance{For: node.ForErase})
	case !n.Detached() && n.OwnMaintenance():
		return Do("attach", EndMaintenance{})
	}
	return Step{}
}

// ContactBMC is the name of the step that logs in to the BMC.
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
	if !n.MaintainedBy(node.ByIronic) || n.Detached() {
		return Step{}
	}
	if n.Fault == node.PowerFault {
		return o.CheckBMC(advice).Or(Do("clear the fault", EndMaintenance{}))
	}
	if n.State.Failed() && n.State != node.CleanFailed {
		return Step{} // the failed state is reported, or left, with the fault in place
	}
	return Do("clear the fault", EndMaintenance{})
}

// LeaveFailure takes a node from a failed state to manageable, which touches no disk.
func (o Observed) LeaveFailure() Step {
	return Send("leave state \""+string(o.Node.State)+"\"", node.Manage)
}

// CheckAccess explains why the machine may not be touched now, whatever the cause, or is zero.
func (o Observed) CheckAccess(name string) Step {
	return CheckReadable(o.Node).Or(o.WhilePaused(name)).Or(o.HandsOff(name))
}

// LeavePool takes an available node to manageable, which touches no disk.
func LeavePool() Step { return Send("take the host out of the pool", node.Manage) }

// DropProof is zero once nothing on the node can pass for the proof of an erase. The note of the last erase stays.
func (o Observed) DropProof() Step {
	n := o.Node
	if mark := n.ErasingTrait(n.MarkedErase()); n.HasTrait(mark) {
		return Do("forget an earlier cleaning", RemoveTrait{Trait: mark})
	}
	for _, note := range n.EraseNotes() {
		switch lapsed := n.LastErase().Lapsed().Trait(); {
		case !note.CanProve():
		case !n.HasTrait(lapsed):
			return Do("record that the last erase proves nothing any more", AddTrait{Trait: lapsed})
		default:
			return Do("drop the proof of the last erase", RemoveTrait{Trait: note.Trait()})
		}
	}
	return Step{}
}
