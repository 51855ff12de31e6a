package host

import (
	"cmp"
	"maps"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// rewiring compares a node's ports and port groups with those that are declared.
type rewiring struct {
	node.WiringRecord
	node   *node.Node
	ports  []node.Port
	groups []node.PortGroup
}

// change is one write that a rewiring needs.
type change struct {
	step.Step
	needsFreeHost bool
	// independent is set if the write can be made before those that come earlier.
	independent bool
}

// changes are in an order that Ironic accepts: it deletes only an empty group, and changes the physical network only of
// a port that is in none. Each is decided on things as they stand, so only the first, or an independent one, can be made.
func (r rewiring) changes() []change {
	return slices.Concat(r.leaveGroups(), r.deletePorts(), r.deleteGroups(), r.updatePorts(), r.putGroups(), r.putPorts())
}

func (r rewiring) port(mac string) (node.Port, bool) {
	i := slices.IndexFunc(r.ports, func(port node.Port) bool { return port.MAC == mac })
	if i < 0 {
		return node.Port{}, false
	}
	return r.ports[i], true
}

func (r rewiring) group(uuid string) (node.PortGroup, bool) {
	i := slices.IndexFunc(r.groups, func(group node.PortGroup) bool { return group.UUID == uuid })
	if i < 0 {
		return node.PortGroup{}, false
	}
	return r.groups[i], true
}

// detail is the declared value. An undeclared one stays, unless it was declared before.
func detail(declared, former, found string) string {
	if declared != "" || former != "" {
		return declared
	}
	return found
}

// wanted is the port as it should be.
func (r rewiring) wanted(port node.Port) node.Port {
	declared, former := r.Declared.Ports[port.MAC], r.Former.Ports[port.MAC]
	port.PhysicalNetwork = detail(declared.PhysicalNetwork, former.PhysicalNetwork, port.PhysicalNetwork)
	if declared.Switch.ID != "" {
		port.Switch = spec.Switch{ID: declared.Switch.ID, Port: declared.Switch.Port, Name: detail(declared.Switch.Name, former.Switch.Name, port.Switch.Name)}
	} else if former.Switch.ID != "" {
		port.Switch = spec.Switch{}
	}
	port.PXE = *cmp.Or(declared.PXE, &port.PXE)

	group, _ := r.group(port.Group)
	name, ours := r.node.DeclaredName(group)
	_, named := r.Declared.Ports[port.MAC]
	_, wasNamed := r.Former.Ports[port.MAC]
	if declared.Group != "" {
		port.Group = r.node.OwnPortGroup(declared.Group).UUID
	} else if ours && (named || wasNamed || len(r.Declared.Members(name)) == 0) {
		port.Group = ""
	}
	return port
}

// obsolete is true of a group of ours that is no longer declared, or whose ports move to another physical network.
func (r rewiring) obsolete(group node.PortGroup) bool {
	name, ours := r.node.DeclaredName(group)
	members := r.Declared.Members(name)
	return ours && (len(members) == 0 || slices.ContainsFunc(members, func(mac string) bool {
		port, _ := r.port(mac)
		port.MAC = mac
		return group.PhysicalNetwork != "" && group.PhysicalNetwork != r.wanted(port).PhysicalNetwork
	}))
}

func updatePort(name string, from, to node.Port) change {
	return change{Step: step.Do(name, step.UpdatePort{From: from, To: to}), needsFreeHost: true}
}

func (r rewiring) leaveGroups() (changes []change) {
	for _, port := range r.ports {
		wanted, alone := r.wanted(port), port
		group, _ := r.group(port.Group)
		_, ours := r.node.DeclaredName(group)
		if alone.Group = ""; port.Group != "" && (wanted.Group != port.Group || ours && wanted.PhysicalNetwork != port.PhysicalNetwork || r.obsolete(group)) {
			changes = append(changes, updatePort("take port "+port.MAC+" out of its group", port, alone))
		}
	}
	return changes
}

// deletePorts leaves a port that was there before it was declared, or that inspection has found since.
func (r rewiring) deletePorts() (changes []change) {
	for _, mac := range r.Former.MACs() {
		_, declared := r.Declared.Ports[mac]
		if port, _ := r.port(mac); !declared && port.UUID == r.node.OwnPortUUID(mac) && !slices.Contains(r.node.MACs(), mac) {
			changes = append(changes, change{Step: step.Do("delete port "+mac, step.DeletePort{Port: port}), needsFreeHost: true})
		}
	}
	return changes
}

func (r rewiring) deleteGroups() (changes []change) {
	for _, group := range r.groups {
		if name, _ := r.node.DeclaredName(group); r.obsolete(group) {
			changes = append(changes, change{Step: step.Do("delete port group "+name, step.DeletePortGroup{UUID: group.UUID})})
		}
	}
	return changes
}

func (r rewiring) updatePorts() (changes []change) {
	for _, port := range r.ports {
		wanted := r.wanted(port)
		if wanted.Group = port.Group; wanted != port {
			changes = append(changes, updatePort("update port "+port.MAC, port, wanted))
		}
	}
	return changes
}

// address is the MAC address of a group, which Ironic gives to the Neutron port that is attached to it.
func (r rewiring) address(name string) string {
	members := r.Declared.Members(name)
	if boot := r.node.HostRecord().BootMAC; slices.Contains(members, boot) || len(members) == 0 {
		return boot
	}
	return members[0]
}

func (r rewiring) putGroups() []change {
	var freeing, changes []change
	for _, name := range slices.Sorted(maps.Keys(r.Declared.Groups)) {
		declared, wanted := r.Declared.Groups[name], r.node.OwnPortGroup(name)
		group, found := r.group(wanted.UUID)
		if !found {
			wanted.MAC, wanted.Mode, wanted.Properties = r.address(name), declared.Mode, declared.Properties
			changes = append(changes, change{Step: step.Do("create port group "+name, step.CreatePortGroup{Group: wanted})})
			continue
		}
		update := func(to node.PortGroup) step.Step {
			return step.Do("update port group "+name, step.UpdatePortGroup{From: group, To: to})
		}
		wanted = group
		wanted.Mode = cmp.Or(declared.Mode, group.Mode)
		wanted.Properties = group.Properties.Edited(spec.Difference(group.Properties, declared.Properties, spec.SortedKeys(r.Former.Groups[name].Properties)))
		switch {
		case !spec.Same(wanted, group):
			changes = append(changes, change{Step: update(wanted), independent: true})
		case group.MAC == r.address(name):
		case group.MAC == "":
			wanted.MAC = r.address(name)
			changes = append(changes, change{Step: update(wanted), needsFreeHost: true})
		}
		// No two groups may have one address, and another may be about to get this one.
		if bare := group; group.MAC != "" && group.MAC != r.address(name) {
			bare.MAC = ""
			freeing = append(freeing, change{Step: update(bare), needsFreeHost: true})
		}
	}
	return append(freeing, changes...)
}

func (r rewiring) putPorts() (changes []change) {
	for _, mac := range r.Declared.MACs() {
		port, found := r.port(mac)
		if !found {
			port = r.wanted(node.Port{UUID: r.node.OwnPortUUID(mac), MAC: mac, PXE: r.node.HostRecord().BootMAC == ""})
			changes = append(changes, change{Step: step.Do("create port "+mac, step.CreatePort{Port: port}), independent: port.Group == ""})
		} else if wanted := r.wanted(port); wanted.Group != "" && wanted.Group != port.Group {
			changes = append(changes, updatePort("put port "+mac+" into group "+r.Declared.Ports[mac].Group, port, wanted))
		}
	}
	return changes
}
