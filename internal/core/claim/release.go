package claim

import (
	"cmp"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	releaseStep          = "be released"
	letGoKey    step.Key = "let go"
	noteKey     step.Key = "note failure"
)

// NextRelease is the next step towards giving a claim's host back, erased.
func NextRelease(want Spec, seen step.Observed) step.Step {
	d := decide(want, seen)
	return step.FirstOf(d.checkReadable, d.checkCaughtUp, d.checkStillOurs, d.checkReleasable, d.checkEraseIsKnown, d.cutInstallShort, d.markErase, func() step.Step {
		return seen.WhenAtRest(func(o step.Observed) step.Step { return decide(want, o).release() })
	})
}

// checkCaughtUp restores the claim's record if Ironic has been restored from a backup, so that the release can then erase
// the host as usual.
func (d decision) checkCaughtUp() step.Step {
	return d.catchUp().OrElse(func() step.Step {
		if d.relation != Bound || d.record.RestoredTo == "" || d.Node.Busy() {
			return step.Step{}
		}
		return d.endParking()
	})
}

// checkStillOurs ends the release of a claim that no longer has its host, without touching that host. It fails if the plan
// has announced an erase that did not take place.
func (d decision) checkStillOurs() step.Step {
	switch n := d.Node; {
	case d.relation == Bound || d.relation == Kept || d.relation == Releasing:
		return step.Step{}
	case d.Sent(letGoKey):
		return step.Done("")
	case !d.SearchedBinding && d.relation != Namesake:
		return step.Ask("look for its binding", step.FindBinding{InstanceUUID: d.want.ID.Binding()})
	case d.erasesWithoutMemory(), d.want.Permit.Erase != "" && (n == nil || n.Disks() < node.DisksAfter(d.want.Permit.Erase) || d.Run.Wrote):
		return d.stopForMissedErase("its host is no longer its own, and has not been erased as the plan announced")
	case n == nil:
		return step.Done("Its host is missing from Ironic, so nothing was erased. The machine may still hold the claim's data.")
	case n.Custody() == node.Parked || n.Custody() == node.Abandoned:
		return step.Done(fmt.Sprintf("Host %s is parked and no longer bound to this claim, so nothing was erased. The machine "+
			"may still hold the claim's data.", n.Label()))
	default:
		return step.Done(fmt.Sprintf("Host %s is no longer this claim's, so it was left alone.", n.Label()))
	}
}

// stopForMissedErase fails a destroy that cannot make the erase which its plan announced.
func (d decision) stopForMissedErase(reason string) step.Step {
	stop := step.Replan(step.EraseStep, reason)
	if d.want.Prior == nil {
		// Terraform withholds the memory of a tainted claim from its replacement, which then cannot tell that Ironic is behind.
		stop.Action.(*step.Failure).Advice += " If the claim is tainted and Ironic has been restored from a backup, destroy it by itself first, with -target."
	}
	return stop
}

func (d decision) checkReleasable() step.Step {
	n := d.Node
	switch host := n.HostRecord(); {
	case n.Paused():
		refusal := d.WhilePaused(releaseStep)
		if failure, refused := refusal.Action.(*step.Failure); refused && d.record.Paused {
			failure.Advice += deposedAdvice
		}
		return refusal
	case host.Detached && d.want.AbandonOnFailure:
		return d.HandsOff(releaseStep)
	case host.Detached && host.Manager == d.want.Manager && d.want.Permit.Erase != "":
		return step.Replan(step.EraseStep, "the host has been detached, and is not erased as the plan announced")
	case host.Detached && host.Manager == d.want.Manager:
		// Whoever detached the host is the one who destroys the claim, and means the machine to run on.
		return step.Done(fmt.Sprintf("Host %s is detached, so it keeps running, with its data and its binding. To manage it "+
			"again, import the claim:\n\n%s", n.Label(), step.ImportBlock(claimType, d.want.ID.Name, d.want.ID.String())))
	case host.Detached || n.ForeignMaintenance():
		return d.HandsOff(releaseStep)
	case d.isProtected():
		return step.Stop(step.Invalid, releaseStep, "it is protected", "Set protected = false and apply that first."+deposedAdvice)
	case n.CurrentRescue() != nil:
		return d.awaitEndOfRescue(releaseStep)
	case host.External && d.hasData():
		return step.Refuse(releaseStep, "the operator has marked the host as externally provisioned", "Ask the operator why.")
	}
	return d.awaitEndOfHolds().Or(d.want.Permit.CheckErase(d.releaseErase(), n))
}

// awaitEndOfHolds keeps a release from booting a machine that a power hold keeps off.
func (d decision) awaitEndOfHolds() step.Step {
	if n := d.Node; len(n.PowerHolds()) == 0 || !d.hasData() || !n.State.AtRest() {
		return step.Step{}
	}
	return contend.Outwait(d.Observed, "power holds", "wait for the power holds to go").Or(d.WhileHeld(releaseStep))
}

