package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// This file puts a host's addresses into network data that names them.

// These keys stand in a link of network data until the host is known. They are no part of OpenStack's format.
const (
	// hostAddressKey has the name of one of the host's addresses, or a list of names.
	hostAddressKey = "host_address"
	// hostRoutesKey has a list of HostRoute.
	hostRoutesKey = "host_routes"
)

// HostRoute is a route through one of a link's host addresses.
type HostRoute struct {
	// To is zero for a default route.
	To netip.Prefix `json:"to,omitzero"`
	// Via is zero for the gateway of the host's address.
	Via    netip.Addr `json:"via,omitzero"`
	Metric int        `json:"metric,omitempty"`
}

// Network is one address of an interface, fixed or assigned, in OpenStack's format.
type Network struct {
	ID        string     `json:"id"`
	NetworkID string     `json:"network_id"`
	Link      string     `json:"link"`
	Type      string     `json:"type"`
	Address   netip.Addr `json:"ip_address,omitzero"`
	Netmask   netip.Addr `json:"netmask,omitzero"`
	Gateway   netip.Addr `json:"gateway,omitzero"`
	Routes    []Route    `json:"routes,omitempty"`
}

// Route is a route of a Network.
type Route struct {
	Network netip.Addr `json:"network"`
	Netmask netip.Addr `json:"netmask"`
	Gateway netip.Addr `json:"gateway"`
	Metric  int        `json:"metric,omitempty"`
}

// Family is "ipv4" or "ipv6".
func Family(address netip.Addr) string {
	if address.Is4() {
		return "ipv4"
	}
	return "ipv6"
}

// FixedNetwork is the network of a fixed address, with no ids yet.
func FixedNetwork(address netip.Prefix) Network {
	return Network{Type: Family(address.Addr()), Address: address.Addr(), Netmask: netmask(address)}
}

// NewRoute is a default route if to is zero.
func NewRoute(to netip.Prefix, via netip.Addr, metric int) Route {
	to = cmp.Or(to, netip.PrefixFrom(via, 0).Masked())
	return Route{to.Addr(), netmask(to), via, metric}
}

func netmask(prefix netip.Prefix) netip.Addr {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()))
	return mask
}

// hostAddressesOf reads the two keys of a link.
func hostAddressesOf(link Document) (names []string, routes []HostRoute, err error) {
	if name := link.Text(hostAddressKey); name != "" {
		names = []string{name}
	} else if raw := link[hostAddressKey]; raw != nil && json.Unmarshal(raw, &names) != nil {
		return nil, nil, errors.New("host_address must be the name of one of the host's addresses, or a list of names")
	}
	for i := range names {
		if names[i], err = ParseAddressName(names[i]); err != nil {
			return nil, nil, err
		}
	}
	if raw := link[hostRoutesKey]; raw != nil && (json.Unmarshal(raw, &routes) != nil || len(names) == 0) {
		return nil, nil, errors.New("host_routes must be a list of objects with to, via and metric, beside a host_address")
	}
	return names, routes, nil
}

// CheckHostAddresses is for network data that was written without the network_data function.
func (d Document) CheckHostAddresses() error {
	var used []string
	for i, link := range d.linksWithHostAddresses() {
		names, _, err := hostAddressesOf(link)
		if err != nil {
			return fmt.Errorf("in links[%d], %w", i, err)
		}
		for _, name := range names {
			if slices.Contains(used, name) {
				return fmt.Errorf("in links[%d], the host's address %q is used a second time", i, name)
			}
			used = append(used, name)
		}
	}
	return nil
}

// linksWithHostAddresses is all links, or none if none names an address. That spares parsing most network data.
func (d Document) linksWithHostAddresses() []Document {
	if !bytes.Contains(d["links"], []byte(hostAddressKey)) && !bytes.Contains(d["links"], []byte(hostRoutesKey)) {
		return nil
	}
	_, links := d.links()
	return links
}

// AddressNames lists the host's addresses that the network data names.
func (d Document) AddressNames() (all []string) {
	for _, link := range d.linksWithHostAddresses() {
		names, _, _ := hostAddressesOf(link) // validation has reported any error
		all = append(all, names...)
	}
	return all
}

