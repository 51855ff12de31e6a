package core

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// presencePatience covers a baremetal_manager that is created in the same apply as the hosts it takes over.
const presencePatience = 10 * time.Second

const hostType = "baremetal_host"

// checkOwner is zero if this manager has the host, or may take it.
func (t hostTurn) checkOwner() Step {
	if prior := t.want.Prior; t.Node.Host == nil && prior != nil && prior.Manager != t.want.Manager {
		return finish(t.backOffNotice(prior.Manager)) // the record is that manager's to restore
	}
	if t.Node.Host == nil || t.record.Manager == t.want.Manager {
		return t.checkCreate()
	}
	owner := t.record.Manager
	former, successor := t.record.TakenFrom == t.want.Manager, t.want.TakeOverFrom == owner
	if (former || successor) && t.Directory == nil {
		return ask("see which managers are present", ReadDirectory{Fresh: true})
	}

	advice := fmt.Sprintf("If this configuration is a copy, choose another name. To move the host here, declare a "+
		"baremetal_manager and set take_over_from = %q.", owner)
	switch {
	case former && !t.Directory.Present(owner), !former && successor && t.Directory.Present(t.want.Manager):
		return t.whilePaused("change its manager")
	case !t.want.creating() && !former && successor:
		return finish(fmt.Sprintf("Manager %q has this host, and manager %q is not present, so it changes nothing on the host, and a "+
			"destroy only forgets it. To take it over, add a baremetal_manager that the host depends on.", owner, t.want.Manager))
	case !t.want.creating():
		return finish(t.backOffNotice(owner))
	case former:
		advice = "That manager took it over from this one. To take it back, destroy the baremetal_manager or the host in that manager's state."
	case successor:
		if step := t.waitUpTo(presencePatience, "wait for this manager to be present"); step.Action != nil {
			return step
		}
		advice = fmt.Sprintf("take_over_from needs manager %q to be present. Add a baremetal_manager resource, and make "+
			"the host depend on it.", t.want.Manager)
	}
	return stop(Exists, "be created", fmt.Sprintf("it belongs to manager %q", owner), advice)
}

// checkNothingToTake keeps a mistyped name or namespace from enrolling a running machine again, and inspecting it.
func (t hostTurn) checkNothingToTake() Step {
	if !t.want.creating() || t.want.TakeOverFrom == "" {
		return Step{}
	}
	return refused("be created", "there is no host "+t.want.ID.String()+" to take over", fmt.Sprintf("Give it the name and "+
		"namespace that it has under manager %q. If it is a new machine, remove take_over_from.", t.want.TakeOverFrom))
}

func (t hostTurn) backOffNotice(owner string) string {
	return fmt.Sprintf("Manager %q has this host now, so manager %q changes nothing on it, and a destroy only forgets it. "+
		"Remove it from this configuration once the move is final.", owner, t.want.Manager)
}

// checkCreate keeps a copied configuration from coming to own a machine that is in service.
func (t hostTurn) checkCreate() Step {
	if !t.want.creating() || t.record.Unfinished || t.Run.Wrote && t.Node.Host != nil {
		return Step{}
	}
	reason := "Ironic already has a node named " + t.Node.Name
	if t.want.AdoptExisting && t.Node.Host != nil {
		if same(t.wantedRecord(), t.record) && !t.changesBeyondDrift() {
			return finish("")
		}
		reason += ", and its settings differ from these, so adopt_existing does not apply"
	}
	return stop(Exists, "be created", reason, ImportAdvice(hostType, t.want.ID.Name, t.want.ID.String()))
}

// changeManager moves the mark, once checkOwner has allowed it. The triggers of the other manager's configuration
// mean nothing here, so they are taken as they stand.
func (t hostTurn) changeManager() Step {
	from := t.record.Manager
	if from == t.want.Manager {
		return Step{}
	}
	name, first := "take the host over from "+from, t.firstRecord()
	if t.record.TakenFrom == t.want.Manager {
		name, from = "take the host back from "+from, ""
	}
	t.record.Manager, t.record.TakenFrom, t.record.Unfinished = t.want.Manager, from, t.want.creating()
	t.record.Inspection.Mode, t.record.Inspection.Trigger = first.Inspection.Mode, first.Inspection.Trigger
	t.record.Power.Trigger, t.record.UnparkTrigger = first.Power.Trigger, first.UnparkTrigger
	// Nor does its password_wo_version, so a password that this manager has is sent and tested.
	t.record.Unverified = t.record.Unverified || len(t.want.Access.Secrets) > 0
	t.record.Preparation.Assumed, t.record.Preparation.Former = slices.DeleteFunc(t.want.asItStands(), t.Node.awaits), t.Node.prepared()
	return t.save(name)
}

// checkOwnerForRemoval only forgets a host that has moved to another manager.
func (t hostTurn) checkOwnerForRemoval() Step {
	owner := t.record.Manager
	if t.Node.Host == nil && t.want.Prior != nil {
		owner = t.want.Prior.Manager
	}
	switch {
	case owner == "" || owner == t.want.Manager:
		return Step{}
	case t.Run.Wrote:
		return finish(fmt.Sprintf("While take_over_from is set, a destroy deletes nothing: the host goes back to manager %q.", owner))
	}
	return finish(fmt.Sprintf("Manager %q has this host, so it is only removed from this state.", owner))
}

func (t hostTurn) handsBack() bool {
	neverHad := t.record.Unfinished && t.record.TakenFrom == ""
	return t.want.TakeOverFrom != "" && t.Node.Host != nil && !neverHad
}

func (t hostTurn) handBack() Step {
	former := cmp.Or(t.record.TakenFrom, t.want.TakeOverFrom)
	t.record.Manager, t.record.TakenFrom, t.record.Unfinished = former, "", false
	t.record.Preparation = t.record.Preparation.handedBack()
	return t.save("hand the host back to " + former)
}
