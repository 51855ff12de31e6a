package simulate

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file holds each create and update to the planned_actions that its plan has listed.

// actionsFor has, for each kind of event, the actions that announce it.
var actionsFor = map[datacenter.EventKind]step.MachineActions{
	datacenter.ErasedFully:    step.EraseFull,
	datacenter.ErasedMetadata: step.EraseMetadata | step.EraseFull,
	datacenter.WroteImage:     step.WriteRootDisk,
	datacenter.Damaged:        step.EraseFull | step.WriteRootDisk | step.BurnIn,
	datacenter.BuiltRAID:      step.BuildRAID | step.EraseFull,
	datacenter.DeletedRAID:    step.BuildRAID | step.EraseFull,
	datacenter.TestedDisks:    step.EraseMetadata,
	datacenter.PassedTest:     step.BurnIn,
	datacenter.Flashed:        step.Flash,
	datacenter.PoweredOff:     step.PowerOff | step.Reboot,
	datacenter.PoweredOn:      step.PowerOn | step.Reboot,
}

// checkActions fails an operation that does more to a machine than its plan has listed. It judges only an apply that
// finds the world as its plan saw it, because an apply also repairs power that has changed since. Erases are held to the
// plan in every case, by checkLoss.
func (j *judge) checkActions(op *operation, event datacenter.Event) {
	announcing, judged := actionsFor[event.Kind]
	if op == nil || !judged || op.Actions.Has(announcing) || op.Action != terraform.Create && op.Action != terraform.Update {
		return
	}
	// A site that forbids turning its own cleaning off adds that cleaning to any erase or install, also to the end of one
	// that an earlier apply began.
	finishesErase := kindOf(op.Address) == "claim" && j.machine(event.Machine).wiped
	bySite := j.model.forbidsDisabling && (op.Actions.Has(step.DataLoss) || finishesErase)
	asPlanned := op.Failure == nil && !op.plan.facts.busy && j.othersIdleSince(op.plan.at, op.process.actor) && !j.machinesMisbehave()
	if asPlanned && !bySite && !op.ended && len(op.plan.Changes) == 1 && (!j.endsFoundWork(op, event) || !j.excuses(workFound)) {
		j.broken(op, ReportsAreTrue, "an apply does more than its planned_actions", "%s, after a plan of %q", event, op.Actions.Words())
	}
}

// endsFoundWork reports whether a create switches a machine to end what an unfinished create has begun: a host stops the
// deploy ramdisk, or a data image completes a reboot.
func (j *judge) endsFoundWork(op *operation, event datacenter.Event) bool {
	m := j.machine(event.Machine)
	switch kind := kindOf(op.Address); {
	case op.Action != terraform.Create:
		return false
	case kind == "host":
		return event.Kind == datacenter.PoweredOff && m.ramdiskOf != nil && m.ramdiskOf != op
	case kind == "image":
		return event.Kind == datacenter.PoweredOn && m.stoppedBy != nil && m.stoppedBy != op &&
			kindOf(m.stoppedBy.Address) == "image" && m.stoppedBy.Action == terraform.Create
	}
	return false
}
