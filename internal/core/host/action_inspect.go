package host

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// InspectionRequest inspects a free host as its inspection_mode says, and leaves it as its configuration wants it.
type InspectionRequest struct {
	// Found is the node as it was when the request began.
	Found   *node.Node
	Manager string
	HasBMC  bool
}

// Goal is for Invoke.
func (r InspectionRequest) Goal() step.Goal { return r.goal(NextInspectionRequest) }

// WithdrawalGoal withdraws the request after a failure. Otherwise every later apply of the host would try the inspection
// again.
func (r InspectionRequest) WithdrawalGoal() step.Goal { return r.goal(nextWithdrawal) }

func (r InspectionRequest) goal(next func(InspectionRequest, step.Observed) step.Step) step.Goal {
	return step.Goal{Object: "host " + r.Found.Label(), NodeRef: r.Found.UUID, Record: step.HostRecord, Next: func(o step.Observed) step.Step {
		if o.Node == nil {
			return vanished(inspectStep)
		}
		return o.WhenAtRest(func(o step.Observed) step.Step { return next(r, o) })
	}}
}

// decide builds a decision for the action, which has no configuration of the host. It derives one from the host's record and
// node.
func (r InspectionRequest) decide(seen step.Observed) decision {
	record := seen.Node.HostRecord()
	want := Spec{
		Inspection: record.Inspection.Mode, BootMode: r.Found.BootMode(), BootMAC: record.BootMAC, Properties: spec.Settings{},
		Access: Access{HasBMC: r.HasBMC && !slices.Contains(record.Owned.Interfaces, "inspect")},
		Power:  spec.Power{Online: record.Power.Online, RebootTrigger: record.Power.Trigger, RebootMode: spec.Soft},
	}
	for _, key := range record.Owned.Properties {
		want.Properties[key] = r.Found.Properties[key]
	}
	return decide(want, seen)
}

// NextInspectionRequest is the next step, for a node at rest. The host's own apply finishes what an interrupted run leaves.
func NextInspectionRequest(want InspectionRequest, seen step.Observed) step.Step {
	d, n := want.decide(seen), seen.Node
	if next := d.renewProof(); next.Action != nil {
		return next
	}
	if !d.record.Inspection.Due && (seen.Sent(inspectKey) || seen.Sent(inspectAfterRAIDKey)) {
		return step.FirstOf(d.restorePorts, d.restorePower)
	}
	d.record.Inspection.Due = true
	return step.FirstOf(
		func() step.Step { return checkRequest(seen, inspectStep) },
		func() step.Step { return checkFreeFor(n, want.Manager, inspectStep) },
		func() step.Step { return seen.CheckNoOccupiedTwin(inspectStep) },
		d.checkInspectable, d.restoreProperties, d.inspect,
	)
}

func nextWithdrawal(want InspectionRequest, seen step.Observed) step.Step {
	d := want.decide(seen)
	switch n := seen.Node; {
	case want.Found.HostRecord().Inspection.Due || checkRequest(seen, inspectStep).Action != nil:
		return step.Step{}
	case !n.HostLocked() || d.record.ReservedFor != node.JobInspection:
		return d.restorePower()
	case n.State == node.InspectFailed:
		return d.LeaveFailure()
	}
	return d.endInspection("give up the inspection")
}

func (d decision) checkInspectable() step.Step {
	switch n := d.Node; {
	case d.record.External:
		return step.Refuse(inspectStep, "it is externally provisioned", "Inspection would stop the system that runs on it, so it is never inspected.")
	case d.want.Inspection == spec.InspectDisabled:
		return step.Refuse(inspectStep, `its inspection_mode is "disabled"`, "Choose another inspection_mode on the host.")
	case !n.State.In(node.Manageable, node.Available, node.InspectFailed) || n.HostLocked() && d.record.ReservedFor != node.JobInspection:
		return unfinished(inspectStep, n)
	}
	return d.ClearFault(powerSyncAdvice)
}

// restoreProperties undoes what an inspection writes over the configuration, while the host is still reserved.
func (d decision) restoreProperties() step.Step {
	if edits := spec.Difference(d.Node.Properties, d.wantedProperties(), nil); d.Run.Wrote && !edits.Empty() {
		return step.Do("restore the configured properties", step.UpdateNode{Properties: edits})
	}
	return step.Step{}
}

// restorePorts turns network boot on again. An inspection that boots from virtual media turns it off on every port.
func (d decision) restorePorts() step.Step {
	if checkRequest(d.Observed, "change its ports").Action != nil {
		return step.Step{}
	}
	return d.syncPorts()
}

func (d decision) restorePower() step.Step {
	if checkRequest(d.Observed, "change power").Action != nil {
		return step.Step{}
	}
	return d.stopUnsafeStandby().OrElse(d.power)
}
