package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Wiring is what an operator declares of a host's network ports. It is stored in the host's record.
type Wiring struct {
	// Ports go by MAC address, and Groups by name.
	Ports  map[string]Port      `json:"ports,omitempty"`
	Groups map[string]PortGroup `json:"groups,omitempty"`
}

// Port has the declared details of one port. Those that are empty stay as Ironic has them.
type Port struct {
	PhysicalNetwork string `json:"physical_network,omitempty"`
	Switch          Switch `json:"switch,omitzero"`
	PXE             *bool  `json:"pxe,omitempty"`
	Group           string `json:"group,omitempty"`
}

// Switch is where a port is plugged in.
type Switch struct {
	ID   string `json:"id,omitempty"`
	Port string `json:"port,omitempty"`
	Name string `json:"name,omitempty"`
}

// PortGroup is a bond of ports. An empty mode leaves the choice to Ironic.
type PortGroup struct {
	Mode       string   `json:"mode,omitempty"`
	Properties Settings `json:"properties,omitempty"`
}

// IsZero reports whether nothing is declared.
func (w Wiring) IsZero() bool { return len(w.Ports) == 0 && len(w.Groups) == 0 }

// MACs are the addresses of the ports, in order.
func (w Wiring) MACs() []string { return slices.Sorted(maps.Keys(w.Ports)) }

// Members are the addresses of a group's ports, in order.
func (w Wiring) Members(group string) []string {
	return slices.DeleteFunc(w.MACs(), func(mac string) bool { return w.Ports[mac].Group != group })
}

// Over is the wiring with whatever else the earlier one declares.
func (w Wiring) Over(earlier Wiring) Wiring {
	both := Wiring{maps.Collect(maps.All(earlier.Ports)), maps.Collect(maps.All(earlier.Groups))}
	for name, group := range w.Groups {
		group.Properties = earlier.Groups[name].Properties.Edited(Edits{Set: group.Properties})
		both.Groups[name] = group
	}
	for mac, port := range w.Ports {
		old := earlier.Ports[mac]
		port.PhysicalNetwork = cmp.Or(port.PhysicalNetwork, old.PhysicalNetwork)
		port.Switch = Switch{cmp.Or(port.Switch.ID, old.Switch.ID), cmp.Or(port.Switch.Port, old.Switch.Port), cmp.Or(port.Switch.Name, old.Switch.Name)}
		both.Ports[mac] = port
	}
	return both
}

// ParseBondMode takes Linux's names for the modes, and its numbers for them.
func ParseBondMode(text string) (string, error) {
	modes := []string{"balance-rr", "active-backup", "balance-xor", "broadcast", "802.3ad", "balance-tlb", "balance-alb"}
	if number := strings.TrimSpace(text); len(number) == 1 && number >= "0" && number <= "6" {
		return modes[number[0]-'0'], nil
	}
	return OneOf(modes...)(text)
}

var (
	datapathID    = regexp.MustCompile(`^[0-9a-f]{16}$`)
	portGroupName = regexp.MustCompile(`^[a-z0-9_.-]{1,64}$`)
)

// ParseSwitchID gives the spelling that Ironic stores.
func ParseSwitchID(text string) (string, error) {
	if id := strings.ToLower(strings.TrimSpace(text)); datapathID.MatchString(id) {
		return id, nil
	}
	mac, err := ParseMAC(text)
	if err != nil {
		return "", fmt.Errorf("%.80q is neither a MAC address nor a datapath id of 16 hex digits; a switch's name goes into name", text)
	}
	return mac, nil
}

// ParsePortGroupName folds the case, since whether Ironic tells "Bond0" from "bond0" depends on its database.
func ParsePortGroupName(text string) (string, error) {
	if name := strings.ToLower(strings.TrimSpace(text)); portGroupName.MatchString(name) {
		return name, nil
	}
	return "", errors.New(`the name of a port group has 1 to 64 letters, digits, "_", "-" and "."`)
}
