package core

import (
	"fmt"
	"time"
)

const (
	bindStep = "bind a host"
	// returnPatience gives the operator's half of an apply time to register a lost node again.
	returnPatience = 15 * time.Second
)

// associate finds the claim a host. It is zero once the node in focus is tied to the claim.
func (t claimTurn) associate() Step {
	switch {
	case t.tie != Unrelated:
		return Step{}
	case !t.SearchedBinding:
		return ask("look for its binding", FindBinding{InstanceUUID: t.want.ID.Binding(), ToCreate: t.want.creating() && t.Fleet == nil})
	}
	return firstOf(t.returnToFormerHost, t.choose)
}

// CanReturnTo reports whether the node is the claim's former host, with the claim's system still on it.
func (c Claim) CanReturnTo(n *Node) bool {
	if n == nil || n.UUID != c.HostUUID || n.inUse() || n.Unreadable != "" || n.HostRecord().External {
		return false
	}
	if n.Claim != nil && n.Claim.UID == c.UID {
		return n.State.deployed() // somebody removed the binding and nothing else
	}
	return c.Prior != nil && n.Parked() && n.HostRecord().Parked == ParkedAfterLoss
}

func (t claimTurn) returnToFormerHost() Step {
	n := t.Node
	if n == nil && t.want.Prior != nil && t.Fleet == nil && t.Run.Tried[bindStep] == 0 {
		return t.waitUpTo(returnPatience, "wait for its host to be registered again")
	}
	if !t.want.CanReturnTo(n) {
		return Step{}
	}
	const name = "take its host back"
	if refusal := t.whilePaused(name); refusal.Action != nil {
		return refusal
	}
	if host := n.HostRecord(); n.Busy() || n.State == Enroll && !host.Detached && host.Error.Type == "" {
		return firstOf(func() Step { return t.waitUpTo(10*time.Minute, "wait for its host to be ready") },
			func() Step { return failed(name, n.cause(), operatorAdvice) })
	}
	if n.Claim != nil {
		t.record = *n.Claim
	} else {
		t.record = t.priorRecord()
	}
	return t.save(name)
}

// priorRecord cannot know how an install that was under way ended. It takes the machine to hold a system, so that
// nothing but a plan that says so installs again.
func (t claimTurn) priorRecord() ClaimRecord {
	record := *t.want.Prior
	record.Tentative, record.Renaming, record.Power.Phase = false, false, ""
	if record.Installed == nil {
		record.Installed = record.Pending
	}
	record.Pending, record.PendingSince = nil, ""
	return record
}

func (t claimTurn) firstRecord() ClaimRecord {
	record := ClaimRecord{
		ID: t.want.ID, UID: t.want.UID, Manager: t.want.Manager,
		Unfinished: t.want.creating(), Power: t.want.Power.recorded(PowerRecord{}),
	}
	if t.want.Prior != nil && t.Node.UUID == t.want.HostUUID {
		record.Power.LastReboot = t.want.Prior.Power.LastReboot
	}
	return record
}

// restoreRecord gives a record to a bound node that was imported, or whose record somebody removed.
func (t claimTurn) restoreRecord() Step {
	n := t.Node
	if n.Claim != nil {
		return Step{}
	}
	if refusal := t.whilePaused("write its record"); refusal.Action != nil {
		return refusal
	}
	if t.want.Imported == nil {
		t.record = t.priorRecord()
		return t.save("write its record")
	}
	t.record = t.firstRecord()
	t.record.Protected, t.record.Renaming = n.Protected, true
	if n.State.deployed() {
		rootDevice := n.Deployment.RootDevice
		if n.Deployment.IsZero() && len(rootDevice) == 0 {
			rootDevice = t.hints(n).RootDevice() // Ironic adopted the system, so only the hints say where it is
		}
		t.record.Installed = t.newInstall(rootDevice)
		t.record.Installed.ID, t.record.Installed.AnyDisk = t.want.Imported.InstallID, n.Deployment.IsZero() && len(rootDevice) == 0
	}
	return do("write its record", UpdateNode{Claim: &t.record})
}

