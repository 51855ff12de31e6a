package node

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// IPs lists the addresses that the install has given its system.
func (i *Install) IPs() []netip.Addr {
	if i == nil {
		return nil
	}
	return slices.Concat(i.Addresses.IPs().List(), i.FixedIPs)
}

// SystemAddresses are the host's addresses as its claim's system has them. A change of an address waits for the next install,
// and so does a new one, unless the system's network data has it written out. If nothing is installed, or the install's
// addresses are not known, they are the host's present ones.
func (n *Node) SystemAddresses() spec.NamedIPs {
	declared, install := n.HostRecord().Addresses.IPs(), n.Installed()
	if install == nil || install.Inputs == nil {
		return declared
	}
	installed := spec.NamedIPs{}
	maps.Copy(installed, install.Addresses.IPs())
	for name, ip := range declared {
		if slices.Contains(install.IPs(), ip) && !installed[name].IsValid() {
			installed[name] = ip
		}
	}
	return installed
}

// WaitingAddresses names the host's addresses that have changed since the install, in order.
func (n *Node) WaitingAddresses() (names []string) {
	declared, install := n.HostRecord().Addresses, n.Installed()
	if install == nil || install.Inputs == nil {
		return nil
	}
	for name, installed := range install.Addresses {
		if declared[name] != installed {
			names = append(names, name)
		}
	}
	for name, address := range declared {
		if _, had := install.Addresses[name]; !had && !slices.Contains(install.IPs(), address.Address.Addr()) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Declares reports whether the address is one of the host's.
func (n *Node) Declares(ip netip.Addr) bool {
	if n.Host != nil {
		for _, address := range n.Host.Addresses {
			if address.Address.Addr() == ip {
				return true
			}
		}
	}
	return false
}

// SystemHasHostAddress reports whether the machine's system has the address from its host, which may have another by now.
func (n *Node) SystemHasHostAddress(ip netip.Addr) bool {
	return n.Claim != nil && slices.ContainsFunc([]*Install{n.Claim.Installed, n.Claim.Pending}, func(install *Install) bool {
		return install != nil && slices.Contains(install.Addresses.IPs().List(), ip)
	})
}

// IPsInUse lists the addresses that a system on the machine has, or is being given. The record of a claim that has abandoned
// the host counts too.
func (n *Node) IPsInUse() []netip.Addr {
	switch {
	case n.Claim != nil:
		return slices.Concat(n.Claim.Installed.IPs(), n.Claim.Pending.IPs())
	case n.Host != nil && n.Host.Parked == ParkedAfterLoss && !n.HasTrait(ReclaimedTrait):
		return n.Host.FormerIPs
	}
	return nil
}
