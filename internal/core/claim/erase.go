package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A claim asks for the erase step by name. What Ironic's automated cleaning does is up to the site: it may shred for
// hours, or erase nothing. So the claim suspends that for its own undeploy and provide.

const (
	eraseStep = "erase the disks"

	eraseKey   step.Key = "erase"
	suspendKey step.Key = "suspend"
	markKey    step.Key = "mark the erase"
)

// eraseMode is the operator's where a system was removed. Before a first install, wiping metadata is enough.
func (d decision) eraseMode() spec.CleaningMode {
	if d.record.Dirty || d.Node.Releasing() {
		return d.Node.CleaningMode()
	}
	return spec.CleanMetadata
}

// owesErase is false once the erase has succeeded, and for a node whose cleaning is Ironic's or is disabled.
func (d decision) owesErase() bool {
	n := d.Node
	return n.ErasesByAgent() && !n.Erased(d.eraseMode()) && (!d.Tried(eraseKey) || !n.State.Idle())
}

// erase takes a node that is not deployed to manageable, with its disks erased. It is zero if no erase is owed.
func (d decision) erase() step.Step {
	n, mode := d.Node, d.eraseMode()
	mark, marked := n.EraseMark()
	switch {
	case !d.owesErase():
		return step.Step{}
	case d.Tried(eraseKey):
		return d.VoidFailedErase().Or(step.Fail(eraseStep, n.Cause(), d.adviceOnCleaning()))
	case n.State == node.Available:
		return d.unplug().Or(step.LeavePool())
	case n.State != node.Manageable:
		return d.LeaveFailure()
	case n.MaintainedBy(node.ForErase):
		return step.Do("end the maintenance", step.EndMaintenance{})
	case d.Run.Refused[markKey]:
	case marked && mark != n.EraseTrait(mode):
		return optionalMark(d.DropEraseMark())
	case !marked:
		return optionalMark(step.Do("announce the erase", step.AddTrait{Trait: n.EraseTrait(mode)}))
	}
	return d.LeaveAutodetect().Or(d.StopOtherSystem()).
		Or(step.Do(eraseStep, step.SetState{Verb: node.Clean, Steps: spec.DriverSteps{Erase: mode}}).As(eraseKey))
}

// optionalMark lets credentials that may set no traits install all the same. Their erase leaves no proof, so a later run
// erases again.
func optionalMark(write step.Step) step.Step { return write.As(markKey).IfAllowed() }

// noteErase is for the host's last_erase.
func (d decision) noteErase() step.Step {
	const key = "note the erase"
	if d.Run.Refused[key] {
		return step.Step{}
	}
	return d.NoteErase().As(key).IfAllowed()
}

// dropEarlierProof comes before an undeploy. A live ISO leaves the proof of the last erase intact, and then it must go.
func (d decision) dropEarlierProof() step.Step {
	switch {
	case !d.Node.EraseMarkLapsed():
		return d.DropEraseMark()
	case d.Run.Refused[markKey]:
		return step.Step{}
	}
	return optionalMark(d.DropEraseMark())
}

// provide makes a manageable node available.
func (d decision) provide() step.Step {
	return d.noteErase().Or(d.suspendCleaning()).Or(d.NoRetry(step.Send(cleanStep, node.Provide).As(provideKey), d.adviceOnCleaning()))
}

// suspendCleaning is zero once automated cleaning is off, or Ironic has refused that: by default only an administrator may.
func (d decision) suspendCleaning() step.Step {
	switch n := d.Node; {
	case !n.ErasesByAgent() || !n.CleansByItself() || d.Tried(suspendKey) || d.Run.Refused[markKey] || !n.State.AtRest():
		return step.Step{}
	case !n.HasTrait(node.SuspendedTrait):
		return optionalMark(step.Do("mark the cleaning as suspended", step.AddTrait{Trait: node.SuspendedTrait}))
	}
	var update step.UpdateNode
	if d.relation == Bound && d.Node.Claim != nil {
		update = d.update() // with the record, Ironic refuses the write should it arrive late
	}
	update.AutomatedClean = new(false)
	return step.Do("suspend Ironic's automated cleaning", update).As(suspendKey).IfAllowed()
}

// keepOutOfPool is for an undeploy that Ironic ends in available at once, with the data still on the disks.
func (d decision) keepOutOfPool() step.Step {
	if n := d.Node; n.ErasesByAgent() && !n.CleansByItself() && !n.Maintenance {
		return step.Do("keep other tools off the host", step.StartMaintenance{For: node.ForErase})
	}
	return step.Step{}
}

// endErase undoes what an erase has set up, whether or not that took place.
func (d decision) endErase() step.Step {
	n := d.Node
	switch {
	case n.MaintainedBy(node.ForErase):
		return step.Do("end the maintenance", step.EndMaintenance{})
	case n.HasTrait(node.SuspendedTrait) && !n.CleansByItself():
		return step.Do("resume Ironic's automated cleaning", step.UpdateNode{AutomatedClean: new(true)})
	case n.HasTrait(node.SuspendedTrait):
		return step.Do("mark the cleaning as resumed", step.RemoveTrait{Trait: node.SuspendedTrait})
	case !n.Erased(spec.CleanMetadata) && !d.Run.Refused[markKey] && (d.relation == Bound || n.State.Idle()):
		return optionalMark(d.DropEraseMark())
	}
	return step.Step{}
}
