package datacenter

import (
	"cmp"
	"net"
	"net/http"
	"strings"
)

type port struct {
	uuid, node, address, physicalNetwork, group string
	pxe                                         bool
	link, extra                                 object
}

func (p *port) field(name string) any {
	switch name {
	case "uuid":
		return &p.uuid
	case "node_uuid":
		return &p.node
	case "address":
		return &p.address
	case "physical_network":
		return &p.physicalNetwork
	case "portgroup_uuid":
		return &p.group
	case "pxe_enabled":
		return &p.pxe
	case "local_link_connection":
		return &p.link
	case "extra":
		return &p.extra
	}
	return nil
}

type portGroup struct {
	uuid, node, name, address, mode, physicalNetwork string
	properties, extra                                object
}

func (g *portGroup) field(name string) any {
	switch name {
	case "uuid":
		return &g.uuid
	case "node_uuid":
		return &g.node
	case "name":
		return &g.name
	case "address":
		return &g.address
	case "mode":
		return &g.mode
	case "physical_network":
		return &g.physicalNetwork
	case "properties":
		return &g.properties
	case "extra":
		return &g.extra
	}
	return nil
}

const (
	writablePortFields  = "node_uuid,address,physical_network,portgroup_uuid,pxe_enabled,local_link_connection,extra"
	writableGroupFields = "node_uuid,name,address,mode,physical_network,properties,extra"
)

var (
	ports = collection{
		name: "ports", kind: "Port", brief: "uuid,address", full: "uuid," + writablePortFields,
		filters: []string{"address"}, others: []string{"node", "node_uuid", "shard"},
	}
	portGroups = collection{
		name: "portgroups", kind: "Portgroup", brief: "uuid,address,name", full: "uuid," + writableGroupFields,
		filters: []string{"address"}, others: []string{"node"},
	}
)

// queriedNode is the UUID of the node to which the query limits a list, or empty.
func (c *call) queriedNode() (string, error) {
	id := cmp.Or(c.query.Get("node_uuid"), c.query.Get("node"))
	if id == "" {
		return "", nil
	}
	n, err := c.db.node(id)
	if err != nil {
		return "", err
	}
	return n.uuid, nil
}

func (c *call) listPorts() (reply, error) {
	uuid, err := c.queriedNode()
	if err != nil {
		return reply{}, err
	}
	shard := c.query.Get("shard")
	return list(c, &ports, c.db.ports, func(p *port) bool {
		inShard := shard == "" || find(c.db.nodes, func(n *node) bool { return n.uuid == p.node && n.shard == shard }) != nil
		return inShard && (uuid == "" || p.node == uuid)
	})
}

func (c *call) createPort() (reply, error) {
	p := &port{pxe: true}
	if err := c.fill(p, c.split(writablePortFields)); err != nil {
		return reply{}, err
	}
	if err := c.checkPort(p, nil); err != nil {
		return reply{}, err
	}
	c.db.ports = append(c.db.ports, p)
	return created(c.render(p, ports.full))
}

// checkPort checks a port that is new, or that takes the place of another.
func (d *Datacenter) checkPort(p, replaced *port) error {
	if _, err := net.ParseMAC(p.address); err != nil {
		return invalid("Expected valid MAC address for address: %s", p.address)
	}
	p.address = strings.ToLower(p.address)
	if _, err := d.db.node(p.node); err != nil {
		return invalid("%v", err)
	}
	if p.group != "" && find(d.db.groups, func(g *portGroup) bool { return g.uuid == p.group && g.node == p.node }) == nil {
		return invalid("Portgroup %s could not be found.", p.group)
	}
	for _, other := range d.db.ports {
		switch {
		case other == replaced:
		case other.address == p.address:
			return conflict("A port with MAC address %s already exists.", p.address)
		case other.uuid == p.uuid:
			return conflict("A port with UUID %s already exists.", p.uuid)
		}
	}
	return nil
}

// acquireOwner locks the node of a port or port group.
func (d *Datacenter) acquireOwner(uuid string) (*node, error) {
	n, err := d.db.node(uuid)
	if err != nil {
		return nil, err
	}
	return n, d.acquire(n)
}

