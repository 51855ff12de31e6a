package claim

import (
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Members that are created together all see the same empty domains. So each binds tentatively, lists the hosts again, and
// keeps its host only if that is still the best place and no other member is arriving in the same domain.

// spread is where the other members are. own is the claim's host, if it has one.
func (d decision) spread(own *node.Node) group.Spread {
	if d.Fleet == nil {
		return group.SpreadOf(d.want.Member(), own, nil, false)
	}
	spread := group.SpreadOf(d.want.Member(), own, d.Fleet.Nodes, false)
	if len(spread.Arriving()) > 0 && d.awaitArrivals(spread).Action == nil {
		return group.SpreadOf(d.want.Member(), own, d.Fleet.Nodes, true)
	}
	return spread
}

func (d decision) awaitArrivals(spread group.Spread) step.Step {
	var revisions []string
	for _, peer := range spread.Arriving() {
		revisions = append(revisions, peer.Node.UUID+peer.Node.Revisions.Claim.ID)
	}
	return contend.Outwait(d.Observed, step.Key(spec.Digest(revisions)), "wait for other members to take their hosts")
}

// placementSurvey judges the hosts as if no arriving member had bound one, since each may let go again.
func (d decision) placementSurvey(own *node.Node, spread group.Spread) survey {
	nodes, arriving := slices.Clone(d.Fleet.Nodes), spread.Arriving()
	for i, n := range nodes {
		if own != nil && n.UUID == own.UUID || slices.ContainsFunc(arriving, func(p group.Peer) bool { return p.Node == n }) {
			nodes[i] = step.Accepted(n, unbinding)
		}
	}
	return d.surveyOf(nodes, spread)
}

// awaitRoom keeps a member from binding while the best domain is being taken by another.
func (d decision) awaitRoom() step.Step {
	spread := d.spread(nil)
	if len(spread.Arriving()) == 0 {
		return step.Step{}
	}
	if best := d.placementSurvey(nil, spread).best; best != nil && len(spread.Rivals(best)) > 0 {
		return d.awaitArrivals(spread)
	}
	return step.Step{}
}

// confirmPlace lets go of a tentative binding that would spoil the group's spread. If two members arrive in one domain,
// contend.Precedes decides by their hosts which one stays.
func (d decision) confirmPlace() step.Step {
	switch {
	case d.want.Rollout.Group.SpreadBy == "":
		return step.Step{}
	case d.Fleet == nil || !d.Fleet.Fresh:
		return step.Ask("list the hosts", step.ListFleet{Fresh: true})
	case d.Registry == nil && slices.ContainsFunc(d.Fleet.Nodes, d.needsPolicy):
		return step.Ask("read the deploy policies", step.ReadRegistry{})
	}
	n, spread := d.Node, d.spread(d.Node)
	best, rivals := d.placementSurvey(n, spread).best, spread.Rivals(n)
	if spread.Objection(n) != "" || best != nil && d.fitness(best, spread) < d.fitness(n, spread) ||
		slices.ContainsFunc(rivals, func(p group.Peer) bool { return contend.Precedes(p.Node.UUID, n.UUID) }) {
		return step.Do("let go of a host in a crowded domain", unbinding)
	}
	if len(rivals) > 0 {
		return d.awaitArrivals(spread)
	}
	return step.Step{}
}

// Misplacement says how the claim's host falls short of its failure_domain or its group's spread. It has one entry for each problem.
func (c Spec) Misplacement(n *node.Node, fleet []*node.Node) (problems []string) {
	if domain := n.HostRecord().Labels[spec.FailureDomainLabel]; c.FailureDomain != "" && domain != c.FailureDomain {
		problems = append(problems, fmt.Sprintf("Its host %s is not in failure_domain %q, where no fitting host was free.", n.Label(), c.FailureDomain))
	}
	own, _ := n.ID()
	pool := slices.DeleteFunc(slices.Clone(fleet), func(other *node.Node) bool {
		id, _ := other.ID()
		return id.Namespace != own.Namespace || mismatch(c.Selector, id, other) != ""
	})
	if imbalance := group.Imbalance(c.Member(), n, fleet, pool); imbalance != "" {
		problems = append(problems, imbalance)
	}
	return problems
}
