package core

const claimType = "baremetal_host_claim"

// Claim is what a tenant wants of a host.
type Claim struct {
	ID  ID
	UID string
	// HostUUID is the host that state names. It is empty during Create.
	HostUUID string
	// Prior is the record as last seen, to restore one that Ironic has lost.
	Prior *ClaimRecord
	// Imported is set until a claim on a node that another tool deployed has written its record.
	Imported *Imported

	Manager       string
	AdoptExisting bool
	// MayErase and MayMove are what the plan has shown.
	MayErase, MayMove bool
	// SparesOtherDisks says that the plan has shown a loss of the root disk at most.
	SparesOtherDisks bool

	Selector      Selector
	FailureDomain string

	Workload   Workload
	PullSecret string
	// InstallID is given to the install, should this run make one.
	InstallID          string
	ConfigDrive        ConfigDrive
	RootDeviceHints    Hints
	ReprovisionTrigger string
	ReprovisionMode    ReprovisionMode

	Power                       PowerGoal
	Protected, Detached, Paused bool
}

// Imported identifies the deployment that an import found, so that the claim never takes a later one for it.
type Imported struct {
	InstanceUUID string `json:"instance_uuid,omitempty"`
	InstallID    string `json:"install_id"`
}

func (c Claim) creating() bool { return c.HostUUID == "" }

func (c Claim) goal(next func(Claim, Observed) Step) Goal {
	return Goal{
		Object:  "claim " + c.ID.String(),
		NodeRef: c.HostUUID,
		Tenant:  true,
		Next:    func(o Observed) Step { return next(c, o) },
	}
}

// Goal is for Create and Update.
func (c Claim) Goal() Goal { return c.goal(NextClaim) }

// ReleaseGoal is for Delete.
func (c Claim) ReleaseGoal() Goal { return c.goal(NextRelease) }

// Tie is how a node stands to a claim.
type Tie int

// Ties.
const (
	// Unrelated nodes are never written to.
	Unrelated Tie = iota
	// Bound nodes carry the claim's binding and uid.
	Bound
	// Kept nodes are being cleaned for a reinstall, and have no binding meanwhile.
	Kept
	// Releasing nodes are being cleaned for the pool.
	Releasing
	// Namesake nodes are bound by a claim with the same id and another uid.
	Namesake
)

// TieTo says how the node stands to the claim.
func (c Claim) TieTo(n *Node) Tie {
	if n == nil {
		return Unrelated
	}
	record, hasBinding := n.boundClaim(), n.InstanceUUID == c.ID.Binding()
	_, keptFor, _ := n.KeptFor()
	unrecorded := n.Claim == nil && n.UUID == c.HostUUID
	switch {
	case record.UID == c.UID,
		unrecorded && c.Prior != nil && n.InstanceUUID == c.Prior.ID.Binding(),
		unrecorded && c.Imported != nil && n.InstanceUUID == c.Imported.InstanceUUID && (n.State.deployed() || n.InstanceUUID != ""):
		return Bound
	case n.hasTrait(releaseTrait(c.UID)):
		return Releasing
	case keptFor == c.UID:
		return Kept
	case hasBinding:
		return Namesake
	}
	return Unrelated
}

// NextClaim is the next step towards a bound host with the wanted system on it.
func NextClaim(want Claim, seen Observed) Step {
	t := newClaimTurn(want, seen)
	step := firstOf(t.checkReadable, t.checkNamesake, t.associate, func() Step {
		return seen.whenAtRest(func(o Observed) Step { return newClaimTurn(want, o).next() })
	})
	return want.boundByPlan(step, seen.Node)
}

// boundByPlan is the last check on every step of a claim's.
func (c Claim) boundByPlan(step Step, n *Node) Step {
	const advice = "The host has changed since the plan was made. Plan again."
	switch {
	case step.Effect.Erases() && !c.MayErase:
		return refused(step.Name, "that erases data, and the plan did not say so", advice)
	case step.Effect == ErasesAllDisks && c.SparesOtherDisks && n.Cleans():
		return refused(step.Name, "that erases all disks, and the plan said that only the root disk would be lost", advice)
	}
	return step
}

// claimTurn is one decision about a claim.
type claimTurn struct {
	Observed
	want   Claim
	tie    Tie
	record ClaimRecord
}

func newClaimTurn(want Claim, seen Observed) claimTurn {
	t := claimTurn{Observed: seen, want: want, tie: want.TieTo(seen.Node)}
	if t.tie == Bound || t.tie == Namesake {
		t.record = seen.Node.boundClaim()
	}
	return t
}

func (t claimTurn) next() Step {
	switch t.tie {
	case Bound:
		return firstOf(t.restoreRecord, t.confirmBinding, t.pause, t.withdrawRelease, t.rename, t.noteInstall, t.detach, t.work, t.complete)
	case Kept:
		return t.takeBackKept()
	case Releasing:
		return t.finishRelease()
	case Namesake:
		return t.takeOverNamesake()
	}
	return Step{Name: "look again", Action: Wait{}} // Ironic is about to drop the binding
}

// checkReadable stops for a record on the claim's own host. Other hosts with such records are just not chosen.
func (t claimTurn) checkReadable() Step {
	if n := t.Node; n != nil && (t.tie != Unrelated || n.UUID == t.want.HostUUID && n.InstanceUUID == "" && n.State.deployed()) {
		return unreadable(n)
	}
	return Step{}
}

// work is everything that involves the machine.
func (t claimTurn) work() Step {
	step := firstOf(t.adopt, t.service, t.protect(false), t.install, t.endErase, t.protect(true), t.power)
	if _, isQuestion := step.Action.(Question); step.Action == nil || isQuestion {
		return step
	}
	if refusal := t.handsOff(step.Name); refusal.Action != nil {
		return t.unlessOnlyDrift(refusal)
	}
	return firstOf(func() Step { return t.clearFault(operatorAdvice) }, func() Step { return step })
}

const operatorAdvice = "Ask the host's operator to check its BMC, then apply again."

func (t claimTurn) power() Step {
	if t.record.Installed == nil {
		return Step{} // a host that is only reserved would boot whatever it held before
	}
	return t.nextPower(t.want.Power, t.record.Power, func(name string, power PowerRecord) Step {
		t.record.Power = power
		return t.save(name)
	})
}

// protect is two stages: protection is lifted before a reinstall, and set after one.
func (t claimTurn) protect(on bool) func() Step {
	return func() Step {
		n := t.Node
		if t.want.Protected != on || t.record.Protected == on && (!on || n.Protected) || on && !n.State.In(Active, Rescue) {
			return Step{} // protection that somebody else set is not ours to lift
		}
		t.record.Protected = on
		update := t.update()
		update.Protected = changed(n.Protected, on)
		if on {
			return do("protect the host", update)
		}
		return do("lift the protection", update)
	}
}

// complete records that the run has reached its goal.
func (t claimTurn) complete() Step {
	if same(t.completed(), t.record) {
		return Step{}
	}
	t.record = t.completed()
	return t.save("record the result")
}

func (t claimTurn) completed() ClaimRecord {
	record := t.record
	record.Unfinished, record.Manager = false, t.want.Manager
	if record.Installed == nil {
		record.Power = t.want.Power.recorded(record.Power)
	}
	return record
}

// update carries the record, and the binding as a guard: Ironic refuses it if another has the host by now.
func (t claimTurn) update() UpdateNode {
	return UpdateNode{Claim: &t.record, InstanceUUID: new(t.record.ID.Binding())}
}

func (t claimTurn) save(name string) Step { return do(name, t.update()) }
