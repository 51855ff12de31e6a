package networkdata

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// network is one address of an interface. Its subnet is zero unless the address is fixed.
type network struct {
	spec.Network
	subnet netip.Prefix
}

func (i Interface) networks() []network {
	var networks []network
	for _, address := range i.Addresses {
		networks = append(networks, network{spec.FixedNetwork(address), address})
	}
	if i.DHCP4 {
		networks = append(networks, network{Network: spec.Network{Type: "ipv4_dhcp"}})
	}
	if i.DHCP6 {
		networks = append(networks, network{Network: spec.Network{Type: "ipv6_dhcp"}})
	}
	if i.SLAAC {
		networks = append(networks, network{Network: spec.Network{Type: "ipv6_slaac"}})
	}
	return networks
}

// reaches allows any gateway where the subnet is not known, or has no room for one.
func (n network) reaches(gateway netip.Addr) bool {
	return strings.HasPrefix(n.Type, spec.Family(gateway)) &&
		(!n.subnet.IsValid() || n.subnet.Contains(gateway) || n.subnet.IsSingleIP() || gateway.IsLinkLocalUnicast())
}

// leavesToHost reports whether only one of the host's addresses can carry the route.
func (i Interface) leavesToHost(r Route) bool {
	return len(i.HostAddresses) > 0 && (!r.Via.IsValid() || !slices.ContainsFunc(i.networks(), func(n network) bool { return n.reaches(r.Via) }))
}

func (i Interface) hostRoutes() (routes []spec.HostRoute) {
	for _, r := range i.Routes {
		if i.leavesToHost(r) {
			routes = append(routes, spec.HostRoute(r))
		}
	}
	return routes
}

func (b *builder) addNetworks(i Interface) error {
	for _, name := range i.HostAddresses {
		if err := b.take(i.At+".host_address", fmt.Sprintf("the host's address %q", name)); err != nil {
			return err
		}
	}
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
		if i.leavesToHost(r) {
			continue
		} else if !r.Via.IsValid() {
			return fmt.Errorf("%s.routes[%d].via: a value is required, unless the interface has a host_address", i.At, n)
		}
		if !r.To.IsValid() {
			r.To = netip.PrefixFrom(r.Via, 0).Masked()
		}
		through := slices.IndexFunc(networks, func(candidate network) bool { return candidate.reaches(r.Via) })
		static := slices.IndexFunc(networks, func(candidate network) bool { return candidate.Type == spec.Family(r.Via) })
		switch {
		case spec.Family(r.To.Addr()) != spec.Family(r.Via):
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
		networks[through].Routes = append(networks[through].Routes, spec.NewRoute(r.To, r.Via, r.Metric))
	}
	for _, network := range networks {
		network.ID = fmt.Sprintf("network%d", len(b.Networks))
		network.NetworkID, network.Link = network.ID, i.Name
		b.Networks = append(b.Networks, network)
	}
	return nil
}
