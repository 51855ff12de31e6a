package claim

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// deposedAdvice is for a destroy that only an update of the claim could allow.
const deposedAdvice = "\n\nTerraform cannot update a claim that create_before_destroy has deposed. For such a claim, remove the resource " +
	"with \"state rm\", import the new claim at its address and this one at another, and make the change there."

// checkNamesake stops a run whose name belongs to another claim, so that a copied configuration does not come to own a
// running machine. A create may go on if the namesake is unfinished or can be adopted. takeOverNamesake then makes sure
// that no other apply is still creating it.
func (d decision) checkNamesake() step.Step {
	if d.relation != Namesake {
		return step.Step{}
	}
	reason := fmt.Sprintf("a claim of that name already holds host %s", d.Node.Label())
	switch {
	case !d.want.creating() && d.record.Unfinished && d.record.Manager == d.want.Manager && d.Node.UUID != d.want.HostUUID:
		return step.Stop(step.Exists, "be updated", reason+", and its create has not finished",
			"If a replacement of this claim was cut short, apply with -replace again, which resumes that create. Otherwise give this claim another name.")
	case !d.want.creating():
		return step.Stop(step.Exists, "be updated", reason+", and is not this one",
			"Give this claim another name. If that one is yours, remove this one from state and import it.")
	case d.Node.LentElsewhere():
		// The project's members could have forged the record, so that a resumed create sends them this claim's secrets.
		reason += ", which is lent to a project"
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
		UID: d.record.UID, Manager: d.record.Manager, Unfinished: d.Node.CreateIsUnfinished(), Revision: d.Node.Revisions.Claim, Matches: d.matchesRecord(),
	})
}

func (d decision) matchesRecord() bool {
	host, _ := d.Node.ID()
	r := d.record
	return d.isWanted(r.Installed) && r.Pending == nil && spec.Same(step.PowerRecordOf(d.want.Power, r.Power), r.Power) &&
		mismatch(d.want.Selector, host, d.Node) == ""
}

// takeOverNamesake puts this create's uid into the record. From then on, a destroy of the earlier claim leaves the host alone.
func (d decision) takeOverNamesake() step.Step {
	const name = "resume"
	if d.Node.HostRecord().Paused {
		return d.WhilePaused(name)
	}
	_, question := d.meetNamesake()
	d.record.UID = d.want.UID
	return question.Or(d.save(name))
}
