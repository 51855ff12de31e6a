package job

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Engine takes the decisions about the jobs of the node in focus.
type Engine struct{ step.Observed }

// Job is one piece of work, as its owner wants it done.
type Job struct {
	Kind node.JobKind
	// Name says what the job does, for logs and errors. Key identifies the job's request within a run.
	Name  string
	Key   step.Key
	Steps spec.DriverSteps
	// Intent is the one that the owner's record has for this job, if any.
	Intent node.Intent
	// Announce writes the intent into the owner's record. It is nil for an erase, which is judged by its proof instead.
	Announce func(name string, intent node.Intent) step.Step
	// Host is the record of the host, if the job is the host's own and must reserve it.
	Host *node.HostRecord
	// SetUp, if set, is zero once the node has what only this job needs.
	SetUp func() step.Step
}

func (j Job) once() step.Once {
	return step.Once{Operation: rowOf(j.Kind).operation, Key: j.Key, Intent: j.Intent}
}

// HasBegun reports whether there is positive evidence that Ironic has begun the job.
func (o Engine) HasBegun(j Job) bool { return o.Begun(j.once()) }

// Next is the next step towards Ironic having accepted the job, for a node at rest.
//
// The announcement comes last, just before the request. Until the request is sent, work that somebody else asks for could
// pass for this job.
func (o Engine) Next(j Job) step.Step {
	row, work := rowOf(j.Kind), j.once()
	if j.Host != nil && !o.IsReserved(*j.Host, j.Kind) {
		if o.makeReady(j).Action != nil {
			return o.Reserve(*j.Host, j.Kind)
		}
		work.Intent = node.Intent{} // the announcement reserves the host too, which saves a write
	}
	request := step.SetState{Verb: row.verb, Steps: j.Steps}
	return o.makeReady(j).OrElse(func() step.Step {
		if j.Announce == nil {
			return step.Do(j.Name, request).As(j.Key)
		}
		return o.Announce(work, func(intent node.Intent) step.Step {
			next := j.Announce("record the intent to "+j.Name, intent)
			if update, ok := next.Action.(step.UpdateNode); ok && j.Host != nil {
				next.Action = o.Reserving(update, j.Kind)
			}
			return next
		}).Or(o.Request(work, j.Name, request))
	})
}

// makeReady is zero once Ironic would take the job's request, and the right ramdisk would carry it out.
func (o Engine) makeReady(j Job) step.Step {
	var stages []func() step.Step
	if j.SetUp != nil {
		stages = append(stages, j.SetUp)
	}
	if rowOf(j.Kind).verb == node.Clean {
		stages = slices.Concat([]func() step.Step{o.LeaveAutodetect}, stages, []func() step.Step{o.StopOtherSystem})
	}
	if o.Node.State == node.Available {
		return step.LeavePool()
	}
	if o.Node.MaintainedBy(node.ForErase) && o.Node.HostLocked() {
		// This maintenance is from a release that has lost its marks. The host's reservation now keeps other tools off.
		return step.Do("end the maintenance", step.EndMaintenance{})
	}
	return step.FirstOf(stages...)
}

// IsReserved reports whether the host has taken the node for this kind of job.
func (o Engine) IsReserved(record node.HostRecord, kind node.JobKind) bool {
	return record.ReservedFor == kind && o.Node.HostLocked()
}

// Reserve writes the host's record and takes the node's instance_uuid, which other tools honour too. Ironic refuses the
// write if somebody has bound the node meanwhile.
func (o Engine) Reserve(record node.HostRecord, kind node.JobKind) step.Step {
	return step.Do("reserve the host for "+rowOf(kind).noun, o.Reserving(step.UpdateNode{Host: &record}, kind))
}

// Reserving makes an update of the host's record reserve the host as well.
func (o Engine) Reserving(update step.UpdateNode, kind node.JobKind) step.UpdateNode {
	update.Host = new(*update.Host)
	update.Host.ReservedFor, update.InstanceUUID = kind, new(o.Node.HostLock())
	return update
}

// LetGo undoes what the jobs have set up, and then writes the host's record and frees the node's instance_uuid.
func (o Engine) LetGo(record node.HostRecord, name string) step.Step {
	record.ReservedFor = ""
	if !o.Node.HostLocked() {
		return step.Do(name, step.UpdateNode{Host: &record})
	}
	return o.EndEraseSetup().Or(o.ReturnToAutodetect()).Or(step.Do(name, step.UpdateNode{Host: &record, InstanceUUID: new("")}))
}