// hasData reports whether the disks may hold the claim's data. It is false for a host that was only reserved, or whose
// install was never announced.
func (d decision) hasData() bool {
	record := d.record
	if d.relation == Bound && d.Node.Claim == nil && d.want.Prior != nil {
		record = d.priorRecord()
	}
	// A tenant that has removed its system has only wiped it.
	onlyWiped := record.Reinstalling && d.Node.HasAgent() && d.Node.Disks() < node.DisksAfter(d.releaseErase())
	return d.Node.State.Deployed() || d.relation != Bound || record.Installed != nil || record.Pending != nil || record.Dirty || onlyWiped
}

// cutInstallShort begins the release while Ironic still waits for a ramdisk, which may never call back. Ironic takes no
// update in the waiting states, so automated cleaning cannot be suspended, and the undeploy runs it. From API 1.110 an
// install can be aborted first, which avoids that cleaning.
func (d decision) cutInstallShort() step.Step {
	n, abort := d.Node, step.Send(abortStep, node.Abort).IfAllowed()
	switch {
	case !n.State.In(node.DeployWait, node.RescueWait, node.ServiceWait) || n.Locked || n.Maintenance || d.record.Flashing():
		return step.Step{}
	case n.State == node.DeployWait && n.ErasesByAgent() && n.Custody().InRelease() && !d.Tried(abort.Key):
		return abort
	}
	return d.release()
}

func (d decision) release() step.Step {
	n := d.Node
	if next := d.servicing().RecordResult(); next.Action != nil {
		return next // what a reboot has flashed must be marked before the record goes
	}
	switch {
	case d.record.Detached:
		d.record.Detached = false
		return d.save("attach its host")
	case n.OwnMaintenance():
		return d.SyncDetachment()
	case d.relation == Bound && n.State.In(node.DeployFailed, node.CleanFailed) && !n.LastInstallFailed() && !n.Custody().InRelease():
		return step.Do("mark the failed install", step.AddTrait{Trait: node.FailedTrait})
	case !d.hasData() && n.State == node.CleanFailed:
		return d.ClearFault(operatorAdvice).OrElse(d.LeaveFailure)
	case !d.hasData():
		return d.letGo()
	case !n.HasTrait(node.ReleaseTrait(d.want.UID)) && (d.relation != Releasing || d.jobs().OwesErase(d.releaseErase()) || d.doubtsProof()):
		if next := step.FirstOf(d.checkTwinsBeforeRelease, d.checkErasable, d.drainToLeave, d.dropDoubtfulProof); next.Action != nil {
			return next
		}
		// Ironic drops the binding even when the teardown fails. The mark keeps the host the claim's until it is clean.
		return d.markTenant().Or(step.Do("mark the release", step.AddTrait{Trait: node.ReleaseTrait(d.want.UID)}))
	case d.doubtsOwnProof() && d.takenByAnother():
		return d.stopForMissedErase("its host is no longer its own, and the proof of its erase may come from a backup")
	case d.doubtsOwnProof():
		return d.DropProof()
	case d.relation == Bound && !n.State.Deployed() && d.jobs().OwesErase(d.releaseErase()):
		// The erase stops a system that Ironic has not adopted. Its Node may have been given pods since an earlier run's drain.
		return d.drainToLeave().OrElse(d.finishRelease)
	}
	return d.finishRelease()
}

// checkErasable comes before a release takes the system down.
func (d decision) checkErasable() step.Step {
	return d.CheckMachine(releaseStep).Or(d.jobs().CheckErase(d.releaseErase()))
}

// finishRelease erases a host whose release has begun, and then lets go of it.
func (d decision) finishRelease() step.Step {
	n := d.Node
	if refusal := d.WhilePaused(releaseStep).Or(d.HandsOff(releaseStep)).Or(d.want.ReleaseShown.CheckErase(d.releaseErase(), n)); refusal.Action != nil {
		return refusal
	}
	owesErase := d.jobs().OwesErase(d.releaseErase())
	switch taken := d.takenByAnother(); {
	case taken && owesErase && !d.Sent(letGoKey):
		return step.Refuse(step.EraseStep, cmp.Or(n.Consumer(), "another tool")+" has taken the host, which may still hold this claim's data",
			"Have that claim or tool release the host, then destroy again. To leave the data there, remove the claim from state.")
	case taken:
		return d.letGo() // another tool took the host the moment it was available
	case n.State == node.CleanFailed && !owesErase && (d.Tried(provideKey) || d.Tried(undeployKey) || n.Retired && !n.IsKept()):
		return step.Fail(step.EraseStep, n.Cause(), "The claim stays in state until its data is erased. "+cleanAdvice)
	case n.IsKept():
		return step.Do("drop the unfinished reinstall", step.UpdateNode{RetiredReason: new("")})
	case n.State.Deployed():
		// The Node may have been given pods since an earlier run's drain, also if that run's teardown has failed.
		return d.drainToLeave().Or(d.ClearFault(operatorAdvice)).OrElse(d.undeploy)
	case n.State == node.Enroll:
		return step.Fail(step.EraseStep, "the host is not registered yet", operatorAdvice)
	case d.relation == Bound && d.record.Installed != nil:
		// Ironic has not adopted the system, so no undeploy removes its record. If the release's mark were lost, that record
		// would have the erased disks adopted.
		d.record.Installed, d.record.Dirty = nil, true
		return d.save("record that its system is removed")
	case n.InstanceUUID == "" && n.ErasesByAgent() && (owesErase || d.owesProvide()):
		return step.Do("keep the host until it is erased", step.UpdateNode{InstanceUUID: new(n.ReleaseLock())})
	}

	next := d.eraseForRelease().OrElse(func() step.Step {
		switch {
		case d.owesProvide():
			return d.provide()
		case !n.State.Idle():
			return d.LeaveFailure()
		}
		return step.Step{}
	})
	if _, sendsVerb := next.Action.(step.SetState); sendsVerb {
		return d.ClearFault(operatorAdvice).Or(next)
	}
	return next.OrElse(d.letGo)
}

