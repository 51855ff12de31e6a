package ironic

import (
	"context"
	"net/netip"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// addressBook has the IP addresses that the hosts of this process are about to declare, which no listing shows yet.
type addressBook struct {
	// gate makes a search and its reservation one step.
	gate gate
	// reserved has, by node name, the addresses that were found free for a host.
	reserved map[string][]netip.Addr
	// wanted has, by UUID, the addresses that a host asks for in place of those in its record. Two hosts can then swap theirs.
	wanted map[string][]netip.Addr
}

// AddressUses answers the question for the given node, which is nil for a host that is not registered.
func (c *Client) AddressUses(ctx context.Context, q step.FindAddresses, self *node.Node) (*step.AddressUses, error) {
	// All hosts of an apply share one listing. Two operators can therefore declare one address at the same time, which the
	// claim's own question then finds, before any system gets it.
	maxAge := Recent
	if q.ReserveFor == "" && len(q.IPs) > 0 {
		maxAge = 0
	}
	nodes, err := c.Nodes(ctx, maxAge)
	if err != nil {
		return nil, err
	}
	book := &c.addresses
	if err := book.gate.enter(ctx); err != nil {
		return nil, err
	}
	defer book.gate.leave()
	if book.reserved == nil {
		book.reserved, book.wanted = map[string][]netip.Addr{}, map[string][]netip.Addr{}
	}
	if self != nil && q.ReserveFor != "" {
		book.wanted[self.UUID] = q.Declares
	}

	answer := &step.AddressUses{Of: q}
	for _, n := range nodes {
		if isSelf := self != nil && n.UUID == self.UUID || self == nil && n.Name == q.ReserveFor; isSelf || len(book.usesBy(n, q)) == 0 {
			continue
		}
		// The listing may be a minute old, which is too old to refuse on.
		current, err := c.Node(ctx, n.UUID)
		if err != nil {
			return nil, err
		}
		answer.Uses = append(answer.Uses, book.usesBy(current, q)...)
	}
	if q.ReserveFor != "" {
		answer.Uses = append(answer.Uses, book.reservations(q)...)
		if len(answer.Uses) == 0 {
			book.reserved[q.ReserveFor] = q.IPs
		}
	}
	return answer, nil
}

func (b *addressBook) usesBy(n *node.Node, q step.FindAddresses) (uses []step.AddressUse) {
	if n == nil {
		return nil
	}
	inUse := n.IPsInUse()
	wanted, changes := b.wanted[n.UUID]
	for _, ip := range q.IPs {
		givesUp := q.ReserveFor != "" && changes && !slices.Contains(wanted, ip)
		if declared := n.Declares(ip) && !givesUp; declared || slices.Contains(inUse, ip) {
			uses = append(uses, step.AddressUse{IP: ip, Node: n, BySystem: !declared})
		}
	}
	for _, ip := range q.WrittenOut {
		if declared := n.Declares(ip); declared || n.SystemHasHostAddress(ip) {
			uses = append(uses, step.AddressUse{IP: ip, Node: n, BySystem: !declared})
		}
	}
	return uses
}

// reservations are the addresses of the question that other hosts of this process have reserved.
func (b *addressBook) reservations(q step.FindAddresses) (uses []step.AddressUse) {
	for name, reserved := range b.reserved {
		for _, ip := range q.IPs {
			if name != q.ReserveFor && slices.Contains(reserved, ip) {
				uses = append(uses, step.AddressUse{IP: ip, Node: &node.Node{Name: name}})
			}
		}
	}
	slices.SortFunc(uses, func(a, b step.AddressUse) int { return a.IP.Compare(b.IP) })
	return uses
}
