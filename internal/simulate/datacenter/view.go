package datacenter

import "slices"

// NodeView is what any client of Ironic can see of a node, without reading the provider's records.
type NodeView struct {
	UUID, Name, State, InstanceUUID, LastError, Power string
	Maintenance, Retired                              bool
	Traits                                            []string
}

// Offered reports whether Ironic's allocations, Nova or any other tool would take the node.
func (v NodeView) Offered() bool {
	return v.State == available && v.InstanceUUID == "" && !v.Maintenance && !v.Retired
}

// Node finds a node by its UUID or name, at less cost than a request.
func (d *Datacenter) Node(id string) (view NodeView, found bool) {
	d.enter()
	defer d.leave()
	n := find(d.db.nodes, func(n *node) bool { return n.uuid == id || n.name == id })
	if n == nil {
		return view, false
	}
	return NodeView{n.uuid, n.name, n.state, n.instanceUUID, n.lastError, n.power, n.maintenance, n.retired, slices.Clone(n.traits)}, true
}

// Disks is State().Disks, at less cost.
func (m *Machine) Disks() []Disk {
	m.site.enter()
	defer m.site.leave()
	return append([]Disk(nil), m.disks...)
}
