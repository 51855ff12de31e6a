package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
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
	case r.Inherited && (!spec.Fires(trigger, r.Trigger) || first):
		r.Trigger = trigger // another manager's request waits all the same
		r.OfParked = r.OfParked && !d.hasOwnerAgain()
	case !spec.Fires(trigger, r.Trigger) || first && trigger != r.Due:
		r.Trigger, r.Due, r.OfParked = trigger, "", false
	case trigger != r.Due:
		found := d.Run.Found
		r.Inherited = false
		r.Due, r.OfParked = trigger, found != nil && (d.want.KnownParked && found.Custody().LeftWithData() || found.HostRecord().External && !d.want.External)
	default:
		r.Inherited, r.OfParked = false, r.OfParked && !d.hasOwnerAgain()
	}
	return r
}

// hasOwnerAgain reports whether the data on the disks is somebody's, so that an erase of a parked host must wait.
func (d decision) hasOwnerAgain() bool {
	return d.want.External || d.Node.Consumer() != "" && !d.Node.Custody().InRelease()
}

// mayErase reports whether a requested erase need not wait for anybody.
func (d decision) mayErase() bool {
	n, r := d.Node, d.wantedErase()
	handsOff := d.want.External || d.want.Detached || d.want.Paused || n.ForeignMaintenance() || len(n.PowerHolds()) > 0 || d.record.Unidentified != ""
	return r.Due != "" && !handsOff && (n.OpenForJobs() || n.Custody().LeftWithData() && r.OfParked)
}

// erasing reports whether this run is to erase the host. The plan must have shown the erase, so one that has become possible
// since, as on a host that the same apply releases, waits for the next plan.
func (d decision) erasing() bool { return d.want.Permit.Requested != "" && d.mayErase() }

// checkErasable refuses an erase of a host that boots no agent. It runs before the request is recorded, because a recorded
// request keeps claims off the host.
func (d decision) checkErasable() step.Step {
	if d.wantedErase().Due == "" || d.Node.HasAgent() || d.settingsUpdate().Interfaces.Set["deploy"] != "" {
		return step.Step{}
	}
	return step.Stop(step.Invalid, step.EraseStep, "its deploy interface, \""+d.Node.Interfaces["deploy"]+"\", boots no agent that could erase them",
		"Put erase_trigger back, or name another deploy interface in ironic.interfaces.")
}

// recordErase records an erase that is proven, before any other stage moves the node's state.
func (d decision) recordErase() step.Step {
	n, r := d.Node, &d.record.Erase
	begun := r.Job
	if begun == nil {
		return step.Step{}
	}
	if next := d.jobs().NoteErase(); n.HostLocked() && next.Action != nil {
		return next
	}
	if d.jobs().OwesErase(begun.Mode) {
		return step.Step{}
	}
	if begun.Trigger == r.Due && node.DisksAfter(begun.Mode) >= node.DisksAfter(d.want.EraseMode) {
		if !r.Inherited {
			r.Trigger = begun.Trigger
		} else if r.Former != "" || d.record.TakenFrom != "" {
			r.Former = begun.Trigger // so that it does not fire again for the manager that asked
		}
		r.Due, r.OfParked, r.Inherited = "", false, false
	}
	r.Job, d.record.Parked = nil, "" // there is no data left to guard
	return d.save("record that the disks are erased")
}

// erase takes the node's instance_uuid while it works, so that no claim can slip in. A parked host stays parked until
// the erase is proven.
func (d decision) erase() step.Step {
	n, r := d.Node, &d.record.Erase
	if !d.erasing() {
		return d.endErase()
	}
	wanted, kind := node.EraseJob{Trigger: r.Due, Mode: d.want.EraseMode}, job.KindOfErase(d.want.EraseMode)
	if next := d.jobs().CheckErase(wanted.Mode); next.Action != nil {
		return next
	}
	if n.Custody().LeftWithData() && !d.record.ReservedFor.Erases() {
		if next := d.vacate(); next.Action != nil {
			return next
		}
	}
	if d.record.ReservedFor.Erases() && n.HostLocked() && r.Job != nil && *r.Job == wanted {
		return d.jobs().NextErase(job.Erase{Mode: wanted.Mode, Advice: eraseAdvice}).RecordedAs(node.PreparationError)
	}

	r.Job = &wanted
	if d.record.Parked == node.ParkedAfterLoss {
		d.record.Parked = node.ParkedByOperator // should the erase fail, the former claim must not return to what is left
	}
	return d.DropProof().Or(d.jobs().Reserve(d.record, kind))
}

// markErase lets a later run confirm an erase that this one may not see the end of.
func (d decision) markErase() step.Step {
	if d.record.Erase.Job == nil || !d.Node.HostLocked() {
		return step.Step{}
	}
	return d.jobs().MarkErase()
}

func (d decision) endErase() step.Step {
	if !d.record.ReservedFor.Erases() && d.record.Erase.Job == nil {
		return step.Step{}
	}
	d.record.Erase.Job = nil
	return d.jobs().LetGo(d.record, "record the end of erasing")
}

// keepingErasePromise fails a run that would end without an erase, or a change of RAID, that its plan has announced.
func keepingErasePromise(want Spec, seen step.Observed) step.Step {
	next := Next(want, seen)
	if !next.Done() {
		return next
	}
	var record node.HostRecord
	if seen.Node != nil {
		record = seen.Node.HostRecord()
	}
	// Another manager that takes the host over records its own trigger and RAID layout as done, with no work.
	ours := seen.Node != nil && record.Manager == want.Manager
	erased := ours && record.Erase.Due == "" && record.Erase.Trigger == want.EraseTrigger && record.Erase.Job == nil
	built := ours && spec.Same(record.Preparation.RAID, want.RAID) && !record.Preparation.RAIDDue()
	switch {
	case want.Permit.Requested != "" && !erased:
		return step.Replan(step.EraseStep, "it is no longer free to be erased as the plan announced, and nothing was erased")
	case want.Permit.Loss.Erases() && want.RAID != nil && !built:
		return step.Replan(want.RAID.StepName(), "it is no longer free for the change that the plan announced, and nothing was erased")
	case want.Permit.Loss.Erases() && want.BurnIn.TestsDisks() && record.Preparation.DiskTestDue():
		return step.Replan("test the disks", "it is no longer free for the test that the plan announced, and the disks were not tested")
	}
	return next
}

// Erases reports whether an apply with this forecast could erase the host for its erase_trigger, or finish an erase that has
// begun. It also counts a forecast that fails, because the obstacle may be gone by the time of the apply.
func (h Spec) Erases(forecast core.Forecast) bool {
	found, after := forecast.Seen.Run.Found, forecast.Seen.Node
	switch {
	case found == nil || after == nil || h.EraseTrigger == "" && !found.HostRecord().Erase.Inherited:
		return false
	case forecast.Failure != nil && decide(h, forecast.Seen).mayErase():
		return true
	}
	resumes := found.HostRecord().Erase.Job != nil && (found.Host.Erase.Due == h.EraseTrigger || found.Host.Erase.Inherited) && after.HostRecord().Erase.Due == ""
	return resumes && !h.IronicIsBehind(found) || job.Engine{Observed: forecast.Seen}.RequestedErase()
}
