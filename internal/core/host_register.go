package core

import "slices"

const registrationAdvice = "Check bmc.address, the user name and password, and that Ironic can reach the BMC. " +
	"The login was not repeated, because failed logins lock BMC accounts."

// register creates the node. One that state knows of was lost by Ironic, and comes back parked: the machine may
// be running somebody's system.
func (t hostTurn) register() Step {
	if prior := t.want.Prior; prior != nil && prior.Manager != t.want.Manager {
		return finish(t.backOffNotice(prior.Manager))
	} else if prior != nil && prior.Paused && t.want.Paused {
		return finish("Ironic has no node for this host, and it is paused. Set paused = false to register it again.")
	}
	if t.Driver == nil {
		return ask("look up the driver", ReadDriver{Name: t.want.Access.Driver})
	}

	t.record = t.firstRecord()
	t.record.Unfinished = t.want.creating()
	t.record.Inspection.Due = t.want.creating()
	if !t.want.creating() {
		t.record.Registered = true
		if t.want.Prior != nil {
			t.record = t.priorRecord()
		}
		t.record.Parked, t.record.Paused, t.record.Preparation = ParkedAfterLoss, false, t.record.Preparation.afterLoss()
		if !t.want.KnownMissing {
			t.record.UnparkTrigger = t.want.UnparkTrigger
		}
	}

	t.Node = &Node{State: Enroll, Host: &t.record}
	fields := t.settingsUpdate()
	fields.Interfaces.Remove = nil
	t.preferInterfaces(fields.Interfaces.Set)
	record := t.wantedRecord()
	record.Unverified, record.Paused = true, false
	fields.Host = &record
	return do("register", CreateNode{UUID: t.want.UUID, Fields: fields})
}

func (t hostTurn) preferInterfaces(interfaces Settings) {
	for kind, name := range t.want.Access.Preferred {
		if interfaces[kind] == "" && slices.Contains(t.Driver.Enabled[kind], name) {
			interfaces[kind] = name
		}
	}
	if inspector, ok := t.inspector(); ok && inspector != "" {
		interfaces["inspect"] = inspector
	}
}

// firstRecord takes the triggers as they stand, so that none fires for want of a recorded value.
func (t hostTurn) firstRecord() HostRecord {
	return HostRecord{
		Manager:       t.want.Manager,
		Inspection:    InspectionRecord{Mode: t.want.Inspection, Trigger: t.want.InspectTrigger},
		Power:         t.want.Power.recorded(PowerRecord{}),
		UnparkTrigger: t.want.UnparkTrigger,
		Preparation:   t.firstPreparation(),
	}
}

// priorRecord leaves out work in progress, of which nothing is known any more.
func (t hostTurn) priorRecord() HostRecord {
	record := *t.want.Prior
	record.Power.Phase, record.Inspection.Begun, record.Error = "", false, HostError{}
	return record
}

// restoreRecord gives a record to a node that was imported, or whose record somebody removed.
func (t hostTurn) restoreRecord() Step {
	switch {
	case t.Node.Host != nil:
		return Step{}
	case t.want.Prior != nil:
		t.record = t.priorRecord()
	case t.Inventory == nil:
		return ask("read the inventory", ReadInventory{})
	default:
		t.record = t.firstRecord()
		t.record.Registered, t.record.Hardware = t.Node.State != Enroll, t.Inventory.Hardware
	}
	return t.save("write the host's record")
}

// verifyRegistration has Ironic log in to the BMC whenever that is in doubt.
func (t hostTurn) verifyRegistration() Step {
	n := t.Node
	if n.State == Enroll {
		if n.foreignMaintenance() {
			return t.handsOff(contactBMC)
		}
		return t.once(send(contactBMC, Manage), registrationAdvice).recordedAs(RegistrationError)
	}
	// Leaving enroll is itself a login.
	if t.record.Unverified && !t.tried(contactBMC) {
		if step := t.checkBMC(registrationAdvice); step.Action != nil {
			return step.recordedAs(RegistrationError)
		}
	}
	if step := t.clearOwnFault(); step.Action != nil {
		return step
	}
	if t.record.Unverified || !t.record.Registered {
		t.record.Unverified, t.record.Registered, t.record.Error = false, true, HostError{}
		// With nothing else to do, one write records this and the end of the run.
		if rest := t.withRecord(); t.record.Unfinished && !t.want.Paused && rest.work().Action == nil {
			return rest.complete()
		}
		return t.save("record the registration")
	}
	return Step{}
}

// withRecord is the turn as it will be once its record is saved.
func (t hostTurn) withRecord() hostTurn {
	t.Node = t.Node.launched(UpdateNode{Host: &t.record})
	return t
}

// clearOwnFault leaves a failed cleaning of a claim's to that claim.
func (t hostTurn) clearOwnFault() Step {
	if t.Node.Fault != PowerFault && t.Node.inUse() {
		return Step{}
	}
	return t.clearFault(registrationAdvice)
}
