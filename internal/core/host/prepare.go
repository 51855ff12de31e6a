package host

import (
	"cmp"
	"maps"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// raidKey marks the refusal of a RAID change.
const raidKey step.Key = "RAID"

const prepareAdvice = "No claim can take the host meanwhile. Apply again to retry, or withdraw the change to return the host to the pool."

// asItStands lists the digests of the declared RAID and firmware. A host with no record of what was applied
// assumes that they are in place.
func (h Spec) asItStands() []string { return spec.DigestsOf(h.RAID, h.Firmware.Components) }

func (h Spec) takingOver() bool { return h.creating() && h.TakeOverFrom != "" }

func (d decision) firstPreparation() node.Preparation {
	if d.want.creating() && !d.want.takingOver() {
		return node.Preparation{}
	}
	return node.Preparation{Assumed: d.want.asItStands()}
}

// wantedPreparation is the record with the declared part brought up to date.
func (d decision) wantedPreparation() node.Preparation {
	p, settings := d.record.Preparation, d.want.Firmware.Settings
	if !maps.Equal(p.Settings, settings) {
		p.SettingsDiffer = len(settings) > 0 && (d.BIOS == nil || len(d.BIOS.Changes(settings)) > 0)
	}
	if d.want.TakeOverFrom == "" {
		p.Former = nil
	}
	p.RAID, p.FirmwareConfig = d.want.RAID, d.want.Firmware
	if p.RAID == nil && p.Built == "" {
		p.BuiltKind = "" // a failed change is withdrawn, and deleting its volumes might fail for good
	}
	if p.RAIDDue() && p.Built == "" && p.BuiltKind == "" {
		return p // the disks are still as they were assumed to be, should this change be taken back
	}
	p.Assumed = slices.DeleteFunc(d.want.asItStands(), func(declared string) bool { return !slices.Contains(p.Assumed, declared) })
	return p
}

// knowsBIOS is false for a host that declares no settings, and until Ironic has first contacted the BMC.
func (d decision) knowsBIOS() bool {
	return len(d.want.Firmware.Settings) > 0 && d.Node.State != node.Enroll
}

// checkBIOS comes before any write, so that a setting that cannot work is never recorded for a reboot to try.
func (d decision) checkBIOS() step.Step {
	switch {
	case !d.knowsBIOS():
		return step.Step{}
	case d.BIOS == nil:
		return step.AskBIOS()
	}
	if err := d.BIOS.CheckAll(d.want.Firmware.Settings); err != nil {
		return step.Stop(step.Invalid, "take its BIOS settings", "invalid "+err.Error(), "Nothing was sent to the BIOS. Correct or remove the entry.")
	}
	return step.Step{}
}

// noteBIOS tells claims whether the settings differ, also while nothing can be done about it.
func (d decision) noteBIOS() step.Step {
	if !d.knowsBIOS() {
		return step.Step{}
	}
	differ := len(d.BIOS.Changes(d.want.Firmware.Settings)) > 0
	switch {
	case differ == d.Node.SettingsDue():
		return step.Step{}
	case differ && d.record.Preparation.SettingsDiffer, d.Node.FirmwareMark(node.SettingsSubject) == node.Drifted:
		return step.MarkFirmware(d.Node, node.SettingsSubject, "")
	}
	d.record.Preparation.SettingsDiffer = differ
	return d.save("record whether the BIOS settings differ")
}

// recordPreparation records what came of the last job, before any other stage moves the node's state.
func (d decision) recordPreparation() step.Step {
	p := &d.record.Preparation
	job := p.Job
	if job == nil && p.Failed != nil && d.Sent(step.JobKey(p.Failed.ID)) {
		return step.Fail(p.Failed.Step, p.Failed.Reason, prepareAdvice).RecordedAs(node.PreparationError)
	} else if job == nil {
		return step.Step{}
	}
	switch work := step.JobOnce(node.OpClean, job, job); {
	case d.Begun(work):
	case d.Announced(work):
		return step.Step{}
	default:
		p.Job = nil
		return d.save("record that nothing was begun")
	}

	result, question := d.Review(job)
	if question.Action != nil {
		return question
	}
	for _, component := range result.Flashed {
		if next := step.MarkFirmware(d.Node, component.Name, ""); next.Action != nil {
			return next
		}
		p.Flashed = p.Flashed.Edited(spec.Edits{Set: spec.Settings{component.Name: component.Digest}})
	}
	if job.RAID != nil {
		d.record = afterRAID(d.record, *job.RAID, result.Failure == nil)
	}
	p.JobStatus = node.JobStatus{Failed: result.Failure}
	return d.save("record the attempt to " + job.Step)
}

// afterRAID drops the list of disks, by which root device hints and selectors would be misjudged.
func afterRAID(r node.HostRecord, job node.RAIDJob, succeeded bool) node.HostRecord {
	p := &r.Preparation
	p.Built, p.RAIDID, p.BuiltKind = "", "", job.Kind
	if succeeded {
		p.Built, p.RAIDID = job.Layout, job.ID
		if job.Volumes == 0 {
			p.BuiltKind = ""
		}
	}
	if r.Hardware != nil {
		hardware := *r.Hardware
		hardware.Storage = nil
		r.Hardware = &hardware
	}
	if succeeded && !p.RAIDDue() && r.Inspection.Mode != spec.InspectDisabled && !r.External {
		r.Inspection.Due, r.Inspection.AfterRAID = true, true
	}
	return r
}

// prepare takes the node's instance_uuid while it works, so that no claim can slip in.
func (d decision) prepare() step.Step {
	n, p, steps := d.Node, &d.record.Preparation, d.nextSteps()
	if steps.Empty() || !n.IsFree() || d.want.takingOver() {
		return step.FirstOf(d.stopForcingBoot, d.endPreparation, d.restoreRAIDTarget)
	}
	job := d.NewJob(steps, d.want.RAIDID)
	work := step.JobOnce(node.OpClean, job, p.Job)
	switch refusal := d.checkInterfaces(steps); {
	case refusal.Failed() && steps.RAID != nil:
		return refusal.As(raidKey)
	case refusal.Failed():
		return refusal
	case steps.RAID != nil && n.SANProblem() != "":
		return step.Refuse(job.Step, n.SANProblem(), "Nothing was erased. "+node.SANAdvice).As(raidKey)
	case d.Tried(work.Key):
		return step.Fail(job.Step, "it was done, and a later step has undone it", prepareAdvice).RecordedAs(node.PreparationError)
	case steps.RAID != nil && !d.want.Permit.Loss.Erases() && p.Failed != nil:
		// The plan saw this job under way and took it to succeed. Its failure says more than a refusal would.
		return step.Fail(p.Failed.Step, p.Failed.Reason, prepareAdvice).RecordedAs(node.PreparationError)
	case !p.Begun || !n.HostLocked():
		p.Begun = true
		return step.Do("reserve the host for preparing", step.UpdateNode{Host: &d.record, InstanceUUID: new(n.HostLock())})
	case n.EraseSetup != nil:
		return d.EndEraseSetup()
	case n.State == node.Available:
		return step.LeavePool()
	case steps.RAID != nil:
		if next := d.describeRAID(*steps.RAID); next.Action != nil {
			return next
		}
	}
	announce := func(intent node.Intent) step.Step {
		job.Intent, p.JobStatus = intent, node.JobStatus{Job: job}
		return d.save("record the intent to " + job.Step)
	}
	return d.LeaveAutodetect().Or(d.keepToRamdisk(steps, work.Key)).Or(d.StopOtherSystem()).Or(d.Announce(work, announce)).
		Or(d.Request(work, job.Step, step.SetState{Verb: node.Clean, Steps: steps}))
}

// nextSteps is one change at a time, so that a failure repeats nothing that has succeeded. Firmware comes first, as
// it can reset settings, and RAID last, as settings can change what the controller offers.
func (d decision) nextSteps() spec.DriverSteps {
	p := d.record.Preparation
	if due := d.Node.DueComponents(); len(due) > 0 {
		return spec.DriverSteps{Flash: due[:1]}
	}
	switch {
	case d.Node.SettingsDue() && d.BIOS != nil:
		return spec.DriverSteps{Settings: d.BIOS.Changes(p.Settings)}
	case !p.RAIDDue():
		return spec.DriverSteps{}
	case p.BuiltKind != "" && p.BuiltKind != p.RAID.Kind:
		return spec.DriverSteps{RAID: &spec.RAID{Kind: p.BuiltKind}} // each kind has its own interface, and a node has one at a time
	}
	return spec.DriverSteps{RAID: p.RAID}
}

func (d decision) endPreparation() step.Step {
	p := &d.record.Preparation
	if !p.Begun && p.JobStatus == (node.JobStatus{}) {
		return step.Step{}
	}
	if next := d.ReturnToAutodetect(); d.Node.HostLocked() && next.Action != nil {
		return next
	}
	p.Begun, p.JobStatus = false, node.JobStatus{}
	update := step.UpdateNode{Host: &d.record}
	if d.Node.HostLocked() {
		update.InstanceUUID = new("")
	}
	return step.Do("record the end of preparing", update)
}

// checkInterfaces refuses a change that the node's interfaces cannot make. Ironic would say so only after booting the
// machine.
func (d decision) checkInterfaces(steps spec.DriverSteps) step.Step {
	kind, n := "", d.Node
	switch {
	case len(steps.Flash) > 0 && n.Interfaces["firmware"] == "no-firmware":
		kind = "firmware"
	case len(steps.Settings) > 0 && n.Interfaces["bios"] == "no-bios":
		kind = "bios"
	case steps.RAID != nil && d.raidInterface(steps.RAID.Kind) == spec.NoRAID:
		kind = "raid"
	default:
		return step.Step{}
	}
	return step.Refuse(steps.Name(), "its node has no "+kind+" interface that can do that",
		"Name one that Ironic has enabled in ironic.interfaces."+kind+", or withdraw the change.")
}

// raidInterface is the one that handles volumes of the kind, or NoRAID.
func (d decision) raidInterface(kind spec.RAIDKind) string {
	access, own := d.want.Access, d.Node.Interfaces["raid"]
	switch override := access.Interfaces["raid"]; {
	case kind == spec.SoftwareRAID && override != "" && override != spec.AgentRAID:
		return spec.NoRAID
	case kind == spec.SoftwareRAID:
		return spec.AgentRAID
	case override != "":
		return override // which may be the agent, with a vendor's tools in its ramdisk
	case own == spec.AgentRAID || own == spec.NoRAID:
		return cmp.Or(access.Preferred["raid"], spec.NoRAID)
	}
	return own
}

// describeRAID is zero once Ironic has the interface and the layout to build. It touches no disk.
func (d decision) describeRAID(layout spec.RAID) step.Step {
	target := step.Do("record the volumes with which to "+layout.StepName(), step.SetRAIDTarget{RAID: layout})
	switch wanted := d.raidInterface(layout.Kind); {
	case d.Node.Interfaces["raid"] != wanted && d.Node.State.Idle():
		return step.Do("choose RAID interface "+wanted, step.UpdateNode{Interfaces: spec.Edits{Set: spec.Settings{"raid": wanted}}})
	case !d.Tried(target.Key):
		return target
	}
	return step.Step{}
}

// restoreRAIDTarget tells a node that was registered again of its software RAID, or installs would not boot.
func (d decision) restoreRAIDTarget() step.Step {
	n, p := d.Node, d.record.Preparation
	if p.RAID == nil || !p.RAID.BuildsSoftwareRAID() || p.Built != spec.ShortDigest(p.RAID) || n.HasSoftwareRAID ||
		d.raidInterface(spec.SoftwareRAID) == spec.NoRAID || n.Interfaces["raid"] == spec.NoRAID && !n.State.Idle() {
		return step.Step{}
	}
	return d.describeRAID(*p.RAID)
}
