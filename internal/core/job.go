package core

import (
	"fmt"
	"slices"
	"strings"
)

// Tasks are what one cleaning or servicing does, in this order. Ironic's Redfish driver goes on to the next step
// after BIOS settings have failed, so nothing may follow those in one request.
type Tasks struct {
	Erase    CleaningMode
	RAID     *RAID
	Flash    []Component
	Settings []BIOSChange
}

func (t Tasks) empty() bool {
	return t.Erase == "" && t.RAID == nil && len(t.Flash) == 0 && len(t.Settings) == 0
}

// name is the step's: "flash the bios firmware and apply the BIOS settings".
func (t Tasks) name() string {
	var parts []string
	if t.RAID != nil {
		parts = append(parts, t.RAID.stepName())
	}
	for _, component := range t.Flash {
		parts = append(parts, "flash the "+component.Name+" firmware")
	}
	if len(t.Settings) > 0 {
		parts = append(parts, "apply the BIOS settings")
	}
	if len(parts) == 0 {
		return "return to service"
	}
	return strings.Join(parts, " and ")
}

func (t Tasks) effect() Effect {
	if t.RAID != nil {
		return ErasesAllDisks
	}
	return Reboots
}

// Work is the progress of tasks, in the record of whoever runs them.
type Work struct {
	Job    *Job       `json:"job,omitempty"`
	Failed *FailedJob `json:"failed,omitempty"`
}

// Job is written before tasks are requested, so that any later run can tell what came of them.
type Job struct {
	Step string `json:"step"`
	// Since is when the node's state last changed before the request.
	Since Instant `json:"since,omitempty"`
	// Flash has its URLs redacted.
	Flash []Component `json:"flash,omitempty"`
	// Settings is the digest of all that were declared.
	Settings string   `json:"settings,omitempty"`
	RAID     *RAIDJob `json:"raid,omitempty"`
}

// RAIDJob is what a RAID change leaves in the record if it succeeds.
type RAIDJob struct {
	ID      string   `json:"id"`
	Layout  string   `json:"layout"`
	Kind    RAIDKind `json:"kind"`
	Volumes int      `json:"volumes,omitempty"`
}

// FailedJob is kept until the job has succeeded or is withdrawn.
type FailedJob struct {
	Step   string `json:"step"`
	Reason string `json:"reason"`
	// Maintenance is the digest of the reason that Ironic gave for maintenance, to tell it from a person's.
	Maintenance string `json:"maintenance,omitempty"`
	// Down says that Ironic left a serviced machine in the ramdisk. If no step had begun, it starts the system again.
	Down bool `json:"down,omitempty"`
}

func (w Work) tenantView(n *Node) Work {
	if w.Failed != nil {
		failure := *w.Failed
		failure.Reason = n.hideBMC(failure.Reason)
		w.Failed = &failure
	}
	return w
}

func (n *Node) maintenanceDigest() string { return shortDigest(n.hideBMC(n.MaintenanceReason)) }

func (o Observed) newJob(tasks Tasks, raidID string) *Job {
	job := &Job{Step: tasks.name(), Since: o.Node.StateChangedAt, Flash: redactComponents(tasks.Flash)}
	if len(tasks.Settings) > 0 {
		job.Settings = shortDigest(o.Node.HostRecord().Preparation.Settings)
	}
	if layout := tasks.RAID; layout != nil {
		job.RAID = &RAIDJob{ID: raidID, Layout: shortDigest(layout), Kind: layout.Kind, Volumes: len(layout.Volumes)}
	}
	return job
}

// announcement names the write that stores the job.
func (j *Job) announcement() string { return "record the intent to " + j.Step }

// started is false after Ironic had no free worker, which moves the node's time as well.
func (o Observed) started(job *Job) bool {
	n := o.Node
	return o.tried(job.Step) || !job.Since.Same(n.StateChangedAt) && !strings.Contains(n.LastError, "No free conductor workers")
}

// jobResult is what came of a job that has ended.
type jobResult struct {
	flashed []Component
	// settingsTook is set if the settings that are declared now were sent and read back.
	settingsTook bool
	failure      *FailedJob
}

// review judges a job that has ended, or else asks for what it needs. It does not take Ironic's word for success.
func (o Observed) review(job *Job) (jobResult, Step) {
	n, declared := o.Node, o.Node.HostRecord().Preparation.Settings
	result, problem := jobResult{flashed: job.Flash}, n.jobProblem()
	switch {
	case problem != "":
		result.flashed = job.flashedBefore(problem)
	case job.RAID != nil && n.RAIDVolumes != nil && *n.RAIDVolumes < job.RAID.Volumes:
		problem = fmt.Sprintf("Ironic reported success, but found %d of the %d volumes afterwards", *n.RAIDVolumes, job.RAID.Volumes)
	case job.Settings != shortDigest(declared):
	case o.BIOS == nil:
		return result, readBIOS()
	case o.BIOS.shortfall(declared) != "":
		problem = "Ironic reported success, but " + o.BIOS.shortfall(declared)
	default:
		result.settingsTook = true
	}
	if problem != "" {
		result.failure = &FailedJob{Step: job.Step, Reason: problem, Maintenance: n.maintenanceDigest(), Down: n.Fault == ServiceFault}
	}
	return result, Step{}
}

// jobProblem is Ironic's reason for the failure of the node's last cleaning or servicing, or empty.
func (n *Node) jobProblem() string {
	switch {
	case n.Fault == ServiceFault && strings.HasPrefix(n.LastError, "Unexpected error") && n.MaintenanceReason != "":
		return n.MaintenanceReason // Ironic has tripped over its own first error
	case n.State.Failed():
		return n.cause()
	case strings.Contains(n.LastError, "sync_power_state"), strings.HasPrefix(n.LastError, "Failed to change power state"):
		return "" // later trouble with the BMC
	}
	return n.LastError // a cleaning whose BIOS settings did not take still ends in manageable
}

// flashedBefore goes by the step that Ironic's reason names, as Ironic keeps no other note of how far it got.
func (j *Job) flashedBefore(problem string) []Component {
	// One URL can be part of another, or the same once redacted, so the name counts first and then the longest URL.
	failed := slices.IndexFunc(j.Flash, func(c Component) bool { return strings.Contains(problem, "'component': '"+c.Name+"'") })
	if failed >= 0 {
		return j.Flash[:failed]
	}
	for i, c := range j.Flash {
		if strings.Contains(problem, c.URL) && (failed < 0 || len(c.URL) > len(j.Flash[failed].URL)) {
			failed = i
		}
	}
	if failed >= 0 {
		return j.Flash[:failed]
	}
	if strings.Contains(problem, "apply_configuration") && !strings.Contains(problem, "does not support") {
		return j.Flash
	}
	return nil
}
