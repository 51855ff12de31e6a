package step

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// CreatePort adds a port.
type CreatePort struct {
	write
	Port node.Port
}

func (c CreatePort) describe() description {
	return describePorts(func(ports []node.Port) []node.Port { return append(slices.Clone(ports), c.Port) })
}

// EnablePXE lets a port boot from the network.
type EnablePXE struct {
	write
	Port node.Port
}

func (e EnablePXE) describe() description {
	booting := e.Port
	booting.PXE = true
	return UpdatePort{From: e.Port, To: booting}.describe()
}

// UpdatePort gives a port the details of To.
type UpdatePort struct {
	write
	From, To node.Port
}

func (u UpdatePort) describe() description {
	return describePorts(func(ports []node.Port) []node.Port { return append(spec.Without(ports, u.From), u.To) })
}

// DeletePort removes a port.
type DeletePort struct {
	write
	Port node.Port
}

func (d DeletePort) describe() description {
	return describePorts(func(ports []node.Port) []node.Port { return spec.Without(ports, d.Port) })
}

const portWords = "update its ports in Ironic"

func describePorts(change func([]node.Port) []node.Port) description {
	return description{
		effect: harmless, reply: NodeUnchanged, words: say(portWords),
		model:    func(w *World) { w.Ports = change(w.Ports) },
		outdates: func(o *Observed) { o.Ports, o.PortGroups = nil, nil }, // a group takes on its first member's physical network
	}
}

// CreatePortGroup adds a group with no members.
type CreatePortGroup struct {
	write
	Group node.PortGroup
}

func (c CreatePortGroup) describe() description { return describePortGroups(c.Group.UUID, c.Group) }

// UpdatePortGroup gives a group the address, mode and properties of To.
type UpdatePortGroup struct {
	write
	From, To node.PortGroup
}

func (u UpdatePortGroup) describe() description { return describePortGroups(u.From.UUID, u.To) }

// DeletePortGroup removes a group that has no members.
type DeletePortGroup struct {
	write
	UUID string
}

func (d DeletePortGroup) describe() description { return describePortGroups(d.UUID) }

// describePortGroups describes a write that removes the group with this UUID, if there is one, and adds the given groups.
func describePortGroups(removed string, added ...node.PortGroup) description {
	return description{
		effect: harmless, reply: NodeUnchanged, words: say(portWords),
		model: func(w *World) {
			kept := slices.DeleteFunc(slices.Clone(w.PortGroups), func(group node.PortGroup) bool { return group.UUID == removed })
			w.PortGroups = slices.Concat(kept, added)
		},
		outdates: func(o *Observed) { o.PortGroups = nil },
	}
}

// AttachVIF connects a Neutron port to a port or port group of Ironic's choice.
type AttachVIF struct {
	write
	ID string
}

func (a AttachVIF) describe() description {
	return describeVIFs(func(vifs []string) []string { return append(slices.Clone(vifs), a.ID) })
}

// DetachVIF disconnects a Neutron port.
type DetachVIF struct {
	write
	ID string
}

func (d DetachVIF) describe() description {
	return describeVIFs(func(vifs []string) []string { return spec.Without(vifs, d.ID) })
}

// describeVIFs gives no words, because a plan has a warning of its own about Neutron ports.
func describeVIFs(change func([]string) []string) description {
	return description{
		effect: harmless, reply: NodeUnchanged, words: bookKeeping,
		model: func(w *World) { w.VIFs = change(w.VIFs) }, outdates: func(o *Observed) { o.VIFs = nil },
	}
}
