package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const detachAdvice = "To drop the host from Ironic and leave the machine as it is, set detached = true, apply, then destroy."

// NextRemoval is the next step towards deleting a host's node. It never undeploys.
func NextRemoval(want Spec, seen step.Observed) step.Step {
	if seen.Node == nil {
		return step.Step{}
	}
	d := decide(want, seen)
	return step.FirstOf(
		func() step.Step { return step.CheckReadable(seen.Node) },
		d.catchUp,
		d.checkOwnerForRemoval,
		func() step.Step { return d.WhilePaused(step.RemoveStep) },
		d.checkRemovable,
		d.abortAnyInspection,
		d.abortBurnInForRemoval,
		func() step.Step {
			return seen.WhenAtRest(func(o step.Observed) step.Step { return decide(want, o).remove() })
		},
	)
}

// keepsRunning reports whether the operator has said that the machine goes on without us.
func (d decision) keepsRunning() bool { return d.record.Detached || d.record.External }

func (d decision) checkRemovable() step.Step {
	switch n := d.Node; {
	case d.handsBack():
		return step.Step{}
	case n.Protected:
		return step.Refuse(step.RemoveStep, "its node is protected", "Set protected = false on its claim and apply that first.")
	case n.ForeignMaintenance() && !d.record.Detached:
		return d.HandsOff(step.RemoveStep)
	case n.CurrentRescue() != nil && !d.record.Detached:
		return d.WhileRescued(step.RemoveStep)
	case n.Custody() == node.Abandoned && !d.keepsRunning():
		return step.Refuse(step.RemoveStep, "it is parked", n.ReleaseProblem()+" "+detachAdvice)
	case d.keepsRunning() || n.Custody().InRelease():
		return step.Step{}
	case n.Consumer() != "":
		return step.Refuse(step.RemoveStep, "it is held by "+n.Consumer(), "Destroy the claim first, which erases the host. "+detachAdvice)
	case n.Custody() == node.Parked && (!n.State.In(node.DeployFailed, node.TeardownFailed) || d.record.Parked != ""):
		return step.Refuse(step.RemoveStep, "it is parked: its disks may hold somebody's data",
			"Let its former claim take it back, or change unpark_trigger to return it to the pool. "+detachAdvice)
	}
	return step.Step{}
}

func (d decision) abortAnyInspection() step.Step {
	if n := d.Node; n.State != node.InspectWait || n.Locked || d.handsBack() {
		return step.Step{}
	}
	next := step.Send("abort the inspection", node.Abort)
	if d.Tried(next.Key) {
		return step.Step{}
	}
	next.Optional = true // not every inspect interface can abort
	return next
}

func (d decision) remove() step.Step {
	n := d.Node
	if d.handsBack() {
		return d.handBack()
	}
	if n.Custody().InRelease() && !d.keepsRunning() {
		if next := contend.Outwait(d.Observed, "release", "wait for its claim to finish the release"); next.Action != nil {
			return next
		}
		_, tenants := n.TenantMark("")
		if !n.State.Idle() || n.InstanceUUID != "" || d.jobs().OwesErase(n.HandOverErase(tenants)) {
			return step.Refuse(step.RemoveStep, "a claim has not finished releasing it: "+n.Cause(), "Destroy that claim again. "+detachAdvice)
		}
	}

	if n.DataImage != nil && !n.Detached() {
		if next := d.Eject(step.DriveAdvice + " " + detachAdvice); next.Action != nil {
			return next
		}
	}

	powerOff := step.Do(string(node.PowerOff), step.SetPower{Target: node.PowerOff})
	powerOff.Optional = true // a host with a dead BMC must still go
	// A failed create is destroyed to be made again, perhaps as externally provisioned this time.
	untouched := d.record.Unfinished && (d.record.ReservedFor != node.JobInspection || d.record.Inspection.Mode != spec.InspectAgent)
	mayPowerOff := !untouched && !d.keepsRunning() && !n.DisablePowerOff && !n.Maintenance && !d.record.Unverified && !n.State.Deployed()
	if mayPowerOff && n.Power == node.PowerOn {
		// The machine must stay on if it is in use through another host, or may not be this host's.
		twin := d.CheckNoOccupiedTwin(step.RemoveStep).Or(d.CheckMachine(step.RemoveStep))
		if mayPowerOff = twin.Action == nil; !mayPowerOff && !twin.Failed() {
			return twin
		}
	}
	switch {
	case n.State == node.InspectFailed && !n.Maintenance:
		return d.LeaveFailure()
	case n.Power == node.PowerOn && mayPowerOff && !d.Tried(powerOff.Key):
		return d.reserveToSwitch(powerOff)
	case mayPowerOff && d.ejectRamdisk().Action != nil:
		return d.ejectRamdisk()
	case n.HostLocked():
		return step.Do("give up the unfinished work", step.UpdateNode{InstanceUUID: new("")})
	case n.Maintenance || n.InstanceUUID == "" && n.State.In(node.Enroll, node.Manageable, node.Available, node.AdoptFailed):
		return step.Do("delete the node", step.DeleteNode{})
	}
	return step.Do("allow the deletion", step.StartMaintenance{For: node.ForOneWrite})
}
