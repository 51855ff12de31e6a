package datacenter

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const maxTraits = 50

var nodes = collection{
	name: "nodes", kind: "Node", brief: "uuid,name,instance_uuid,maintenance,power_state,provision_state,description", full: allNodeFields,
	filters: []string{"instance_uuid", "provision_state", "maintenance", "retired", "fault", "driver", "resource_class", "conductor_group", "shard", "owner", "lessee"},
	others:  []string{"associated", "include_children", "description_contains", "project"},
}

func (c *call) listNodes() (reply, error) {
	associated, project, words := c.query.Get("associated"), c.query.Get("project"), c.query.Get("description_contains")
	return list(c, &nodes, c.db.nodes, func(n *node) bool {
		return (associated == "" || isTrue(associated) == (n.instanceUUID != "")) &&
			(project == "" || project == n.owner || project == n.lessee) && strings.Contains(n.description, words)
	})
}

func (c *call) getNode(n *node) (reply, error) { return c.show(n, &nodes) }

func (c *call) getStates(n *node) (reply, error) { return ok(c.render(n, stateFields)) }

func (c *call) createNode() (reply, error) {
	n := &node{state: enroll, internal: object{}, properties: object{}, instanceInfo: object{}}
	if err := c.fill(n, c.split(writableNodeFields)); err != nil {
		return reply{}, err
	}
	if err := c.completeInterfaces(n); err != nil {
		return reply{}, err
	}
	if err := c.checkIdentity(n, nil); err != nil {
		return reply{}, err
	}
	n.createdAt = c.stamp()
	c.db.nodes = append(c.db.nodes, n)
	return created(c.render(n, allNodeFields))
}

// checkIdentity checks the fields that must be unique, for a node that is new or that takes the place of another.
func (d *Datacenter) checkIdentity(n, replaced *node) error {
	renamed := n.name != "" && (replaced == nil || replaced.name != n.name)
	reserved := []string{"maintenance", "management", "states", "vendor_passthru", "detail", "validate"}
	if renamed && (!logicalName.MatchString(n.name) || isUUID(n.name) || slices.Contains(reserved, n.name)) {
		return invalid("Cannot give a node the invalid name '%s'", n.name)
	}
	if n.instanceUUID != "" && !isUUID(n.instanceUUID) {
		return invalid("Expected UUID for instance_uuid: %s", n.instanceUUID)
	}
	for _, other := range d.db.nodes {
		switch {
		case other == replaced:
		case n.name != "" && other.name == n.name:
			return conflict("A node with name %s already exists.", n.name)
		case other.uuid == n.uuid:
			return conflict("A node with UUID %s already exists.", n.uuid)
		case n.instanceUUID != "" && other.instanceUUID == n.instanceUUID:
			return conflict("Instance %s is already associated with a node, it cannot be associated with this other node %s", n.instanceUUID, n.uuid)
		}
	}
	return nil
}

func (c *call) deleteNode(n *node) (reply, error) {
	switch err := c.acquire(n); {
	case err != nil:
		return reply{}, err
	case !n.maintenance && n.instanceUUID != "":
		return reply{}, n.errAssociated()
	case n.protected:
		return reply{}, n.errProtected()
	case !n.maintenance && !n.in(enroll, manageable, available, adopting.failed):
		return reply{}, conflict(`Can not delete node "%s" while it is in provision state "%s". Valid provision states to perform deletion are: `+
			`"('manageable', 'enroll', 'adopt failed', 'available')", or set the node into maintenance mode`, n.uuid, n.state)
	}
	n.gone, c.db.nodes = true, without(c.db.nodes, n)
	c.db.ports = slices.DeleteFunc(c.db.ports, func(p *port) bool { return p.node == n.uuid })
	c.db.groups = slices.DeleteFunc(c.db.groups, func(g *portGroup) bool { return g.node == n.uuid })
	return noContent(nil)
}

func (n *node) errAssociated() error {
	return conflict("Node %s is associated with instance %s.", n.uuid, n.instanceUUID)
}

func (n *node) errProtected() error {
	return refuse(http.StatusForbidden, "Node %s is protected and cannot be undeployed, rebuilt or deleted", n.uuid)
}

func (c *call) setMaintenance(n *node) (reply, error) {
	var body struct{ Reason string }
	if len(c.body) > 0 {
		if err := c.decode(&body); err != nil {
			return reply{}, err
		}
	}
	if err := c.acquire(n); err != nil {
		return reply{}, err
	}
	n.maintenance, n.maintenanceReason = c.method == http.MethodPut, body.Reason
	if !n.maintenance {
		n.fault = ""
	}
	return accepted(nil)
}

// validTrait takes any name in a namespace of the standard traits for a standard one.
var validTrait = regexp.MustCompile(`^(CUSTOM|HW|COMPUTE|STORAGE|MISC)_[A-Z0-9_]+$`)

func (c *call) getTraits(n *node) (reply, error) { return ok(c.render(n, "traits")) }

// changeTraits adds or removes one trait, or replaces or removes all.
func (c *call) changeTraits(n *node) (reply, error) {
	var body struct{ Traits []string }
	one, adds := len(c.path) == 5, c.method == http.MethodPut
	switch {
	case one && adds:
		body.Traits = append(slices.Clone(n.traits), c.path[4])
	case one:
		body.Traits = slices.DeleteFunc(slices.Clone(n.traits), func(trait string) bool { return trait == c.path[4] })
	case adds:
		if err := c.decode(&body); err != nil {
			return reply{}, err
		}
	}
	for _, trait := range body.Traits {
		if !slices.Contains(n.traits, trait) && (len(trait) > 255 || !validTrait.MatchString(trait)) {
			return reply{}, invalid("Schema error for trait: '%s' is not valid under any of the given schemas", trait)
		}
	}
	slices.Sort(body.Traits)
	traits := slices.Compact(body.Traits)
	switch err := c.acquire(n); {
	case err != nil:
		return reply{}, err
	case one && !adds && len(traits) == len(n.traits):
		return reply{}, refuse(http.StatusNotFound, "Node %s doesn't have a trait '%s'", n.uuid, c.path[4])
	case len(traits) > maxTraits:
		return reply{}, invalid("Could not modify traits for node %s as it would exceed the maximum number of traits per node (%d vs. %d)", n.uuid, len(traits), maxTraits)
	}
	n.traits = traits
	return noContent(nil)
}

func (c *call) getVIFs(*node) (reply, error) { return ok(object{"vifs": []any{}}) }
