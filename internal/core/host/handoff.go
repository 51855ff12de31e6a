package host

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const hostType = "baremetal_host"

// checkOwner is zero if this manager has the host, or may take it.
func (d decision) checkOwner() step.Step {
	if prior := d.want.Prior; d.Node.Host == nil && prior != nil && prior.Manager != d.want.Manager {
		return step.Done(d.backOffNotice(prior.Manager)) // the record is that manager's to restore
	}
	if d.Node.Host == nil || d.record.Manager == d.want.Manager {
		return d.checkCreate()
	}
	owner := d.record.Manager
	former, successor := d.record.TakenFrom == d.want.Manager, d.want.TakeOverFrom == owner
	if (former || successor) && d.Registry == nil {
		return step.Ask("see which managers are present", step.ReadRegistry{Fresh: true, Managers: true})
	}

	advice := fmt.Sprintf("If this configuration is a copy, choose another name. To move the host here, declare a "+
		"baremetal_manager and set take_over_from = %q.", owner)
	switch {
	case former && !d.Registry.Present(owner), !former && successor && d.Registry.Present(d.want.Manager):
		return d.WhilePaused("change its manager")
	case !d.want.creating() && !former && successor:
		return step.Done(fmt.Sprintf("Manager %q has this host, and manager %q is not present, so it changes nothing on the host, and a "+
			"destroy only forgets it. To take it over, add a baremetal_manager that the host depends on.", owner, d.want.Manager))
	case !d.want.creating():
		return step.Done(d.backOffNotice(owner))
	case former:
		advice = "That manager took it over from this one. To take it back, destroy the baremetal_manager or the host in that manager's state."
	case successor:
		if next := contend.Outwait(d.Observed, "presence", "wait for this manager to be present"); next.Action != nil {
			return next
		}
		advice = fmt.Sprintf("take_over_from needs manager %q to be present. Add a baremetal_manager resource, and make "+
			"the host depend on it.", d.want.Manager)
	}
	return step.Stop(step.Exists, "be created", fmt.Sprintf("it belongs to manager %q", owner), advice)
}

// checkNothingToTake keeps a mistyped name or namespace from enrolling a running machine again, and inspecting it.
func (d decision) checkNothingToTake() step.Step {
	if !d.want.creating() || d.want.TakeOverFrom == "" {
		return step.Step{}
	}
	return step.Refuse("be created", "there is no host "+d.want.ID.String()+" to take over", fmt.Sprintf("Give it the name and "+
		"namespace that it has under manager %q. If it is a new machine, remove take_over_from.", d.want.TakeOverFrom))
}

func (d decision) backOffNotice(owner string) string {
	return fmt.Sprintf("Manager %q has this host now, so manager %q changes nothing on it, and a destroy only forgets it. "+
		"Remove it from this configuration once the move is final.", owner, d.want.Manager)
}

// checkCreate keeps a copied configuration from coming to own a machine that is in service, or that another apply is
// enrolling. It is zero if the host is this Create's own, or is one that it may resume.
func (d decision) checkCreate() step.Step {
	if !d.want.creating() || d.Node.Host != nil && d.record.UID == d.want.UID {
		return step.Step{}
	}
	if d.record.AdoptedBy != "" && d.record.AdoptedBy == d.want.UID {
		return step.Done("")
	}
	reason := "Ironic already has a node named " + d.Node.Name
	if d.Node.Host != nil {
		obstacle, question := contend.Create{Manager: d.want.Manager, AdoptExisting: d.want.AdoptExisting}.Meet(d.Observed, contend.Namesake{
			UID: d.record.UID, Manager: d.record.Manager, Unfinished: d.record.Unfinished, Revision: d.Node.Revisions.Host,
			Matches: spec.Same(d.wantedRecord(), d.record) && !d.changesBeyondDrift(),
		})
		switch {
		case obstacle == "" && d.record.Unfinished:
			return question
		case obstacle == "" && d.Node.Paused():
			return step.Done("")
		case obstacle == "":
			d.record.AdoptedBy = d.want.UID
			return d.save("record the adoption")
		}
		reason += obstacle
	}
	return step.Stop(step.Exists, "be created", reason, step.ImportAdvice(hostType, d.want.ID.Name, d.want.ID.String()))
}

