package simulate

import (
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file judges what a claim says of a system that a person may have replaced through Ironic.

// noteReplacement gives a claim's tenure the system that a person has written, if the claim still has the node.
func (j *judge) noteReplacement(m *machineFacts, system *datacenter.System) bool {
	t := m.tenure
	view, _ := j.model.Node(m.node)
	if t == nil || t.holder == (holder{}) || m.misaddressed || view.InstanceUUID != t.claim.Binding() {
		return false
	}
	if hasEnded := t.released || t.leaving && t.system == nil; hasEnded && !j.rewound {
		return false // the binding is that of a new claim with the same name
	}
	t.system, t.replaced, t.meddledWith, m.installedAt = system, true, true, time.Now()
	t.released = false // a backup may have brought the claim back
	return true
}

// checkInstalledReport holds the attribute installed, and the plan's warning, to the system on the claim's machine.
func (j *judge) checkInstalledReport(op *operation, state terraform.ClaimState, plan *savedPlan) {
	m, n := j.machine(state.Host.Name), state.Node()
	if m == nil || !state.Associated || j.rewound || m.misaddressed || n.State != node.Active || n.BoundClaim().Pending != nil {
		return
	}
	t, reported := m.tenure, n.System()
	isDestroyed := slices.ContainsFunc(plan.Changes, func(c *terraform.Change) bool { return c.Address == op.Address && c.Action == terraform.Destroy })
	switch {
	case t == nil || t.holder != op.holder() || t.system == nil || reported == nil:
	case t.replaced && !n.SystemReplaced():
		j.broken(op, ReportsAreTrue, "a system that somebody has replaced is not reported", "%s has %s", m.Name, t.system.ImageURL)
	case t.replaced && !isDestroyed && !warns(plan.Report, "Somebody has deployed host"):
		j.broken(op, ReportsAreTrue, "a plan does not warn of a system that somebody has replaced", "%s", m.Name)
	case n.SystemReplaced() && j.excusesLostRecord(m):
	case !t.meddledWith && n.SystemReplaced():
		j.broken(op, ReportsAreTrue, "a claim reports its own system as replaced", "%s", m.Name)
	case !t.meddledWith && imageName(reported.URL) != imageName(t.system.ImageURL):
		j.broken(op, ReportsAreTrue, "installed names another image than the machine has", "%s has %s, not %s", m.Name, t.system.ImageURL, reported.URL)
	case !t.meddledWith:
		j.checkAddressReport(op, m, n)
	}
}
