package claim

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const moveStep = "move to its new namespace"

// admitMove is zero if the claim may take its host into the wanted namespace. Under a quota it requests the host for
// that namespace first, as a new claim does by its tentative binding.
func (d decision) admitMove() step.Step {
	n, namespace := d.Node, d.want.ID.Namespace
	switch {
	case namespace == d.record.ID.Namespace || !d.needsPolicy(n):
		return step.Step{}
	case d.Registry == nil:
		return step.Ask("read the deploy policies", step.ReadRegistry{Fresh: true})
	case !d.rights(n).Bind:
		return d.withdrawMove().Or(d.checkMove())
	case len(grantsOf(namespace, d.Registry, nil).limiting(n)) == 0:
		return step.Step{}
	case d.record.MovingTo == namespace:
		return d.defendRequest(d.withdrawMove())
	case d.Fleet == nil || !d.Fleet.Fresh:
		return step.Ask("count the namespace's hosts", step.ListFleet{Fresh: true})
	}
	if refusal := d.checkMove(); refusal.Failed() {
		return d.withdrawMove().Or(d.awaitQuota()).Or(refusal)
	}
	d.record.MovingTo = namespace
	return d.save("request its host for the new namespace")
}

// MovesToTenant reports whether the owner's claim becomes a tenant's, on a host that has had no full erase before its system.
func (c Spec) MovesToTenant(n *node.Node) bool {
	if c.RelationTo(n) != Bound || n.Installed() == nil || !n.HasAgent() || n.HandOverErase(true) != spec.CleanFull {
		return false
	}
	last := n.LastErase()
	erased := last != nil && last.CanProve() && last.Mode == spec.CleanFull
	return !erased && n.IsTenant(c.ID.Namespace) && !n.IsTenant(n.BoundClaim().ID.Namespace)
}

func (d decision) checkMove() step.Step {
	n := d.Node
	if host, _ := n.ID(); !d.rights(n).Bind {
		return step.Refuse(moveStep, fmt.Sprintf("no deploy policy in namespace %s admits %s to host %s", host.Namespace, d.want.ID.Namespace, host),
			"Ask the operator for a baremetal_host_deploy_policy that does, or undo the change of namespace.")
	}
	if full := d.grants().full(n); len(full) > 0 {
		return step.Refuse(moveStep, "its host would be over "+full.describe(n), "The claim keeps its host, in its old namespace. "+quotaAdvice)
	}
	return step.Step{}
}

// withdrawMove is zero unless the record requests the host for another namespace.
func (d decision) withdrawMove() step.Step {
	if d.record.MovingTo == "" {
		return step.Step{}
	}
	d.record.MovingTo = ""
	return d.save("withdraw its request to move")
}

// MoveObstacle says why the claim could not take its host into the wanted namespace as things stand, or is nil.
func (c Spec) MoveObstacle(n *node.Node, nodes []*node.Node, registry *spec.Registry) *step.Failure {
	d := decide(c, step.Observed{Node: n, Fleet: &step.Fleet{Nodes: nodes}, Registry: registry})
	if d.relation != Bound || d.record.ID.Namespace == c.ID.Namespace || !d.needsPolicy(n) {
		return nil
	}
	failure, _ := d.checkMove().Action.(*step.Failure)
	if failure != nil {
		failure.Object = c.Goal().Object
	}
	return failure
}
