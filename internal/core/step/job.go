package step

import (
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func (o Observed) DropEraseMark() Step {
	if mark, marked := o.Node.EraseMark(); marked {
		return Do("drop the mark of an earlier erase", RemoveTrait{Trait: mark})
	}
	return Step{}
}

func (o Observed) NewJob(tasks spec.DriverSteps, raidID string) *node.Job {
	job := &node.Job{Step: tasks.Name(), Since: o.Node.StateChangedAt, Flash: spec.RedactComponents(tasks.Flash)}
	if len(tasks.Settings) > 0 {
		job.Settings = spec.ShortDigest(o.Node.HostRecord().Preparation.Settings)
	}
	if layout := tasks.RAID; layout != nil {
		job.RAID = &node.RAIDJob{ID: raidID, Layout: spec.ShortDigest(layout), Kind: layout.Kind, Volumes: len(layout.Volumes)}
	}
	return job
}

// Started is false after Ironic had no free worker, which moves the node's time as well.
func (o Observed) Started(job *node.Job) bool {
	n := o.Node
	return o.Tried(job.Step) || !job.Since.Same(n.StateChangedAt) && !strings.Contains(n.LastError, "No free conductor workers")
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
		result.Flashed = job.FlashedBefore(problem)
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
		result.Failure = &node.FailedJob{Step: job.Step, Reason: problem, Maintenance: n.MaintenanceDigest(), Down: n.Fault == node.ServiceFault}
	}
	return result, Step{}
}

// MarkFirmware is zero once the subject's mark is the given digest. An empty one removes the mark.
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
