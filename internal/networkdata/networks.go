package networkdata

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// network is one address of an interface, fixed or assigned.
type network struct {
	ID        string     `json:"id"`
	NetworkID string     `json:"network_id"`
	Link      string     `json:"link"`
	Type      string     `json:"type"`
	Address   netip.Addr `json:"ip_address,omitzero"`
	Netmask   netip.Addr `json:"netmask,omitzero"`
	Gateway   netip.Addr `json:"gateway,omitzero"`
	Routes    []route    `json:"routes,omitempty"`
	subnet    netip.Prefix
}

type route struct {
	Network netip.Addr `json:"network"`
	Netmask netip.Addr `json:"netmask"`
	Gateway netip.Addr `json:"gateway"`
	Metric  int        `json:"metric,omitempty"`
}

func family(address netip.Addr) string {
	if address.Is4() {
		return "ipv4"
	}
	return "ipv6"
}

func netmask(prefix netip.Prefix) netip.Addr {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()))
	return mask
}

func (i Interface) networks() []network {
	var networks []network
	for _, address := range i.Addresses {
		networks = append(networks, network{Type: family(address.Addr()), Address: address.Addr(), Netmask: netmask(address), subnet: address})
	}
	if i.DHCP4 {
		networks = append(networks, network{Type: "ipv4_dhcp"})
	}
	if i.DHCP6 {
		networks = append(networks, network{Type: "ipv6_dhcp"})
	}
	if i.SLAAC {
		networks = append(networks, network{Type: "ipv6_slaac"})
	}
	return networks
}

// reaches allows any gateway where the subnet is not known, or has no room for one.
func (n network) reaches(gateway netip.Addr) bool {
	return strings.HasPrefix(n.Type, family(gateway)) &&
		(!n.subnet.IsValid() || n.subnet.Contains(gateway) || n.subnet.IsSingleIP() || gateway.IsLinkLocalUnicast())
}

func (b *builder) addNetworks(i Interface) error {
	for n, address := range i.Addresses {
		if address.Addr().Is4() && address.Bits() < 31 && address == address.Masked() {
			return fmt.Errorf("%s.addresses[%d]: %s is the subnet itself; give the interface's address in it", i.At, n, address)
		}
		if address.Addr().IsLinkLocalUnicast() {
			continue // each interface may have the same one
		}
		if err := b.take(fmt.Sprintf("%s.addresses[%d]", i.At, n), address.Addr().String()); err != nil {
			return err
		}
	}
	networks := i.networks()
	for n, r := range i.Routes {
		if !r.To.IsValid() {
			r.To = netip.PrefixFrom(r.Via, 0).Masked()
		}
		through := slices.IndexFunc(networks, func(candidate network) bool { return candidate.reaches(r.Via) })
		static := slices.IndexFunc(networks, func(candidate network) bool { return candidate.Type == family(r.Via) })
		switch {
		case family(r.To.Addr()) != family(r.Via):
			return fmt.Errorf("%s.routes[%d]: one of %s and %s is IPv4, and the other IPv6", i.At, n, r.To, r.Via)
		case slices.ContainsFunc(i.Addresses, func(own netip.Prefix) bool { return own.Addr() == r.Via }):
			return fmt.Errorf("%s.routes[%d].via: %s is the address of %q itself, not of a gateway", i.At, n, r.Via, i.Name)
		case through < 0 && static >= 0 && r.To.Bits() == 0 && r.Metric == 0 && !networks[static].Gateway.IsValid():
			// cloud-init marks a network's gateway as on-link, and never that of a route.
			networks[static].Gateway = r.Via
			continue
		case through < 0:
			return fmt.Errorf("%s.routes[%d].via: %s is in none of the subnets of %q", i.At, n, r.Via, i.Name)
		}
		networks[through].Routes = append(networks[through].Routes, route{r.To.Addr(), netmask(r.To), r.Via, r.Metric})
	}
	for _, network := range networks {
		network.ID = fmt.Sprintf("network%d", len(b.Networks))
		network.NetworkID, network.Link = network.ID, i.Name
		b.Networks = append(b.Networks, network)
	}
	return nil
}
