package host

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// NewAddresses is the search that must come before the host declares an IP address. n is nil for a host with no node. An
// address that the host has already is left out, so that a duplicate from elsewhere holds up no other change.
func (h Spec) NewAddresses(n *node.Node) step.FindAddresses {
	declared := h.Addresses.IPs().List()
	if n == nil || n.Host == nil {
		n = &node.Node{Host: h.Prior} // Ironic has lost the record, which comes back as it was
	}
	return step.FindAddresses{IPs: slices.DeleteFunc(slices.Clone(declared), n.Declares), ReserveFor: h.ID.NodeName(), Declares: declared}
}

// checkAddressesAreFree refuses an IP address that another node has. The same apply may be about to take it from a host of
// the same manager, so that gets some time.
func (d decision) checkAddressesAreFree() step.Step {
	return d.IfAddressIsTaken(d.want.NewAddresses(d.Node), func(use step.AddressUse) step.Step {
		refusal := step.Refuse("take its addresses", use.String(), AddressAdvice(use))
		if use.BySystem || use.Node.HostRecord().Manager != d.want.Manager {
			return refusal
		}
		return contend.Outwait(d.Observed, "address", "wait for host "+use.Node.Label()+" to give up an address").Or(refusal)
	})
}

// AddressAdvice is for a host that asks for an address which another node has.
func AddressAdvice(use step.AddressUse) string {
	if use.BySystem {
		return "A system keeps its addresses until its next install. Choose another address, or have that host's claim reinstall or release it first."
	}
	return "Give one of the two hosts another address."
}
