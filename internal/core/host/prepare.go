package host

import (
	"cmp"
	"maps"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// raidKey marks the refusal of a RAID change.
const raidKey step.Key = "RAID"

const prepareAdvice = "No claim can take the host meanwhile. Apply again to retry, or withdraw the change to return the host to the pool."

// asItStands lists the digests of the declared RAID, firmware and tests. A host with no record of what was applied
// assumes that they are in place.
func (d decision) asItStands() []string {
	return slices.Concat(spec.DigestsOf(d.want.RAID, d.want.Firmware.Components), d.wantedBurnIn().Digests())
}

func (h Spec) takingOver() bool { return h.creating() && h.TakeOverFrom != "" }

func (d decision) firstPreparation() node.Preparation {
	if d.want.creating() && !d.want.takingOver() {
		return node.Preparation{}
	}
	return node.Preparation{Assumed: d.asItStands()}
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
	p.RAID, p.FirmwareConfig, p.BurnIn = d.want.RAID, d.want.Firmware, d.wantedBurnIn()
	if p.RAID == nil && p.Built == "" {
		p.BuiltKind = "" // a failed change is withdrawn, and deleting its volumes might fail for good
	}
	if p.RAIDDue() && p.Built == "" && p.BuiltKind == "" {
		return p // the disks are still as they were assumed to be, should this change be taken back
	}
	p.Assumed = slices.DeleteFunc(d.asItStands(), func(declared string) bool { return !slices.Contains(p.Assumed, declared) })
	return p
}

// knowsBIOS reports whether there are BIOS settings to compare: the host declares some, and Ironic has contacted the BMC.
func (d decision) knowsBIOS() bool {
	return len(d.want.Firmware.Settings) > 0 && d.Node.State != node.Enroll
}

// checkBIOS refuses settings that the BIOS would not take. It runs before they are recorded, so that no later reboot tries
// them.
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

// noteBIOS records whether the BIOS settings differ from the declared ones, so that claims can see it. It does so even while
// the host is not free for the change.
func (d decision) noteBIOS() step.Step {
	if !d.knowsBIOS() {
		return step.Step{}
	}
	differ := len(d.BIOS.Changes(d.want.Firmware.Settings)) > 0
	switch {
	case differ == d.Node.SettingsDue():
		return step.Step{}
	case differ && d.record.Preparation.SettingsDiffer, d.Node.FirmwareMark(node.SettingsSubject) == node.Drifted:
		return job.MarkFirmware(d.Node, node.SettingsSubject, "")
	}
	d.record.Preparation.SettingsDiffer = differ
	return d.save("record whether the BIOS settings differ")
}

// recordPreparation records what came of the last job, before any other stage moves the node's state.
func (d decision) recordPreparation() step.Step {
	p := d.record.Preparation
	if p.Job == nil && p.Failed != nil && !p.Failed.LeavesAGuess() && d.Sent(job.KeyOf(p.Failed.ID)) {
		return step.Fail(p.Failed.Step, p.Failed.Reason, adviceOn(p.Failed)).RecordedAs(node.PreparationError)
	} else if p.Job == nil {
		return step.Step{}
	}
	return d.jobs().Judge(p.Job, func(result *job.Result) step.Step {
		if result == nil {
			d.record.Preparation.Job = nil
			return d.save("record that nothing was begun")
		}
		for _, component := range result.Flashed {
			// A mark from an earlier reboot would count before the record.
			if next := job.MarkFirmware(d.Node, component.Name, ""); next.Action != nil {
				return next
			}
		}
		d.record = job.Recorded(d.record, p.Job, *result)
		return d.save("record the attempt to " + p.Job.Step)
	})
}

// prepare runs the jobs that make a free host as it is declared.
func (d decision) prepare() step.Step {
	n, p := d.Node, d.record.Preparation
	kind, steps := d.jobs().Due()
	if steps.Empty() || !n.OpenForJobs() || d.want.takingOver() {
		return step.FirstOf(d.endSharedRamdisk, d.stopForcingBoot, d.endPreparation, d.restoreRAIDTarget)
	}

	described := d.jobs().Describe(kind, steps, d.want.RAIDID, p.JobStatus)
	work := job.Of(described, p.Job, steps)
	switch refusal := d.checkPreparation(work); {
	case refusal.Action != nil:
		return refusal
	case d.Tried(work.Key):
		return step.Fail(work.Name, "it was done, and a later step has undone it", prepareAdvice).RecordedAs(node.PreparationError)
	case steps.LosesData() && !d.want.Permit.Loss.Erases() && p.Failed != nil:
		// The plan saw this job under way and took it to succeed. Its failure says more than a refusal would.
		return step.Fail(p.Failed.Step, p.Failed.Reason, adviceOn(p.Failed)).RecordedAs(node.PreparationError)
	}

	work.Host = &d.record
	work.SetUp = func() step.Step {
		if next := d.shareRamdisk(work.Key); next.Action != nil {
			return next
		}
		if steps.RAID != nil {
			return d.jobs().EndEraseSetup().Or(d.describeRAID(*steps.RAID))
		}
		if steps.BurnIn.Part != "" {
			return d.jobs().EndEraseSetup().Or(d.jobs().SetDuration(steps.BurnIn))
		}
		return d.jobs().EndEraseSetup().Or(d.keepToRamdisk(steps, work.Key))
	}
	work.Announce = func(name string, intent node.Intent) step.Step {
		described.Intent, d.record.Preparation.JobStatus = intent, node.JobStatus{Job: described}
		return d.save(name)
	}
	return d.jobs().Next(work)
}

// checkPreparation refuses a job that cannot work, or that could hit a volume which other machines use.
func (d decision) checkPreparation(work job.Job) step.Step {
	n, layout := d.Node, work.Steps.RAID
	interfaces := n.Interfaces
	if layout != nil {
		interfaces = spec.Settings{"raid": d.raidInterface(layout.Kind)}
	}
	refusal := job.CheckInterface(work, interfaces).Or(d.checkFlashWasPlanned(work))
	if work.Steps.LosesData() && n.SANProblem() != "" {
		refusal = refusal.Or(step.Refuse(work.Name, n.SANProblem(), "Nothing was erased. "+node.SANAdvice))
	}
	if work.Steps.TestsDisks() {
		if refusal = refusal.Or(d.checkDiskTest(work.Name)); refusal.Failed() {
			return refusal.As(diskTestKey)
		}
	}
	if layout != nil && refusal.Failed() {
		return refusal.As(raidKey)
	}
	return refusal
}

// endPreparation follows the last job of any kind, and lets go of a host that is still reserved.
func (d decision) endPreparation() step.Step {
	endsLater := d.record.ReservedFor == node.JobPower || d.record.ReservedFor == node.JobStandby
	reserved := !endsLater && (d.record.ReservedFor != "" || d.Node.HostLocked())
	if !reserved && d.record.Preparation.JobStatus == (node.JobStatus{}) {
		return step.Step{}
	}
	d.record.Preparation.JobStatus = node.JobStatus{}
	return d.jobs().LetGo(d.record, "record the end of preparing")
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
