package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	installStep  = "install the image"
	cleanStep    = "clean the disks"
	undeployStep = "remove its system"

	installKey  step.Key = "install"
	provideKey  step.Key = "provide"
	undeployKey step.Key = "undeploy"
	declareKey  step.Key = "declare"

	cleanAdvice = "Apply again to retry. If it keeps failing, ask the host's operator to check its disks and BMC."
)

func (d decision) hints(n *node.Node) spec.Hints {
	if d.want.RootDeviceHints != (spec.Hints{}) {
		return d.want.RootDeviceHints
	}
	return n.HostRecord().RootDeviceHints
}

func (d decision) installOnce() step.Once {
	return step.Once{Operation: node.OpInstall, Key: d.attempt(installKey), Intent: d.record.Intent}
}

// install makes the host hold the wanted workload, or none.
func (d decision) install() step.Step {
	n, installed := d.Node, d.record.Installed
	switch {
	case n.State.Running() && installed == nil:
		// Somebody deployed the reserved host by hand. That system is theirs until the claim asks for its own.
		if d.want.Workload.IsZero() {
			return step.Step{}
		}
		if found := d.Run.Found; d.want.creating() && found != nil && !found.State.Running() && !d.Sent(d.attempt(installKey)) {
			return stopForRivalInstall() // it has appeared during this create, so its owner is probably still at work
		}
		return d.erasing(d.undeployAndKeep)
	case n.State.Running() && d.isWanted(installed):
		return d.checkRunning().OrElse(d.replug)
	case d.undoing():
		return d.undo()
	case d.othersDeployFailed():
		return step.Fail("leave state \""+string(n.State)+"\"", n.Cause(), "The claim did not start this deploy, and the only way out "+
			"writes the root disk. Have whoever started it try again or, to install the claim's image anew, change reprovision_trigger.")
	case n.State.Deployed():
		return d.erasing(d.reinstall)
	case d.want.Workload.IsZero() && !d.record.Dirty:
		if n.State.Failed() {
			return d.LeaveFailure()
		}
		return step.Step{}
	}
	return d.erasing(d.installOnFreeHost)
}

// othersDeployFailed reports whether somebody else has tried to replace the claim's system, and failed. Only a change of the
// configuration may then install the host again.
func (d decision) othersDeployFailed() bool {
	r := d.record
	return d.Node.State == node.DeployFailed && r.Installed != nil && r.Pending == nil && d.isWanted(r.Installed)
}

// checkRunning withdraws a reinstall that is no longer wanted, and reports failures that the claim did not cause.
func (d decision) checkRunning() step.Step {
	switch n := d.Node; {
	case n.IsKept():
		update := d.update()
		update.RetiredReason = new("")
		return step.Do("withdraw the reinstall", update)
	case n.State.Failed():
		return step.Fail("leave state \""+string(n.State)+"\"", n.Cause(),
			"The claim did not start this operation, and its only way out erases the host. Have the operation finished "+
				"or undone, or change reprovision_trigger with reprovision_mode = \"clean\".")
	}
	return step.Step{}
}

func (d decision) writesDisk() bool {
	return d.want.Workload.URL != "" && d.want.Workload.Format != spec.LiveISO
}

func (d decision) rebuilding() bool {
	return d.record.Installed != nil && d.want.ReprovisionMode != spec.ByCleaning && !d.want.Workload.IsZero() && !d.correctsByCleaning()
}

func (d decision) installOnFreeHost() step.Step {
	erase := d.eraseForInstall
	if d.wipesInInstall() {
		// The deploy makes the wipe, unless an earlier run's cleaning turns out to have made it already.
		erase = d.jobs().NoteErase
	}
	return step.FirstOf(erase, d.checkBIOS, func() step.Step {
		switch n := d.Node; {
		case n.State == node.Available:
			return d.deploy(node.Deploy, installDisk(n, d.hints(n)))
		case n.State == node.Manageable || d.Tried(d.attempt(provideKey)):
			return d.provide()
		}
		return d.LeaveFailure()
	})
}

// deployFailed reports whether a deploy that this run has requested has failed. Call it only for a node that is at rest and
// not running.
func (d decision) deployFailed() bool {
	n, key := d.Node, d.attempt(installKey)
	return d.Tried(key) || n.State == node.DeployFailed && d.Sent(key) && !d.Run.Unanswered[key].StateChangedAt.Same(n.StateChangedAt)
}

// deploy announces the install in the record, then asks for it.
func (d decision) deploy(verb node.Verb, rootDevice spec.Settings) step.Step {
	n, workload, install, work := d.Node, d.want.Workload, d.newInstall(rootDevice), d.installOnce()
	if d.deployFailed() {
		return step.Fail("install "+workload.String(), n.Cause(), d.adviceOnInstall())
	}
	// After a failed install, the wipe is owed only if that install was to make it.
	wipes := d.record.Installed == nil && (n.State == node.Available || d.record.Dirty) && d.wipesInInstall()
	if !d.isAnnounced(*install) || wipes && !d.record.Dirty {
		work.Intent = node.Intent{} // it is for another install
	}
	announce := func(intent node.Intent) step.Step {
		d.record.Pending, d.record.Intent, d.record.Intact = install, intent, d.evidenceForUndo()
		d.record.Dirty = wipes
		update := d.update()
		update.Deployment = new(d.deployment(rootDevice))
		if n.IsKept() {
			update.RetiredReason = new("")
		}
		return step.Do("prepare the install", update)
	}
	drive, refusal := d.configDrive()
	if refusal.Action != nil {
		return refusal
	}
	write := step.SetState{Verb: verb, CustomMethod: workload.CustomMethod, ConfigDrive: drive}
	if wipes {
		write.Steps.Erase = spec.CleanMetadata
	}
	request := d.Request(work, installStep, write)
	if wipes {
		request = request.IfPermitted() // if the site forbids the step, a cleaning makes the wipe
	}
	return d.endErase().OrElse(d.plug).Or(d.Announce(work, announce)).Or(d.StopOtherSystem()).Or(request)
}

func (d decision) deployment(rootDevice spec.Settings) spec.Deployment {
	return spec.Deployment{
		Workload: d.want.Workload, PullSecret: d.want.PullSecret, RootDevice: rootDevice, SecureBoot: d.Node.BootMode() == spec.UEFISecureBoot,
	}
}

func (d decision) adviceOnInstall() string {
	const check = "Check the image's URL and checksum, and that Ironic and the host can reach it. Then apply again."
	switch pending := d.record.Pending; {
	case d.Node.Trouble.Kind == node.ConductorLost:
		return "Ironic's conductor stopped during the install. Apply again."
	case pending == nil || !namesOneDisk(pending.RootDevice):
		return check
	case d.record.Installed == nil:
		return check + " If a disk has been replaced, the operator must inspect the host again."
	}
	return check + " If the root disk has been replaced, name the new one by serial_number or wwn in root_device_hints."
}
