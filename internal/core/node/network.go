package node

import (
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Port is a network port of a node.
type Port struct {
	UUID            string      `json:"uuid"`
	MAC             string      `json:"mac"`
	PXE             bool        `json:"pxe,omitempty"`
	PhysicalNetwork string      `json:"physical_network,omitempty"`
	Switch          spec.Switch `json:"switch,omitzero"`
	// Group is the UUID of its port group.
	Group string `json:"group,omitempty"`
}

// PortGroup is a bond of a node's ports.
type PortGroup struct {
	UUID       string        `json:"uuid"`
	Name       string        `json:"name,omitempty"`
	MAC        string        `json:"mac,omitempty"`
	Mode       string        `json:"mode,omitempty"`
	Properties spec.Settings `json:"properties,omitempty"`
	// PhysicalNetwork is that of its first member. From API 1.102 Ironic keeps it, also once the group is empty.
	PhysicalNetwork string `json:"physical_network,omitempty"`
}

// WiringRecord is a host's ports and port groups.
type WiringRecord struct {
	Declared spec.Wiring `json:"declared,omitzero"`
	// Former is what was declared before a change that is not complete, so that only what we set is ever removed.
	Former spec.Wiring `json:"former,omitzero"`
	// Due says that a change waits for the host to be free, or is being made. No claim takes the host meanwhile.
	Due bool `json:"due,omitempty"`
}

// IsZero reports whether the host has nothing to do with ports beyond its boot port.
func (r WiringRecord) IsZero() bool { return r.Declared.IsZero() && r.Former.IsZero() && !r.Due }

// HasGroups reports whether Ironic may have a port group of ours.
func (r WiringRecord) HasGroups() bool { return len(r.Declared.Groups)+len(r.Former.Groups) > 0 }

// OwnPortUUID tells a port that was made only because it is declared from one that was there before.
func (n *Node) OwnPortUUID(mac string) string { return spec.DerivedUUID("port", n.UUID+"/"+mac) }

// OwnPortGroup has the UUID and name of a declared group. Ironic wants a name to be unique across all nodes.
func (n *Node) OwnPortGroup(name string) PortGroup {
	return PortGroup{UUID: spec.DerivedUUID("port group", n.UUID+"/"+name), Name: n.UUID + "~" + name}
}

// DeclaredName is the name under which the group was declared. It is false for another tool's group.
func (n *Node) DeclaredName(group PortGroup) (string, bool) {
	return strings.CutPrefix(group.Name, n.UUID+"~")
}

// UsesNeutron reports whether Ironic has Neutron connect the machine.
func (n *Node) UsesNeutron() bool {
	return n.Interfaces["network"] == "flat" || n.Interfaces["network"] == "neutron"
}
