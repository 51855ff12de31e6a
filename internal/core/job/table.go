package job

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// row is all that differs between the kinds of job.
type row struct {
	kind node.JobKind
	// noun completes "reserve the host for ...".
	noun string
	// verb requests the job. operation selects the receipt by which a later run can tell that the job began.
	verb      node.Verb
	operation node.Operation
	// needs is the kind of driver interface without which Ironic cannot do the job, if there is one.
	needs string
	// due is set for a job that prepares a free host as its record declares. It gives the steps that are still to be done.
	due func(step.Observed) spec.DriverSteps
	// record puts the result of such a job into the host's record.
	record func(node.HostRecord, *node.Job, Result) node.HostRecord
}

// table has a row for each kind of job. A host is prepared in this order, one change at a time, so that a failure repeats
// nothing that has succeeded. Firmware comes first, because a flash can reset settings. A burn-in tests the machine with both in
// place. RAID comes last, because settings can change what the controller offers.
var table = []row{
	{kind: node.JobInspection, noun: "inspection", verb: node.Inspect, operation: node.OpInspect},
	{kind: node.JobWipe, noun: "erasing", verb: node.Clean, operation: node.OpClean},
	{kind: node.JobFullErase, noun: "erasing", verb: node.Clean, operation: node.OpClean},
	{kind: node.JobFirmware, noun: "a flash", verb: node.Clean, operation: node.OpClean, needs: "firmware", due: dueFirmware, record: afterFlash},
	{kind: node.JobSettings, noun: "a change of BIOS settings", verb: node.Clean, operation: node.OpClean, needs: "bios", due: dueSettings},
	{kind: node.JobBurnIn, noun: "a burn-in", verb: node.Clean, operation: node.OpClean, due: dueBurnIn, record: afterBurnIn},
	{kind: node.JobRAID, noun: "a change of RAID", verb: node.Clean, operation: node.OpClean, needs: "raid", due: dueRAID, record: afterRAID},
	{kind: node.JobServicing, noun: "servicing", verb: node.Service, operation: node.OpService},
	{kind: node.JobStandby, noun: "a boot into standby", verb: node.Clean, operation: node.OpClean},
	{kind: node.JobPower, noun: "a change of power"},
	{kind: node.JobLease, noun: "a change of lease"},
}

// rowOf is the zero row for a kind that only a damaged record can name. Such a job has no receipt, and so counts as not begun.
func rowOf(kind node.JobKind) row {
	if i := slices.IndexFunc(table, func(r row) bool { return r.kind == kind }); i >= 0 {
		return table[i]
	}
	return row{}
}

// KindOfErase is the kind of job that erases in this mode.
func KindOfErase(mode spec.CleaningMode) node.JobKind {
	if mode == spec.CleanMetadata {
		return node.JobWipe
	}
	return node.JobFullErase
}

// Due is the first job that the host's record declares and that is still to be done. Its steps are empty if there is none.
func (o Engine) Due() (node.JobKind, spec.DriverSteps) {
	for _, r := range table {
		if r.due == nil {
			continue
		}
		if steps := r.due(o.Observed); !steps.Empty() {
			return r.kind, steps
		}
	}
	return "", spec.DriverSteps{}
}

// CheckInterface refuses a job that the node's driver cannot do. Ironic would say so only after booting the machine.
// interfaces are those that the node will have for the job.
func CheckInterface(j Job, interfaces spec.Settings) step.Step {
	needs := rowOf(j.Kind).needs
	if needs == "" || interfaces[needs] != "no-"+needs {
		return step.Step{}
	}
	return step.Refuse(j.Name, "its node has no "+needs+" interface that can do that",
		"Name one that Ironic has enabled in ironic.interfaces."+needs+", or withdraw the change.")
}

// Recorded is the host's record with the result of a job that Due has named.
func Recorded(record node.HostRecord, ended *node.Job, result Result) node.HostRecord {
	if note := rowOf(ended.Kind).record; note != nil {
		record = note(record, ended, result)
	}
	record.Preparation.JobStatus = node.JobStatus{Failed: result.Failure}
	return record
}
