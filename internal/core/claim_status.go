package core

import (
	"cmp"
	"fmt"
	"strings"
)

// Holds reports whether the node is the claim's, with or without a binding just now.
func (c Claim) Holds(n *Node) bool {
	tie := c.TieTo(n)
	return tie == Bound || tie == Kept
}

// Conditions mirrors the host into the claim. The node is the claim's host or former host, or nil.
func (c Claim) Conditions(n *Node) []Condition {
	n = n.TenantView()
	if !c.Holds(n) {
		lost := c.lost(n)
		conditions := []Condition{lost}
		for _, kind := range []string{"Synchronized", "Provisioned", "Ready"} {
			conditions = append(conditions, lacks(kind, "NotAssociated", lost.Message))
		}
		return conditions
	}
	return []Condition{
		holds("Associated", "Bound", "The claim holds host "+n.Label()+"."),
		n.claimSynchronized(), n.provisioned(), n.ready(n.Status("")),
	}
}

// LossMessage says why the claim does not hold the node, and what the next apply does about it.
func (c Claim) LossMessage(n *Node) string { return c.lost(n).Message }

func (c Claim) lost(n *Node) Condition {
	const kind, next = "Associated", " The next apply binds a free host."
	switch tie := c.TieTo(n); {
	case n == nil:
		return lacks(kind, "HostMissing", "Its host is missing from Ironic. Have the operator apply first: the claim then takes "+
			"the host back untouched. Otherwise the next apply binds another host.")
	case c.CanReturnTo(n):
		return lacks(kind, "HostParked", "Host "+n.Label()+" has lost its binding and is parked. The next apply takes it back, untouched.")
	case tie == Releasing:
		return lacks(kind, "Releasing", "A destroy has not finished erasing host "+n.Label()+". Destroy again, or apply to "+
			"finish it and bind a host anew.")
	case tie == Namesake:
		return lacks(kind, "HostTaken", "Host "+n.Label()+" is held by another claim of the same name. Rename this one, or remove it from state.")
	case n.inUse():
		return lacks(kind, "HostTaken", "Host "+n.Label()+" is now held by "+cmp.Or(n.Consumer(), "another claim")+"."+next)
	}
	return lacks(kind, "HostReleased", "Host "+n.Label()+" was released outside this configuration."+next)
}

func (n *Node) claimSynchronized() Condition {
	const kind = "Synchronized"
	switch record := n.boundClaim(); {
	case n.Paused():
		return lacks(kind, "Paused", "Nothing is written to the host until whoever paused it applies paused = false.")
	case n.Detached():
		return lacks(kind, "Detached", "The machine is not touched until whoever detached it applies detached = false.")
	case n.State.Failed():
		return lacks(kind, "Failed", "Apply again to retry: "+n.cause())
	case n.Claim == nil || record.Unfinished || record.Pending != nil || record.Power.Phase != "" || n.kept():
		return lacks(kind, "InProgress", "Work on the host is unfinished. Apply again if no apply is running.")
	case len(n.Holds()) > 0:
		return holds(kind, "PowerHeld", fmt.Sprintf("The host stays off until these power holds are gone: %s.", strings.Join(n.Holds(), ", ")))
	}
	return holds(kind, "Synchronized", "The host is as the claim last asked.")
}

// Record is the claim's record on the node, if the node has one for it.
func (c Claim) Record(n *Node) *ClaimRecord {
	if n == nil || n.Claim == nil || n.Claim.UID != c.UID {
		return nil
	}
	record := *n.Claim
	if n.pendingDone() {
		record.Installed, record.Pending, record.PendingSince = record.Pending, nil, ""
	}
	return &record
}
