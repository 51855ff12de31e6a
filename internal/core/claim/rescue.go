package claim

import (
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// workInRescue leaves the machine to its rescue. Drift waits, protection can still be changed, and anything else that
// the user asks for is refused.
func (d decision) workInRescue() step.Step {
	rest := d
	rest.want.Protected = d.record.Protected
	// A first install that never became ready is a usual reason for a rescue. Its turn stays open for a later apply.
	rest.record.Unfinished = false
	if rest.asksForWork() {
		return d.awaitEndOfRescue(d.purpose())
	}
	return step.FirstOf(d.protect(false), d.protect(true))
}

// awaitEndOfRescue is zero if the host has no rescue. Somebody is probably saving data from its disks, so the claim
// never ends one itself. It waits, because the same apply may destroy the rescue.
func (d decision) awaitEndOfRescue(name string) step.Step {
	rescue := d.Node.CurrentRescue()
	if rescue == nil {
		return step.Step{}
	}
	patience := contend.Patience
	if rescue.Ending() {
		patience = 5 * time.Minute // a system gets three minutes to shut down
	}
	return d.WaitUpTo(patience, step.Key("rescue:"+rescue.Phase), "wait for the rescue to end").Or(d.WhileRescued(name))
}
