package core

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	installStep  = "install the image"
	cleanStep    = "clean the disks"
	undeployStep = "remove its system"

	installAdvice = "Check the image's URL and checksum, and that Ironic and the host can reach it. Then apply again."
	cleanAdvice   = "Apply again to retry. If it keeps failing, ask the host's operator to check its disks and BMC."
)

// isWanted reports whether an install, or the lack of one, is what the configuration asks for.
func (t claimTurn) isWanted(install *Install) bool {
	if install == nil {
		return t.want.Workload.IsZero()
	}
	return install.Identity == t.want.Workload.Identity() &&
		(t.want.Workload.IsZero() || !fires(t.want.ReprovisionTrigger, install.Trigger))
}

func (t claimTurn) newInstall(rootDevice Settings) *Install {
	return &Install{
		ID: t.want.InstallID, Identity: t.want.Workload.Identity(), Trigger: t.want.ReprovisionTrigger,
		Workload: t.want.Workload.Redacted(), RootDevice: rootDevice,
	}
}

func (t claimTurn) hints(n *Node) Hints {
	if t.want.RootDeviceHints != (Hints{}) {
		return t.want.RootDeviceHints
	}
	return n.HostRecord().RootDeviceHints
}

// pendingDone reports whether the install that the record announces has happened. When Ironic has no free worker it
// steps into "deploying" and straight back, which moves the time as well.
func (n *Node) pendingDone() bool {
	record := n.boundClaim()
	return record.Pending != nil && n.State.Running() && !record.PendingSince.Same(n.StateChangedAt) &&
		!strings.Contains(n.LastError, "No free conductor workers")
}

// Installed is the system that the node's claim has on it, or nil.
func (n *Node) Installed() *Install {
	if n.pendingDone() {
		return n.Claim.Pending
	}
	return n.boundClaim().Installed
}

// noteInstall brings the record up to date with what is on the host.
func (t claimTurn) noteInstall() Step {
	n, r := t.Node, &t.record
	switch {
	case n.pendingDone() && n.LastInstallFailed():
		return do("clear the mark of a failed install", RemoveTrait{Trait: failedTrait})
	case n.pendingDone():
		r.Installed, r.Pending, r.PendingSince, r.Dirty = r.Pending, nil, "", false
		r.Power = t.want.Power.recorded(r.Power) // the install was a reboot
		if r.Unfinished && t.work().Action == nil {
			r.Unfinished = false
		}
		return t.save("record the install")
	case r.Dirty && n.State == Available:
		r.Dirty = false
		return t.save("record the cleaning")
	case r.Pending != nil && t.isWanted(r.Installed) && (n.State.Running() || n.State.idle()):
		r.Pending, r.PendingSince = nil, ""
		return t.save("withdraw the install")
	case r.Installed != nil && r.Pending == nil && t.isWanted(r.Installed):
		current := t.newInstall(r.Installed.RootDevice)
		current.ID = r.Installed.ID
		if !same(current, r.Installed) {
			r.Installed = current
			return t.save("record the image's new source")
		}
	}
	return Step{}
}

// adopt tells a node that was registered again that the claim's system runs on it. It sends nothing to the BMC.
func (t claimTurn) adopt() Step {
	const name = "adopt its running system"
	switch n := t.Node; {
	case n.State == Enroll:
		return failed(name, cmp.Or(n.HostRecord().Error.Message, "the host is not registered yet"), operatorAdvice)
	case t.record.Installed == nil || n.State.deployed():
		return Step{}
	case n.State.In(Manageable, AdoptFailed):
		return t.once(send(name, Adopt), "Correct the cause, then apply again. The machine was not touched.")
	case n.State == Available:
		return send("take the host out of the pool", Manage)
	}
	return t.leaveFailure()
}

// install makes the host hold the wanted workload, or none.
func (t claimTurn) install() Step {
	n, installed := t.Node, t.record.Installed
	switch {
	case n.State.Running() && installed == nil:
		// Somebody deployed the reserved host by hand. That system is theirs until the claim asks for its own.
		if t.want.Workload.IsZero() {
			return Step{}
		}
		return t.erasing(t.undeployAndKeep)
	case n.State.Running() && t.isWanted(installed):
		return t.checkRunning()
	case n.State.deployed():
		return t.erasing(t.reinstall)
	case t.want.Workload.IsZero() && !t.record.Dirty:
		if n.State.Failed() {
			return t.leaveFailure()
		}
		return Step{}
	}
	return t.erasing(t.installOnFreeHost)
}

// checkRunning withdraws a reinstall that is no longer wanted, and reports failures that the claim did not cause.
func (t claimTurn) checkRunning() Step {
	switch n := t.Node; {
	case n.kept():
		update := t.update()
		update.RetiredReason = new("")
		return do("withdraw the reinstall", update)
	case n.State.Failed():
		return failed("leave state \""+string(n.State)+"\"", n.cause(),
			"The claim did not start this operation, and its only way out erases the host. Have the operation finished "+
				"or undone, or change reprovision_trigger with reprovision_mode = \"clean\".")
	}
	return Step{}
}

