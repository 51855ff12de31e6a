package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const claimType = "baremetal_host_claim"

// Spec is what a tenant wants of a host.
type Spec struct {
	ID  spec.ID
	UID string
	// HostUUID is the host that state names. It is empty during Create.
	HostUUID string
	// Prior is the record as last seen, to restore one that Ironic has lost.
	Prior *node.ClaimRecord
	// MemoryWithheld says that Terraform has not passed on what state remembers, as for the replacement of a tainted claim.
	MemoryWithheld bool
	// Past is the host's past as state has last seen it, for a run that finds it removed by an earlier run's undeploy.
	Past node.Past
	// LastSeen is the host as state has last seen it while it was the claim's.
	LastSeen node.Witness
	// Imported is set until a claim on a node that another tool deployed has written its record.
	Imported *Imported
	// JustImported is set from any import until the first update has succeeded.
	JustImported bool

	Manager       string
	AdoptExisting bool
	// Permit is the loss of data that the plan has shown. MayMove says that the plan has shown the claim taking a host.
	Permit  step.Permit
	MayMove bool
	// ReleaseShown is the erase that an update's plan has shown for an interrupted release, which the update must finish
	// first.
	ReleaseShown step.Permit

	Selector      spec.Selector
	FailureDomain string
	Rollout       spec.Rollout

	Workload   spec.Workload
	PullSecret string
	// SkipImageCheck is precheck = false.
	SkipImageCheck bool
	// InstallID is given to the install, should this run make one.
	InstallID          string
	ConfigDrive        spec.ConfigDrive
	UserDataVersion    string
	VIFs               []string
	RootDeviceHints    spec.Hints
	ReprovisionTrigger string
	ReprovisionMode    spec.ReprovisionMode

	Power                       spec.Power
	Protected, Detached, Paused bool
	// AbandonOnFailure lets a destroy leave a host that it cannot erase.
	AbandonOnFailure bool
}

// Imported identifies the deployment that an import found, so that the claim never takes a later one for it.
type Imported struct {
	InstanceUUID string `json:"instance_uuid,omitempty"`
	InstallID    string `json:"install_id"`
}

func (c Spec) creating() bool { return c.HostUUID == "" }

func (c Spec) goal(next func(Spec, step.Observed) step.Step) step.Goal {
	return step.Goal{
		Object:  "claim " + c.ID.String(),
		NodeRef: c.HostUUID, Claim: c.ID, Past: c.Past,
		Tenant: true, OnHost: true,
		Permit: c.Permit, Record: step.ClaimRecord, UID: c.UID, Lock: node.LockTrait(c.ID.Binding()),
		Next: func(o step.Observed) step.Step { return next(c, o) },
	}
}

// Goal is for Create and Update.
func (c Spec) Goal() step.Goal {
	goal := c.goal(Next)
	goal.Aftermath = c.aftermath
	return goal
}

// ReleaseGoal is for Delete.
func (c Spec) ReleaseGoal() step.Goal { return c.goal(NextRelease) }

// Relation is how a node stands to a claim.
type Relation int

// Relations.
const (
	// Unrelated nodes are never written to.
	Unrelated Relation = iota
	// Bound nodes carry the claim's binding and uid.
	Bound
	// Kept nodes are being cleaned for a reinstall, and have no binding meanwhile.
	Kept
	// Releasing nodes are being cleaned for the pool.
	Releasing
	// Namesake nodes are bound by a claim with the same id and another uid.
	Namesake
)

// RelationTo says how the node stands to the claim.
func (c Spec) RelationTo(n *node.Node) Relation {
	if n == nil {
		return Unrelated
	}
	record, hasBinding := n.BoundClaim(), n.HasBinding(c.ID.Binding())
	_, keptFor, _ := n.KeptFor()
	unrecorded := n.Claim == nil && n.UUID == c.HostUUID
	switch {
	case record.UID == c.UID,
		unrecorded && c.Prior != nil && n.InstanceUUID == c.Prior.Binding(),
		unrecorded && c.Imported != nil && n.InstanceUUID == c.Imported.InstanceUUID && (n.State.Deployed() || n.InstanceUUID != ""):
		return Bound
	case c.HasBegunRelease(n):
		return Releasing
	case keptFor == c.UID:
		return Kept
	case hasBinding:
		return Namesake
	}
	return Unrelated
}

// Next is the next step towards a bound host with the wanted system on it.
func Next(want Spec, seen step.Observed) step.Step {
	d := decide(want, seen)
	catchUp := d.endingLostTurn(d.catchUp)
	// These stages settle which node is the claim's, so they must not wait for a node that is busy for somebody else.
	// markErase is among them because it can write only while Ironic is cleaning.
	return step.FirstOf(d.checkReadable, catchUp, d.checkNamesake, d.associate, d.markErase, d.abortOutdatedInstall, func() step.Step {
		return seen.WhenAtRest(func(o step.Observed) step.Step { return decide(want, o).next() })
	})
}

// decision is one decision about a claim.
type decision struct {
	step.Observed
	want     Spec
	relation Relation
	record   node.ClaimRecord
}

func decide(want Spec, seen step.Observed) decision {
	d := decision{Observed: seen, want: want, relation: want.RelationTo(seen.Node)}
	if d.relation == Bound || d.relation == Namesake {
		d.record = seen.Node.BoundClaim()
	}
	return d
}

func (d decision) jobs() job.Engine { return job.Engine{Observed: d.Observed} }

