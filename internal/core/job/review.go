package job

import (
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Describe turns the steps into the job that a record stores, with no intent yet. raidID will identify the layout, if the
// steps build one. earlier is the status in the record that will store the job.
func (o Engine) Describe(kind node.JobKind, steps spec.DriverSteps, raidID string, earlier node.JobStatus) *node.Job {
	stored := &node.Job{Kind: kind, Step: steps.Name(), Flash: spec.RedactComponents(steps.Flash)}
	if len(steps.Settings) > 0 {
		stored.Settings, stored.TypeRefusals = spec.ShortDigest(o.Node.HostRecord().Preparation.Settings), earlier.TypeRefusals()
	}
	if layout := steps.RAID; layout != nil {
		stored.RAID = &node.RAIDJob{ID: raidID, Layout: spec.ShortDigest(layout), Kind: layout.Kind, Volumes: len(layout.Volumes)}
	}
	if test := steps.BurnIn; test.Part != "" {
		stored.BurnIn = node.BurnInJob{BurnInTest: test, Digest: o.Node.HostRecord().Preparation.BurnIn.Digest(test.Part)}
	}
	return stored
}

// KeyOf is the key of the request for the stored job with this id.
func KeyOf(id string) step.Key { return step.Key("job:" + id) }

// Of makes the runnable Job for steps and for their description from Describe. announced is the job that the record has
// already, or nil. If it makes the same change, the result keeps its intent.
func Of(described, announced *node.Job, steps spec.DriverSteps) Job {
	j := Job{Kind: described.Kind, Name: described.Step, Key: KeyOf(described.ID()), Steps: steps}
	if announced != nil && announced.ID() == described.ID() {
		j.Intent = announced.Intent
	}
	return j
}

// Judge finds out what has come of the job that a record announces, on a node at rest. If the job has ended, Judge calls
// record with the result. If an earlier run announced the job and never began it, Judge calls record with nil. Judge is zero
// while this run has announced the job and has yet to request it.
func (o Engine) Judge(announced *node.Job, record func(*Result) step.Step) step.Step {
	switch work := Of(announced, announced, spec.DriverSteps{}).once(); {
	case o.Begun(work):
	case o.Announced(work):
		return step.Step{}
	default:
		return record(nil)
	}
	result, question := o.review(announced)
	return question.OrElse(func() step.Step { return record(&result) })
}

// Result is what came of a job that has ended.
type Result struct {
	Flashed []spec.Component
	// settingsTook is set if the settings that are declared now were sent and read back.
	settingsTook bool
	Failure      *node.FailedJob
}

// review judges a job that has ended, or else asks for what it needs. It does not take Ironic's word for success.
func (o Engine) review(job *node.Job) (Result, step.Step) {
	n, declared := o.Node, o.Node.HostRecord().Preparation.Settings
	result, problem := Result{Flashed: job.Flash}, n.JobProblem()
	var refusals spec.TypeRefusals
	switch wrongTypes := problem != "" && len(n.Trouble.WrongTypes) > 0; {
	case wrongTypes && o.BIOS == nil:
		return result, step.AskBIOS()
	case wrongTypes:
		refusals = o.BIOS.AfterRefusal(declared, job.TypeRefusals, n.Trouble.WrongTypes)
		result.Flashed = job.Flash // the settings come last
	case problem != "":
		result.Flashed = job.FlashedBefore(n.Trouble)
	case job.Kind == node.JobBurnIn:
		var question step.Step
		if problem, question = o.reviewBurnIn(job.BurnIn.BurnInTest); question.Action != nil {
			return result, question
		}
	case spec.NamesVersions(job.Flash) && o.Firmware == nil:
		return result, step.AskFirmware()
	case slices.ContainsFunc(job.Flash, o.lacksVersion):
		problem = "Ironic reported success, but " + o.Firmware.Shortfall(job.Flash[slices.IndexFunc(job.Flash, o.lacksVersion)])
		result.Flashed = slices.DeleteFunc(slices.Clone(job.Flash), o.lacksVersion)
	case job.RAID != nil && n.RAIDVolumes != nil && *n.RAIDVolumes < job.RAID.Volumes:
		problem = fmt.Sprintf("Ironic reported success, but found %d of the %d volumes afterwards", *n.RAIDVolumes, job.RAID.Volumes)
	case job.Settings != spec.ShortDigest(declared):
	case o.BIOS == nil:
		return result, step.AskBIOS()
	case o.BIOS.Shortfall(declared) != "":
		problem = "Ironic reported success, but " + o.BIOS.Shortfall(declared)
	default:
		result.settingsTook = true
	}
	if problem != "" {
		result.Failure = &node.FailedJob{
			ID: job.ID(), Step: job.Step, Reason: problem, TimedOut: n.Trouble.Kind == node.ServicingTimedOut,
			Maintenance: n.MaintenanceDigest(), Down: n.Fault == node.ServiceFault, TypeRefusals: refusals,
		}
		if job.Kind == node.JobBurnIn {
			result.Failure.Trouble = n.Trouble.Kind
		}
	}
	return result, step.Step{}
}

// lacksVersion reports whether the machine does not report the version that the image should have given it.
func (o Engine) lacksVersion(c spec.Component) bool { return o.Firmware.Shortfall(c) != "" }

// MarkFirmware is the next write that gives the subject's trait the digest, or zero if it has that. An empty
// digest removes the trait.
func MarkFirmware(n *node.Node, subject, applied string) step.Step {
	switch found := n.FirmwareMark(subject); found {
	case applied:
		return step.Step{}
	case "":
		return step.Do("record the firmware change", step.AddTrait{Trait: node.FirmwareTrait(subject, applied)})
	default:
		return step.Do("record that a firmware change is outdated", step.RemoveTrait{Trait: node.FirmwareTrait(subject, found)})
	}
}
