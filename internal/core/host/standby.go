package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A host with standby waits in the deploy ramdisk while it is free. Its node keeps fast track while it is claimed, so that
// the release's erase leaves the ramdisk running with no apply of the operator's. That ramdisk is a new one: an undeploy
// powers the machine off, and Ironic then forgets the agent that it knew.

const (
	standbyStep          = "stand by in the deploy ramdisk"
	standbyKey  step.Key = "stand by"

	standbyAdvice = "Check that the machine can boot the deploy ramdisk and reach Ironic from it, or remove standby. Then apply again."
)

// checkStandby refuses standby where Neutron connects the machine.
func (d decision) checkStandby() step.Step {
	network := d.Node.Interfaces["network"]
	if declared := d.want.Access.Interfaces["network"]; !d.want.Standby || !d.Node.UsesNeutron() || declared != "" && declared != network {
		return step.Step{}
	}
	return step.Stop(step.Invalid, standbyStep, "its network interface is \""+network+"\", so Neutron takes the machine off the "+
		"provisioning network between two jobs, and Ironic could not reach the ramdisk", "Remove standby.")
}

func (d decision) offersStandby() bool {
	return d.want.Standby && d.suitsFastTrack() && !d.mayRunAnySystem()
}

// syncStandby turns the node's fast track on or off. It comes before the jobs, so that the last of them leaves its ramdisk running.
func (d decision) syncStandby() step.Step {
	n, isOn := d.Node, d.fastTrackUse() == forStandby
	switch {
	case !d.offersStandby() && isOn:
		return d.endFastTrack()
	case !d.offersStandby(), isOn && n.HasOwnFastTrack():
	case n.Power == node.PowerOff, n.State.Deployed():
		return d.startFastTrack(forStandby)
	case n.OpenForJobs() && n.State.Idle():
		return d.stopRamdisk()
	}
	return step.Step{}
}

// mayStayOn reports whether a machine that loses its power and gets it back would boot no system from its disks. Ironic
// powers such a machine on again. A virtual CD stays in the drive, but a network boot is withdrawn after each job.
func (d decision) mayStayOn() bool {
	return d.restartsIntoRamdisk() || d.Node.Disks() >= node.DisksWiped
}

// restartsIntoRamdisk reports whether a ramdisk that runs was booted under our fast track, from a persistent boot device.
func (d decision) restartsIntoRamdisk() bool {
	return d.fastTrackUse() != "" && d.Node.BootsByVirtualMedia() && d.Node.DriverInfo[forceBootKey] == alwaysForced
}

// stopUnsafeStandby powers off a free machine that fast track has left on, and that may not stay on.
func (d decision) stopUnsafeStandby() step.Step {
	if n := d.Node; d.fastTrackUse() != forStandby || !n.OpenForJobs() || !n.State.Idle() || d.mayStayOn() {
		return step.Step{}
	}
	return d.stopRamdisk()
}

// standBy boots the ramdisk of a free host that does not run it, with a cleaning that changes nothing.
func (d decision) standBy() step.Step {
	n := d.Node
	wanted := d.offersStandby() && d.fastTrackUse() == forStandby && d.mayStayOn() && !d.want.Cordoned && !d.leaseDiffers() && !d.want.takingOver()
	switch {
	case !wanted || !n.OpenForJobs() || !n.State.Idle() || n.WaitsInRamdisk():
		return d.endStandbyBoot()
	case d.Tried(standbyKey):
		return d.endStandbyBoot().Or(step.Fail(standbyStep, "Ironic has booted the ramdisk, and has not kept it running", standbyAdvice))
	}
	return d.AwaitFirstHeartbeat().OrElse(func() step.Step {
		if !d.jobs().IsReserved(d.record, node.JobStandby) {
			return d.CheckNoOccupiedTwin(standbyStep).Or(d.jobs().Reserve(d.record, node.JobStandby))
		}
		return d.jobs().Next(job.Job{Kind: node.JobStandby, Name: standbyStep, Key: standbyKey, Steps: spec.DriverSteps{StandBy: true}})
	})
}

func (d decision) endStandbyBoot() step.Step {
	if d.record.ReservedFor != node.JobStandby {
		return step.Step{}
	}
	return d.jobs().LetGo(d.record, "open the host to claims")
}

// checkStandbyBoot reports a boot for standby that has failed, before a later stage leaves the failed state.
func (d decision) checkStandbyBoot() step.Step {
	if !d.Tried(standbyKey) || d.Node.State != node.CleanFailed || d.record.ReservedFor != node.JobStandby {
		return step.Step{}
	}
	return step.Fail(standbyStep, d.Node.Cause(), standbyAdvice)
}
