package host

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Spec is what an operator wants of a machine.
type Spec struct {
	ID spec.ID
	// UUID is the node's, from state. It is empty during Create.
	UUID string
	// UID is new for each Create. Afterwards it is kept only while that Create is unfinished.
	UID string
	// Prior is the record as last seen, to restore one that Ironic has lost.
	Prior *node.HostRecord
	// LastSeen is the node as state has last seen it.
	LastSeen node.Witness
	// KnownAdopter is the record's AdoptedBy when the host entered state.
	KnownAdopter string
	// KnownMissing says that the plan saw the node missing, and so has announced that it will be registered again and
	// parked.
	KnownMissing bool
	// KnownBehind says that the plan saw a node that a backup has brought back.
	KnownBehind bool
	// KnownParked says that the plan saw the host parked. Only then has it warned that an erase may hit somebody's data.
	KnownParked bool
	// JustImported is set from an import until the first update has succeeded.
	JustImported bool
	// Permit allows the RAID change, the test of the disks and the erase that the plan has shown.
	Permit step.Permit

	Manager       string
	TakeOverFrom  string
	AdoptExisting bool

	Access          Access
	BootMAC         string
	Wiring          spec.Wiring
	Lessee          string
	BootMode        spec.BootMode
	Architecture    string
	Description     string
	Properties      spec.Settings
	ResourceClass   *string
	ConductorGroup  *string
	NetworkData     spec.Document
	Labels          map[string]string
	RootDeviceHints spec.Hints
	// SkipDisks is nil if the configuration does not say.
	SkipDisks          spec.SkipDisks
	Cleaning           spec.CleaningMode
	Inspection         spec.InspectionMode
	InspectTrigger     string
	Addresses          spec.HostAddresses
	Expect             spec.Expectation
	UnparkTrigger      string
	Power              spec.Power
	DisablePowerOff    bool
	External, Detached bool
	Paused, Cordoned   bool
	Standby            bool
	EraseTrigger       string
	EraseMode          spec.CleaningMode

	// RAID is nil to leave the disks as they are. RAIDID is given to the layout, should this run build it.
	RAID     *spec.RAID
	RAIDID   string
	Firmware spec.FirmwareConfig
	BurnIn   spec.BurnIn
}

// Access is how Ironic reaches and drives a machine.
type Access struct {
	Driver string
	// Interfaces are required. Preferred ones are set at registration, where Ironic has them enabled.
	Interfaces spec.Settings
	Preferred  spec.Settings
	DriverInfo spec.Settings
	// Secrets are write-only. A plan's have the right keys and no values.
	Secrets spec.Settings
	// CredentialsVersion changes when the secrets must be sent again.
	CredentialsVersion string
	// HasBMC is false for a driver that is set up wholly by overrides, which then also choose how it inspects.
	HasBMC bool
}

func (h Spec) creating() bool { return h.UUID == "" }

func (h Spec) goal(next func(Spec, step.Observed) step.Step) step.Goal {
	return step.Goal{
		Object:  "host " + h.ID.String(),
		NodeRef: cmp.Or(h.UUID, h.ID.NodeName()),
		Permit:  h.Permit, Record: step.HostRecord, UID: h.UID,
		Next: func(o step.Observed) step.Step { return next(h, o) },
	}
}

// Goal is for Create and Update.
func (h Spec) Goal() step.Goal {
	goal := h.goal(keepingErasePromise)
	goal.Registers = h.creating() && !h.takingOver()
	return goal
}

// RemovalGoal is for Delete.
func (h Spec) RemovalGoal() step.Goal { return h.goal(NextRemoval) }

// Next is the next step towards a registered, inspected and prepared host. Only a RAID change, a test of the
// disks and erase_trigger erase a disk.
func Next(want Spec, seen step.Observed) step.Step {
	d := decide(want, seen)
	if seen.Node == nil {
		return step.FirstOf(d.checkNothingToTake, d.checkMachineIsFree, d.checkAddressesAreFree, d.register)
	}
	return step.FirstOf(
		func() step.Step { return step.CheckReadable(seen.Node) },
		d.catchUp,
		d.checkOwner,
		d.abortOutdatedInspection,
		d.abortOutdatedBurnIn,
		d.dropSharedPortEarly,
		d.markErase,
		func() step.Step {
			return seen.WhenAtRest(func(o step.Observed) step.Step { return decide(want, o).next() })
		},
	)
}

// decision is one decision about a host.
type decision struct {
	step.Observed
	want   Spec
	record node.HostRecord
}

func decide(want Spec, seen step.Observed) decision {
	d := decision{Observed: seen, want: want}
	if seen.Node != nil {
		d.record = seen.Node.HostRecord()
	}
	return d
}

func (d decision) jobs() job.Engine { return job.Engine{Observed: d.Observed} }

func (d decision) next() step.Step {
	s := step.FirstOf(
		// These settle whose record it is, and whether anything may be written.
		d.restoreRecord, d.changeManager, d.resume, d.pause, d.dropSpentReleaseLock, d.noteFirstTriggers,
		// These come before the settings reach Ironic. They refuse what cannot work, and ask the old BMC which machine it has.
		d.checkMachineIsFree, d.checkAddressesAreFree, d.rememberMachine, d.checkBIOS, d.checkErasable, d.checkTestable,
		d.checkLease, d.checkStandby,
		// These change only Ironic's data. Ports come before the work, because a MAC address can show that the machine is enrolled twice.
		d.syncSettings, d.distrustMachine, d.noteBIOS, d.noteFirmware, d.syncPorts, d.syncWiring, d.unlockAfterLease, d.SyncDetachment,
		// The lease follows the work, so that one apply can erase a host and lend it.
		d.work, d.lend, d.complete,
	)
	s = d.sparingTwins(s)
	if failure, ok := s.Action.(*step.Failure); ok && failure.ErrorType != "" {
		if noted := (node.HostError{Type: failure.ErrorType, Message: failure.Reason}); d.record.Error != noted {
			d.record.Error = noted
			return d.save("record the error")
		}
	}
	return s
}

