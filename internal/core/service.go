package core

import (
	"fmt"
	"strings"
)

// servicing changes the firmware of a running system, in the middle of a reboot that was asked for. A claim does so
// for its host, and an externally provisioned host for itself. What to change is always in the host's record.
type servicing struct {
	Observed
	want  PowerGoal
	power PowerRecord
	work  Work
	// save writes the work into its owner's record.
	save   func(name string, work Work) Step
	advice string
}

func (t claimTurn) servicing() servicing {
	return servicing{
		Observed: t.Observed, want: t.want.Power, power: t.record.Power, work: t.record.Servicing,
		save: func(name string, work Work) Step {
			t.record.Servicing = work.tenantView(t.Node)
			return t.save(name)
		},
		advice: "The host's operator declared this change, to be made at a reboot. No disk was touched. Apply again to retry, or " +
			"have the operator withdraw the change, which returns the host to service with no reinstall.",
	}
}

// service gives way to a reinstall, which is also a way out of a failure.
func (t claimTurn) service() Step {
	if t.record.Installed == nil || !t.isWanted(t.record.Installed) {
		return t.servicing().settle()
	}
	return t.servicing().next()
}

// flashing reports whether cutting the power now could leave the machine without firmware.
func (r ClaimRecord) flashing() bool { return r.Servicing.Job != nil && len(r.Servicing.Job.Flash) > 0 }

func (t hostTurn) service() Step {
	s := servicing{
		Observed: t.Observed, want: t.want.Power, power: t.record.Power, work: t.record.Servicing,
		save: func(name string, work Work) Step {
			t.record.Servicing = work
			return t.save(name)
		},
		advice: "No disk was touched. Apply again to retry, or withdraw the change, which returns the host to service.",
	}
	switch {
	case t.Node.inUse():
		return t.withdrawFromClaim()
	case !t.record.External:
		s.power = PowerRecord{} // nothing new is begun
	}
	return s.next()
}

// withdrawFromClaim brings a claim's machine back once the operator has withdrawn all that its reboot failed at, so
// that it need not wait for the tenant. A system that is running is not ours to stop, and a job that the claim has not
// settled would pass for done.
func (t hostTurn) withdrawFromClaim() Step {
	n := t.Node
	s := servicing{Observed: t.Observed, work: n.boundClaim().Servicing}
	if !s.broken() || !s.work.Failed.Down || s.work.Job != nil || len(n.Holds()) > 0 || n.releasing() || n.kept() || !s.dueTasks().empty() {
		return Step{}
	}
	return firstOf(s.leaveMaintenance, func() Step {
		return t.once(do(Tasks{}.name(), SetState{Verb: Service}).with(Reboots), "No disk was touched. Correct the cause, then apply again.")
	})
}

// broken reports whether our own servicing has left the node in a failed state.
func (s servicing) broken() bool { return s.work.Failed != nil && s.Node.State == ServiceFailed }

// settle records what came of the last job.
func (s servicing) settle() Step {
	n, job := s.Node, s.work.Job
	switch {
	case job == nil || !n.State.AtRest() || !s.started(job) && s.tried(job.announcement()):
		return Step{}
	case !s.started(job):
		return s.save("record that nothing was begun", Work{Failed: s.work.Failed})
	}
	result, question := s.review(job)
	if question.Action != nil {
		return question
	}
	for _, component := range result.flashed {
		if step := n.markFirmware(component.Name, component.Digest); step.Action != nil {
			return step
		}
	}
	if step := n.markFirmware(settingsSubject, job.Settings); result.settingsTook && step.Action != nil {
		return step
	}
	return s.save("record the attempt to "+job.Step, Work{Failed: result.failure})
}

func (s servicing) next() Step {
	if step := s.settle(); step.Action != nil {
		return step
	}
	n, failure := s.Node, s.work.Failed
	var tasks Tasks
	switch {
	case failure != nil && s.tried(failure.Step):
		return failed(failure.Step, failure.Reason, s.adviceOn(failure.Reason)).recordedAs(ServicingError)
	case s.broken() && len(n.Holds()) > 0:
		return refused(tasks.name(), fmt.Sprintf("power holds %q keep the host off", n.Holds()), "Destroy the holds, then apply again.")
	case !s.rebooting():
	case s.BIOS == nil && s.settingsDue():
		return readBIOS()
	default:
		tasks = s.dueTasks()
	}

	job := s.newJob(tasks, "")
	switch {
	case tasks.empty() && !s.broken() && s.work != Work{}:
		return s.save("record the end of servicing", Work{})
	case tasks.empty() && !s.broken():
		return Step{}
	case s.broken() && n.Maintenance:
		return s.leaveMaintenance()
	case s.broken() && !failure.Down && n.Power == PowerOn && !n.DisablePowerOff:
		return s.switchOff(s.want.RebootMode).with(Reboots) // Ironic would cut the power
	case !same(s.work.Job, job):
		return s.save(job.announcement(), Work{Job: job, Failed: failure})
	}
	return do(job.Step, SetState{Verb: Service, Tasks: tasks}).with(Reboots)
}

func (s servicing) adviceOn(reason string) string {
	if strings.Contains(reason, "Timeout reached while servicing") {
		return s.advice + " Ironic 29 turns the ramdisk away during servicing unless it has fast track on, or [api] restrict_lookup = false."
	}
	return s.advice
}

// rebooting is true at the point of a reboot where the system has shut down, or else is about to be reset.
func (s servicing) rebooting() bool {
	switch n := s.Node; {
	case len(n.Holds()) > 0 || s.want.Online != nil && !*s.want.Online:
		return false
	case s.broken():
		return s.power.Phase != ""
	case n.State != Active:
		return false
	case s.power.Phase == resetting:
		return s.power.Before.Same(n.PowerChangedAt) && !s.tried(string(Reboot)) && !s.tried(string(SoftReboot))
	default:
		return s.power.Phase == starting && n.Power == PowerOff
	}
}

func (s servicing) settingsDue() bool {
	return s.Node.HostRecord().Preparation.SettingsOnReboot && s.Node.settingsDue() && s.Node.Interfaces["bios"] != "no-bios"
}

// dueTasks go into one request, since Ironic starts the system after each. What is bound to fail is left waiting: a
// tenant's reboot should not be lost to it.
func (s servicing) dueTasks() Tasks {
	var tasks Tasks
	p := s.Node.HostRecord().Preparation
	if p.UpdatesOnReboot && s.Node.Interfaces["firmware"] != "no-firmware" {
		tasks.Flash = s.Node.dueComponents()
	}
	if s.settingsDue() && s.BIOS != nil && s.BIOS.checkAll(p.Settings) == nil {
		tasks.Settings = s.BIOS.changes(p.Settings)
	}
	return tasks
}

// leaveMaintenance ends only what Ironic began when the job failed. A person's maintenance keeps Ironic's fault.
// The operator's attempt to end the failure is not on record, but if it fails, Ironic gives its error as the reason.
func (s servicing) leaveMaintenance() Step {
	switch n := s.Node; {
	case !n.Maintenance:
		return Step{}
	case n.maintenanceDigest() != s.work.Failed.Maintenance && (n.LastError == "" || n.MaintenanceReason != n.LastError):
		byHand := *n
		byHand.Fault = ""
		return Observed{Node: &byHand}.handsOff(Tasks{}.name())
	}
	return do("clear the fault", SetMaintenance{})
}
