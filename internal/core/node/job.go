package node

import (
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// JobStatus is the progress of tasks, in the record of whoever runs them.
type JobStatus struct {
	Job    *Job       `json:"job,omitempty"`
	Failed *FailedJob `json:"failed,omitempty"`
}

// Job is written before tasks are requested, so that any later run can tell what came of them.
type Job struct {
	Step string `json:"step"`
	// Since is when the node's state last changed before the request.
	Since Instant `json:"since,omitempty"`
	// Flash has its URLs redacted.
	Flash []spec.Component `json:"flash,omitempty"`
	// Settings is the digest of all that were declared.
	Settings string   `json:"settings,omitempty"`
	RAID     *RAIDJob `json:"raid,omitempty"`
}

// RAIDJob is what a RAID change leaves in the record if it succeeds.
type RAIDJob struct {
	ID      string        `json:"id"`
	Layout  string        `json:"layout"`
	Kind    spec.RAIDKind `json:"kind"`
	Volumes int           `json:"volumes,omitempty"`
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

func (w JobStatus) TenantView(n *Node) JobStatus {
	if w.Failed != nil {
		failure := *w.Failed
		failure.Reason = n.HideBMC(failure.Reason)
		w.Failed = &failure
	}
	return w
}

func (n *Node) MaintenanceDigest() string { return spec.ShortDigest(n.HideBMC(n.MaintenanceReason)) }

// Announcement names the write that stores the job.
func (j *Job) Announcement() string { return "record the intent to " + j.Step }

// JobProblem is Ironic's reason for the failure of the node's last cleaning or servicing, or empty.
func (n *Node) JobProblem() string {
	switch {
	case n.Fault == ServiceFault && strings.HasPrefix(n.LastError, "Unexpected error") && n.MaintenanceReason != "":
		return n.MaintenanceReason // Ironic has tripped over its own first error
	case n.State.Failed():
		return n.Cause()
	case strings.Contains(n.LastError, "sync_power_state"), strings.HasPrefix(n.LastError, "Failed to change power state"):
		return "" // later trouble with the BMC
	}
	return n.LastError // a cleaning whose BIOS settings did not take still ends in manageable
}

// FlashedBefore goes by the step that Ironic's reason names, as Ironic keeps no other note of how far it got.
func (j *Job) FlashedBefore(problem string) []spec.Component {
	// One URL can be part of another, or the same once redacted, so the name counts first and then the longest URL.
	failed := slices.IndexFunc(j.Flash, func(c spec.Component) bool { return strings.Contains(problem, "'component': '"+c.Name+"'") })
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
