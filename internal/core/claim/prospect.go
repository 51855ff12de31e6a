package claim

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Prospect is what a plan can tell about a claim that has no host yet.
type Prospect struct {
	// Namesake is the host that a finished claim of the same name is bound to.
	Namesake *node.Node
	// Unfinished is the host that a create of the same name has bound and not finished with.
	Unfinished *node.Node
	// Only is the host that the claim will take, if its selector leaves no choice.
	Only *node.Node
	// Likely is the host that the claim would take now, unless another is on its way.
	Likely *node.Node
	// Strays are the hosts of unfinished creates by the same manager in the same namespace, under other names.
	Strays []*node.Node
	// Shortage says why no host fits, if none does.
	Shortage *step.Failure
	// Surveyed says that the claim will choose a host. Suitable has the node names of those that are free, or soon will be.
	Surveyed bool
	Suitable []string
	// Candidates are those hosts.
	Candidates []*node.Node
	// Room is what the quotas on those hosts leave.
	Room Room
}

// ProspectInPool is Prospect for a partial listing (see step.Fleet). It also reports whether that listing was enough.
// If not, the caller must list the whole fleet and use Prospect.
func (c Spec) ProspectInPool(nodes []*node.Node, registry *spec.Registry) (Prospect, bool) {
	d := decision{want: c, Observed: step.Observed{Registry: registry}}
	if d.countsConsumers() || slices.ContainsFunc(nodes, func(n *node.Node) bool { return n.HasBinding(c.ID.Binding()) }) {
		return Prospect{}, false
	}
	prospect := c.Prospect(nodes, registry)
	return prospect, len(prospect.Candidates) > 0
}

// Prospect predicts which host the claim would get, by the rules that its create uses.
func (c Spec) Prospect(nodes []*node.Node, registry *spec.Registry) Prospect {
	d := decision{want: c, Observed: step.Observed{Fleet: &step.Fleet{Nodes: nodes}, Registry: registry}}
	if i := slices.IndexFunc(nodes, func(n *node.Node) bool { return n.Consumer() == c.ID.String() && !n.OfAnotherProject() }); i >= 0 {
		if nodes[i].BoundClaim().Unfinished {
			return Prospect{Unfinished: nodes[i]}
		}
		return Prospect{Namesake: nodes[i]}
	}
	s := d.survey()
	prospect := Prospect{Strays: slices.DeleteFunc(slices.Clone(nodes), func(n *node.Node) bool {
		other := n.BoundClaim()
		return !other.Unfinished || n.OfAnotherProject() || other.Manager != c.Manager || other.ID.Namespace != c.ID.Namespace
	})}
	prospect.Candidates = slices.Concat(s.free, s.coming)
	prospect.Surveyed, prospect.Room = true, d.room(prospect.Candidates)
	for _, n := range prospect.Candidates {
		prospect.Suitable = append(prospect.Suitable, n.Name)
	}
	if s.best == nil && len(s.coming) == 0 {
		prospect.Shortage = &step.Failure{Reason: s.String(), Advice: s.advice(d)}
	}
	if len(s.coming) == 0 {
		prospect.Likely = s.best
	}
	// A name with no namespace is not certain: a host of that name in another namespace may be free by the time of the apply.
	if c.Selector.Name != "" && c.Selector.Namespace != "" {
		prospect.Only = s.best
	}
	return prospect
}
