package datacenter

import (
	"strings"
	"time"
)

// The provision states in which Ironic has no target.
const (
	enroll         = "enroll"
	manageable     = "manageable"
	available      = "available"
	active         = "active"
	rescued        = "rescue"
	teardownFailed = "error"
)

// flow is a kind of work that changes a node's provision state.
type flow struct {
	// working is the state while the conductor holds the lock, and waiting the state while it waits for the machine.
	working, waiting, failed string
	// stepKind is the word in keys such as clean_steps. It is empty for work that has no steps.
	stepKind string
	timedOut string
}

var (
	verifying  = flow{working: "verifying", failed: enroll}
	adopting   = flow{working: "adopting", failed: "adopt failed"}
	deleting   = flow{working: "deleting", failed: teardownFailed}
	unrescuing = flow{working: "unrescuing", failed: "unrescue failed"}
	inspecting = flow{"inspecting", "inspect wait", "inspect failed", "", "timeout reached while inspecting the node"}
	rescuing   = flow{"rescuing", "rescue wait", "rescue failed", "", "Timeout reached while waiting for rescue ramdisk callback"}
	deploying  = flow{"deploying", "wait call-back", "deploy failed", "deploy", "Timeout reached while waiting for callback"}
	cleaning   = flow{"cleaning", "clean wait", "clean failed", "clean",
		"Timeout reached while cleaning the node. Please check if the ramdisk responsible for the cleaning is running on the node."}
	servicing = flow{"servicing", "service wait", "service failed", "service",
		"Timeout reached while servicing the node. Please check if the ramdisk responsible for the servicing is running on the node."}

	flows = []flow{verifying, adopting, deleting, unrescuing, inspecting, rescuing, deploying, cleaning, servicing}
)

func (n *node) failed() bool { return strings.HasSuffix(n.state, " failed") }

// takes reports whether Ironic's state machine has the verb in the node's state.
func (n *node) takes(verb string) bool {
	switch verb {
	case "manage":
		return n.in(enroll, available, cleaning.failed, inspecting.failed, adopting.failed, cleaning.working)
	case "provide", "clean":
		return n.in(manageable)
	case "inspect":
		return n.in(manageable, inspecting.failed)
	case "adopt":
		return n.in(manageable, adopting.failed)
	case "active", "deploy":
		return n.in(available, deploying.failed)
	case "rebuild":
		return n.in(active, deploying.failed, teardownFailed)
	case "deleted", "undeploy":
		return n.in(active, deploying.waiting, deploying.failed, teardownFailed, rescued, rescuing.waiting, rescuing.failed,
			unrescuing.failed, servicing.waiting, servicing.failed)
	case "rescue":
		return n.in(active, rescued, rescuing.failed, unrescuing.failed, servicing.failed)
	case "unrescue":
		return n.in(rescued, rescuing.failed, unrescuing.failed)
	case "service":
		return n.in(active, servicing.failed)
	case "abort":
		return n.in(cleaning.waiting, deploying.waiting, inspecting.waiting, rescuing.waiting, servicing.waiting, servicing.failed)
	}
	return false
}

// setState keeps the target in a failed state, as Ironic does.
func (d *Datacenter) setState(n *node, state string) {
	was := n.state
	n.state, n.stateChangedAt = state, d.stamp()
	switch {
	case state == inspecting.working:
		n.inspectionStartedAt, n.inspectedAt = n.stateChangedAt, time.Time{}
	case was == inspecting.working && state == manageable:
		n.inspectionStartedAt, n.inspectedAt = time.Time{}, n.stateChangedAt
	case state == inspecting.failed:
		n.inspectionStartedAt = time.Time{}
	}
	if n.in(enroll, manageable, available, active, rescued, teardownFailed) {
		n.targetState = ""
	}
}