// work is everything that involves the BMC or the machine.
func (d decision) work() step.Step {
	if d.Node.Detached() {
		return d.refuseRequests()
	}
	if d.outForRepair() {
		return step.Step{}
	}
	if next := d.verifyRegistration(); next.Action != nil {
		return next
	}
	if next := d.identify(); next.Action != nil {
		return next
	}
	switch {
	case d.record.Unidentified != "":
		return step.Step{} // the plan says what it waits for
	case d.Node.ForeignMaintenance(), d.Node.CurrentRescue() != nil:
		return d.refuseRequests()
	case d.want.Paused:
		return step.Step{} // only a Create gets here, and it pauses the host as soon as it is registered
	}
	return step.FirstOf(
		// Results come first, because any later verb would destroy their evidence.
		d.renewProof, d.recordErase, d.leavingNoRamdisk(d.recordPreparation), d.checkStandbyBoot, d.service,
		// These change who has the host, or leave a failed state. The jobs below need a host that is free and at rest.
		d.adoptExternal, d.unpark, d.stopLesseesRamdisk, d.erase, d.recover, d.syncStandby,
		// Inspection comes before preparation, which may need to know of SAN volumes. A RAID change makes another one due.
		d.inspect, d.leavingNoRamdisk(d.prepare),
		// Every job changes the power, so the wanted power comes last.
		d.stopUnsafeStandby, d.power, d.standBy,
	)
}

// refuseRequests takes the place of work on a machine that may not be touched now. It refuses a change that the user has
// asked for, and lets drift wait with no error.
func (d decision) refuseRequests() step.Step {
	n, what := d.Node, ""
	switch {
	case n.Custody().In(node.Claimed, node.Foreign, node.Releasing):
	case d.unparking():
		what = "leave parking"
	case n.Custody().LeftWithData():
	case d.record.Unfinished && !n.Detached() && d.record.Inspection.Due:
		what = inspectStep
	case !d.record.Unfinished && step.AsksForPower(d.want.Power, d.record.Power, n):
		what = "change power"
	}
	if what != "" {
		return d.HandsOff(what).Or(d.WhileRescued(what))
	}
	return step.Step{}
}

// renewProof keeps a free host's erase valid through the run's own inspection, firmware change or power-on.
func (d decision) renewProof() step.Step {
	if d.Node.Custody().InUse() || !d.Run.Wrote {
		return step.Step{}
	}
	return d.jobs().RenewProof()
}

// power switches a host that has no claim. It reserves a free host first, because Ironic takes no precondition on a change
// of power. A request that is slow could otherwise reach a machine that a claim has installed meanwhile.
func (d decision) power() step.Step {
	if d.Node.Custody() == node.Abandoned {
		return d.stopAbandoned()
	}
	var next step.Step
	if d.Node.Custody().In(node.Free, node.External) {
		next = d.NextPower(d.want.Power, d.record.Power, func(name string, power node.PowerRecord) step.Step {
			d.record.Power = power
			return d.save(name)
		})
	}
	if _, writes := next.Action.(step.Write); !writes && d.record.ReservedFor == node.JobPower {
		return d.jobs().LetGo(d.record, "open the host to claims")
	}
	return d.reserveToSwitch(next)
}

// reserveToSwitch reserves a free host before a step that changes its power. It returns any other step unchanged.
func (d decision) reserveToSwitch(next step.Step) step.Step {
	if _, switches := next.Action.(step.SetPower); !switches || d.Node.Custody() != node.Free || d.Node.HostLocked() || d.Node.Host == nil {
		return next
	}
	return d.CheckNoOccupiedTwin(next.Name).Or(d.CheckMachine(next.Name)).Or(d.jobs().Reserve(d.record, node.JobPower))
}

// complete records that the run has reached its goal.
func (d decision) complete() step.Step {
	before := d.record
	d.record.Unfinished, d.record.Paused = false, d.want.Paused
	d.record.Registered = before.Registered || d.Node.State != node.Enroll
	d.record.Power = step.PowerRecordOf(d.want.Power, before.Power)
	if !before.Unverified {
		d.record.Error = node.HostError{}
	}
	if spec.Same(before, d.record) {
		return step.Step{}
	}
	return d.save("record the result")
}

// pause lets through only the writes that set and clear the operator's own pause.
func (d decision) pause() step.Step {
	switch {
	case d.record.Paused && !d.want.Paused:
		d.record.Paused = false
		return d.save("unpause")
	case !d.Node.Paused():
		return step.Step{}
	case d.want.Paused && !d.record.Paused:
		d.record.Paused = true
		return d.save("pause")
	case !spec.Same(d.wantedRecord(), d.record) || d.changesBeyondDrift():
		return d.WhilePaused("take this change")
	}
	return step.Done("")
}

func (d decision) save(name string) step.Step { return step.Do(name, step.UpdateNode{Host: &d.record}) }
