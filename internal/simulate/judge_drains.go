package simulate

import (
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/kubernetes"
)

// This file judges drains, by what was on a Node at the moment when its machine lost power.

// checkDrained fails an operation that takes a machine down with a drain unfinished.
func (j *judge) checkDrained(m *machineFacts, op *operation, event datacenter.Event) {
	if op == nil || m.misaddressed || !m.tenure.asksForDrain(op) {
		return
	}
	switch outage := j.model.clusters.outageOf(event); {
	case len(outage.Undrained) == 0:
	case !outage.DisturbedAt.Before(op.plan.at) && j.excuses(podsCameLate):
	case j.excuses(m.blindness(op)):
	case m.tenure.drainForgotten && kindOf(op.Address) != "claim" && j.excuses(drainForgotten):
	case m.tenure.stoppedUnseen && m.restartedByIronic && j.excuses(erasureForgotten):
	default:
		j.broken(op, CheckFirst, "a machine goes down with its drain unfinished", "%s, with %s", event, strings.Join(outage.Undrained, " and "))
	}
}

// asksForDrain reports whether the operation must drain the holder's Node before it stops the machine. A hold and a
// rescue need not, since they are for a machine in trouble.
func (t *tenure) asksForDrain(op *operation) bool {
	if claim, isClaim := op.claim(); isClaim {
		return t.owns(op) && !t.givenUp && !claim.Rollout.Drain.IsZero()
	}
	return t.matters() && t.drained && (op.Action == invoked || kindOf(op.Address) == "image")
}

// checkEvictions fails a run that has evicted a pod with no controller.
func (j *judge) checkEvictions(op *operation) {
	j.model.clusters.each(func(cluster *kubernetes.Cluster) {
		if lost := cluster.LostForGood(); len(lost) > 0 {
			j.broken(op, CheckFirst, "a drain evicts a pod that nothing creates again", "%s", lost[0])
		}
	})
}

// checkUncordoned fails a claim that ends with a cordon from one of its own drains. A cordon from before its create had
// finished may be that of a release, which is meant to stay.
func (j *judge) checkUncordoned(m *machineFacts, op *operation) {
	j.model.clusters.each(func(cluster *kubernetes.Cluster) {
		t, cordonedAt := m.tenure, cluster.CordonedSince(m.Name)
		switch {
		case t == nil || !t.drained || !cordonedAt.After(t.finishedAt):
		case m.traitsReplacedAt.After(cordonedAt) && j.excuses(turnLost):
		default:
			j.broken(op, Converges, "a claim ends with its Node cordoned", "%s on %s", op.Address, m.Name)
		}
	})
}