// erasing checks all that can be checked before the first step that erases.
func (t claimTurn) erasing(next func() Step) Step {
	n := t.Node
	hints, hardware := t.hints(n), n.HostRecord().Hardware
	switch {
	case n.Protected && t.want.Protected:
		return stop(Invalid, "be reinstalled", "it is protected", "Set protected = false in the same change, or undo the change.")
	case n.Protected:
		return refused("be reinstalled", "somebody has protected the node in Ironic", "Ask them to lift the protection, then apply again.")
	case n.HostRecord().External:
		return refused(installStep, "the operator has marked the host as externally provisioned", "Ask the operator why.")
	case len(n.Holds()) > 0:
		return refused(installStep, fmt.Sprintf("power holds %q keep the host off", n.Holds()), "Destroy the holds, then apply again.")
	case t.writesDisk() && !t.rebuilding() && !hints.fit(hardware):
		return refused(installStep,
			fmt.Sprintf("the root device hints %s match none of the host's disks: %s", encode(hints), strings.Trim(fmt.Sprint(hardware.Storage), "[]")),
			"Nothing was erased. Correct root_device_hints on the claim or the host, or inspect the host again if its disks have changed.")
	}
	return next()
}

func (t claimTurn) writesDisk() bool {
	return t.want.Workload.URL != "" && t.want.Workload.Format != LiveISO
}

func (t claimTurn) rebuilding() bool {
	return t.record.Installed != nil && t.want.ReprovisionMode != ByCleaning && !t.want.Workload.IsZero()
}

func (t claimTurn) installOnFreeHost() Step {
	switch n := t.Node; {
	case n.State == Available:
		return t.deploy(Deploy, t.hints(n).RootDevice())
	case t.tried(cleanStep):
		return failed(cleanStep, n.cause(), cleanAdvice)
	case n.State == Manageable:
		return send(cleanStep, Provide).with(ErasesAllDisks)
	}
	return t.leaveFailure()
}

func (t claimTurn) reinstall() Step {
	n, installed, workload := t.Node, t.record.Installed, t.want.Workload
	switch {
	case n.State == DeployFailed && t.tried(installStep):
		return t.deploy(Deploy, nil)
	case n.State == DeployFailed && installed == nil && !workload.IsZero():
		return t.deploy(Deploy, t.hints(n).RootDevice())
	case !t.rebuilding():
		return t.undeployAndKeep()
	case n.State == DeployFailed:
		return t.deploy(Deploy, installed.RootDevice)
	}

	obstacle := ""
	switch {
	case workload.Format == LiveISO || workload.URL == "":
		obstacle = "Ironic can rebuild only with a disk image"
	case installed.Workload.DeployInterface() != workload.DeployInterface():
		obstacle = "the new system needs another deploy interface than the installed one"
	case n.State != Active:
		obstacle = fmt.Sprintf("Ironic cannot rebuild a node in state %q", n.State)
	default:
		return t.deploy(Rebuild, installed.RootDevice)
	}
	return stop(Invalid, "be rebuilt", obstacle, "Set reprovision_mode = \"clean\", which erases every disk of the host, or undo the change.")
}

// deploy announces the install in the record, then asks for it.
func (t claimTurn) deploy(verb Verb, rootDevice Settings) Step {
	n, workload := t.Node, t.want.Workload
	if t.tried(installStep) {
		return failed("install "+workload.String(), n.cause(), installAdvice)
	}
	const announce = "prepare the install"
	install := t.newInstall(rootDevice)
	// Announced once in each run, so that a retry has this run's URL, pull secret and install id.
	if !same(t.record.Pending, install) || !t.record.PendingSince.Same(n.StateChangedAt) || !t.tried(announce) {
		t.record.Pending, t.record.PendingSince = install, n.StateChangedAt
		update := t.update()
		update.Deployment = &Deployment{
			Workload: workload, PullSecret: t.want.PullSecret, RootDevice: rootDevice, SecureBoot: n.BootMode() == UEFISecureBoot,
		}
		if n.kept() {
			update.RetiredReason = new("")
		}
		return do(announce, update).with(ErasesRootDisk)
	}
	request := SetState{Verb: verb, CustomMethod: workload.CustomMethod}
	if workload.DeployInterface() != "ramdisk" {
		request.ConfigDrive = t.want.ConfigDrive.forHost(n)
	}
	return do(installStep, request).with(ErasesRootDisk)
}

// undeployAndKeep retires the node first. Undeploying drops the binding, and a retired node is nobody's to take.
func (t claimTurn) undeployAndKeep() Step {
	switch n := t.Node; {
	case n.Retired && !n.kept():
		return refused("be reinstalled", "the host has been retired: "+n.RetiredReason,
			"Use reprovision_mode = \"rebuild\", or replace the claim to move to another host.")
	case !n.kept():
		update := t.update()
		update.RetiredReason = new(keptReason(t.want.ID, t.want.UID))
		return do("keep the host through cleaning", update).with(ErasesAllDisks)
	}
	return t.undeploy()
}

func (t claimTurn) undeploy() Step {
	return t.ejectBefore(t.once(send(undeployStep, Undeploy).with(ErasesAllDisks), operatorAdvice), operatorAdvice)
}

// takeBackKept binds the host again once Ironic has let go of it.
func (t claimTurn) takeBackKept() Step {
	const name = "take its host back"
	n := t.Node
	if refusal := firstOf(func() Step { return t.whilePaused(name) }, func() Step { return t.handsOff(name) }); refusal.Action != nil {
		return refusal
	}
	switch {
	case n.State.deployed():
		return firstOf(func() Step { return t.clearFault(operatorAdvice) }, t.undeploy)
	case n.InstanceUUID != "":
		// Another claim bound it from a stale listing, and lets go when it reads the reply.
		return firstOf(func() Step { return t.waitUpTo(markPatience, "wait for another claim to let go") }, func() Step {
			return refused(name, n.Consumer()+" has bound the host although it is kept for this claim", "Have that one let go, then apply again.")
		})
	}
	t.record = t.firstRecord()
	t.record.Dirty = n.State == CleanFailed
	update := t.update()
	update.RetiredReason = new("")
	return do(name, update)
}
