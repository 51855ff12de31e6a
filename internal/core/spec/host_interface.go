package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
)

const (
	// hostInterfaceKey stands in a link of network data until the host, and so the link's MAC address, is known.
	hostInterfaceKey = "host_interface"
	// BootInterface names the interface that a host boots from, whatever the ramdisk calls it.
	BootInterface = "boot"
)

// ParseHostInterface keeps the letter case of a name, which Linux tells apart.
func ParseHostInterface(text string) (string, error) {
	name := strings.TrimSpace(text)
	if _, err := ParseMAC(name); err == nil {
		return "", fmt.Errorf("%q is a MAC address, where the name of an interface belongs", name)
	}
	if strings.EqualFold(name, BootInterface) {
		return BootInterface, nil
	}
	return name, nil
}

// Interfaces is what is known of one host's network interfaces.
type Interfaces struct {
	BootMAC string
	// Hardware is nil for a host that was never inspected.
	Hardware *Hardware
}

// InterfaceMismatch is why network data does not fit a host.
type InterfaceMismatch struct {
	// Reason is in words that follow a count of hosts. Detail is about this host alone.
	Reason, Detail string
}

// links has an entry for each link of network data. It is nil for one that is no object.
func (d Document) links() (raw []json.RawMessage, links []Document) {
	if json.Unmarshal(d["links"], &raw) != nil {
		return nil, nil
	}
	links = make([]Document, len(raw))
	for i := range raw {
		_ = json.Unmarshal(raw[i], &links[i])
	}
	return raw, links
}

// Text is the value of a key, or empty if that is no string.
func (d Document) Text(key string) string {
	var text string
	_ = json.Unmarshal(d[key], &text)
	return text
}

func macKey(link Document) string {
	if link.Text("type") == "vlan" {
		return "vlan_mac_address"
	}
	return "ethernet_mac_address"
}

// NamesHostInterfaces reports whether the network data needs ForHost before a machine can read it.
func (d Document) NamesHostInterfaces() bool {
	_, links := d.links()
	return slices.ContainsFunc(links, func(link Document) bool { return link[hostInterfaceKey] != nil })
}

// CheckHostInterfaces is for network data that was written without the network_data function.
func (d Document) CheckHostInterfaces() error {
	_, links := d.links()
	for i, link := range links {
		switch {
		case link[hostInterfaceKey] == nil:
		case strings.TrimSpace(link.Text(hostInterfaceKey)) == "":
			return fmt.Errorf("in links[%d], host_interface must be the name of an interface, or %q", i, BootInterface)
		case link.Text(macKey(link)) != "":
			return fmt.Errorf("in links[%d], give host_interface or %s, not both", i, macKey(link))
		}
	}
	return nil
}

// ForHost returns the network data with one of the host's MAC addresses in place of each host_interface.
func (d Document) ForHost(host Interfaces) (Document, *InterfaceMismatch) {
	if !d.NamesHostInterfaces() {
		return d, nil
	}
	raw, links := d.links()
	for i, link := range links {
		if link[hostInterfaceKey] == nil {
			continue
		}
		mac, mismatch := host.mac(strings.TrimSpace(link.Text(hostInterfaceKey)))
		if mismatch != nil {
			return nil, mismatch
		}
		link[macKey(link)] = Encode(mac)
		resolved := maps.Clone(link)
		delete(resolved, hostInterfaceKey)
		raw[i] = Encode(resolved)
	}
	if mismatch := checkDistinct(links); mismatch != nil {
		return nil, mismatch
	}
	d = maps.Clone(d)
	d["links"] = Encode(raw)
	return d, nil
}

// checkDistinct finds two links that are one card on this host, such as "eno1" and "boot".
func checkDistinct(links []Document) *InterfaceMismatch {
	named := map[string]string{}
	for _, link := range links {
		mac, err := ParseMAC(link.Text(macKey(link)))
		if kind := link.Text("type"); err != nil || kind == "bond" || kind == "vlan" {
			continue
		}
		name := cmp.Or(link.Text(hostInterfaceKey), mac)
		if first, taken := named[mac]; taken {
			return &InterfaceMismatch{
				fmt.Sprintf("on which %s and %s are one interface", first, name),
				fmt.Sprintf("%s and %s are one interface of the host, and two links cannot share one", first, name),
			}
		}
		named[mac] = name
	}
	return nil
}

func (h Interfaces) mac(name string) (string, *InterfaceMismatch) {
	if strings.EqualFold(name, BootInterface) {
		return h.bootMAC()
	}
	if h.Hardware == nil {
		return "", &InterfaceMismatch{"not inspected", "the host has not been inspected, so its interface " + name + " is not known"}
	}
	var names []string
	for _, nic := range h.Hardware.NICs {
		mac, err := ParseMAC(nic.MAC)
		switch {
		case nic.Name == "":
		case nic.Name == name && err == nil:
			return mac, nil
		case nic.Name == name && nic.isInfiniBand():
			return "", &InterfaceMismatch{
				"on which " + name + " is InfiniBand",
				"the host's interface " + name + " is InfiniBand, and host_interface needs one with an Ethernet MAC address",
			}
		case nic.Name == name:
			return "", &InterfaceMismatch{"on which " + name + " has no MAC address", "inspection found no MAC address for the host's interface " + name}
		case err == nil:
			names = append(names, nic.Name)
		}
	}
	return "", &InterfaceMismatch{
		"with no interface " + name,
		fmt.Sprintf("the host has no interface %s; inspection found %s", name, cmp.Or(strings.Join(names, ", "), "none with a name")),
	}
}

// bootMAC is boot_mac_address, or else the one address that inspection saw the host boot from. It counts addresses and
// not interfaces, because a VLAN or a bond has the address of its card.
func (h Interfaces) bootMAC() (string, *InterfaceMismatch) {
	if h.BootMAC != "" {
		return h.BootMAC, nil
	}
	unknown := func(why string) (string, *InterfaceMismatch) {
		return "", &InterfaceMismatch{"with no known boot interface", "the host has no boot_mac_address, and " + why}
	}
	if h.Hardware == nil {
		return unknown("has not been inspected")
	}
	var booting []string
	for _, nic := range h.Hardware.NICs {
		if mac, err := ParseMAC(nic.MAC); err == nil && nic.PXE && !slices.Contains(booting, mac) {
			booting = append(booting, mac)
		}
	}
	switch {
	case len(booting) == 1:
		return booting[0], nil
	case len(booting) > 1:
		return unknown("inspection marked several addresses as the one that it boots from: " + strings.Join(booting, ", "))
	case slices.ContainsFunc(h.Hardware.NICs, NIC.isInfiniBand):
		return unknown("inspection did not tell which interface it boots from. Ironic tells that only after a network boot over " +
			"Ethernet, and this host has InfiniBand interfaces")
	}
	return unknown("inspection did not tell which interface it boots from. Ironic tells that only after a network boot")
}

// isInfiniBand goes by the interface's address, which has 20 bytes where Ethernet's has 6.
func (n NIC) isInfiniBand() bool {
	address, err := net.ParseMAC(n.MAC)
	return err == nil && len(address) == 20
}
