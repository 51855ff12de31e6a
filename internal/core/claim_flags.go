package core

import "fmt"

// A claim's own pause and detachment are cleared first and set last, so that neither blocks the rest of its apply.

// asksForWork tells what the configuration asks for from drift.
func (t claimTurn) asksForWork() bool {
	aimedAt := t.record.Installed
	if t.record.Pending != nil && (t.record.Detached || t.record.Paused || t.want.Detached || t.want.Paused) {
		aimedAt = t.record.Pending
	}
	powerAsked := t.record.Installed != nil && t.want.Power.asks(t.record.Power, t.Node)
	return t.record.Unfinished || !t.isWanted(aimedAt) || powerAsked || t.want.Protected != t.record.Protected && t.Node.State == Active
}

// unlessOnlyDrift lets a repair wait while the machine is not ours to touch, and refuses what the user asks for.
func (t claimTurn) unlessOnlyDrift(refusal Step) Step {
	if t.asksForWork() {
		return refusal
	}
	return Step{}
}

// workComesFirst is false for mere drift: whoever pauses a machine that is off does not want it powered on first.
func (t claimTurn) workComesFirst() bool {
	return (t.asksForWork() || t.Run.Wrote) && t.work().Action != nil
}

// pause lets through only the writes that set and clear the claim's own pause.
func (t claimTurn) pause() Step {
	sameFlags := t.want.ID == t.record.ID && !t.record.Renaming && t.want.Detached == t.record.Detached
	switch {
	case t.record.Paused && !t.want.Paused && !t.Node.HostRecord().Paused:
		t.record.Paused = false
		return t.save("unpause")
	case !t.Node.Paused() && t.want.Paused && sameFlags && t.detach().Action == nil && !t.workComesFirst():
		t.record = t.completed()
		t.record.Paused = true
		return t.save("pause")
	case !t.Node.Paused():
		return Step{}
	case t.want.Paused != t.record.Paused && !t.record.Unfinished:
		// The one write that a pause allows is its own undoing, and the operator's pause stays either way.
		t.record.Paused = t.want.Paused
		return t.save("record the claim's own pause")
	case !sameFlags:
		return t.whilePaused("take this change")
	}
	return firstOf(func() Step { return t.unlessOnlyDrift(t.whilePaused("take this change")) }, func() Step { return finish("") })
}

func (t claimTurn) detach() Step {
	if t.want.Detached == t.record.Detached {
		if t.Node.HostRecord().Detached {
			return Step{}
		}
		return t.syncDetachment()
	}
	if host, _ := t.Node.ID(); t.want.Detached && host.Namespace != t.want.ID.Namespace {
		if t.Directory == nil {
			return ask("read the deploy policies", ReadDirectory{Fresh: true})
		}
		if !t.Directory.rights(t.want.ID.Namespace, host.Namespace).detach {
			return refused("detach", fmt.Sprintf("no deploy policy in namespace %s lets claims of %s detach a host", host.Namespace, t.want.ID.Namespace),
				"Ask the operator to set allows_detached_mode = true on the policy that admits this namespace, or remove detached.")
		}
	}
	if t.want.Detached && t.workComesFirst() {
		return Step{}
	}
	t.record.Detached = t.want.Detached
	return t.save("record the claim's own detachment")
}
