package claim

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file says which erase a claim owes, and keeps the site's automated cleaning from running in its place.

const suspendKey step.Key = "suspend"

// isTenant reports whether the claim is a tenant of its host. Besides the configuration it reads the record and the marks,
// because the claim may be moving between namespaces, or may have lost its record.
func (d decision) isTenant() bool {
	n := d.Node
	if d.want.IronicIsBehind(n) {
		// The node's record and marks are from a backup, and catchUp replaces them before any erase.
		return n.IsTenant(d.want.ID.Namespace) || n.IsTenant(d.want.Prior.ID.Namespace)
	}
	_, marked := n.TenantMark("")
	return n.IsTenant(d.want.ID.Namespace) || d.record.UID != "" && n.IsTenant(d.record.ID.Namespace) || marked && n.Custody().InRelease()
}

// releaseErase is the kind of erase with which the claim gives its host back.
func (d decision) releaseErase() spec.CleaningMode { return d.Node.HandOverErase(d.isTenant()) }

// installErase is the kind of erase that the claim owes before it installs, or after it has removed its system.
func (d decision) installErase() spec.CleaningMode {
	if d.Node.CleaningMode() == spec.CleanAuto && d.hasOwnData() {
		return spec.CleanMetadata
	}
	return d.Node.HandOverErase(d.isTenant())
}

// hasOwnData reports whether the claim has had a system on the host, so that what the disks hold is nobody else's.
func (d decision) hasOwnData() bool {
	record := d.record
	undeployed := d.Node.Claim == nil && d.Node.UUID == d.want.HostUUID && d.want.Owns(d.Node)
	if d.want.Prior != nil && (undeployed || d.want.IronicIsBehind(d.Node) || d.want.CanReturnTo(d.Node)) {
		record = *d.want.Prior // Ironic lacks the record, or has an older one
	}
	importedSystem := d.want.Imported != nil && d.want.Imported.InstallID != "" && d.want.Owns(d.Node)
	return record.Installed != nil || d.relation == Bound && d.Node.PendingDone() || record.Reinstalling || importedSystem
}

// eraseForInstall takes a node that has no system to manageable, with its disks erased. It is zero if no erase is owed.
func (d decision) eraseForInstall() step.Step {
	return d.erase(job.Erase{Mode: d.installErase(), Advice: d.adviceOnCleaning()})
}

// eraseForRelease erases the host for a release. A tenant's release also runs the site's own clean steps.
func (d decision) eraseForRelease() step.Step {
	// An earlier run that has left the node available, or in the middle of an erase, has been past the site's cleaning.
	found := cmp.Or(d.Run.Found, d.Node)
	siteHasRun := found.Custody().InRelease() && found.State == node.Available && !found.Maintenance && found.CleansByItself() || found.MarkedErase() != ""
	return d.erase(job.Erase{
		Mode:      d.releaseErase(),
		AfterSite: d.Node.CleaningMode() == spec.CleanAuto && d.isTenant() && !siteHasRun,
		Advice:    "The claim stays in state until its data is erased. " + d.adviceOnCleaning(),
	})
}

func (d decision) erase(e job.Erase) step.Step {
	next := d.jobs().NextErase(e)
	if _, sendsVerb := next.Action.(step.SetState); sendsVerb && d.Node.State == node.Available {
		return d.unplug().Or(next)
	}
	return next
}

// markErase lets a later run confirm an erase that this one may not see the end of.
func (d decision) markErase() step.Step {
	if d.relation == Unrelated || d.relation == Namesake {
		return step.Step{}
	}
	return d.jobs().MarkErase()
}

// provide makes a manageable node available.
func (d decision) provide() step.Step {
	return d.suspendCleaning().Or(d.NoRetry(step.Send(cleanStep, node.Provide).As(d.attempt(provideKey)), d.adviceOnCleaning()))
}

// suspendCleaning turns Ironic's automated cleaning off. It is zero once that is done, or once Ironic has forbidden it: by
// default only an administrator may change the setting.
func (d decision) suspendCleaning() step.Step {
	n := d.Node
	leftToSite := !n.HasAgent() && n.Cleans()
	if leftToSite || !n.CleansByItself() || d.Run.Refused[suspendKey] || !n.State.AtRest() {
		return step.Step{}
	}
	var update step.UpdateNode
	if d.relation == Bound && n.Claim != nil {
		d.record.Suspended = n.Cleans()
		update = d.update() // with the record, Ironic refuses the write should it arrive late
	}
	update.AutomatedClean = new(false)
	return step.Do("suspend Ironic's automated cleaning", update).As(suspendKey).IfPermitted()
}

// endErase restores the settings that were changed for an erase, whether or not the erase took place. It removes the marks
// of suspended cleaning last, because without them automated_clean = false would look like the operator's choice.
func (d decision) endErase() step.Step {
	n := d.Node
	resumes := n.CleaningSuspended() && n.Cleans()
	switch {
	case n.EraseSetup != nil:
		return d.jobs().EndEraseSetup()
	case d.record.Suspended:
		d.record.Suspended = false
		update := d.update()
		if resumes {
			update.AutomatedClean = new(true)
		}
		return step.Do("resume Ironic's automated cleaning", update)
	case resumes:
		return step.Do("resume Ironic's automated cleaning", step.UpdateNode{AutomatedClean: new(true)})
	case n.MaintainedBy(node.ForErase):
		return step.Do("end the maintenance", step.EndMaintenance{})
	case n.HasTrait(node.FormerSuspendedTrait):
		return step.Do("mark the cleaning as resumed", step.RemoveTrait{Trait: node.FormerSuspendedTrait})
	}
	return step.Step{}
}
