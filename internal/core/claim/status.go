package claim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// Owns reports whether the node is the claim's, with or without a binding just now.
func (c Spec) Owns(n *node.Node) bool {
	tie := c.RelationTo(n)
	return tie == Bound || tie == Kept
}

// Conditions mirrors the host into the claim. The node is the claim's host or former host, or nil.
func (c Spec) Conditions(n *node.Node) []node.Condition {
	n = n.TenantView()
	if !c.Owns(n) {
		lost := c.lost(n)
		conditions := []node.Condition{lost}
		for _, kind := range []string{"Synchronized", "Provisioned", "Ready"} {
			conditions = append(conditions, node.ConditionFalse(kind, "NotAssociated", lost.Message))
		}
		return slices.Concat(conditions, c.readyCondition(n), []node.Condition{node.ConditionFalse(upToDate, "NotAssociated", lost.Message)})
	}
	return slices.Concat([]node.Condition{
		node.ConditionTrue("Associated", "Bound", "The claim holds host "+n.Label()+"."),
		claimSynchronized(n), n.ProvisionedCondition(), n.ReadyCondition(n.Status("")),
	}, c.readyCondition(n), n.RepairConditions(), []node.Condition{c.upToDate(n)})
}

// LossMessage says why the node is not the claim's, and what the next apply does about it.
func (c Spec) LossMessage(n *node.Node) string { return c.lost(n).Message }

func (c Spec) lost(n *node.Node) node.Condition {
	const kind, next = "Associated", " The next apply binds a free host."
	switch tie := c.RelationTo(n); {
	case n == nil:
		return node.ConditionFalse(kind, "HostMissing", "Its host is missing from Ironic. Have the operator apply first: the claim then takes "+
			"the host back untouched. Otherwise the next apply binds another host.")
	case c.CanReturnTo(n) && c.IronicIsBehind(n):
		return node.ConditionFalse(kind, "IronicRestored", "Ironic has an older record of host "+n.Label()+" than this state, as after "+
			"a restore from a backup. The next apply takes the host back, untouched.")
	case c.CanReturnTo(n):
		return node.ConditionFalse(kind, "HostParked", "Host "+n.Label()+" has lost its binding and is parked. The next apply takes it back, untouched.")
	case tie == Releasing:
		return node.ConditionFalse(kind, "Releasing", "A destroy has not finished erasing host "+n.Label()+". Destroy again, or apply to "+
			"finish it and bind a host anew.")
	case tie == Namesake:
		return node.ConditionFalse(kind, "HostTaken", "Host "+n.Label()+" is held by another claim of the same name. Rename this one, or remove it from state.")
	case n.Custody() == node.Abandoned:
		return node.ConditionFalse(kind, "HostAbandoned", "Host "+n.Label()+" was abandoned, and is parked with its data."+next)
	case n.Custody().InUse():
		return node.ConditionFalse(kind, "HostTaken", "Host "+n.Label()+" is now held by "+cmp.Or(n.Consumer(), "another claim")+"."+next)
	}
	return node.ConditionFalse(kind, "HostReleased", "Host "+n.Label()+" was released outside this configuration."+next)
}

func claimSynchronized(n *node.Node) node.Condition {
	const kind = "Synchronized"
	switch record := n.BoundClaim(); {
	case n.Paused():
		return node.ConditionFalse(kind, "Paused", "Nothing is written to the host until whoever paused it applies paused = false.")
	case n.Detached():
		return node.ConditionFalse(kind, "Detached", "The machine is not touched until whoever detached it applies detached = false.")
	case n.State.Failed():
		return node.ConditionFalse(kind, "Failed", "Apply again to retry: "+n.Cause())
	case n.Claim == nil || record.Unfinished || record.Pending != nil || record.Power.Phase != "" || n.IsKept():
		return node.ConditionFalse(kind, "InProgress", "An apply has begun work on the host, and not finished it. Unless one is still "+
			"running, apply again.")
	case len(n.PowerHolds()) > 0:
		return node.ConditionTrue(kind, "PowerHeld", fmt.Sprintf("The host stays off until these power holds are gone: %s.", strings.Join(n.PowerHolds(), ", ")))
	case n.Waiting() != "":
		return node.ConditionTrue(kind, "PreparationPending", "The claim's own changes are done, and a change of the host's operator "+
			"waits. "+
			n.Waiting()+" If the host is released, no claim can take it until the operator has applied that.")
	}
	return node.ConditionTrue(kind, "Synchronized", "The host is as the claim last asked.")
}

// Record is the claim's record on the node, if the node has one for it. It adds what only the node's state shows: that
// an install has ended, or may have overwritten the old system. Terraform state keeps this copy in case Ironic loses the node.
func (c Spec) Record(n *node.Node) *node.ClaimRecord {
	if n == nil || n.Claim == nil || n.Claim.UID != c.UID || c.IronicIsBehind(n) {
		return nil
	}
	record := *n.Claim
	if n.PendingDone() {
		record.Installed, record.Pending, record.Intent = n.Installed(), nil, node.Intent{}
	}
	if n.ReinstallMayHaveWritten() {
		installed := *record.Installed
		installed.Result.Overwritten = true
		record.Installed = &installed
	}
	return &record
}
