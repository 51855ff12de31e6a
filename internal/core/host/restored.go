package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// IronicIsBehind reports whether Ironic has an older node than the host's state has seen, as after a restore from a backup.
func (h Spec) IronicIsBehind(n *node.Node) bool {
	return n != nil && h.Prior != nil && h.Prior.Manager == h.Manager && n.BehindHost(h.LastSeen)
}

// catchUp is zero unless Ironic is behind the host's state. It writes the record again from state, so that no trigger
// fires twice, and parks the host, since anything may have been installed on it since the backup.
func (d decision) catchUp() step.Step {
	n, seen := d.Node, d.want.LastSeen
	// Any verb since the plan makes a restored node look new. Only a claim that has come back for the host knows better.
	stillOutdated := d.want.KnownBehind && n.HostRecord().LastSeen != seen && n.BoundClaim().RestoredTo == "" && n.HostRecord().Manager == d.want.Manager
	if !d.want.IronicIsBehind(n) && !stillOutdated {
		return step.Step{}
	}
	return d.WhenAtRest(func(o step.Observed) step.Step {
		// A claim that has been here since the restore knows better than the operator's state who has the host.
		var outdated step.Step
		if !seen.AsOf.Before(n.ClaimWitness().AsOf) {
			outdated = o.DropOutdatedClaim(seen.ClaimUID)
		}
		switch {
		case n.HasTrait(node.ReclaimedTrait):
			return step.Do("park", step.RemoveTrait{Trait: node.ReclaimedTrait})
		case outdated.Action != nil && !n.Maintenance:
			return step.Do("keep claims off the host", step.StartMaintenance{For: node.ForOneWrite}) // until the record parks it
		}
		// The record comes last, because it ends this stage.
		d.record = d.recordAfterLoss()
		return outdated.Or(o.DropProof()).Or(d.save("restore its record from state"))
	})
}
