package claim

import (
	"cmp"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func (d decision) reinstall() step.Step {
	n, installed, workload := d.Node, d.record.Installed, d.want.Workload
	switch {
	case n.State == node.DeployFailed && d.Tried(d.attempt(installKey)):
		return d.deploy(node.Deploy, nil)
	case n.State == node.DeployFailed && installed == nil && d.record.Pending != nil && !workload.IsZero() && (!d.record.Dirty || d.wipesInInstall()):
		return d.deploy(node.Deploy, installDisk(n, d.hints(n)))
	case !d.rebuilding():
		return d.replug().OrElse(d.undeployAndKeep) // a port that Ironic cannot attach is then found before the erase
	}
	rootDevice, _ := rebuildDisk(n, *installed, d.want.RootDeviceHints)
	if n.State == node.DeployFailed {
		return d.deploy(node.Deploy, rootDevice)
	}

	obstacle := ""
	switch {
	case workload.Format == spec.LiveISO || workload.URL == "":
		obstacle = "Ironic can rebuild only with a disk image"
	case installed.Workload.DeployInterface() != workload.DeployInterface():
		obstacle = "the new system needs another deploy interface than the installed one"
	case n.State != node.Active:
		obstacle = fmt.Sprintf("Ironic cannot rebuild a node in state %q", n.State)
	default:
		return d.deploy(node.Rebuild, rootDevice)
	}
	return step.Stop(step.Invalid, "be rebuilt", obstacle, "Set reprovision_mode = \"clean\", which erases every disk of the host, or undo the change.")
}

// undeployAndKeep undeploys the host for a clean reinstall. It retires the node first, because an undeploy drops the binding
// and nobody takes a retired node.
func (d decision) undeployAndKeep() step.Step {
	switch n := d.Node; {
	case n.Retired && !n.IsKept():
		return step.Refuse("be reinstalled", "the host has been retired: "+cmp.Or(n.RetiredReason, "no reason given"),
			"Use reprovision_mode = \"rebuild\", or replace the claim to move to another host.")
	case !n.IsKept():
		update := d.update()
		update.RetiredReason = new(node.KeptReason(d.want.ID, d.want.UID))
		return step.Do("keep the host through cleaning", update)
	}
	return d.undeploy()
}

func (d decision) undeploy() step.Step {
	request := step.Send(undeployStep, node.Undeploy).As(undeployKey)
	if d.Tried(undeployKey) {
		return d.NoRetry(request, operatorAdvice)
	}
	return d.EjectData(operatorAdvice).OrElse(d.LeaveAutodetect, d.suspendCleaning, d.jobs().KeepOutOfPool).Or(request)
}

// takeBackKept binds the host again once Ironic has let go of it.
func (d decision) takeBackKept() step.Step {
	const name = "take its host back"
	n := d.Node
	if refusal := d.WhilePaused(name).Or(d.HandsOff(name)); refusal.Action != nil {
		return refusal
	}
	switch {
	case n.State.Deployed():
		return d.ClearFault(operatorAdvice).OrElse(d.undeploy)
	case n.InstanceUUID != "":
		// Another claim bound it from a stale listing, and lets go when it reads the reply.
		return contend.Outwait(d.Observed, "stale binding", "wait for another claim to let go").OrElse(func() step.Step {
			return step.Refuse(name, n.Consumer()+" has bound the host although it is kept for this claim", "Have that one let go, then apply again.")
		})
	}
	reinstalling := d.hasOwnData()
	d.record = d.firstRecord()
	d.record.ID, _, _ = n.KeptFor() // a new name or namespace comes afterwards, with its checks
	d.record.Unfinished = d.record.Unfinished || d.want.Prior != nil && d.want.Prior.Unfinished
	d.record.Dirty = n.State == node.CleanFailed || n.ErasesByAgent()
	d.record.Reinstalling, d.record.Suspended = reinstalling, n.CleaningSuspended()
	update := d.update()
	update.RetiredReason = new("")
	return step.Do(name, update)
}
