package claim

import (
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	bindStep = "bind a host"
)

// associate finds the claim a host. It is zero once the node in focus is the claim's.
func (d decision) associate() step.Step {
	switch {
	case d.relation != Unrelated:
		return step.Step{}
	case !d.SearchedBinding:
		return step.Ask("look for its binding", step.FindBinding{InstanceUUID: d.want.ID.Binding(), ToCreate: d.want.creating() && d.Fleet == nil})
	}
	return step.FirstOf(d.returnToFormerHost, d.choose)
}

func (d decision) returnToFormerHost() step.Step {
	n := d.Node
	if n == nil && d.want.Prior != nil && d.Fleet == nil && !d.Run.Wrote {
		return contend.Outwait(d.Observed, "host missing", "wait for its host to be registered again")
	}
	if !d.want.CanReturnTo(n) {
		return step.Step{}
	}
	const name = "take its host back"
	if refusal := d.WhilePaused(name); refusal.Action != nil {
		return refusal
	}
	if host := n.HostRecord(); n.Busy() || n.State == node.Enroll && !host.Detached && host.Error.Type == "" {
		return d.WaitUpTo(10*time.Minute, "host returning", "wait for its host to be ready").OrElse(func() step.Step { return step.Fail(name, n.Cause(), operatorAdvice) })
	}
	if n.Claim != nil && n.Claim.UID == d.want.UID && n.Claim.Serial >= d.want.LastSeen.Serial {
		d.record = *n.Claim
	} else {
		d.record = d.priorRecord()
	}
	return d.save(name)
}

// priorRecord restores a lost record from state. A first install that state has not seen succeed is done again, which
// the plan shows, unless the node still has the claim's binding and a running system.
func (d decision) priorRecord() node.ClaimRecord {
	record := *d.want.Prior
	record.Tentative, record.Renaming, record.Power.Phase = false, false, ""
	record.Servicing.Job, record.Intact, record.Suspended, record.Power.Intent = nil, nil, false, node.Intent{}
	switch {
	case record.Installed != nil || record.Pending == nil:
	case d.relation != Bound || !d.Node.State.Running() || d.want.IronicIsBehind(d.Node):
		record.Dirty = true
	case record.Dirty:
		return record // the install stays announced until its wipe is confirmed
	default:
		record.Installed = record.Pending
	}
	record.Pending, record.Intent = nil, node.Intent{}
	return record
}

func (d decision) firstRecord() node.ClaimRecord {
	record := node.ClaimRecord{
		ID: d.want.ID, UID: d.want.UID, Manager: d.want.Manager,
		Unfinished: d.want.creating(), Power: step.PowerRecordOf(d.want.Power, node.PowerRecord{}),
	}
	record.Rollout = d.want.Rollout
	record.Rollout.Ready = spec.ReadyCheck{}
	if d.want.Prior != nil {
		record.Rollout.Ready = d.want.Prior.Rollout.Ready // the group goes on judging the member by the check that it last passed
	}
	record.Project, record.Began = d.Node.SeenBy, d.Node.LastKnownChange()
	if d.want.Prior != nil && d.Node.UUID == d.want.HostUUID {
		record.Project, record.Power.LastReboot = d.want.Prior.Project, d.want.Prior.Power.LastReboot
	}
	return record
}

// restoreRecord gives a record to a bound node that was imported, or whose record somebody removed.
func (d decision) restoreRecord() step.Step {
	n := d.Node
	if n.Claim != nil && n.Claim.Paused && n.Revisions.Claim.First {
		return d.save("write its record") // a paused run ends before any other write would put the record in its place
	} else if n.Claim != nil {
		return step.Step{}
	}
	if refusal := d.WhilePaused("write its record"); refusal.Action != nil {
		return refusal
	}
	if d.want.Imported == nil {
		d.record = d.priorRecord()
		return d.save("write its record")
	}
	d.record = d.firstRecord()
	d.record.Protected, d.record.Renaming = n.Protected, true
	if n.State.Deployed() {
		rootDevice := n.Deployment.RootDevice
		if n.Deployment.IsZero() && len(rootDevice) == 0 {
			rootDevice = d.hints(n).RootDevice() // Ironic adopted the system, so only the hints say where it is
		}
		d.record.Installed = d.importedInstall(rootDevice)
	}
	return step.Do("write its record", step.UpdateNode{Claim: &d.record})
}

// confirmBinding checks that a newly bound host is still eligible, and lets go of it if not. Ironic accepts a binding even
// if the node has changed since the claim chose it.
func (d decision) confirmBinding() step.Step {
	if !d.record.Tentative {
		return d.endParking()
	}
	if d.Registry == nil && d.needsPolicy(d.Node) {
		return step.Ask("read the deploy policies", step.ReadRegistry{})
	}
	if next := d.markChangedBIOS(); next.Action != nil {
		return next
	}
	unbound := step.Accepted(d.Node, unbinding)
	if d.judge(unbound).Reason != "" {
		return step.Do("let go of a host that is no longer eligible", unbinding)
	}
	if next := step.FirstOf(d.confirmPlace, d.confirmQuota); next.Action != nil {
		return next
	}
	d.record.Tentative = false
	d.Node = step.Accepted(d.Node, d.update())
	// The next record confirms the binding as well, which saves a write.
	if next := d.next(); writesRecord(next) || next.Failed() {
		return next
	}
	return d.save("confirm the binding")
}

func writesRecord(next step.Step) bool {
	update, ok := next.Action.(step.UpdateNode)
	return ok && update.Claim != nil
}

// endParking marks a parked host as reclaimed, so that the host is free after this claim's release. A new claim that has put
// nothing on the host yet lets go instead: the operator has parked the host for somebody else's data.
func (d decision) endParking() step.Step {
	switch n := d.Node; {
	case n.HostRecord().Parked == "" || n.HasTrait(node.ReclaimedTrait) || n.Paused():
		return step.Step{}
	case d.want.creating() && !d.hasData():
		return d.letGo()
	}
	return step.Do("end the host's parking", step.AddTrait{Trait: node.ReclaimedTrait})
}

var unbinding = step.UpdateNode{InstanceUUID: new(""), ClearInstance: true}

// rename moves the claim to the binding for its new id, which takes two writes. In between, Renaming in the record keeps
// other claims off the host.
func (d decision) rename() step.Step {
	n, binding := d.Node, spec.BindingIn(d.record.Project, d.want.ID.Binding())
	switch {
	case d.record.ID == d.want.ID && !d.record.Renaming:
		return d.withdrawMove()
	case n.InstanceUUID != binding && !d.SearchedBinding:
		return step.Ask("check that its new name is free", step.FindBinding{InstanceUUID: d.want.ID.Binding()})
	case d.record.Renaming && n.InstanceUUID != "" && n.InstanceUUID != binding && !n.Maintenance:
		// It may be an allocation, which Ironic drops from a deployed node only in maintenance.
		return step.Do("allow another tool's binding to be dropped", step.StartMaintenance{For: node.ForOneWrite})
	}
	if next := d.admitMove(); next.Action != nil {
		return next
	}
	d.record.MovingTo = ""
	d.record.ID, d.record.Renaming = d.want.ID, n.InstanceUUID != "" && n.InstanceUUID != binding
	if d.record.Renaming {
		return step.Do("drop the old binding", step.UpdateNode{Claim: &d.record, InstanceUUID: new("")})
	}
	return d.save("set the new binding")
}
