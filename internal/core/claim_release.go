package core

import (
	"fmt"
	"time"
)

const (
	releaseStep = "be released"
	// holdPatience covers a power hold that the same apply destroys.
	holdPatience = 15 * time.Second
)

// NextRelease is the next step towards giving a claim's host back, erased.
func NextRelease(want Claim, seen Observed) Step {
	t := newClaimTurn(want, seen)
	return want.boundByPlan(firstOf(t.checkReadable, t.checkStillOurs, t.checkReleasable, t.cutInstallShort, func() Step {
		return seen.whenAtRest(func(o Observed) Step { return newClaimTurn(want, o).release() })
	}), seen.Node)
}

// checkStillOurs only forgets a host that the claim no longer has.
func (t claimTurn) checkStillOurs() Step {
	switch n := t.Node; {
	case t.tie == Bound || t.tie == Kept || t.tie == Releasing:
		return Step{}
	case t.Run.Wrote:
		return finish("")
	case !t.SearchedBinding && t.tie != Namesake:
		return ask("look for its binding", FindBinding{InstanceUUID: t.want.ID.Binding()})
	case n == nil:
		return finish("Its host is missing from Ironic, so nothing was erased. The machine may still hold the claim's data.")
	case n.Parked():
		return finish(fmt.Sprintf("Host %s is parked and no longer bound to this claim, so nothing was erased. The machine "+
			"may still hold the claim's data.", n.Label()))
	default:
		return finish(fmt.Sprintf("Host %s is no longer this claim's, so it was left alone.", n.Label()))
	}
}

func (t claimTurn) checkReleasable() Step {
	n := t.Node
	switch host := n.HostRecord(); {
	case n.Paused():
		return t.whilePaused(releaseStep)
	case host.Detached && host.Manager == t.want.Manager:
		// Whoever detached the host is the one who destroys the claim, and means the machine to run on.
		return finish(fmt.Sprintf("Host %s is detached, so it keeps running, with its data and its binding. To manage it "+
			"again, import the claim:\n\n%s", n.Label(), ImportBlock(claimType, t.want.ID.Name, t.want.ID.String())))
	case host.Detached || n.foreignMaintenance():
		return t.handsOff(releaseStep)
	case n.Protected:
		return stop(Invalid, releaseStep, "it is protected", "Set protected = false and apply that first.")
	case host.External && t.holdsData():
		return refused(releaseStep, "the operator has marked the host as externally provisioned", "Ask the operator why.")
	case len(n.Holds()) > 0 && t.holdsData() && n.State.AtRest():
		return firstOf(func() Step { return t.waitUpTo(holdPatience, "wait for the power holds to go") }, func() Step {
			return refused(releaseStep, fmt.Sprintf("power holds %q keep the host off, and cleaning would boot it", n.Holds()),
				"Destroy the holds first.")
		})
	}
	return Step{}
}

// holdsData is false for a host that was only reserved, or never got as far as an install.
func (t claimTurn) holdsData() bool {
	record := t.record
	if t.tie == Bound && t.Node.Claim == nil && t.want.Prior != nil {
		record = t.priorRecord()
	}
	return t.Node.State.deployed() || t.tie != Bound || record.Installed != nil || record.Dirty
}

// cutInstallShort does not wait for a ramdisk that may never call back.
func (t claimTurn) cutInstallShort() Step {
	if n := t.Node; n.State.In(DeployWait, RescueWait, ServiceWait) && !n.Locked && !n.Maintenance && !t.record.flashing() {
		return t.release()
	}
	return Step{}
}

func (t claimTurn) release() Step {
	n := t.Node
	if step := t.servicing().settle(); step.Action != nil {
		return step // what a reboot has flashed must be marked before the record goes
	}
	switch {
	case t.record.Detached:
		t.record.Detached = false
		return t.save("attach its host")
	case n.ownMaintenance():
		return t.syncDetachment()
	case t.tie == Bound && n.State.In(DeployFailed, CleanFailed) && !n.LastInstallFailed() && !n.releasing():
		return do("mark the failed install", AddTrait{Trait: failedTrait})
	case !t.holdsData() && n.State == CleanFailed:
		return firstOf(func() Step { return t.clearFault(operatorAdvice) }, t.leaveFailure)
	case !t.holdsData():
		return t.letGo()
	case !n.hasTrait(releaseTrait(t.want.UID)):
		// Ironic drops the binding even when the teardown fails. The mark keeps the host the claim's until it is clean.
		return do("mark the release", AddTrait{Trait: releaseTrait(t.want.UID)}).with(ErasesAllDisks)
	}
	return t.finishRelease()
}

// finishRelease erases a host that bears the claim's release mark, then removes the mark.
func (t claimTurn) finishRelease() Step {
	n := t.Node
	if refusal := firstOf(func() Step { return t.whilePaused(releaseStep) }, func() Step { return t.handsOff(releaseStep) }); refusal.Action != nil {
		return refusal
	}
	// Ironic provides no retired node, and where its own cleaning cannot be suspended a provide would run that again.
	staysManageable := n.Retired && t.tie != Bound || n.erasesByAgent() && (n.Retired || n.cleansByItself() && t.tried(suspendStep))
	switch taken := t.tie != Bound && n.InstanceUUID != "" && (n.Claim == nil || !n.Claim.Tentative); {
	case taken && n.State.idle() && t.owesErase():
		return refused(eraseStep, n.Consumer()+" has taken the host, with this claim's data still on it",
			"Have that one let go, then destroy again. To leave the data there, remove the claim from state.")
	case taken:
		return t.letGo() // another tool took the host the moment it was available
	case n.State == CleanFailed && (t.tried(eraseStep) || t.tried(cleanStep) || t.tried(undeployStep) || n.Retired && !n.kept() && !n.erasesByAgent()):
		return failed(eraseStep, n.cause(), "The claim stays in state until its data is erased. "+cleanAdvice)
	case n.kept():
		return do("drop the unfinished reinstall", UpdateNode{RetiredReason: new("")})
	case !t.owesErase() && (n.State == Available || n.State == Manageable && staysManageable):
		return t.letGo()
	}
	return firstOf(func() Step { return t.clearFault(operatorAdvice) }, func() Step {
		switch {
		case n.State.deployed():
			return t.undeploy()
		case n.State == Enroll:
			return failed(eraseStep, "the host is not registered yet", operatorAdvice)
		case t.owesErase():
			return t.erase()
		case n.State == Manageable:
			return t.provide()
		}
		return t.leaveFailure()
	})
}

// letGo leaves nothing of the claim on the host but the proof of its erase.
func (t claimTurn) letGo() Step {
	return firstOf(t.endErase, t.returnToAutodetect, func() Step {
		if t.tie == Bound {
			return do("let go of its host", unbinding)
		}
		return do("finish the release", RemoveTrait{Trait: releaseTrait(t.want.UID)})
	})
}

// withdrawRelease removes the mark of a destroy that stopped before it had erased anything.
func (t claimTurn) withdrawRelease() Step {
	switch n, trait := t.Node, releaseTrait(t.want.UID); {
	case !n.hasTrait(trait):
		return Step{}
	case n.State.deployed():
		return do("withdraw the release", RemoveTrait{Trait: trait})
	}
	return t.finishRelease() // the system may be half erased, so it must not be adopted
}