func (c *call) onPort() (reply, error) {
	p := find(c.db.ports, func(p *port) bool { return p.uuid == c.id() })
	if p == nil {
		return reply{}, notFound(ports.kind, c.id())
	} else if c.method == http.MethodGet {
		return c.show(p, &ports)
	}
	n, err := c.acquireOwner(p.node)
	if err != nil {
		return reply{}, err
	} else if c.method == http.MethodDelete {
		c.db.ports = without(c.db.ports, p)
		return noContent(nil)
	}
	delta, err := c.changesTo(p, c.split(writablePortFields))
	rewires := delta.has("portgroup_uuid") || delta.has("pxe_enabled") || delta.has("local_link_connection") || delta.has("physical_network")
	switch {
	case err != nil:
		return reply{}, err
	case n.maintenance:
	case delta.has("address") && (n.state == active || n.instanceUUID != ""):
		return reply{}, conflict("Cannot update hardware address for port %s as node %s is active or has instance UUID assigned", p.uuid, n.uuid)
	case rewires && !n.in(enroll, inspecting.working, inspecting.waiting, manageable):
		return reply{}, conflict("Port %s can not have any connectivity attributes updated unless node %s is in a enroll, inspecting, "+
			"inspect wait, manageable state or in maintenance mode. The current state is %s.", p.uuid, n.uuid, n.state)
	}
	patched := *p
	if err := cmp.Or(delta.applyTo(&patched), c.checkPort(&patched, p)); err != nil {
		return reply{}, err
	}
	*p = patched
	return ok(c.render(p, ports.full))
}

func (c *call) listPortGroups() (reply, error) {
	uuid, err := c.queriedNode()
	if err != nil {
		return reply{}, err
	}
	return list(c, &portGroups, c.db.groups, func(g *portGroup) bool { return uuid == "" || g.node == uuid })
}

func (c *call) createPortGroup() (reply, error) {
	g := &portGroup{mode: "active-backup"}
	if err := c.fill(g, c.split(writableGroupFields)); err != nil {
		return reply{}, err
	}
	if err := c.checkPortGroup(g, nil); err != nil {
		return reply{}, err
	}
	c.db.groups = append(c.db.groups, g)
	return created(c.render(g, portGroups.full))
}

func (d *Datacenter) checkPortGroup(g, replaced *portGroup) error {
	if _, err := d.db.node(g.node); err != nil {
		return invalid("%v", err)
	}
	if g.mode == "" {
		return invalid("'mode' is a mandatory attribute and can not be removed")
	}
	for _, other := range d.db.groups {
		switch {
		case other == replaced:
		case g.name != "" && other.name == g.name:
			return conflict("A portgroup with name %s already exists.", g.name)
		case g.address != "" && other.address == g.address:
			return conflict("A portgroup with MAC address %s already exists.", g.address)
		case other.uuid == g.uuid:
			return conflict("A portgroup with UUID %s already exists.", g.uuid)
		}
	}
	return nil
}

func (c *call) onPortGroup() (reply, error) {
	g := find(c.db.groups, func(g *portGroup) bool { return g.uuid == c.id() || g.name == c.id() })
	if g == nil {
		return reply{}, notFound(portGroups.kind, c.id())
	} else if c.method == http.MethodGet {
		return c.show(g, &portGroups)
	}
	if _, err := c.acquireOwner(g.node); err != nil {
		return reply{}, err
	}
	if c.method == http.MethodDelete {
		if find(c.db.ports, func(p *port) bool { return p.group == g.uuid }) != nil {
			return reply{}, invalid("Cannot complete the requested action because portgroup %s contains ports.", g.uuid)
		}
		c.db.groups = without(c.db.groups, g)
		return noContent(nil)
	}
	delta, err := c.changesTo(g, c.split(writableGroupFields))
	patched := *g
	if err := cmp.Or(err, delta.applyTo(&patched), c.checkPortGroup(&patched, g)); err != nil {
		return reply{}, err
	}
	*g = patched
	return ok(c.render(g, portGroups.full))
}