// resume puts this create's uid into the record. From then on, a destroy of the earlier create's host leaves the node alone.
// It records the triggers as they are now, because a create fires none.
func (d decision) resume() step.Step {
	if !d.want.creating() || d.record.UID == d.want.UID {
		return step.Step{}
	}
	first := d.firstRecord()
	d.record.UID, d.record.Power.Trigger, d.record.Inspection.Trigger = d.want.UID, first.Power.Trigger, first.Inspection.Trigger
	return d.save("resume")
}

// changeManager records the new manager, once checkOwner has allowed it. It records the triggers as they are now,
// because the former manager's values belong to another configuration and must not fire them.
func (d decision) changeManager() step.Step {
	from := d.record.Manager
	if from == d.want.Manager {
		return step.Step{}
	}
	name, first := "take the host over from "+from, d.firstRecord()
	if d.record.TakenFrom == d.want.Manager {
		name, from = "take the host back from "+from, ""
	}
	d.record.Manager, d.record.TakenFrom, d.record.Unfinished = d.want.Manager, from, d.want.creating()
	if d.want.creating() {
		d.record.UID = d.want.UID
	}
	d.record.Inspection.Mode, d.record.Inspection.Trigger = first.Inspection.Mode, first.Inspection.Trigger
	d.record.Power.Trigger, d.record.UnparkTrigger = first.Power.Trigger, first.UnparkTrigger
	erase := &d.record.Erase
	erase.Former, erase.Trigger, erase.Inherited = erase.Trigger, first.Erase.Trigger, erase.Due != ""
	// The recorded password_wo_version is the former manager's too. So if this manager has a password, it is sent and
	// tested.
	d.record.Unverified = d.record.Unverified || len(d.want.Access.Secrets) > 0
	awaited := func(digest string) bool {
		return d.Node.Awaits(digest) || slices.Contains(d.untestedByFormerManager(), digest)
	}
	assumed := slices.DeleteFunc(d.asItStands(), awaited)
	d.record.Preparation.Assumed, d.record.Preparation.Former = assumed, d.Node.Prepared()
	return d.save(name)
}

// checkOwnerForRemoval ends the destroy without touching the node if the host has moved to another manager, or another
// create has resumed or adopted it.
func (d decision) checkOwnerForRemoval() step.Step {
	owner := d.record.Manager
	if d.Node.Host == nil && d.want.Prior != nil {
		owner = d.want.Prior.Manager
	}
	switch {
	case d.want.ResumedByAnother(d.Node):
		return step.Done("Another create has resumed this host since, so it is only removed from this state.")
	case owner == d.want.Manager && d.want.Prior != nil && d.record.AdoptedBy != "" && d.record.AdoptedBy != d.want.KnownAdopter:
		return step.Done("Another create has adopted this host since, so it is only removed from this state.")
	case owner == "" || owner == d.want.Manager:
		return step.Step{}
	case d.Run.Wrote:
		return step.Done(fmt.Sprintf("While take_over_from is set, a destroy deletes nothing: the host goes back to manager %q.", owner))
	}
	return step.Done(fmt.Sprintf("Manager %q has this host, so it is only removed from this state.", owner))
}

// ResumedByAnother reports whether the host's own create had not finished, and another of the same manager has resumed it.
func (h Spec) ResumedByAnother(n *node.Node) bool {
	return h.UID != "" && n.Host != nil && n.Host.Manager == h.Manager && n.Host.UID != h.UID
}

func (d decision) handsBack() bool {
	neverHad := d.record.Unfinished && d.record.TakenFrom == ""
	return d.want.TakeOverFrom != "" && d.Node.Host != nil && !neverHad
}

func (d decision) handBack() step.Step {
	former := cmp.Or(d.record.TakenFrom, d.want.TakeOverFrom)
	d.record.Manager, d.record.TakenFrom, d.record.Unfinished = former, "", false
	d.record.Preparation = d.record.Preparation.HandedBack()
	erase := &d.record.Erase
	erase.Trigger, erase.Former, erase.Inherited = erase.Former, "", erase.Due != "" // or the former manager's erase_trigger would look new
	return d.save("hand the host back to " + former)
}
