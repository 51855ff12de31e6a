package step

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// NewJob describes the steps for a record. It has no intent yet.
func (o Observed) NewJob(steps spec.DriverSteps, raidID string) *node.Job {
	job := &node.Job{Step: steps.Name(), Flash: spec.RedactComponents(steps.Flash)}
	if len(steps.Settings) > 0 {
		job.Settings = spec.ShortDigest(o.Node.HostRecord().Preparation.Settings)
	}
	if layout := steps.RAID; layout != nil {
		job.RAID = &node.RAIDJob{ID: raidID, Layout: spec.ShortDigest(layout), Kind: layout.Kind, Volumes: len(layout.Volumes)}
	}
	return job
}

// JobKey is the key of the request for the job with this id.
func JobKey(id string) Key { return Key("job:" + id) }

// JobOnce is the job as work that is done once. stored is the job that the record has, if any.
func JobOnce(op node.Operation, job, stored *node.Job) Once {
	work := Once{Operation: op, Key: JobKey(job.ID())}
	if stored != nil && stored.ID() == job.ID() {
		work.Intent = stored.Intent
	}
	return work
}

// JobResult is what came of a job that has ended.
type JobResult struct {
	Flashed []spec.Component
	// settingsTook is set if the settings that are declared now were sent and read back.
	settingsTook bool
	Failure      *node.FailedJob
}

// Review judges a job that has ended, or else asks for what it needs. It does not take Ironic's word for success.
func (o Observed) Review(job *node.Job) (JobResult, Step) {
	n, declared := o.Node, o.Node.HostRecord().Preparation.Settings
	result, problem := JobResult{Flashed: job.Flash}, n.JobProblem()
	switch {
	case problem != "":
		result.Flashed = job.FlashedBefore(n.Trouble)
	case job.RAID != nil && n.RAIDVolumes != nil && *n.RAIDVolumes < job.RAID.Volumes:
		problem = fmt.Sprintf("Ironic reported success, but found %d of the %d volumes afterwards", *n.RAIDVolumes, job.RAID.Volumes)
	case job.Settings != spec.ShortDigest(declared):
	case o.BIOS == nil:
		return result, AskBIOS()
	case o.BIOS.Shortfall(declared) != "":
		problem = "Ironic reported success, but " + o.BIOS.Shortfall(declared)
	default:
		result.settingsTook = true
	}
	if problem != "" {
		result.Failure = &node.FailedJob{
			ID: job.ID(), Step: job.Step, Reason: problem, TimedOut: n.Trouble.Kind == node.ServicingTimedOut,
			Maintenance: n.MaintenanceDigest(), Down: n.Fault == node.ServiceFault,
		}
	}
	return result, Step{}
}

// MarkFirmware is the next write that gives the subject's trait the digest, or zero if it has that. An empty
// digest removes the trait.
func MarkFirmware(n *node.Node, subject, applied string) Step {
	switch found := n.FirmwareMark(subject); found {
	case applied:
		return Step{}
	case "":
		return Do("record the firmware change", AddTrait{Trait: node.FirmwareTrait(subject, applied)})
	default:
		return Do("record that a firmware change is outdated", RemoveTrait{Trait: node.FirmwareTrait(subject, found)})
	}
}
