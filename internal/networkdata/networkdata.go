// Package networkdata writes OpenStack's network_data.json, which cloud-init and Ironic's ramdisk read, from a
// description of a machine's interfaces.
package networkdata

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Config is a machine's network.
type Config struct {
	Links      []Interface
	Bonds      []Bond
	VLANs      []VLAN
	DNSServers []netip.Addr
}

// Interface is what links, bonds and VLANs have in common.
type Interface struct {
	// At names the interface in errors: "links[0]".
	At   string
	Name string
	// A link needs MAC or HostInterface, which names an interface of whichever host a claim takes. A bond or VLAN
	// defaults to what its first link has.
	MAC, HostInterface string
	MTU                int
	Addresses          []netip.Prefix
	// HostAddresses are names of addresses of whichever host a claim takes.
	HostAddresses       []string
	DHCP4, DHCP6, SLAAC bool
	Routes              []Route
}

// Bond joins links.
type Bond struct {
	Interface
	Links      []string
	Mode       string
	HashPolicy string
	MIIMon     int
	LACPRate   string
}

// VLAN is a tagged interface on a link or bond. Its name defaults to "link.id".
type VLAN struct {
	Interface
	Link string
	ID   int
}

// Route is a default route if To is zero. If Via is zero, it goes through the gateway of a host's address.
type Route struct {
	To     netip.Prefix
	Via    netip.Addr
	Metric int
}

type document struct {
	Links    []link    `json:"links"`
	Networks []network `json:"networks"`
	Services []service `json:"services"`
}

type link struct {
	ID         string   `json:"id"`
	Type       string   `json:"type"`
	MAC        string   `json:"ethernet_mac_address,omitempty"`
	MTU        int      `json:"mtu,omitempty"`
	BondLinks  []string `json:"bond_links,omitempty"`
	BondMode   string   `json:"bond_mode,omitempty"`
	HashPolicy string   `json:"bond_xmit_hash_policy,omitempty"`
	MIIMon     int      `json:"bond_miimon,omitempty"`
	LACPRate   string   `json:"bond_lacp_rate,omitempty"`
	VLANLink   string   `json:"vlan_link,omitempty"`
	VLANID     int      `json:"vlan_id,omitempty"`
	VLANMAC    string   `json:"vlan_mac_address,omitempty"`
	// These are no part of OpenStack's format. A claim puts a MAC address and networks in their place.
	HostInterface string           `json:"host_interface,omitempty"`
	HostAddresses []string         `json:"host_address,omitempty"`
	HostRoutes    []spec.HostRoute `json:"host_routes,omitempty"`
}

type service struct {
	Type    string     `json:"type"`
	Address netip.Addr `json:"address"`
}

const (
	physical = "phy"
	bonded   = "bond"
	tagged   = "vlan"
)

// JSON checks that the parts fit together, and returns the document.
func (c Config) JSON() (string, error) {
	b := builder{
		document: document{Links: []link{}, Networks: []network{}, Services: []service{}},
		named:    map[string]entry{}, taken: map[string]string{},
	}
	if err := cmp.Or(each(c.Links, b.addLink), each(c.Bonds, b.addBond), each(c.VLANs, b.addVLAN)); err != nil {
		return "", err
	}
	for _, address := range c.DNSServers {
		b.Services = append(b.Services, service{"dns", address})
	}
	encoded, err := json.Marshal(b.document)
	return string(encoded), err
}

func each[T any](items []T, add func(T) error) error {
	for _, item := range items {
		if err := add(item); err != nil {
			return err
		}
	}
	return nil
}

type builder struct {
	document
	named map[string]entry
	// taken says which interface has each thing that only one may have.
	taken map[string]string
}

type entry struct {
	Interface
	kind string
}

func (b *builder) take(at, thing string) error {
	if owner, taken := b.taken[thing]; taken {
		return fmt.Errorf("%s: %s is already used by %s", at, thing, owner)
	}
	b.taken[thing] = at
	return nil
}

