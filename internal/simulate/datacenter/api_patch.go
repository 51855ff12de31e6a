package datacenter

import (
	"net/http"
	"slices"
	"strings"
)

// patchNode judges a PATCH on the node as it is now, and returns the write that the conductor makes under the lock.
func (c *call) patchNode() handler {
	read, delta, err := c.readForPatch()
	if err != nil {
		return refusing(err)
	}
	return func() (reply, error) {
		n, err := c.db.node(read.uuid)
		if err == nil {
			err = c.acquire(n)
		}
		if err == nil {
			err = c.writePatch(n, delta)
		}
		if err != nil {
			return reply{}, err
		}
		// The reply is made while the lock is still held.
		shown := *n
		shown.reservation = conductorHost
		return ok(c.render(&shown, allNodeFields))
	}
}

func (c *call) readForPatch() (*node, changes, error) {
	var patch []operation
	if err := c.decode(&patch); err != nil {
		return nil, nil, err
	}
	n, err := c.db.node(c.id())
	if err != nil {
		return nil, nil, err
	}
	if err := c.admitPatch(n, patch); err != nil {
		return nil, nil, err
	}
	delta, err := computeChanges(n, patch, c.split(writableNodeFields))
	if err != nil {
		return nil, nil, err
	}
	patched := *n
	if err := delta.applyTo(&patched); err != nil {
		return nil, nil, err
	}
	if err := checkFlags(&patched, delta); err != nil {
		return nil, nil, err
	}
	return n, delta, c.checkInterfaces(&patched, delta)
}

func (c *call) admitPatch(n *node, patch []operation) error {
	disablesCleaning := slices.ContainsFunc(patch, func(op operation) bool { return op.Path == "/automated_clean" && op.Value == false })
	onlyUnbinds := len(patch) == 1 && patch[0].Op == "remove" && patch[0].Path == "/instance_uuid"
	switch {
	case disablesCleaning && c.config.ForbidDisablingCleaning && !c.isAdministrator():
		return refuse(http.StatusForbidden, `"baremetal:node:disable_cleaning": "role:admin and system_scope:all" is disallowed by policy`)
	case n.maintenance && onlyUnbinds:
	case n.state == inspecting.working:
		return conflict(`Cannot update node "%s" while it is in state "%s".`, n.uuid, n.state)
	case n.targetState != "" && !n.failed() && !n.in(inspecting.waiting, verifying.working):
		return conflict("Node %s can not be updated while a state transition is in progress.", c.id())
	}
	return nil
}

// checkFlags adds to the changes the reasons that go when a flag is cleared.
func checkFlags(n *node, delta changes) error {
	if delta.has("maintenance") && !n.maintenance {
		delta["maintenance_reason"], delta["fault"] = nil, nil
	}
	if delta.has("protected") && !n.protected {
		delta["protected_reason"] = nil
	}
	if delta.has("retired") && !n.retired {
		delta["retired_reason"] = nil
	}
	switch {
	case delta["protected"] == true && !n.in(active, rescued):
		return conflict("Node %s can only be made protected in provision states 'active' or 'rescue', the current state is '%s'", n.uuid, n.state)
	case delta["retired"] == true && n.state == available:
		return conflict("Node %s can not have 'retired' set in provision state 'available', the current state is '%s'", n.uuid, n.state)
	case delta["protected_reason"] != nil && !n.protected:
		return invalid("The protected_reason field can only be set when protected is True")
	case delta["retired_reason"] != nil && !n.retired:
		return invalid("The retired_reason field can only be set when retired is True")
	}
	return nil
}

func (n *node) reconfigurable() bool {
	return n.in(enroll, inspecting.working, inspecting.waiting, manageable, available)
}

const reconfigurableStates = "enroll, inspecting, inspect wait, manageable, available"

// checkInterfaces adds to the changes the default of each interface that is reset.
func (c *call) checkInterfaces(n *node, delta changes) error {
	var changed []string
	for i, kind := range interfaceKinds {
		switch name := kind + "_interface"; {
		case delta.has(name) && !n.reconfigurable() && !n.maintenance:
			return conflict("Node %s can not have %s updated unless it is in one of allowed (%s) states or in maintenance mode. Current state is '%s'.",
				n.uuid, name, reconfigurableStates, n.state)
		case delta.has(name):
			changed = append(changed, name)
		case delta.has("driver") && isTrue(c.query.Get("reset_interfaces")):
			n.interfaces[i], changed = "", append(changed, name)
		}
	}
	if len(changed) == 0 && !delta.has("driver") && !delta.has("conductor_group") {
		return nil
	}
	err := c.completeInterfaces(n)
	for _, name := range changed {
		delta[name] = valueOf(n.field(name))
	}
	return err
}

// writePatch makes the few checks that Ironic repeats under the lock, and stores the changed fields.
func (c *call) writePatch(n *node, delta changes) error {
	switch {
	case delta["instance_uuid"] != nil && n.instanceUUID != "":
		return n.errAssociated()
	case delta.has("resource_class") && n.resourceClass != "" && !n.reconfigurable():
		return conflict("Node %s can not have resource_class updated unless it is in one of allowed (%s) states. Current state is '%s'.",
			n.uuid, reconfigurableStates, n.state)
	}
	patched := *n
	if err := delta.applyTo(&patched); err != nil {
		return err
	}
	patched.instanceUUID = strings.ToLower(patched.instanceUUID)
	if err := c.checkIdentity(&patched, n); err != nil {
		return err
	}
	*n = patched
	if delta.has("deploy_interface") {
		n.forget(originalDeploy)
	}
	return nil
}

func (c *call) isAdministrator() bool {
	return c.config.IsAdministrator != nil && c.config.IsAdministrator(c.caller)
}
