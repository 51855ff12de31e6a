package core

import (
	"cmp"
	"maps"
	"slices"
)

const prepareAdvice = "No claim can take the host meanwhile. Apply again to retry, or withdraw the change to return the host to the pool."

// boundByPlan is the last check on every step of a host's.
func (h Host) boundByPlan(step Step) Step {
	if step.Effect.Erases() && !h.MayErase {
		return refused("change its RAID", "that erases its disks, and the plan did not say so",
			"Nothing was erased. The host has changed since the plan was made. Plan again.")
	}
	return step
}

// asItStands takes the declared layout and images for done. It is for a machine with a past that no record tells.
func (h Host) asItStands() []string { return digestsOf(h.RAID, h.Firmware.Components) }

func (h Host) takingOver() bool { return h.creating() && h.TakeOverFrom != "" }

func (t hostTurn) firstPreparation() Preparation {
	if t.want.creating() && !t.want.takingOver() {
		return Preparation{}
	}
	return Preparation{Assumed: t.want.asItStands()}
}

// wantedPreparation is the record with the declared part brought up to date.
func (t hostTurn) wantedPreparation() Preparation {
	p, settings := t.record.Preparation, t.want.Firmware.Settings
	if !maps.Equal(p.Settings, settings) {
		p.SettingsDiffer = len(settings) > 0 && (t.BIOS == nil || len(t.BIOS.changes(settings)) > 0)
	}
	if t.want.TakeOverFrom == "" {
		p.Former = nil
	}
	p.RAID, p.FirmwareGoal = t.want.RAID, t.want.Firmware
	if p.RAID == nil && p.Built == "" {
		p.BuiltKind = "" // a failed change is withdrawn, and deleting its volumes might fail for good
	}
	if p.raidDue() && p.Built == "" && p.BuiltKind == "" {
		return p // the disks are still as they were assumed to be, should this change be taken back
	}
	p.Assumed = slices.DeleteFunc(t.want.asItStands(), func(declared string) bool { return !slices.Contains(p.Assumed, declared) })
	return p
}

// knowsBIOS is false for a host that declares no settings, and until Ironic has first contacted the BMC.
func (t hostTurn) knowsBIOS() bool {
	return len(t.want.Firmware.Settings) > 0 && t.Node.State != Enroll
}

// checkBIOS comes before any write, so that a setting that cannot work is never recorded for a reboot to try.
func (t hostTurn) checkBIOS() Step {
	switch {
	case !t.knowsBIOS():
		return Step{}
	case t.BIOS == nil:
		return readBIOS()
	}
	if err := t.BIOS.checkAll(t.want.Firmware.Settings); err != nil {
		return stop(Invalid, "take its BIOS settings", "invalid "+err.Error(), "Nothing was sent to the BIOS. Correct or remove the entry.")
	}
	return Step{}
}

// noteBIOS tells claims whether the settings differ, also while nothing can be done about it.
func (t hostTurn) noteBIOS() Step {
	if !t.knowsBIOS() {
		return Step{}
	}
	differ := len(t.BIOS.changes(t.want.Firmware.Settings)) > 0
	switch {
	case differ == t.Node.settingsDue():
		return Step{}
	case differ && t.record.Preparation.SettingsDiffer:
		return t.Node.markFirmware(settingsSubject, "")
	}
	t.record.Preparation.SettingsDiffer = differ
	return t.save("record whether the BIOS settings differ")
}

// settlePreparation records what came of the last job, before any other stage moves the node's state.
func (t hostTurn) settlePreparation() Step {
	p := &t.record.Preparation
	job := p.Job
	switch {
	case job == nil && p.Failed != nil && t.tried(p.Failed.Step):
		return failed(p.Failed.Step, p.Failed.Reason, prepareAdvice).recordedAs(PreparationError)
	case job == nil || !t.started(job) && t.tried(job.announcement()):
		return Step{}
	case !t.started(job):
		p.Job = nil
		return t.save("record that nothing was begun")
	}

	result, question := t.review(job)
	if question.Action != nil {
		return question
	}
	for _, component := range result.flashed {
		if step := t.Node.markFirmware(component.Name, ""); step.Action != nil {
			return step
		}
		p.Flashed = p.Flashed.edited(Edits{Set: Settings{component.Name: component.Digest}})
	}
	if job.RAID != nil {
		t.record = t.record.afterRAID(*job.RAID, result.failure == nil)
	}
	p.Work = Work{Failed: result.failure}
	return t.save("record the attempt to " + job.Step)
}

// afterRAID drops the list of disks, by which root device hints and selectors would be misjudged.
func (r HostRecord) afterRAID(job RAIDJob, succeeded bool) HostRecord {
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
	if succeeded && !p.raidDue() && r.Inspection.Mode != InspectDisabled && !r.External {
		r.Inspection.Due, r.Inspection.AfterRAID = true, true
	}
	return r
}

