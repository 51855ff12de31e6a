package step

import (
	"fmt"
	"net/netip"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// FindAddresses fills AddressUses with the other nodes that have one of these IP addresses.
type FindAddresses struct {
	question
	IPs []netip.Addr
	// WrittenOut are addresses that a claim's network data spells out. They clash only with an address that was given to a
	// host. Two claims may write out the same one, as on networks that are not connected.
	WrittenOut []netip.Addr
	// ReserveFor is the node name of a host that is about to be given the addresses, and Declares is all that it will then have.
	// The other runs of this process count those from now on, in place of the ones in its record. Without ReserveFor the
	// question is a claim's, and is answered from a fresh listing.
	ReserveFor string
	Declares   []netip.Addr
}

// AddressUses answers FindAddresses.
type AddressUses struct {
	Of   FindAddresses
	Uses []AddressUse
}

// AddressUse is another node's hold on an address. A host that has only reserved it is a node with nothing but a name.
type AddressUse struct {
	IP   netip.Addr
	Node *node.Node
	// BySystem says that a system on that node has the address, whatever its host declares.
	BySystem bool
}

func (u AddressUse) String() string {
	if !u.BySystem {
		return fmt.Sprintf("host %s has the address %s", u.Node.Label(), u.IP)
	}
	return fmt.Sprintf("the system on host %s has the address %s", u.Node.Label(), u.IP)
}

// IfAddressIsTaken decides on the first use of one of the addresses, and is zero if there is none.
func (o Observed) IfAddressIsTaken(q FindAddresses, decide func(AddressUse) Step) Step {
	switch {
	case len(q.IPs) == 0 && len(q.WrittenOut) == 0:
		return Step{}
	case o.AddressUses == nil || !spec.Same(o.AddressUses.Of, q):
		return Ask("look for other hosts with its addresses", q)
	case len(o.AddressUses.Uses) == 0:
		return Step{}
	}
	return decide(o.AddressUses.Uses[0])
}
