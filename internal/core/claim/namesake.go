package claim

import (
	"cmp"
	"fmt"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// rivalPatience is how long an unfinished create may lie idle before it counts as dead.
const rivalPatience = 15 * time.Second

// checkNamesake keeps a copied configuration from coming to own a running machine. It is zero if a Create may take
// the binding over.
func (d decision) checkNamesake() step.Step {
	if d.relation != Namesake {
		return step.Step{}
	}
	reason := fmt.Sprintf("a claim of that name already holds host %s", d.Node.Label())
	switch {
	case !d.want.creating():
		return step.Stop(step.Exists, "be updated", reason+", and is not this one",
			"Give this claim another name. If that one is yours, remove this one from state and import it.")
	case d.Node.LentElsewhere():
		reason += ", which is lent to a project" // whose members may have written the record, to be given this claim's secrets
	case d.Node.Claim == nil:
	case d.record.Manager != d.want.Manager:
		reason += fmt.Sprintf(" for manager %q", d.record.Manager)
	case d.Node.Releasing():
		reason += ", and is being destroyed"
	case d.Run.WroteRecord:
		reason += ": another apply has created it at the same time" // both wrote, and the later record counts
	case d.record.Unfinished:
		return step.Step{}
	case d.want.AdoptExisting:
		if d.matchesRecord() {
			return step.Step{}
		}
		reason += ", with other settings, so adopt_existing does not apply"
	}
	return step.Stop(step.Exists, "be created", reason, step.ImportAdvice(claimType, d.want.ID.Name, d.want.ID.String()))
}

func (d decision) matchesRecord() bool {
	host, _ := d.Node.ID()
	r := d.record
	return d.isWanted(r.Installed) && r.Pending == nil && spec.Same(step.PowerRecordOf(d.want.Power, r.Power), r.Power) &&
		mismatch(d.want.Selector, host, d.Node) == ""
}

// takeOverNamesake writes this Create's uid, after which the earlier one's destroy only forgets.
func (d decision) takeOverNamesake() step.Step {
	const name = "resume"
	if d.Node.HostRecord().Paused {
		return d.WhilePaused(name)
	}
	var wait step.Step
	if d.mustOutwaitNamesake() {
		wait = d.WaitUpTo(rivalPatience, step.Key("rival:"+d.Node.Revisions.Claim.ID), "wait for another apply that creates it")
	}
	d.record.UID = d.want.UID
	return wait.Or(d.save(name))
}

// mustOutwaitNamesake reports whether the earlier create must first prove dead, by lying idle.
func (d decision) mustOutwaitNamesake() bool {
	// Taking over from one that is about to finish would write its machine a second time.
	if begun := cmp.Or(d.record.Pending, d.record.Installed); begun != nil && !d.isWanted(begun) {
		return true
	}
	// One that is at work goes on while Ironic holds back this write, which would then bring back its outdated record.
	found := d.Run.Found
	return d.record.Tentative || found != nil && found.Revisions.Claim != d.Node.Revisions.Claim
}
