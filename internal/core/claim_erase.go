package core

// A claim asks for the erase step by name. What Ironic's automated cleaning does is up to the site: it may shred for
// hours, or erase nothing. So the claim suspends that for its own undeploy and provide.

const (
	eraseStep   = "erase the disks"
	suspendStep = "suspend Ironic's automated cleaning"
)

// eraseMode is the operator's where a system was removed. Before a first install, wiping metadata is enough.
func (t claimTurn) eraseMode() CleaningMode {
	if t.record.Dirty || t.Node.releasing() {
		return t.Node.CleaningMode()
	}
	return CleanMetadata
}

// owesErase is false once the erase has succeeded, and for a node whose cleaning is Ironic's or is disabled.
func (t claimTurn) owesErase() bool {
	n := t.Node
	return n.erasesByAgent() && !n.erased(t.eraseMode()) && (!t.tried(eraseStep) || !n.State.idle())
}

// erase takes a node that is not deployed to manageable, with its disks erased. It is zero if no erase is owed.
func (t claimTurn) erase() Step {
	n, mode := t.Node, t.eraseMode()
	mark, marked := n.eraseMark()
	switch {
	case !t.owesErase():
		return Step{}
	case t.tried(eraseStep):
		return failed(eraseStep, n.cause(), cleanAdvice)
	case n.State == Available:
		return send("take the host out of the pool", Manage).with(ErasesAllDisks)
	case n.State != Manageable:
		return t.leaveFailure()
	case n.awaitsErase():
		return do("end the maintenance", SetMaintenance{})
	case marked && mark != n.eraseTrait(mode):
		return t.dropEraseMark()
	case !marked:
		return do("announce the erase", AddTrait{Trait: n.eraseTrait(mode)}).with(ErasesAllDisks)
	}
	return firstOf(t.leaveAutodetect, t.stopOtherSystem, func() Step {
		return do(eraseStep, SetState{Verb: Clean, Tasks: Tasks{Erase: mode}}).with(ErasesAllDisks)
	})
}

// provide makes a manageable node available.
func (t claimTurn) provide() Step {
	return firstOf(t.suspendCleaning, func() Step { return t.once(send(cleanStep, Provide).with(ErasesAllDisks), cleanAdvice) })
}

// suspendCleaning is zero once automated cleaning is off, or Ironic has refused that: by default only an administrator may.
func (t claimTurn) suspendCleaning() Step {
	switch n := t.Node; {
	case !n.erasesByAgent() || !n.cleansByItself() || t.tried(suspendStep):
		return Step{}
	case !n.hasTrait(suspendedTrait):
		return do("mark the cleaning as suspended", AddTrait{Trait: suspendedTrait})
	}
	step := do(suspendStep, UpdateNode{AutomatedClean: new(false)})
	step.Optional = true
	return step
}

// keepOutOfPool is for an undeploy that Ironic ends in available at once, with the data still on the disks.
func (t claimTurn) keepOutOfPool() Step {
	if n := t.Node; n.erasesByAgent() && !n.cleansByItself() && !n.Maintenance {
		return do("keep other tools off the host", SetMaintenance{Reason: erasingReason})
	}
	return Step{}
}

// endErase undoes what an erase has set up, whether or not that took place.
func (t claimTurn) endErase() Step {
	n := t.Node
	switch {
	case n.awaitsErase():
		return do("end the maintenance", SetMaintenance{})
	case n.hasTrait(suspendedTrait) && !n.cleansByItself():
		return do("resume Ironic's automated cleaning", UpdateNode{AutomatedClean: new(true)})
	case n.hasTrait(suspendedTrait):
		return do("mark the cleaning as resumed", RemoveTrait{Trait: suspendedTrait})
	case !n.erased(CleanMetadata):
		return t.dropEraseMark()
	}
	return Step{}
}

func (o Observed) dropEraseMark() Step {
	if mark, marked := o.Node.eraseMark(); marked {
		return do("drop the mark of an earlier erase", RemoveTrait{Trait: mark})
	}
	return Step{}
}
