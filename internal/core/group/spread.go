package group

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Spread is where the other members of a group are, by failure domain.
type Spread struct {
	member step.Member
	// placed counts the members that keep their hosts. arriving has those that have bound one and may yet let go of it.
	placed   map[string]int
	arriving map[string][]Peer
}

// SpreadOf counts the other members of m's group. own is m's node, or nil. Set settled once the applies of the arriving
// members have ended, to count those members as placed.
func SpreadOf(m step.Member, own *node.Node, fleet []*node.Node, settled bool) Spread {
	s := Spread{member: m, placed: map[string]int{}, arriving: map[string][]Peer{}}
	if m.Group.SpreadBy == "" {
		return s
	}
	for _, peer := range Members(m, own, fleet) {
		switch domain, labelled := s.domain(peer.Node); {
		case !labelled:
		case peer.Node.BoundClaim().Tentative && !settled:
			s.arriving[domain] = append(s.arriving[domain], peer)
		default:
			s.placed[domain]++
		}
	}
	return s
}

func (s Spread) domain(n *node.Node) (string, bool) {
	domain, labelled := n.HostRecord().Labels[s.member.Group.SpreadBy]
	return domain, labelled
}

// Objection says why a new member may not take the host, in words that follow a count of hosts, or is empty.
func (s Spread) Objection(n *node.Node) string {
	group := s.member.Group
	switch domain, labelled := s.domain(n); {
	case group.SpreadBy == "":
	case !labelled:
		return "lack " + group.SpreadBy
	case group.MaxPerDomain > 0 && s.placed[domain] >= group.MaxPerDomain:
		return fmt.Sprintf("in %s=%s, which is full", group.SpreadBy, domain)
	}
	return ""
}

// Load is how many members the host's domain has.
func (s Spread) Load(n *node.Node) int {
	domain, _ := s.domain(n)
	return s.placed[domain]
}

// Rivals are the members that are arriving in the host's domain.
func (s Spread) Rivals(n *node.Node) []Peer {
	domain, _ := s.domain(n)
	return s.arriving[domain]
}

// Arriving are the members that have bound a host and not yet confirmed it.
func (s Spread) Arriving() []Peer {
	var peers []Peer
	for _, domain := range slices.Sorted(maps.Keys(s.arriving)) {
		peers = append(peers, s.arriving[domain]...)
	}
	return peers
}

// String counts the members by domain, or is empty.
func (s Spread) String() string {
	if len(s.placed) == 0 {
		return ""
	}
	var counts []string
	for _, domain := range slices.Sorted(maps.Keys(s.placed)) {
		counts = append(counts, fmt.Sprintf("%d in %s", s.placed[domain], domain))
	}
	group := s.member.Group
	text := fmt.Sprintf("Group %s has these members by %s: %s", group.Name, group.SpreadBy, strings.Join(counts, ", "))
	if group.MaxPerDomain > 0 {
		text += fmt.Sprintf("; max_per_domain is %d", group.MaxPerDomain)
	}
	return text
}

// Imbalance says why the node is a poor place for the member, or is empty. pool has the hosts that match the member's
// selector, whether or not they are free.
func Imbalance(m step.Member, n *node.Node, fleet, pool []*node.Node) string {
	s := SpreadOf(m, n, fleet, false)
	domain, labelled := s.domain(n)
	if m.Group.SpreadBy == "" {
		return ""
	} else if !labelled {
		return fmt.Sprintf("Host %s has no label %s, so the member counts for no domain.", n.Label(), m.Group.SpreadBy)
	}
	emptier := slices.ContainsFunc(pool, func(other *node.Node) bool {
		_, labelled := s.domain(other)
		return labelled && s.Load(other) < s.Load(n)
	})
	if s.Objection(n) == "" && !emptier {
		return ""
	}
	s.placed[domain]++
	return fmt.Sprintf("Its host %s is in %s. %s.", n.Label(), domain, s)
}
