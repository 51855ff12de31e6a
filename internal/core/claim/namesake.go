package claim

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// checkNamesake keeps a copied configuration from coming to own a running machine. It is zero if nothing refuses the
// Create yet. takeOverNamesake asks the remaining question, whether an unfinished namesake is still being created.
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
	case d.record.Manager == d.want.Manager && d.Node.Custody().InRelease():
		reason += ", and is being destroyed"
	default:
		obstacle, _ := d.meetNamesake()
		if obstacle == "" {
			return step.Step{}
		}
		reason += obstacle
	}
	return step.Stop(step.Exists, "be created", reason, step.ImportAdvice(claimType, d.want.ID.Name, d.want.ID.String()))
}

func (d decision) meetNamesake() (obstacle string, next step.Step) {
	return contend.Create{Manager: d.want.Manager, AdoptExisting: d.want.AdoptExisting}.Meet(d.Observed, contend.Namesake{
		UID: d.record.UID, Manager: d.record.Manager, Unfinished: d.record.Unfinished, Revision: d.Node.Revisions.Claim, Matches: d.matchesRecord(),
	})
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
	_, question := d.meetNamesake()
	d.record.UID = d.want.UID
	return question.Or(d.save(name))
}
