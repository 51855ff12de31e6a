package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// The host turns its node's own fast track on for standby, and for a row of jobs that then share one ramdisk.
//
// With fast track, Ironic takes whatever calls from a machine that is on for its agent, and would let it report an erase.
// So fast track is turned on only while a free machine is off, and is turned off for a machine that may run anybody's system.

// fastTrackUseKey is beside node.FastTrackKey in driver_info. It tells our entry from the operator's, and says what it is for.
const fastTrackUseKey = "baremetal_fast_track"

// Values of fastTrackUseKey. They are part of the stored format.
const (
	forStandby = "standby"
	forJobs    = "jobs"
)

const (
	shareRamdiskKey step.Key = "share the ramdisk"
	ejectRamdiskKey step.Key = "eject the ramdisk"
)

func (d decision) fastTrackUse() string { return d.Node.DriverInfo[fastTrackUseKey] }

// suitsFastTrack reports whether an agent can be kept between two jobs. Neutron takes the machine off the provisioning
// network after each job, and a machine that is never powered off may still run its last user's system.
func (d decision) suitsFastTrack() bool {
	n := d.Node
	return n.HasAgent() && !n.UsesNeutron() && !n.DisablePowerOff
}

// mayRunAnySystem reports whether the machine is out of the provider's hands, or may not be the one that it knows.
func (d decision) mayRunAnySystem() bool {
	return d.record.Detached || d.record.External || d.record.Unidentified != "" || d.Node.Custody().LeftWithData()
}

// startFastTrack is the write that turns fast track on. It also makes the ramdisk's boot device persistent, so that a
// machine which restarts by itself does not boot its disk.
func (d decision) startFastTrack(use string) step.Step {
	edits := spec.Edits{Set: spec.Settings{node.FastTrackKey: "true", fastTrackUseKey: use}}
	if _, set := d.Node.DriverInfo[forceBootKey]; !set {
		edits.Set[forceBootKey], edits.Set[forcedByUsKey] = alwaysForced, "yes"
	}
	return step.Do("keep the deploy ramdisk between jobs", step.UpdateNode{DriverInfo: edits})
}

// dropFastTrack is the write that removes what startFastTrack has set. It leaves the machine alone.
func (d decision) dropFastTrack() step.Step {
	edits := spec.Edits{Remove: append(d.ownEntries(fastTrackUseKey, node.FastTrackKey), d.ownEntries(forcedByUsKey, forceBootKey)...)}
	return step.Do("stop keeping the deploy ramdisk", step.UpdateNode{DriverInfo: edits})
}

// distrustMachine turns our fast track off for a machine that may run anybody's system.
func (d decision) distrustMachine() step.Step {
	if d.fastTrackUse() == "" || !d.mayRunAnySystem() {
		return step.Step{}
	}
	return d.dropFastTrack()
}

// endFastTrack leaves a free machine as Ironic does after a job without fast track, and then turns our fast track off.
// It waits for a failed state to be left, because Ironic keeps the power on after a flash has failed.
func (d decision) endFastTrack() step.Step {
	switch n := d.Node; {
	case !n.OpenForJobs() && !n.State.Deployed() && n.Power != node.PowerOff && d.suitsFastTrack():
		// A claim is at work on the host, and may leave the ramdisk running. Fast track stays, so that a later apply sees it
		// and powers the machine off.
		return step.Step{}
	case !n.OpenForJobs():
		return d.dropFastTrack()
	case !n.State.Idle():
		return step.Step{}
	}
	return d.stopRamdisk().OrElse(d.ejectRamdisk, d.dropFastTrack)
}

// stopRamdisk is zero once a free machine is off.
func (d decision) stopRamdisk() step.Step {
	n := d.Node
	if n.Power != node.PowerOn || n.DisablePowerOff {
		return step.Step{}
	}
	// A run may stop several ramdisks, and asks once for each.
	key := step.Key("stop the ramdisk of " + n.Receipts.Clean + n.InspectedAt)
	off := step.Do(string(node.PowerOff), step.SetPower{Target: node.PowerOff}).As(key)
	return d.reserveToSwitch(d.NoRetry(off, step.PowerAdvice).RecordedAs(node.PowerError))
}

// ejectRamdisk takes out the CD that fast track has left in a free machine. An Ironic that is too old to do so leaves
// it until the next job.
func (d decision) ejectRamdisk() step.Step {
	n := d.Node
	if d.fastTrackUse() == "" || !n.BootsByVirtualMedia() || n.Power != node.PowerOff || !n.HostLocked() || d.Tried(ejectRamdiskKey) {
		return step.Step{}
	}
	return step.Do("eject the deploy ramdisk", step.EjectMedium{Ramdisk: true}).As(ejectRamdiskKey).IfAllowed()
}

// shareRamdisk lets the jobs that prepare a host use one ramdisk. Each is still a cleaning of its own, whose result is
// recorded before the next begins, so a failure repeats nothing that has succeeded.
func (d decision) shareRamdisk(request step.Key) step.Step {
	n := d.Node
	_, hasEntry := n.DriverInfo[node.FastTrackKey]
	// With no entry, a ramdisk that runs, or that keepToRamdisk has had to stop, shows that the site has fast track.
	siteHasFastTrack := n.WaitsInRamdisk() || d.Tried(powerOffFor(request))
	if hasEntry || siteHasFastTrack || !d.suitsFastTrack() || d.Tried(shareRamdiskKey) || d.jobs().CountDue() < 2 {
		return step.Step{}
	}
	return d.AwaitFirstHeartbeat().OrElse(d.stopRamdisk).Or(d.startFastTrack(forJobs).As(shareRamdiskKey))
}

// endSharedRamdisk is zero once nothing is left of shareRamdisk.
func (d decision) endSharedRamdisk() step.Step {
	if d.fastTrackUse() != forJobs {
		return step.Step{}
	}
	return d.endFastTrack()
}

// leavingNoRamdisk makes a stage end the shared ramdisk before it fails the run.
func (d decision) leavingNoRamdisk(stage func() step.Step) func() step.Step {
	return func() step.Step {
		next := stage()
		if end := d.endSharedRamdisk(); next.Failed() && !end.Failed() {
			return end.Or(next)
		}
		return next
	}
}

// stopLesseesRamdisk powers off a ramdisk before the host leaves its lessee, whoever has turned fast track on. A lessee can
// boot the ramdisk with kernel parameters that let it log in.
func (d decision) stopLesseesRamdisk() step.Step {
	n := d.Node
	if !d.leaseDiffers() || n.Lessee == "" || n.Lessee == d.want.Lessee || !n.OpenForJobs() || !n.WaitsInRamdisk() {
		return step.Step{}
	}
	return d.stopRamdisk()
}
