package job

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Servicer changes the firmware of a running system, in the middle of a reboot that was asked for. A claim does so
// for its host, and an externally provisioned host for itself. What to change is always in the host's record.
type Servicer struct {
	Engine
	Want  spec.Power
	Power node.PowerRecord
	Work  node.JobStatus
	// Save writes the work into its owner's record.
	Save   func(name string, work node.JobStatus) step.Step
	Advice string
}

// Broken reports whether our own servicing has left the node in a failed state.
func (s Servicer) Broken() bool { return s.Work.Failed != nil && s.Node.State == node.ServiceFailed }

// RecordResult records what came of the last job.
func (s Servicer) RecordResult() step.Step {
	n, job := s.Node, s.Work.Job
	if job == nil || !n.State.AtRest() {
		return step.Step{}
	}
	job = new(*job)
	job.Kind = node.JobServicing // version 0.2.0 stored no kind
	return s.Judge(job, func(result *Result) step.Step {
		if result == nil {
			return s.Save("record that nothing was begun", node.JobStatus{Failed: s.Work.Failed})
		}
		return s.record(job, *result)
	})
}

// record notes in traits what the job has changed, since only those outlast a claim. Then it ends the job in the record.
func (s Servicer) record(job *node.Job, result Result) step.Step {
	n := s.Node
	for _, component := range result.Flashed {
		if next := MarkFirmware(n, component.Name, component.Digest); next.Action != nil {
			return next
		}
	}
	if mark := MarkFirmware(n, node.SettingsSubject, job.Settings); result.settingsTook && mark.Action != nil {
		return mark
	}
	return s.Save("record the attempt to "+job.Step, node.JobStatus{Failed: result.Failure})
}

// Next is the next step of the servicing, or zero if no reboot is at the point where it can be done.
func (s Servicer) Next() step.Step {
	if next := s.RecordResult(); next.Action != nil {
		return next
	}
	n, failure := s.Node, s.Work.Failed
	var steps spec.DriverSteps
	switch {
	case failure != nil && s.Work.Job == nil && s.Sent(KeyOf(failure.ID)) && (!s.Broken() || !failure.LeavesAGuess()):
		return step.Fail(failure.Step, failure.Reason, s.adviceOn(failure)).RecordedAs(node.ServicingError)
	case s.Broken() && len(n.PowerHolds()) > 0:
		return s.WhileHeld(steps.Name())
	case !s.rebooting():
	case s.BIOS == nil && s.settingsDue():
		return step.AskBIOS()
	default:
		steps = s.DueSteps()
	}

	job := s.Describe(node.JobServicing, steps, "", s.Work)
	switch {
	case steps.Empty() && !s.Broken() && s.Work != node.JobStatus{}:
		return s.Save("record the end of servicing", node.JobStatus{})
	case steps.Empty() && !s.Broken():
		return step.Step{}
	case s.Broken() && n.Maintenance:
		return s.LeaveMaintenance()
	case s.Broken() && !failure.Down && n.Power == node.PowerOn && !n.DisablePowerOff:
		return s.SwitchOff(s.Want.RebootMode) // Ironic would cut the power
	}
	work := Of(job, s.Work.Job, steps)
	work.Announce = func(name string, intent node.Intent) step.Step {
		job.Intent = intent
		return s.Save(name, node.JobStatus{Job: job, Failed: failure})
	}
	return s.Engine.Next(work)
}

func (s Servicer) adviceOn(failure *node.FailedJob) string {
	if failure.TimedOut {
		return s.Advice + " Ironic 29 turns the ramdisk away during servicing unless it has fast track on, or [api] restrict_lookup = false."
	}
	return s.Advice
}

// rebooting reports whether a reboot has reached the point at which servicing can run: the system has shut down, or is about
// to be reset.
func (s Servicer) rebooting() bool {
	switch n := s.Node; {
	case len(n.PowerHolds()) > 0 || s.Want.Online != nil && !*s.Want.Online:
		return false
	case s.Broken():
		return s.Power.Phase != ""
	case n.State != node.Active:
		return false
	case s.Power.Phase == node.Resetting:
		return !n.Shows(s.Power.Intent) && !s.Tried(step.PowerKey(node.Reboot)) && !s.Tried(step.PowerKey(node.SoftReboot))
	default:
		return s.Power.Phase == node.Starting && n.Power == node.PowerOff
	}
}

func (s Servicer) settingsDue() bool {
	return !s.Node.Borrowed() && s.Node.HostRecord().Preparation.SettingsOnReboot && s.Node.SettingsDue() && s.Node.Interfaces["bios"] != "no-bios"
}

// DueSteps lists the firmware and BIOS changes that wait for a reboot. They go into one request, because Ironic starts the
// system after each request. A change that is sure to fail is left out, so that it does not spoil a tenant's reboot.
func (s Servicer) DueSteps() spec.DriverSteps {
	var steps spec.DriverSteps
	if s.Node.Borrowed() {
		return steps // Ironic takes no service steps from a lessee
	}
	p := s.Node.HostRecord().Preparation
	if p.UpdatesOnReboot && s.Node.Interfaces["firmware"] != "no-firmware" {
		steps.Flash = s.Node.DueComponents()
	}
	if s.settingsDue() && s.BIOS != nil && s.BIOS.CheckAll(p.Settings) == nil {
		steps.Settings = s.BIOS.ChangesAfter(p.Settings, s.Work.TypeRefusals())
	}
	return steps
}

// LeaveMaintenance ends the maintenance that Ironic began when the job failed, or when an attempt to end that failure
// did. It leaves a person's maintenance alone, which has another reason.
func (s Servicer) LeaveMaintenance() step.Step {
	switch n := s.Node; {
	case !n.Maintenance:
		return step.Step{}
	case n.MaintenanceDigest() != s.Work.Failed.Maintenance && (n.LastError == "" || n.MaintenanceReason != n.LastError):
		byHand := *n
		byHand.Maintainer = node.BySomebody
		return step.Observed{Node: &byHand}.HandsOff(spec.DriverSteps{}.Name())
	}
	return step.Do("clear the fault", step.EndMaintenance{})
}