// takenByAnother reports whether somebody has bound or deployed the host since the release's undeploy. That undeploy
// removed the claim's record, so a system with no record is not the claim's.
func (d decision) takenByAnother() bool {
	n := d.Node
	bound := n.InstanceUUID != "" && !n.ReleaseLocked() && (n.Claim == nil || !n.Claim.Tentative)
	return d.relation != Bound && (bound || n.DeployedWithNoClaim())
}

// owesProvide reports whether a released host is to end in available, where any tool can take it. With the mode auto,
// disks that are only wiped stay in manageable, so that another tool gets them only through the site's cleaning.
func (d decision) owesProvide() bool {
	n := d.Node
	switch {
	case n.State != node.Manageable, n.Retired && (d.relation != Bound || n.ErasesByAgent()):
		return false // Ironic provides no retired node
	case !n.ErasesByAgent():
		return true
	case n.CleaningMode() == spec.CleanAuto && !d.isTenant():
		return false
	}
	return !n.CleansByItself() || !d.Run.Refused[suspendKey] // the site's cleaning must not run again
}

// letGo leaves nothing of the claim on the host but the proof of its erase.
func (d decision) letGo() step.Step {
	n, mark := d.Node, node.ReleaseTrait(d.want.UID)
	stages := []func() step.Step{
		d.unplug, d.withhold, d.markChangedBIOS, d.endErase, d.ReturnToAutodetect, d.turn().Unmark, d.unmarkTenant, d.noteFailure, d.RestorePast,
		d.ForgetPowerOn, d.unmarkFailedRelease,
	}
	return step.FirstOf(stages...).OrElse(func() step.Step {
		switch {
		case d.relation == Bound:
			return step.Do("let go of its host", unbinding).As(letGoKey)
		case n.HasTrait(mark):
			return step.Do("finish the release", step.RemoveTrait{Trait: mark}).As(letGoKey)
		}
		return step.Do("let go of its host", step.UpdateNode{InstanceUUID: new("")}).As(letGoKey)
	})
}

// withhold moves a host from available to manageable unless its disks are erased as a tenant would need, so that no other tool
// takes it as it is. A claim leaves a host in available when it has removed its system, or was stopped just before its install.
func (d decision) withhold() step.Step {
	n := d.Node
	if d.relation != Bound || n.State != node.Available || !n.HasAgent() || n.Disks() >= node.DisksAfter(n.HandOverErase(true)) {
		return step.Step{}
	}
	return step.LeavePool()
}

// noteFailure stores the reason for a failed install on the node. The undeploy has cleared last_error, and not every Ironic
// keeps the reason in its history.
func (d decision) noteFailure() step.Step {
	n, found := d.Node, d.Run.Found
	if !n.LastInstallFailed() || found == nil || !found.State.In(node.DeployFailed, node.CleanFailed) || found.LastError == "" ||
		n.InstallFailure == n.HideBMC(found.LastError) || d.Tried(noteKey) {
		return step.Step{}
	}
	return step.Do("record why the install failed", step.UpdateNode{InstallFailure: n.HideBMC(found.LastError)}).As(noteKey)
}

// withdrawRelease removes the mark of a destroy that stopped before it had erased anything.
func (d decision) withdrawRelease() step.Step {
	switch n, trait := d.Node, node.ReleaseTrait(d.want.UID); {
	case !n.HasTrait(trait) && n.HasTrait(node.ReleaseFailedTrait):
		// An abandoning was cut short. It may have ended the turn, and left the Kubernetes Node cordoned.
		return d.turn().Uncordon(true).Or(d.unmarkFailedRelease())
	case !n.HasTrait(trait):
		return step.Step{}
	case n.State.Deployed():
		return d.unmarkFailedRelease().Or(step.Do("withdraw the release", step.RemoveTrait{Trait: trait}))
	}
	return d.awaitEndOfHolds().OrElse(d.finishRelease) // the system may be half erased, so it must not be adopted
}
