package step

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Servicer changes the firmware of a running system, in the middle of a reboot that was asked for. A claim does so
// for its host, and an externally provisioned host for itself. What to change is always in the host's record.
type Servicer struct {
	Observed
	Want  spec.Power
	Power node.PowerRecord
	Work  node.JobStatus
	// Save writes the work into its owner's record.
	Save   func(name string, work node.JobStatus) Step
	Advice string
}

// Broken reports whether our own servicing has left the node in a failed state.
func (s Servicer) Broken() bool { return s.Work.Failed != nil && s.Node.State == node.ServiceFailed }

// RecordResult records what came of the last job.
func (s Servicer) RecordResult() Step {
	n, job := s.Node, s.Work.Job
	if job == nil || !n.State.AtRest() {
		return Step{}
	}
	switch work := JobOnce(node.OpService, job, job); {
	case s.Begun(work):
	case s.Announced(work):
		return Step{}
	default:
		return s.Save("record that nothing was begun", node.JobStatus{Failed: s.Work.Failed})
	}
	result, question := s.Review(job)
	if question.Action != nil {
		return question
	}
	for _, component := range result.Flashed {
		if next := MarkFirmware(n, component.Name, component.Digest); next.Action != nil {
			return next
		}
	}
	if step := MarkFirmware(n, node.SettingsSubject, job.Settings); result.settingsTook && step.Action != nil {
		return step
	}
	return s.Save("record the attempt to "+job.Step, node.JobStatus{Failed: result.Failure})
}

// Next is the next step of the servicing, or zero if no reboot is at the point where it can be done.
func (s Servicer) Next() Step {
	if next := s.RecordResult(); next.Action != nil {
		return next
	}
	n, failure := s.Node, s.Work.Failed
	var steps spec.DriverSteps
	switch {
	case failure != nil && s.Work.Job == nil && s.Sent(JobKey(failure.ID)):
		return Fail(failure.Step, failure.Reason, s.adviceOn(failure)).RecordedAs(node.ServicingError)
	case s.Broken() && len(n.PowerHolds()) > 0:
		return Refuse(steps.Name(), fmt.Sprintf("power holds %q keep the host off", n.PowerHolds()), "Destroy the holds, then apply again.")
	case !s.rebooting():
	case s.BIOS == nil && s.settingsDue():
		return AskBIOS()
	default:
		steps = s.DueSteps()
	}

	job := s.NewJob(steps, "")
	switch {
	case steps.Empty() && !s.Broken() && s.Work != node.JobStatus{}:
		return s.Save("record the end of servicing", node.JobStatus{})
	case steps.Empty() && !s.Broken():
		return Step{}
	case s.Broken() && n.Maintenance:
		return s.LeaveMaintenance()
	case s.Broken() && !failure.Down && n.Power == node.PowerOn && !n.DisablePowerOff:
		return s.SwitchOff(s.Want.RebootMode) // Ironic would cut the power
	}
	work := JobOnce(node.OpService, job, s.Work.Job)
	return s.Announce(work, func(intent node.Intent) Step {
		job.Intent = intent
		return s.Save("record the intent to "+job.Step, node.JobStatus{Job: job, Failed: failure})
	}).Or(s.Request(work, job.Step, SetState{Verb: node.Service, Steps: steps}))
}

func (s Servicer) adviceOn(failure *node.FailedJob) string {
	if failure.TimedOut {
		return s.Advice + " Ironic 29 turns the ramdisk away during servicing unless it has fast track on, or [api] restrict_lookup = false."
	}
	return s.Advice
}

// rebooting is true at the point of a reboot where the system has shut down, or else is about to be reset.
func (s Servicer) rebooting() bool {
	switch n := s.Node; {
	case len(n.PowerHolds()) > 0 || s.Want.Online != nil && !*s.Want.Online:
		return false
	case s.Broken():
		return s.Power.Phase != ""
	case n.State != node.Active:
		return false
	case s.Power.Phase == node.Resetting:
		return !n.Shows(s.Power.Intent) && !s.Tried(PowerKey(node.Reboot)) && !s.Tried(PowerKey(node.SoftReboot))
	default:
		return s.Power.Phase == node.Starting && n.Power == node.PowerOff
	}
}

func (s Servicer) settingsDue() bool {
	return !s.Node.Borrowed() && s.Node.HostRecord().Preparation.SettingsOnReboot && s.Node.SettingsDue() && s.Node.Interfaces["bios"] != "no-bios"
}

// DueSteps are sent in one request, since Ironic starts the system after each. A change that is sure to fail is left
// out, so that it does not spoil a tenant's reboot.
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
		steps.Settings = s.BIOS.Changes(p.Settings)
	}
	return steps
}

// LeaveMaintenance ends the maintenance that Ironic began when the job failed, or when an attempt to end that failure
// did. It leaves a person's maintenance alone, which has another reason.
func (s Servicer) LeaveMaintenance() Step {
	switch n := s.Node; {
	case !n.Maintenance:
		return Step{}
	case n.MaintenanceDigest() != s.Work.Failed.Maintenance && (n.LastError == "" || n.MaintenanceReason != n.LastError):
		byHand := *n
		byHand.Maintainer = node.BySomebody
		return Observed{Node: &byHand}.HandsOff(spec.DriverSteps{}.Name())
	}
	return Do("clear the fault", EndMaintenance{})
}
