package node

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// JobKind names a row of the table in package job. The values are part of the stored format.
type JobKind string

// Kinds of job.
const (
	JobInspection JobKind = "inspection"
	JobWipe       JobKind = "wipe"
	JobFullErase  JobKind = "full_erase"
	JobFirmware   JobKind = "firmware"
	JobSettings   JobKind = "bios_settings"
	JobRAID       JobKind = "raid"
	JobBurnIn     JobKind = "burn_in"
	JobServicing  JobKind = "servicing"
	JobStandby    JobKind = "standby"
	// JobPower and JobLease only reserve the host, for a change of its power or of its lessee.
	JobPower JobKind = "power"
	JobLease JobKind = "lease"
)

// Erases reports whether the kind is one of the two erases.
func (k JobKind) Erases() bool { return k == JobWipe || k == JobFullErase }

// Prepares reports whether a job of this kind changes the disks or the firmware or tests the machine, so that a claim must wait for it.
func (k JobKind) Prepares() bool {
	return k != "" && k != JobInspection && k != JobStandby && k != JobPower && k != JobLease
}

// JobStatus is the job under way and the last one that failed, in the record of whoever runs them.
type JobStatus struct {
	Job    *Job       `json:"job,omitempty"`
	Failed *FailedJob `json:"failed,omitempty"`
}

// TypeRefusals are the types of BIOS settings that the job under way, or else the next one, must not send.
func (w JobStatus) TypeRefusals() spec.TypeRefusals {
	switch {
	case w.Job != nil:
		return w.Job.TypeRefusals
	case w.Failed != nil:
		return w.Failed.TypeRefusals
	}
	return nil
}

// Job is a cleaning or servicing that changes RAID, firmware or BIOS settings, or runs a test of a burn-in. It is stored before it is requested.
type Job struct {
	Kind JobKind `json:"kind,omitempty"`
	// Step describes the job in messages.
	Step   string `json:"step"`
	Intent Intent `json:"intent,omitzero"`
	// Flash has its URLs redacted.
	Flash []spec.Component `json:"flash,omitempty"`
	// Settings is the digest of all BIOS settings that were declared when the job was announced.
	Settings string    `json:"settings,omitempty"`
	RAID     *RAIDJob  `json:"raid,omitempty"`
	BurnIn   BurnInJob `json:"burn_in,omitzero"`
	// TypeRefusals are those of the earlier attempts at these settings.
	TypeRefusals spec.TypeRefusals `json:"type_refusals,omitempty"`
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
	// ID is the job's.
	ID       string `json:"id,omitempty"`
	Step     string `json:"step"`
	Reason   string `json:"reason"`
	TimedOut bool   `json:"timed_out,omitempty"`
	// Trouble is set for the failures of a burn-in that Ironic's reason tells apart.
	Trouble TroubleKind `json:"trouble,omitempty"`
	// Maintenance is the digest of the reason that Ironic gave for maintenance, to tell it from a person's.
	Maintenance string `json:"maintenance,omitempty"`
	// Down says that Ironic left a serviced machine in the ramdisk. If no step had begun, it starts the system again.
	Down bool `json:"down,omitempty"`
	// TypeRefusals is set if the BMC has refused the guessed types of BIOS settings, and there are others to try.
	TypeRefusals spec.TypeRefusals `json:"type_refusals,omitempty"`
}

// LeavesAGuess reports whether the same run should try the job again, with other types for its BIOS settings.
func (f *FailedJob) LeavesAGuess() bool { return len(f.TypeRefusals) > 0 }

// TenantView hides BMC details in the reason of a failure.
func (w JobStatus) TenantView(n *Node) JobStatus {
	if w.Failed != nil {
		failure := *w.Failed
		failure.Reason = n.HideBMC(failure.Reason)
		w.Failed = &failure
	}
	return w
}

// MaintenanceDigest identifies the reason for maintenance, the same for operator and tenant.
func (n *Node) MaintenanceDigest() string { return spec.ShortDigest(n.HideBMC(n.MaintenanceReason)) }

// ID is the same for two jobs that make the same change.
func (j *Job) ID() string {
	what := append(spec.DigestsOf(nil, j.Flash), j.Settings)
	if j.RAID != nil {
		what = append(what, j.RAID.Layout)
	}
	if len(j.TypeRefusals) > 0 {
		what = append(what, spec.ShortDigest(j.TypeRefusals))
	}
	if j.BurnIn.Digest != "" {
		what = append(what, j.BurnIn.Digest)
	}
	return spec.ShortDigest(what)
}

// JobProblem is Ironic's reason for the failure of the node's last cleaning or servicing, or empty.
func (n *Node) JobProblem() string {
	switch {
	case n.Fault == ServiceFault && n.Trouble.Kind == HandlerFailed && n.MaintenanceReason != "":
		return n.MaintenanceReason // the first error is the one that matters
	case n.State.Failed() || n.State.Idle() && n.Receipts.CleaningCutShort:
		return n.Cause()
	case n.Trouble.Kind == PowerSyncFailed || n.Trouble.Kind == PowerChangeFailed || n.Trouble.Kind == NoFreeWorker:
		return "" // trouble that came later
	}
	return n.LastError // a cleaning whose BIOS settings did not take still ends in manageable
}

// FlashedBefore lists the components that come before the step that failed.
func (j *Job) FlashedBefore(trouble Trouble) []spec.Component {
	if failed := slices.IndexFunc(j.Flash, func(c spec.Component) bool { return c.Name == trouble.Component }); failed >= 0 {
		return j.Flash[:failed]
	}
	if trouble.InSettings {
		return j.Flash
	}
	return nil
}
