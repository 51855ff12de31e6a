package host

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	eraseStep = "erase the disks"

	eraseKey step.Key = "erase"

	eraseAdvice = "The disks may still hold data, and no claim can take the host meanwhile. Apply again to retry, or " +
		"put erase_trigger back to withdraw the erase."
)

// wantedErase is the record with the trigger brought up to date. The trigger counts as handled only once the erase is
// confirmed, so putting it back withdraws the request.
func (d decision) wantedErase() node.EraseRequest {
	r, trigger := d.record.Erase, d.want.EraseTrigger
	if d.want.TakeOverFrom == "" {
		r.Former = ""
	}
	switch first := d.want.creating() || d.want.JustImported; {
	case !spec.Fires(trigger, r.Trigger) || first && trigger != r.Due:
		r.Trigger, r.Due, r.OfParked = trigger, "", false
	case trigger != r.Due:
		found := d.Run.Found
		r.Due, r.OfParked = trigger, found != nil && (d.want.KnownParked && found.LeftWithData() || found.HostRecord().External && !d.want.External)
	case d.want.External || d.Node.Consumer() != "" && !d.Node.Releasing():
		r.OfParked = false // its data has an owner again
	}
	return r
}

// mayErase reports whether a requested erase need not wait for anybody.
func (d decision) mayErase() bool {
	n, r := d.Node, d.wantedErase()
	handsOff := d.want.External || d.want.Detached || d.want.Paused || n.ForeignMaintenance() || len(n.PowerHolds()) > 0
	return r.Due != "" && !handsOff && (n.IsFree() || n.LeftWithData() && r.OfParked)
}

// erasing is false for an erase that has become possible since the plan, as on a host that the same apply releases.
func (d decision) erasing() bool { return d.want.Permit.Requested != "" && d.mayErase() }

// checkErasable comes before the request is recorded, since that keeps claims off the host.
func (d decision) checkErasable() step.Step {
	if d.wantedErase().Due == "" || d.Node.HasAgent() || d.settingsUpdate().Interfaces.Set["deploy"] != "" {
		return step.Step{}
	}
	return step.Stop(step.Invalid, eraseStep, "its deploy interface, \""+d.Node.Interfaces["deploy"]+"\", boots no agent that could erase them",
		"Put erase_trigger back, or name another deploy interface in ironic.interfaces.")
}

func eraseOnce(job *node.EraseJob) step.Once {
	work := step.Once{Operation: node.OpClean, Key: eraseKey}
	if job != nil {
		work.Intent = job.Intent
	}
	return work
}

// recordErase records what came of the last erase, before any other stage moves the node's state.
func (d decision) recordErase() step.Step {
	n, r := d.Node, &d.record.Erase
	job, work := r.Job, eraseOnce(r.Job)
	switch begun := d.Begun(work); {
	case job == nil && r.Due != "" && d.Sent(eraseKey):
		return step.Fail(eraseStep, d.record.Error.Message, eraseAdvice)
	case job == nil, !begun && d.Announced(work):
		return step.Step{}
	case !begun:
		r.Job = nil
		return d.DropEraseMark().Or(d.save("record that nothing was begun"))
	case n.State != node.Manageable || !n.Erased(job.Mode):
		// The announcement goes first. Once the node has left its failed state, nothing would tell it from a proof.
		reason := cmp.Or(n.JobProblem(), "Ironic reported no error, but its agent was not asked to erase them")
		r.Job, d.record.Error = nil, node.HostError{Type: node.PreparationError, Message: reason}
		return d.DropEraseMark().Or(d.save("record the attempt to " + eraseStep))
	}
	if job.Trigger == r.Due && (job.Mode == spec.CleanFull || job.Mode == d.want.EraseMode) {
		r.Trigger, r.Due, r.OfParked = job.Trigger, "", false
	}
	r.Job, d.record.Parked = nil, "" // there is no data left to guard
	return d.NoteErase().Or(d.save("record that the disks are erased"))
}

// erase takes the node's instance_uuid while it works, so that no claim can slip in. A parked host stays parked until
// the erase is confirmed.
func (d decision) erase() step.Step {
	n, r, mode := d.Node, &d.record.Erase, d.want.EraseMode
	if !d.erasing() {
		return d.endErase()
	}
	if n.LeftWithData() && !r.Begun {
		if next := d.vacate(); next.Action != nil {
			return next
		}
	}
	switch mark, marked := n.EraseMark(); {
	case !r.Begun || !n.HostLocked():
		r.Begun = true
		return step.Do("reserve the host for erasing", step.UpdateNode{Host: &d.record, InstanceUUID: new(n.HostLock())})
	case n.State == node.Available:
		return step.LeavePool()
	case n.State != node.Manageable:
		return d.LeaveFailure()
	case marked && mark != n.EraseTrait(mode):
		return d.DropEraseMark()
	}

	work := eraseOnce(r.Job)
	announce := func(intent node.Intent) step.Step {
		r.Job = &node.EraseJob{Trigger: r.Due, Mode: mode, Intent: intent}
		if d.record.Parked == node.ParkedAfterLoss {
			d.record.Parked = node.ParkedByOperator // should the erase fail, the former claim must not return to what is left
		}
		return d.save("record the intent to " + eraseStep)
	}
	// The mark follows the intent, so that a later run removes one that no erase has followed.
	var mark step.Step
	if !n.HasTrait(n.EraseTrait(mode)) {
		mark = step.Do("announce the erase", step.AddTrait{Trait: n.EraseTrait(mode)})
	}
	return d.LeaveAutodetect().Or(d.StopOtherSystem()).Or(d.Announce(work, announce)).Or(mark).
		Or(d.Request(work, eraseStep, step.SetState{Verb: node.Clean, Steps: spec.DriverSteps{Erase: mode}}))
}

func (d decision) endErase() step.Step {
	if !d.record.Erase.Begun {
		return step.Step{}
	}
	d.record.Erase.Begun = false
	if !d.Node.HostLocked() {
		return d.save("record the end of erasing")
	}
	return d.ReturnToAutodetect().Or(step.Do("record the end of erasing", step.UpdateNode{Host: &d.record, InstanceUUID: new("")}))
}

// keepingErasePromise fails a run that would end without the erase that its plan has announced.
func keepingErasePromise(want Spec, seen step.Observed) step.Step {
	next := Next(want, seen)
	if n := seen.Node; next.Done() && want.Permit.Requested != "" && (n == nil || n.HostRecord().Erase.Trigger != want.EraseTrigger || n.Host.Erase.Job != nil) {
		return step.Replan(eraseStep, "it is no longer free to be erased as the plan announced, and nothing was erased")
	}
	return next
}

// Erases reports whether an apply that is forecast thus could erase the host for its erase_trigger, or see to its end an
// erase that has begun. An obstacle that stops the forecast may be gone by the time of the apply.
func (h Spec) Erases(forecast core.Forecast) bool {
	found, after := forecast.Seen.Run.Found, forecast.Seen.Node
	switch {
	case found == nil || after == nil || h.EraseTrigger == "":
		return false
	case forecast.Failure != nil && decide(h, forecast.Seen).mayErase():
		return true
	}
	resumes := found.HostRecord().Erase.Job != nil && found.Host.Erase.Due == h.EraseTrigger && after.HostRecord().Erase.Due == ""
	return resumes || forecast.Seen.Tried(eraseKey)
}