// WithAddresses returns the network data with a network for each address that a link names.
//
// A machine has one default route for each family. So an address's gateway becomes that route only if the network data has
// none of its own, and no earlier address has a gateway.
func (d Document) WithAddresses(addresses HostAddresses) (Document, *InterfaceMismatch) {
	if len(d.AddressNames()) == 0 {
		return d, nil
	}
	if name := addresses.IPs().Lacking(d.AddressNames()); name != "" {
		return nil, LackOfAddress(name, addresses)
	}
	var networks []json.RawMessage
	_ = json.Unmarshal(d["networks"], &networks) // it may be absent
	routed := d.defaultRoutes()
	var added []Network
	var gateways []netip.Addr
	for _, link := range d.linksWithHostAddresses() {
		names, routes, _ := hostAddressesOf(link) // validation has reported any error
		first := len(added)
		for _, name := range names {
			network := FixedNetwork(addresses[name].Address)
			network.ID, network.NetworkID, network.Link = "host-"+name, "host-"+name, link.Text("id")
			added, gateways = append(added, network), append(gateways, addresses[name].Gateway)
		}
		for _, route := range routes {
			through := slices.IndexFunc(names, func(name string) bool { return addresses[name].carries(route) })
			if through < 0 {
				return nil, route.mismatch(names)
			}
			via, network := cmp.Or(route.Via, addresses[names[through]].Gateway), &added[first+through]
			network.Routes = append(network.Routes, NewRoute(route.To, via, route.Metric))
			routed[Family(via)] = routed[Family(via)] || route.To.Bits() <= 0
		}
	}
	for i, network := range added {
		if gateway := gateways[i]; gateway.IsValid() && !routed[Family(gateway)] {
			network.Routes, routed[Family(gateway)] = append(network.Routes, NewRoute(netip.Prefix{}, gateway, 0)), true
		}
		networks = append(networks, Encode(network))
	}
	d = d.withLinks(func(link Document) {
		delete(link, hostAddressKey)
		delete(link, hostRoutesKey)
	})
	d["networks"] = Encode(networks)
	return d, nil
}

// LackOfAddress is the mismatch of a host that has no address of that name.
func LackOfAddress(name string, addresses HostAddresses) *InterfaceMismatch {
	return &InterfaceMismatch{
		"with no address " + name,
		fmt.Sprintf("the host has no address %q; its operator has declared %s", name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(addresses)), ", "), "none")),
	}
}

// carries reports whether the route can leave by this address.
func (a HostAddress) carries(route HostRoute) bool {
	via := cmp.Or(route.Via, a.Gateway)
	return via.IsValid() && a.reaches(via) && (!route.To.IsValid() || route.To.Addr().Is4() == via.Is4())
}

func (r HostRoute) mismatch(names []string) *InterfaceMismatch {
	address, lack := strings.Join(names, " or "), "no gateway for the default route"
	if r.Via.IsValid() {
		lack = "no subnet with the gateway " + r.Via.String()
	} else if r.To.IsValid() {
		lack = "no gateway for the route to " + r.To.String()
	}
	return &InterfaceMismatch{"on which " + address + " has " + lack, "the host's address " + address + " has " + lack}
}

// looseNetwork is a network as users write one, where an address may have a prefix length.
type looseNetwork struct {
	Address string `json:"ip_address"`
	Gateway string `json:"gateway"`
	Routes  []struct {
		Network string `json:"network"`
	} `json:"routes"`
}

func (d Document) networks() (networks []looseNetwork) {
	_ = json.Unmarshal(d["networks"], &networks) // the entries that can be read are kept
	return networks
}

func looseIP(text string) netip.Addr {
	host, _, _ := strings.Cut(text, "/")
	ip, _ := netip.ParseAddr(host) // other text gives the zero address
	return ip
}

// defaultRoutes tells for which families the network data has a default route.
func (d Document) defaultRoutes() map[string]bool {
	routed := map[string]bool{}
	for _, network := range d.networks() {
		if gateway := looseIP(network.Gateway); gateway.IsValid() {
			routed[Family(gateway)] = true
		}
		for _, route := range network.Routes {
			if to := looseIP(route.Network); to.IsUnspecified() {
				routed[Family(to)] = true
			}
		}
	}
	return routed
}

// FixedIPs lists the addresses that the network data writes out.
func (d Document) FixedIPs() (ips []netip.Addr) {
	for _, network := range d.networks() {
		if ip := looseIP(network.Address); ip.IsValid() {
			ips = append(ips, ip)
		}
	}
	return ips
}
