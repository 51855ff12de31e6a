package group

import (
	"cmp"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Standing is one group as Ironic alone shows it. No check is run for it, and no configuration is read.
type Standing struct {
	Namespace, Name string
	// Project is that of the members' credentials, if they are a project's.
	Project string
	// Budget is the lowest max_unavailable among the members.
	Budget  int
	Members []Peer
}

// Down lists the members that use up a place in the budget.
func (s Standing) Down() []Peer {
	return slices.DeleteFunc(slices.Clone(s.Members), func(p Peer) bool { return !p.countsAsDown() })
}

// Census finds every group in the fleet, and gives it the roster that one of its members would get in an apply.
func Census(fleet []*node.Node) []Standing {
	type identity struct{ project, namespace, name string }
	var (
		groups []Standing
		// unrecorded are the nodes that can belong to a group with no claim's record to say so.
		unrecorded []*node.Node
		recorded   = map[identity][]*node.Node{}
	)
	for _, n := range fleet {
		if record := n.BoundClaim(); record.Rollout.Group.Name != "" {
			id := identity{record.Project, record.ID.Namespace, record.Rollout.Group.Name}
			recorded[id] = append(recorded[id], n)
		} else if n.IsKept() || n.Custody() == node.Parked {
			unrecorded = append(unrecorded, n)
		}
	}
	for id, nodes := range recorded {
		first := nodes[0].BoundClaim()
		standing := Standing{Namespace: id.namespace, Name: id.name, Project: id.project, Budget: first.Rollout.Group.MaxUnavailable}
		for _, n := range nodes {
			standing.Budget = min(standing.Budget, n.BoundClaim().Rollout.Group.MaxUnavailable)
		}
		others := Roster(step.Member{ID: first.ID, Rollout: first.Rollout}, nodes[0], slices.Concat(nodes, unrecorded), nil)
		standing.Members = sorted(append(others, Peer{ID: first.ID, Node: nodes[0]}))
		groups = append(groups, standing)
	}
	slices.SortFunc(groups, func(a, b Standing) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Project, b.Project))
	})
	return groups
}
