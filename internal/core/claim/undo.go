package claim

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Ironic leaves "deploy failed" only by a deploy or an undeploy. An undo is a deploy without the steps that write. It
// is announced as an install of the very system that is installed, so it is resumed and recorded as any install is.

const undoStep = "boot its old system again"

// intact reports whether a reinstall has failed, and is known to have left the installed system alone.
func (d decision) intact() bool {
	return d.Node.State == node.DeployFailed && d.record.Installed != nil && d.record.Intact.Shows(d.Node)
}

// evidenceForUndo is the evidence, stored with an install's announcement, that the old system is still on the disk. It is
// nil once any attempt may have written to the disk, so that a second attempt cannot make the system look intact again.
func (d decision) evidenceForUndo() *node.Intact {
	installed := d.record.Installed
	if installed != nil && !installed.Result.Overwritten && d.Node.State == node.Active && !d.Node.SystemReplaced() || d.intact() {
		return d.Node.IntactNow()
	}
	return nil
}

// undoing reports whether the configuration asks for the system that a failed reinstall has left intact.
func (d decision) undoing() bool {
	if d.record.Installed == nil || !d.isWanted(d.record.Installed) {
		return false
	}
	return d.intact() || d.undoFailed()
}

// undoAnnounced reports whether the install that the record announces is an undo.
func (d decision) undoAnnounced() bool {
	return d.record.Pending != nil && spec.Same(d.record.Pending, d.record.Installed)
}

// undoFailed reports whether this run's own undo has failed.
func (d decision) undoFailed() bool {
	return d.record.Intact != nil && d.undoAnnounced() && d.deployFailed()
}

func (d decision) undo() step.Step {
	switch {
	case d.undoFailed() && !d.intact() && d.Node.IntactNow().Shows(d.Node):
		d.record.Intact = d.Node.IntactNow() // the new receipt is that of an agent which was given nothing to write
		return d.save("record that the old system is still intact")
	case d.undoFailed():
		return step.Fail(undoStep, d.Node.Cause(), d.adviceOnUndo())
	case d.want.Permit.Loss.Erases() && d.want.Permit != step.AnyLoss:
		return step.Replan(undoStep, "the plan announced an erase, and none is needed now that the reinstall has failed")
	case d.Driver == nil:
		return d.checkMayBoot().OrElse(d.askDriver)
	}
	deployment, refusal := d.undoDeployment()
	work := d.installOnce()
	if !d.undoAnnounced() || d.Node.DeployOverride != deployment.Interface {
		work.Intent = node.Intent{} // it is for the install that failed
	}
	announce := func(intent node.Intent) step.Step {
		d.record.Pending, d.record.Intent = d.record.Installed, intent
		update := d.update()
		update.Deployment = &deployment
		return step.Do("prepare the undo", update)
	}
	return d.checkMayBoot().Or(refusal).OrElse(d.endErase).Or(d.Announce(work, announce)).Or(d.StopOtherSystem()).
		Or(d.Request(work, undoStep, step.SetState{Verb: node.Deploy, KeepDisks: true}))
}

// Undoes reports whether an apply would boot the system that a failed reinstall has left intact.
func (c Spec) Undoes(n *node.Node) bool {
	return c.Owns(n) && decide(c, step.Observed{Node: n}).undoing()
}

// checkUndo tells a plan whether Ironic has the deploy interface that an undo needs. The forecast cannot, because it takes
// every interface to be enabled.
func (d decision) checkUndo() step.Step {
	if d.Driver == nil {
		return d.askDriver()
	}
	_, refusal := d.undoDeployment()
	return refusal
}

// undoDeployment prefers custom-agent, which boots no ramdisk and needs no image. With direct, the agent registers the
// boot loader again.
func (d decision) undoDeployment() (spec.Deployment, step.Step) {
	n, workload := d.Node, d.want.Workload
	rootDevice, _ := rebuildDisk(n, *d.record.Installed, d.want.RootDeviceHints)
	deployment := d.deployment(rootDevice)
	deployment.Interface = node.CustomAgentDeploy
	var obstacle string
	switch {
	case slices.Contains(d.Driver.Enabled["deploy"], node.CustomAgentDeploy):
		return deployment, step.Step{}
	case n.HasSoftwareRAID:
		obstacle = "on software RAID the agent would make the boot partitions anew"
	case workload.URL == "" || workload.CustomMethod != "" || n.DeployInterface() == "bootc":
		obstacle = "the system did not come from a disk image"
	default:
		deployment.Interface = node.DirectDeploy
	}
	if obstacle == "" || d.Driver.Assumed {
		return deployment, step.Step{}
	}
	return deployment, step.Refuse(undoStep, "that needs the deploy interface \"custom-agent\", because "+obstacle,
		"Have the operator add custom-agent to enabled_deploy_interfaces in Ironic's configuration, "+
			"and apply again. "+reinstallInstead)
}

const reinstallInstead = "To give it up and install the image anew, change reprovision_trigger."

func (d decision) adviceOnUndo() string {
	needs := "Have the operator check the host's BMC, then apply again. "
	if d.Node.DeployOverride == node.DirectDeploy {
		needs = "Ironic must reach the old image's URL, though it writes nothing of it, and the deploy ramdisk must call back. " +
			"Neither is needed once the operator enables the deploy interface custom-agent. Correct the cause, then apply again. "
	}
	return needs + reinstallInstead
}
