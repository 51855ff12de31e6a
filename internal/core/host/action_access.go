package host

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// checkNotFailed keeps the power on after a failure, as Ironic does: firmware may be half written.
func checkNotFailed(n *node.Node, name string) step.Step {
	if n.State.Failed() || n.HostLocked() {
		return unfinished(name, n)
	}
	return step.Step{}
}

func unfinished(name string, n *node.Node) step.Step {
	return step.Refuse(name, fmt.Sprintf("work on it is unfinished, in Ironic's state %q", n.State), "Apply the host, or its claim, first.")
}

// checkRequest applies the marks that stop every request.
func checkRequest(o step.Observed, name string) step.Step {
	return o.CheckAccess(name).Or(o.WhileHeld(name)).Or(o.WhileRescued(name))
}

// checkFreeFor is zero if the host is this manager's, and nobody else's system is on it.
func checkFreeFor(n *node.Node, manager, name string) step.Step {
	switch {
	case n.Host == nil || n.Host.Unfinished || n.State == node.Enroll:
		return step.Refuse(name, "no baremetal_host has finished registering it", "Import or create the host, and apply that first.")
	case n.Host.Manager != manager:
		return notTheManager(name, n.Host.Manager, manager)
	case n.Custody().InRelease():
		return step.Refuse(name, "a claim has not finished releasing it", "Try again when that claim is destroyed.")
	case n.Custody().InUse():
		return step.Refuse(name, "it is held by "+n.Consumer(), "Try again when the host is free.")
	case n.Custody() == node.Parked:
		return step.Refuse(name, "it is parked, and may run somebody's system", unparkAdvice)
	}
	return step.Step{}
}

func notTheManager(name, owner, manager string) step.Step {
	return step.Refuse(name, fmt.Sprintf("it belongs to manager %q, and this provider's is %q", owner, manager),
		"Invoke the action from that manager's configuration.")
}

func vanished(name string) step.Step {
	return step.Refuse(name, "its node is gone from Ironic", "Have the host's operator apply first.")
}