func (b *builder) add(i Interface, l link) error {
	if err := b.take(i.At+".name", fmt.Sprintf("the name %q", i.Name)); err != nil {
		return err
	}
	l.ID, l.MTU, l.HostInterface = i.Name, i.MTU, i.HostInterface
	l.HostAddresses, l.HostRoutes = i.HostAddresses, i.hostRoutes()
	b.named[i.Name], b.Links = entry{i, l.Type}, append(b.Links, l)
	return b.addNetworks(i)
}

func (b *builder) addLink(i Interface) error {
	at, card := i.At+".mac_address", i.MAC
	switch {
	case i.MAC == "" && i.HostInterface == "":
		return fmt.Errorf("%s: a link needs mac_address or host_interface", i.At)
	case i.MAC != "" && i.HostInterface != "":
		return fmt.Errorf("%s: give mac_address or host_interface, not both", i.At)
	case i.HostInterface != "":
		at, card = i.At+".host_interface", fmt.Sprintf("the interface %q", i.HostInterface)
	}
	return cmp.Or(b.take(at, card), b.add(i, link{Type: physical, MAC: i.MAC}))
}

// inheritMAC gives a bond or VLAN the address of a link, unless it has one.
func (i *Interface) inheritMAC(from Interface) {
	if i.MAC == "" && i.HostInterface == "" {
		i.MAC, i.HostInterface = from.MAC, from.HostInterface
	}
}

func (b *builder) addBond(bond Bond) error {
	if len(bond.Links) == 0 {
		return fmt.Errorf("%s.links: a bond needs at least one link", bond.At)
	}
	if bond.LACPRate != "" && bond.Mode != "802.3ad" {
		return fmt.Errorf("%s.lacp_rate: this needs the mode 802.3ad", bond.At)
	}
	for n, name := range bond.Links {
		at, member := fmt.Sprintf("%s.links[%d]", bond.At, n), b.named[name]
		switch {
		case member.kind != physical:
			return fmt.Errorf("%s: no entry of links is named %q", at, name)
		case len(member.networks())+len(member.HostAddresses) > 0:
			return fmt.Errorf("%s: link %q has addresses of its own; move them to the bond", at, name)
		}
		if err := b.take(at, fmt.Sprintf("link %q", name)); err != nil {
			return err
		}
		bond.inheritMAC(member.Interface)
	}
	return b.add(bond.Interface, link{
		Type: bonded, MAC: bond.MAC, BondLinks: bond.Links, BondMode: bond.Mode, HashPolicy: bond.HashPolicy, MIIMon: bond.MIIMon,
		LACPRate: bond.LACPRate,
	})
}

func (b *builder) addVLAN(vlan VLAN) error {
	parent := b.named[vlan.Link]
	switch {
	case !slices.Contains([]string{physical, bonded}, parent.kind):
		return fmt.Errorf("%s.link: no entry of links or bonds is named %q", vlan.At, vlan.Link)
	case b.taken[fmt.Sprintf("link %q", vlan.Link)] != "":
		return fmt.Errorf("%s.link: link %q is part of a bond; put the VLAN on the bond", vlan.At, vlan.Link)
	case parent.MTU != 0 && vlan.MTU > parent.MTU:
		return fmt.Errorf("%s.mtu: %d is more than the %d of %q", vlan.At, vlan.MTU, parent.MTU, vlan.Link)
	}
	vlan.Name = cmp.Or(vlan.Name, fmt.Sprintf("%s.%d", vlan.Link, vlan.ID))
	vlan.inheritMAC(parent.Interface)
	return cmp.Or(
		b.take(vlan.At+".id", fmt.Sprintf("VLAN %d on %q", vlan.ID, vlan.Link)),
		b.add(vlan.Interface, link{Type: tagged, VLANLink: vlan.Link, VLANID: vlan.ID, VLANMAC: vlan.MAC}),
	)
}
