package simulate

import (
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// This file judges the budgets of groups.

func (j *judge) checkMemberShutdown(m *machineFacts, op *operation, event datacenter.Event) {
	t := m.tenure
	claim, _ := op.claim()
	if t.group != "" && t.group == claim.Rollout.Group.Name {
		j.checkBudget(m, op, event)
		t.takenDown = true
	}
}

// serves reports whether the machine's system is up, as far as its claim can tell.
func (m *machineFacts) serves(at time.Time) bool {
	t := m.tenure
	return m.running != nil && m.running == t.system &&
		(!t.probed || imageName(m.running.ImageURL) != HangingImage && at.Sub(m.runningSince) >= startUp)
}

// checkBudget fails an apply that stops a member of a group while another, which an apply has stopped, is still down.
// Every group has max_unavailable = 1.
func (j *judge) checkBudget(m *machineFacts, op *operation, event datacenter.Event) {
	t := m.tenure
	if !m.serves(event.At) {
		return
	}
	for _, other := range j.machines {
		peer := other.tenure
		if other == m || peer == nil || peer.group != t.group || peer.claim.Namespace != t.claim.Namespace {
			continue
		}
		switch {
		case !peer.takenDown || peer.leaving || peer.givenUp || other.serves(event.At):
		case peer.meddledWith && j.excuses(byHand):
		case peer.unbound || t.unbound:
			j.setAside(groupAfterLoss)
		case t.poweredOnInDoubt:
			j.setAside(interruptedPowerOn)
		default:
			j.broken(op, OneMistakeOneMember, "two members of a group are down at once", "%s, while %s is down", event, other.Name)
		}
	}
}
