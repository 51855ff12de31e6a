package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// After Ironic's database has been restored from a backup, the claim's state knows more than Ironic does. The claim then
// believes its state: it takes its host back from whoever had it at the time of the backup, and writes its record again.

const restoreKey step.Key = "restore"

// IronicIsBehind reports whether the node is the claim's host as it was before the claim's state last saw it.
func (c Spec) IronicIsBehind(n *node.Node) bool {
	return n != nil && n.UUID == c.HostUUID && c.Prior != nil && (n.BehindClaim(c.LastSeen) || c.hasEarlierCreate(n) || c.hasOlderUnboundRecord(n))
}

// hasEarlierCreate reports whether the node has the record of the unfinished create that this claim has since resumed.
func (c Spec) hasEarlierCreate(n *node.Node) bool {
	r := n.Claim
	return r != nil && r.Unfinished && r.ID == c.Prior.ID && r.UID != c.UID && r.Serial < c.LastSeen.Serial &&
		n.StateChangedAt.Same(c.LastSeen.AsOf)
}

// hasOlderUnboundRecord reports whether the node has an earlier version of this claim's record, and no binding. catchUp leaves
// it so for a moment if the backup has the claim under a former name.
func (c Spec) hasOlderUnboundRecord(n *node.Node) bool {
	r := n.Claim
	return r != nil && n.InstanceUUID == "" && r.UID == c.UID && r.Began == c.LastSeen.Began && r.Serial < c.LastSeen.Serial
}

// CanReturnTo reports whether the node is the claim's former host, with the claim's system still on it.
func (c Spec) CanReturnTo(n *node.Node) bool {
	if n == nil || n.UUID != c.HostUUID || n.Unreadable != "" || n.HostRecord().External {
		return false
	}
	record := n.HostRecord()
	switch {
	case record.Parked == node.ParkedAfterLoss && !n.HasTrait(node.ReclaimedTrait) && !record.LastSeen.Admits(c.LastSeen, c.UID):
		return false // the operator has seen the host pass to somebody else since
	case c.IronicIsBehind(n):
		return c.RelationTo(n) != Bound
	case n.Custody().InUse():
		return false
	case n.Claim != nil && n.Claim.UID == c.UID:
		return n.State.Deployed() // somebody removed the binding and nothing else
	}
	return c.Prior != nil && n.Custody() == node.Parked && record.Parked == node.ParkedAfterLoss
}

// catchUp writes the claim's record again from state if Ironic is behind that state, and is zero otherwise. Until then,
// nothing that the node says of the claim can be trusted.
func (d decision) catchUp() step.Step {
	const name = "restore its record from state"
	n := d.Node
	if !d.want.IronicIsBehind(n) || d.relation != Bound && !d.want.CanReturnTo(n) {
		return step.Step{}
	}
	if d.Sent(letGoKey) {
		return step.Step{} // a release that sends no verb leaves the node's time behind that of the state
	}
	if n.HostRecord().Paused {
		return d.WhilePaused(name) // a claim's pause is as outdated as the rest of its record
	}
	return d.WhenAtRest(func(o step.Observed) step.Step {
		if next := o.DropOutdatedClaim(d.want.UID).Or(o.DropProof()); next.Action != nil {
			return next
		}
		d.record = d.priorRecord()
		d.record.RestoredTo = d.want.LastSeen.AsOf
		if d.relation == Bound && n.InstanceUUID != "" && n.InstanceUUID != d.record.Binding() {
			return step.Do("drop the binding under its former name", step.UpdateNode{InstanceUUID: new("")})
		}
		update := d.update()
		if n.Claim != nil && n.Claim.Protected && n.Protected && !d.record.Protected {
			update.Protected = new(false) // the protection was that of the outdated record
		}
		if o.Run.Refused[restoreKey] {
			return step.Fail(name, o.Run.LastRefusal, "The backup may have the claim's name bound to another host. If so, run `openstack baremetal node unset "+
				"--instance-uuid` on the node that `openstack baremetal node show --instance "+d.record.Binding()+"` finds, which leaves that machine as it is. Then apply again."+
				"\n\nIf that node belongs to this claim's replacement, as with create_before_destroy, destroy the resource with -target "+
				"instead, until both claims are gone.")
		}
		return step.Do(name, update).As(restoreKey).IfAllowed()
	})
}
