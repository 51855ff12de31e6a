package core

import "cmp"

// Host is what an operator wants of a machine.
type Host struct {
	ID ID
	// UUID is the node's, from state. It is empty during Create.
	UUID string
	// Prior is the record as last seen, to restore one that Ironic has lost.
	Prior *HostRecord
	// KnownMissing says that the plan saw the node missing, and so has shown what follows from that.
	KnownMissing bool
	// MayErase says that the plan has shown a RAID change.
	MayErase bool

	Manager       string
	TakeOverFrom  string
	AdoptExisting bool

	Access             Access
	BootMAC            string
	BootMode           BootMode
	Architecture       string
	Description        string
	Properties         Settings
	ResourceClass      *string
	ConductorGroup     *string
	NetworkData        Document
	Labels             map[string]string
	RootDeviceHints    Hints
	Cleaning           CleaningMode
	Inspection         InspectionMode
	InspectTrigger     string
	UnparkTrigger      string
	Power              PowerGoal
	DisablePowerOff    bool
	External, Detached bool
	Paused             bool

	// RAID is nil to leave the disks as they are. RAIDID is given to the layout, should this run build it.
	RAID     *RAID
	RAIDID   string
	Firmware FirmwareGoal
}

// Access is how Ironic reaches and drives a machine.
type Access struct {
	Driver string
	// Interfaces are required. Preferred ones are set at registration, where Ironic has them enabled.
	Interfaces Settings
	Preferred  Settings
	DriverInfo Settings
	// Secrets are write-only. A plan's have the right keys and no values.
	Secrets Settings
	// CredentialsVersion changes when the secrets must be sent again.
	CredentialsVersion string
	// HasBMC is false for a driver that is set up wholly by overrides, which then also choose how it inspects.
	HasBMC bool
}

func (h Host) creating() bool { return h.UUID == "" }

func (h Host) goal(next func(Host, Observed) Step) Goal {
	return Goal{
		Object:  "host " + h.ID.String(),
		NodeRef: cmp.Or(h.UUID, h.ID.NodeName()),
		Next:    func(o Observed) Step { return next(h, o) },
	}
}

// Goal is for Create and Update.
func (h Host) Goal() Goal {
	goal := h.goal(NextHost)
	goal.Registers = h.creating() && !h.takingOver()
	return goal
}

// RemovalGoal is for Delete.
func (h Host) RemovalGoal() Goal { return h.goal(NextHostRemoval) }

// NextHost is the next step towards a registered, inspected and prepared host. Only a RAID change erases a disk.
func NextHost(want Host, seen Observed) Step {
	t := newHostTurn(want, seen)
	if seen.Node == nil {
		return firstOf(t.checkNothingToTake, t.register)
	}
	return want.boundByPlan(firstOf(
		func() Step { return unreadable(seen.Node) },
		t.checkOwner,
		t.abortOutdatedInspection,
		func() Step { return seen.whenAtRest(func(o Observed) Step { return newHostTurn(want, o).next() }) },
	))
}

// hostTurn is one decision about a host.
type hostTurn struct {
	Observed
	want   Host
	record HostRecord
}

func newHostTurn(want Host, seen Observed) hostTurn {
	t := hostTurn{Observed: seen, want: want}
	if seen.Node != nil {
		t.record = seen.Node.HostRecord()
	}
	return t
}

func (t hostTurn) next() Step {
	step := firstOf(t.restoreRecord, t.changeManager, t.pause, t.checkBIOS, t.syncSettings, t.noteBIOS,
		t.syncPorts, t.syncDetachment, t.work, t.complete)
	if failure, ok := step.Action.(*Failure); ok && failure.errorType != "" {
		if noted := (HostError{failure.errorType, failure.Reason}); t.record.Error != noted {
			t.record.Error = noted
			return t.save("record the error")
		}
	}
	return step
}

// work is everything that involves the BMC or the machine.
func (t hostTurn) work() Step {
	if t.Node.Detached() {
		return t.refuseRequests()
	}
	if step := t.verifyRegistration(); step.Action != nil {
		return step
	}
	switch {
	case t.Node.foreignMaintenance():
		return t.refuseRequests()
	case t.want.Paused:
		return Step{} // only a Create gets here, and it pauses the host as soon as it is registered
	}
	return firstOf(t.settlePreparation, t.service, t.adoptExternal, t.unpark, t.recover, t.inspect, t.prepare, t.power)
}

// refuseRequests lets drift wait while the machine is not ours to touch, and refuses what the user asks for.
func (t hostTurn) refuseRequests() Step {
	n, what := t.Node, ""
	switch {
	case n.inUse():
	case t.unparking():
		what = "leave parking"
	case n.Parked():
	case t.record.Unfinished && !n.Detached() && t.record.Inspection.Due:
		what = inspectStep
	case !t.record.Unfinished && t.want.Power.asks(t.record.Power, n):
		what = "change power"
	}
	if what != "" {
		return t.handsOff(what)
	}
	return Step{}
}

func (t hostTurn) power() Step {
	if t.Node.inUse() || t.Node.Parked() {
		return Step{}
	}
	return t.nextPower(t.want.Power, t.record.Power, func(name string, power PowerRecord) Step {
		t.record.Power = power
		return t.save(name)
	})
}

// complete records that the run has reached its goal.
func (t hostTurn) complete() Step {
	before := t.record
	t.record.Unfinished, t.record.Paused = false, t.want.Paused
	t.record.Registered = before.Registered || t.Node.State != Enroll
	t.record.Power = t.want.Power.recorded(before.Power)
	if !before.Unverified {
		t.record.Error = HostError{}
	}
	if same(before, t.record) {
		return Step{}
	}
	return t.save("record the result")
}

// pause lets through only the writes that set and clear the operator's own pause.
func (t hostTurn) pause() Step {
	switch {
	case t.record.Paused && !t.want.Paused:
		t.record.Paused = false
		return t.save("unpause")
	case !t.Node.Paused():
		return Step{}
	case t.want.Paused && !t.record.Paused:
		t.record.Paused = true
		return t.save("pause")
	case !same(t.wantedRecord(), t.record) || t.changesBeyondDrift():
		return t.whilePaused("take this change")
	}
	return finish("")
}

func (t hostTurn) save(name string) Step { return do(name, UpdateNode{Host: &t.record}) }