// prepare takes the node's instance_uuid while it works, so that no claim can slip in.
func (t hostTurn) prepare() Step {
	n, p, tasks := t.Node, &t.record.Preparation, t.nextTasks()
	if tasks.empty() || !n.free() || t.want.takingOver() {
		return firstOf(t.endPreparation, t.restoreRAIDTarget)
	}
	if refusal := t.checkInterfaces(tasks); refusal.Action != nil {
		return refusal
	}
	job := t.newJob(tasks, t.want.RAIDID)
	switch {
	case t.tried(job.Step):
		return failed(job.Step, "it was done, and a later step has undone it", prepareAdvice).recordedAs(PreparationError)
	case tasks.RAID != nil && !t.want.MayErase && p.Failed != nil:
		// The plan saw this job under way and took it to succeed. Its failure says more than a refusal would.
		return failed(p.Failed.Step, p.Failed.Reason, prepareAdvice).recordedAs(PreparationError)
	case !p.Begun || !n.workLocked():
		p.Begun = true
		return do("reserve the host for preparing", UpdateNode{Host: &t.record, InstanceUUID: new(n.workLock())}).with(tasks.effect())
	case n.State == Available:
		return send("take the host out of the pool", Manage)
	case tasks.RAID != nil:
		if step := t.describeRAID(*tasks.RAID); step.Action != nil {
			return step.with(ErasesAllDisks)
		}
	}
	if step := firstOf(t.leaveAutodetect, t.stopOtherSystem); step.Action != nil {
		return step
	}
	if !same(p.Job, job) {
		p.Work = Work{Job: job}
		return t.save(job.announcement()).with(tasks.effect())
	}
	return do(job.Step, SetState{Verb: Clean, Tasks: tasks}).with(tasks.effect())
}

// nextTasks is one change at a time, so that a failure repeats nothing that has succeeded. Firmware comes first, as
// it can reset settings, and RAID last, as settings can change what the controller offers.
func (t hostTurn) nextTasks() Tasks {
	p := t.record.Preparation
	if due := t.Node.dueComponents(); len(due) > 0 {
		return Tasks{Flash: due[:1]}
	}
	switch {
	case t.Node.settingsDue() && t.BIOS != nil:
		return Tasks{Settings: t.BIOS.changes(p.Settings)}
	case !p.raidDue():
		return Tasks{}
	case p.BuiltKind != "" && p.BuiltKind != p.RAID.Kind:
		return Tasks{RAID: &RAID{Kind: p.BuiltKind}} // each kind has its own interface, and a node has one at a time
	}
	return Tasks{RAID: p.RAID}
}

func (t hostTurn) endPreparation() Step {
	p := &t.record.Preparation
	if !p.Begun && p.Work == (Work{}) {
		return Step{}
	}
	if step := t.returnToAutodetect(); t.Node.workLocked() && step.Action != nil {
		return step
	}
	p.Begun, p.Work = false, Work{}
	update := UpdateNode{Host: &t.record}
	if t.Node.workLocked() {
		update.InstanceUUID = new("")
	}
	return do("record the end of preparing", update)
}

// checkInterfaces spares the boot after which Ironic would say the same.
func (t hostTurn) checkInterfaces(tasks Tasks) Step {
	kind, n := "", t.Node
	switch {
	case len(tasks.Flash) > 0 && n.Interfaces["firmware"] == "no-firmware":
		kind = "firmware"
	case len(tasks.Settings) > 0 && n.Interfaces["bios"] == "no-bios":
		kind = "bios"
	case tasks.RAID != nil && t.raidInterface(tasks.RAID.Kind) == noRAID:
		kind = "raid"
	default:
		return Step{}
	}
	return refused(tasks.name(), "its node has no "+kind+" interface that can do that",
		"Name one that Ironic has enabled in ironic.interfaces."+kind+", or withdraw the change.")
}

// raidInterface is the one that handles volumes of the kind, or noRAID.
func (t hostTurn) raidInterface(kind RAIDKind) string {
	access, own := t.want.Access, t.Node.Interfaces["raid"]
	switch override := access.Interfaces["raid"]; {
	case kind == SoftwareRAID && override != "" && override != AgentRAID:
		return noRAID
	case kind == SoftwareRAID:
		return AgentRAID
	case override != "":
		return override // which may be the agent, with a vendor's tools in its ramdisk
	case own == AgentRAID || own == noRAID:
		return cmp.Or(access.Preferred["raid"], noRAID)
	}
	return own
}

// describeRAID is zero once Ironic has the interface and the layout to build. It touches no disk.
func (t hostTurn) describeRAID(layout RAID) Step {
	name := "record the volumes with which to " + layout.stepName()
	switch wanted := t.raidInterface(layout.Kind); {
	case t.Node.Interfaces["raid"] != wanted && t.Node.State.idle():
		return do("choose RAID interface "+wanted, UpdateNode{Interfaces: Edits{Set: Settings{"raid": wanted}}})
	case !t.tried(name):
		return do(name, SetRAIDTarget{RAID: layout})
	}
	return Step{}
}

// restoreRAIDTarget tells a node that was registered again of its software RAID, or installs would not boot.
func (t hostTurn) restoreRAIDTarget() Step {
	n, p := t.Node, t.record.Preparation
	if p.RAID == nil || !p.RAID.BuildsSoftwareRAID() || p.Built != shortDigest(p.RAID) || n.HasSoftwareRAID ||
		t.raidInterface(SoftwareRAID) == noRAID || n.Interfaces["raid"] == noRAID && !n.State.idle() {
		return Step{}
	}
	return t.describeRAID(*p.RAID)
}
