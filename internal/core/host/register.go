package host

import (
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	bmcAdvice          = "Check bmc.address, the user name and password, and that Ironic can reach the BMC. "
	registrationAdvice = bmcAdvice + "The login was not repeated, because failed logins lock BMC accounts."
	// powerSyncAdvice is for a node that has left enroll, since Ironic checks the power of all those.
	powerSyncAdvice = bmcAdvice + "The provider does not repeat the login, but Ironic keeps trying these details every few " +
		"minutes to check the power. Failed logins lock BMC accounts, so apply the right details soon."
)

const (
	loginKey step.Key = "login"
	// updateKey is for the writes that send the BMC's details.
	updateKey step.Key = "update"
)

// register creates the node. One that state knows of was lost by Ironic, and comes back parked: the machine may
// be running somebody's system.
func (d decision) register() step.Step {
	if prior := d.want.Prior; prior != nil && prior.Manager != d.want.Manager {
		return step.Done(d.backOffNotice(prior.Manager) + " Ironic has lost its node. If that manager has handed it back since, remove it " +
			"from this state, and enrol it anew.")
	} else if prior != nil && prior.Paused && d.want.Paused {
		return step.Done("Ironic has no node for this host, and it is paused. Set paused = false to register it again.")
	}
	if d.Driver == nil {
		return step.Ask("look up the driver", step.ReadDriver{Name: d.want.Access.Driver})
	}

	d.record = d.firstRecord()
	d.record.Unfinished = d.want.creating()
	d.record.Inspection.Due = d.want.creating()
	if !d.want.creating() {
		d.record = d.recordAfterLoss()
		d.record.Paused = false
	}

	d.Node = &node.Node{State: node.Enroll, Host: &d.record}
	fields := d.settingsUpdate()
	fields.Interfaces.Remove = nil
	d.preferInterfaces(fields.Interfaces.Set)
	record := d.wantedRecord()
	record.Unverified, record.Paused = true, false
	fields.Host = &record
	return step.Do("register", step.CreateNode{UUID: d.want.UUID, Fields: fields}).As(updateKey)
}

// recordAfterLoss is the record, from state, of a host that Ironic has lost or has an outdated node for.
func (d decision) recordAfterLoss() node.HostRecord {
	record := d.firstRecord()
	record.Registered = true
	if d.want.Prior != nil {
		record = d.priorRecord()
	}
	record.Parked, record.LastSeen, record.Preparation = node.ParkedAfterLoss, d.want.LastSeen, record.Preparation.AfterLoss()
	if !d.want.KnownMissing {
		record.UnparkTrigger = d.want.UnparkTrigger // the plan has not warned that it would unpark the host
	}
	return record
}

func (d decision) preferInterfaces(interfaces spec.Settings) {
	for kind, name := range d.want.Access.Preferred {
		if interfaces[kind] == "" && slices.Contains(d.Driver.Enabled[kind], name) {
			interfaces[kind] = name
		}
	}
	if inspector, ok := d.inspector(); ok && inspector != "" {
		interfaces["inspect"] = inspector
	}
}

// firstRecord is the record of a new host. It has the triggers' present values, so that none of them fires.
func (d decision) firstRecord() node.HostRecord {
	return node.HostRecord{
		Manager:       d.want.Manager,
		UID:           d.want.UID,
		Cleaning:      d.want.Cleaning,
		Inspection:    node.InspectionRecord{Mode: d.want.Inspection, Trigger: d.want.InspectTrigger},
		Power:         step.PowerRecordOf(d.want.Power, node.PowerRecord{}),
		UnparkTrigger: d.want.UnparkTrigger,
		Erase:         node.EraseRequest{Trigger: d.want.EraseTrigger},
		Preparation:   d.firstPreparation(),
	}
}

// priorRecord is the record from state, without the work that was in progress, since its outcome is no longer known.
func (d decision) priorRecord() node.HostRecord {
	record := *d.want.Prior
	record.Power.Phase, record.ReservedFor, record.Error = "", "", node.HostError{}
	record.Power.Intent, record.Inspection.Intent, record.Servicing.Job = node.Intent{}, node.Intent{}, nil
	record.Erase.Job = nil
	return record
}

// restoreRecord gives a record to a node that was imported, or whose record somebody removed.
func (d decision) restoreRecord() step.Step {
	switch {
	case d.Node.Host != nil:
		return step.Step{}
	case d.want.Prior != nil:
		d.record = d.priorRecord()
	case d.Inventory == nil:
		return step.Ask("read the inventory", step.ReadInventory{})
	default:
		d.record = d.firstRecord()
		d.record.Registered, d.record.Hardware = d.Node.State != node.Enroll, d.Inventory.Hardware
	}
	return d.save("write the host's record")
}

// verifyRegistration has Ironic log in to the BMC whenever that is in doubt.
func (d decision) verifyRegistration() step.Step {
	n := d.Node
	if n.State == node.Enroll {
		if n.ForeignMaintenance() {
			return d.HandsOff(step.ContactBMC)
		}
		return d.NoRetry(step.Send(step.ContactBMC, node.Manage).As(loginKey), registrationAdvice).RecordedAs(node.RegistrationError)
	}
	// Leaving enroll is itself a login.
	if d.record.Unverified && !d.Tried(loginKey) {
		if next := d.CheckBMC(powerSyncAdvice); next.Action != nil {
			return next.RecordedAs(node.RegistrationError)
		}
	}
	if next := d.clearOwnFault(); next.Action != nil {
		return next
	}
	if d.record.Unverified || !d.record.Registered {
		if d.record.System == "" && d.record.Unidentified == "" && strings.Contains(n.Interfaces["management"], "redfish") {
			if d.Identity == nil {
				return step.AskIdentity()
			}
			d.record.System = d.Identity.System
		}
		d.record.Unverified, d.record.Registered, d.record.Error = false, true, node.HostError{}
		// With nothing else to do, one write records this and the end of the run.
		if rest := d.withRecord(); d.record.Unfinished && !d.want.Paused && !d.leaseDiffers() && rest.work().Action == nil {
			return rest.complete()
		}
		return d.save("record the registration")
	}
	return step.Step{}
}

// withRecord is the decision as it will be once its record is saved.
func (d decision) withRecord() decision {
	d.Node = step.Accepted(d.Node, step.UpdateNode{Host: &d.record})
	return d
}

// clearOwnFault ends the maintenance that Ironic began after a failure. On a host that is in use it clears only a power
// fault, because a failed cleaning is for the claim to retry.
func (d decision) clearOwnFault() step.Step {
	if d.Node.Fault != node.PowerFault && d.Node.Custody().InUse() {
		return step.Step{}
	}
	return d.ClearFault(powerSyncAdvice + repairAdvice)
}