func (d decision) next() step.Step {
	switch d.relation {
	case Bound:
		return step.FirstOf(
			d.restoreRecord,        // every later stage reads the record
			d.confirmBinding,       // nothing is done to a host that the claim may still have to give back
			d.pause,                // a pause lets no later stage write
			d.withdrawRelease,      // a host that is half erased must not be taken for installed
			d.rename,               // later writes carry the binding as their guard
			d.noteInstall,          // an install that has happened must be in the record, or work would repeat it
			d.noteFirstTriggers,    // an import's triggers must be in the record, or work would fire them
			d.checkProbedAddresses, // a reboot must not begin if its check can never pass
			d.join,                 // the other members must count this one before it goes down
			d.detach,               // attaching comes before the work. Detaching lets the work go first.
			d.work,
			d.complete,
		)
	case Kept:
		return d.takeBackKept()
	case Releasing:
		return d.awaitEndOfHolds().OrElse(d.finishRelease)
	case Namesake:
		return d.takeOverNamesake()
	}
	return step.Step{Name: "look again", Action: step.Wait{}} // Ironic is about to drop the binding
}

// checkReadable stops for a record on the claim's own host. Other hosts with such records are just not chosen.
func (d decision) checkReadable() step.Step {
	if n := d.Node; n != nil && (d.relation != Unrelated || n.UUID == d.want.HostUUID && n.InstanceUUID == "" && n.State.Deployed()) {
		return step.CheckReadable(n)
	}
	return step.Step{}
}

// work is everything that involves the machine.
func (d decision) work() step.Step {
	if d.Node.CurrentRescue() != nil {
		return d.workInRescue()
	}
	next := step.FirstOf(
		d.endingLostTurn(d.adopt), // Ironic must know of a running system, or install would take the host for empty
		d.service,                 // firmware is changed in the middle of a reboot, before power starts the machine again
		d.protect(false),          // Ironic reinstalls no protected node
		d.install,
		d.endErase, // an install that was withdrawn may have left an erase's settings behind
		d.protect(true),
		d.power, // an install has its own reboot, so power comes last
	)
	next = d.inTurn(next)
	if _, isQuestion := next.Action.(step.Question); next.Action == nil || isQuestion {
		return next
	}
	if refusal := d.HandsOff(d.purpose()); refusal.Action != nil {
		return d.unlessOnlyDrift(refusal)
	}
	if d.want.AbandonOnFailure && d.Node.BMCLost() && !d.asksForWork() {
		return step.Step{} // drift must not fail the apply that prepares the claim to leave a dead server
	}
	return d.ClearFault(operatorAdvice).Or(next)
}

// purpose names the pending work by its effect on the machine, such as "reboot". A refusal uses this name when it stops the
// work before the first step.
func (d decision) purpose() string {
	switch installed := d.record.Installed; {
	case !d.isWanted(installed) && d.want.Workload.IsZero():
		return undeployStep
	case !d.isWanted(installed):
		return installStep
	case installed != nil && spec.Fires(d.want.Power.RebootTrigger, d.record.Power.Trigger):
		return "reboot"
	case installed != nil && step.AsksForPower(d.want.Power, d.record.Power, d.Node):
		return "change power"
	}
	return "take this change"
}

const operatorAdvice = "Ask the host's operator to check its BMC, then apply again."

func (d decision) power() step.Step {
	if d.record.Installed == nil {
		return step.Step{} // a host that is only reserved would boot whatever it held before
	}
	return d.stayOffAfterReturn().Or(d.NextPower(d.want.Power, d.record.Power, func(name string, power node.PowerRecord) step.Step {
		d.record.Power = power
		return d.save(name)
	}))
}

// protect returns the stage that sets protection, or the one that lifts it. They are separate because protection is lifted
// before a reinstall, and set after one.
func (d decision) protect(on bool) func() step.Step {
	return func() step.Step {
		n := d.Node
		if d.want.Protected != on || d.record.Protected == on && (!on || n.Protected) || on && !n.State.In(node.Active, node.Rescue) {
			return step.Step{} // protection that somebody else set is not ours to lift
		}
		if !on && !d.want.Workload.IsZero() && !d.isWanted(d.record.Installed) {
			// A reinstall that is refused must leave the machine as protected as state says it is.
			if next := d.checkMayBoot().OrElse(d.precheck); next.Action != nil {
				return next
			}
		}
		d.record.Protected = on
		update := d.update()
		update.Protected = spec.Changed(n.Protected, on)
		if on {
			return step.Do("protect the host", update)
		}
		return step.Do("lift the protection", update)
	}
}

// complete records that the run has reached its goal.
func (d decision) complete() step.Step {
	if spec.Same(d.completed(), d.record) && !d.Node.Revisions.Claim.First {
		return step.Step{}
	}
	d.record = d.completed()
	return d.save("record the result")
}

func (d decision) completed() node.ClaimRecord {
	record := d.record
	record.Unfinished, record.Manager = false, d.want.Manager
	if record.Installed == nil {
		record.Power = step.PowerRecordOf(d.want.Power, record.Power)
	}
	return record
}

// update is the write that stores the claim's record. It repeats the binding as a guard: Ironic refuses the write if
// somebody else has bound the host by now.
func (d decision) update() step.UpdateNode {
	return step.UpdateNode{Claim: &d.record, InstanceUUID: new(d.record.Binding())}
}

func (d decision) save(name string) step.Step { return step.Do(name, d.update()) }