// confirmBinding checks the reply to a binding, since Ironic accepts one whatever the node has become.
func (t claimTurn) confirmBinding() Step {
	if !t.record.Tentative {
		return t.endParking()
	}
	if t.Directory == nil && t.needsPolicy(t.Node) {
		return ask("read the deploy policies", ReadDirectory{})
	}
	unbound := t.Node.launched(unbinding)
	if t.judge(unbound).reason != "" {
		return do("let go of a host that is no longer eligible", unbinding)
	}
	t.record.Tentative = false
	t.Node = t.Node.launched(t.update())
	// The next record confirms the binding as well, which saves a write.
	if step := t.next(); writesRecord(step) || isFailure(step) {
		return step
	}
	return t.save("confirm the binding")
}

func writesRecord(step Step) bool {
	update, ok := step.Action.(UpdateNode)
	return ok && update.Claim != nil
}

func isFailure(step Step) bool {
	_, ok := step.Action.(*Failure)
	return ok
}

// endParking tells the host that its data has an owner again, so that it is free after the claim's release.
func (t claimTurn) endParking() Step {
	if n := t.Node; n.HostRecord().Parked != "" && !n.hasTrait(reclaimedTrait) && !n.Paused() {
		return do("end the host's parking", AddTrait{Trait: reclaimedTrait})
	}
	return Step{}
}

var unbinding = UpdateNode{InstanceUUID: new(""), ClearInstance: true}

// rename swaps the binding in two writes. Renaming keeps our other claims away in between.
func (t claimTurn) rename() Step {
	n, binding := t.Node, t.want.ID.Binding()
	switch {
	case t.record.ID == t.want.ID && !t.record.Renaming:
		return Step{}
	case n.InstanceUUID != binding && !t.SearchedBinding:
		return ask("check that its new name is free", FindBinding{InstanceUUID: binding})
	case t.record.Renaming && n.InstanceUUID != "" && n.InstanceUUID != binding && !n.Maintenance:
		// It may be an allocation, which Ironic drops from a deployed node only in maintenance.
		return do("allow another tool's binding to be dropped", SetMaintenance{Reason: briefReason})
	}
	if host, _ := n.ID(); t.want.ID.Namespace != t.record.ID.Namespace && t.needsPolicy(n) {
		if t.Directory == nil {
			return ask("read the deploy policies", ReadDirectory{Fresh: true})
		}
		if !t.Directory.rights(t.want.ID.Namespace, host.Namespace).bind {
			return refused("move to its new namespace", fmt.Sprintf("no deploy policy in namespace %s admits %s", host.Namespace, t.want.ID.Namespace),
				"Ask the operator for a baremetal_host_deploy_policy that does, or undo the change of namespace.")
		}
	}
	t.record.ID, t.record.Renaming = t.want.ID, n.InstanceUUID != "" && n.InstanceUUID != binding
	if t.record.Renaming {
		return do("drop the old binding", UpdateNode{Claim: &t.record, InstanceUUID: new("")})
	}
	return t.save("set the new binding")
}

// checkNamesake keeps a copied configuration from coming to own a running machine. It is zero if a Create may take
// the binding over.
func (t claimTurn) checkNamesake() Step {
	if t.tie != Namesake {
		return Step{}
	}
	reason := fmt.Sprintf("a claim of that name already holds host %s", t.Node.Label())
	switch {
	case !t.want.creating():
		return stop(Exists, "be updated", reason+", and is not this one",
			"Give this claim another name. If that one is yours, remove this one from state and import it.")
	case t.Node.Claim == nil:
	case t.record.Manager != t.want.Manager:
		reason += fmt.Sprintf(" for manager %q", t.record.Manager)
	case t.Node.releasing():
		reason += ", and is being destroyed"
	case t.record.Unfinished:
		return Step{}
	case t.want.AdoptExisting:
		if t.matchesRecord() {
			return Step{}
		}
		reason += ", with other settings, so adopt_existing does not apply"
	}
	return stop(Exists, "be created", reason, ImportAdvice(claimType, t.want.ID.Name, t.want.ID.String()))
}

func (t claimTurn) matchesRecord() bool {
	host, _ := t.Node.ID()
	r := t.record
	return t.isWanted(r.Installed) && r.Pending == nil && same(t.want.Power.recorded(r.Power), r.Power) &&
		t.want.Selector.mismatch(host, t.Node) == ""
}

// takeOverNamesake writes this Create's uid, after which the earlier one's destroy only forgets.
func (t claimTurn) takeOverNamesake() Step {
	const name = "resume"
	if t.Node.HostRecord().Paused {
		return t.whilePaused(name)
	}
	t.record.UID = t.want.UID
	return t.save(name)
}
