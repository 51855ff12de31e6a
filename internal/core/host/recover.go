package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const unparkAdvice = "If nothing on its disks is needed, change the host's unpark_trigger: that returns it to the pool " +
	"without erasing, and its next claim erases it. To keep its system, import it as a baremetal_host_claim, or set " +
	"externally_provisioned = true."

// adoptExternal tells Ironic that the machine already runs a system. It changes no power and no disk, but
// with virtual media Ironic empties the CD drive, and sets the boot mode and boot from disk.
func (d decision) adoptExternal() step.Step {
	switch n := d.Node; {
	case !d.record.External || n.Custody().InUse() || n.State.Deployed():
		return step.Step{}
	case n.State.In(node.Manageable, node.AdoptFailed):
		return d.DropProof().Or(d.NoRetry(step.Send("adopt the running system", node.Adopt), "Correct the cause, then apply again. The machine was not touched."))
	case n.State == node.Available:
		return step.LeavePool()
	}
	return step.Step{}
}

func (d decision) unparking() bool {
	n := d.Node
	return spec.Fires(d.want.UnparkTrigger, d.record.UnparkTrigger) && !d.want.External && !d.record.External &&
		(n.Custody().LeftWithData() || n.LastInstallFailed() && !n.Custody().InUse() || d.record.Parked != "" && !n.Custody().InUse())
}

// unpark returns a host to the pool and erases nothing. It ends in manageable, so the next claim cleans first.
func (d decision) unpark() step.Step {
	if !d.unparking() {
		return step.Step{}
	}
	return d.vacate().OrElse(func() step.Step {
		d.record.Parked, d.record.Unparked, d.record.UnparkTrigger = "", true, d.want.UnparkTrigger
		return d.save("return the host to the pool")
	})
}

// vacate is zero once the host is manageable and still parked, with nothing left of a claim but its data.
func (d decision) vacate() step.Step {
	n := d.Node
	trait, releasing := n.ReleaseMark()
	tenant, counted := n.TenantMark("")
	switch {
	case d.record.Parked == "" || n.HasTrait(node.ReclaimedTrait):
		// Park the host in its record first. Otherwise it would look free between the undeploy and the move to manageable,
		// with its disks not cleaned.
		if n.HasTrait(node.ReclaimedTrait) {
			return step.Do("keep the host parked for now", step.RemoveTrait{Trait: node.ReclaimedTrait})
		}
		d.record.Parked = node.ParkedByOperator
		return d.save("keep the host parked for now")
	case n.EraseSetup != nil:
		return d.jobs().EndEraseSetup()
	case n.ReleaseLocked(), n.Custody().InRelease() && n.BoundClaim().UID != "" && !n.Claim.Tentative:
		return step.Do("drop the binding of a claim that failed to release it", step.UpdateNode{InstanceUUID: new("")})
	case n.IsKept():
		return step.Do("drop an unfinished reinstall", step.UpdateNode{RetiredReason: new("")})
	case counted:
		return step.Do("stop counting the host for its tenant", step.RemoveTrait{Trait: tenant})
	case releasing:
		return step.Do("drop an unfinished release", step.RemoveTrait{Trait: trait})
	case n.LastInstallFailed():
		return step.Do("forget the failed install", step.RemoveTrait{Trait: node.FailedTrait})
	case n.State.Deployed() && n.CleansByItself():
		return step.Refuse("leave parking", "cleaning is still on, so an undeploy would erase the disks", "Apply again.")
	case n.State.Deployed():
		return d.EjectData(step.DriveAdvice).OrElse(d.LeaveAutodetect, d.jobs().KeepOutOfPool,
			func() step.Step {
				return d.NoRetry(step.Send("shut down the parked system", node.Undeploy), step.PowerAdvice)
			})
	case n.State != node.Manageable:
		return d.LeaveFailure()
	case n.MaintainedBy(node.ForErase):
		return step.Do("end the maintenance", step.EndMaintenance{})
	}
	return d.RestorePast().OrElse(d.ForgetPowerOn, d.DropProof)
}

// dropSpentReleaseLock frees a host whose release has nothing left to do but drop its lock. A request for that lock can
// also reach Ironic after the release has ended, and then no claim would come back for it.
func (d decision) dropSpentReleaseLock() step.Step {
	n := d.Node
	if _, marked := n.ReleaseMark(); marked || !n.ReleaseLocked() || n.Disks() < node.DisksWiped {
		return step.Step{}
	}
	return step.Do("drop the lock of a release that has ended", step.UpdateNode{InstanceUUID: new("")})
}

// recover leaves the failed states that no claim is responsible for, as far as that erases nothing.
func (d decision) recover() step.Step {
	switch n := d.Node; {
	case n.Custody().InUse() || !n.State.Failed():
		return step.Step{}
	case n.State == node.InspectFailed && d.record.Inspection.Due && n.Custody() != node.Parked:
		return step.Step{}
	case !n.State.Deployed():
		return d.LeaveFailure()
	case d.record.External:
		return step.Fail("leave state \""+string(n.State)+"\"", n.Cause(),
			"The provider did not start this operation, and every way out that it has would touch the machine. Finish "+
				"or undo it with Ironic's own client, then apply again.")
	case d.want.creating():
		return step.Step{} // only an update can fire unpark_trigger, so a take-over or an adoption must be able to end
	default:
		return step.Fail("leave state \""+string(n.State)+"\"", n.Cause(), "No claim holds the host, so it is parked. "+unparkAdvice)
	}
}
