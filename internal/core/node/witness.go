package node

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Ironic's database can be lost, or be restored from a backup. A Terraform state then knows more than Ironic does.

// Witness is what a state has last seen of a node, in a form that tells whether Ironic has gone back in time since.
type Witness struct {
	// AsOf is when the node's state had last changed, by Ironic's clock.
	AsOf Instant `json:"as_of,omitempty"`
	// ClaimUID is the claim that held the host then, if any did.
	ClaimUID string `json:"claim_uid,omitempty"`
	// Member and Group name that claim and its group, if it was in one. Only a host's state notes them.
	Member spec.ID `json:"member,omitzero"`
	Group  string  `json:"group,omitempty"`
	// Finished says that this claim's create had finished, and Deployed is the node's deploy receipt. Only a host's state
	// notes them.
	Finished bool    `json:"finished,omitempty"`
	Deployed Instant `json:"deployed,omitempty"`
	// Serial is that of the state's own record.
	Serial int64 `json:"serial,omitempty"`
	// Began tells a claim's record from the one before it, whose serial may be higher.
	Began Instant `json:"began,omitempty"`
}

// Before reports whether both instants are known, and this one is the earlier.
func (i Instant) Before(other Instant) bool {
	gap, known := i.Until(other)
	return known && gap > 0 && !i.Same(other)
}

func latest(a, b Instant) Instant {
	if a == "" || a.Before(b) {
		return b
	}
	return a
}

// LastKnownChange is when the node's state last changed. That includes a change which Ironic has lost in a restore from a
// backup, if one of our records notes it.
func (n *Node) LastKnownChange() Instant {
	return latest(n.ClaimWitness().AsOf, n.HostRecord().LastSeen.AsOf)
}

// HostWitness is the node as the state of its host sees it.
func (n *Node) HostWitness() Witness {
	record := n.HostRecord()
	seen := Witness{AsOf: latest(n.StateChangedAt, record.LastSeen.AsOf), ClaimUID: n.holderUID(), Serial: record.Serial}
	claim := n.BoundClaim()
	seen.Finished, seen.Deployed = claim.UID != "" && !claim.Unfinished, latest(n.Receipts.Deploy, record.LastSeen.Deployed)
	if claim.Rollout.Group.Name != "" {
		seen.Member, seen.Group = claim.ID, claim.Rollout.Group.Name
	}
	if record.Parked == ParkedAfterLoss && n.Custody() == Parked {
		// Registering the node again has moved its state, and shows nothing new of who has the machine.
		seen.AsOf, seen.ClaimUID = record.LastSeen.AsOf, record.LastSeen.ClaimUID
		seen.Member, seen.Group, seen.Finished = record.LastSeen.Member, record.LastSeen.Group, record.LastSeen.Finished
	}
	return seen
}

// ClaimWitness is the node as the state of its claim sees it.
func (n *Node) ClaimWitness() Witness {
	record := n.BoundClaim()
	return Witness{AsOf: latest(n.StateChangedAt, record.RestoredTo), ClaimUID: n.holderUID(), Serial: record.Serial, Began: record.Began}
}

func (n *Node) holderUID() string {
	_, keeper, _ := n.KeptFor()
	return cmp.Or(n.BoundClaim().UID, keeper)
}

// BehindHost reports whether Ironic has an older node than the host's state has seen.
func (n *Node) BehindHost(seen Witness) bool {
	record := n.HostRecord()
	// Any verb since the restore makes the node's time look new. Only a deploy moves its receipt, which Ironic never removes.
	deployed, showsReceipts := latest(n.Receipts.Deploy, record.LastSeen.Deployed), n.PowerChangedAt != ""
	lostDeploy := deployed.Before(seen.Deployed) || deployed == "" && seen.Deployed != "" && showsReceipts
	return latest(n.StateChangedAt, record.LastSeen.AsOf).Before(seen.AsOf) || n.Host != nil && (record.Serial < seen.Serial || lostDeploy)
}

// CreateIsUnfinished reports whether the create of the node's claim has yet to finish. A backup may have it as unfinished
// although the host's operator has seen it finished since.
func (n *Node) CreateIsUnfinished() bool {
	claim, seen := n.BoundClaim(), n.HostRecord().LastSeen
	return claim.Unfinished && (!seen.Finished || seen.ClaimUID != claim.UID)
}

// BehindClaim reports whether Ironic has an older node than the claim's state has seen.
func (n *Node) BehindClaim(seen Witness) bool {
	now := n.ClaimWitness()
	// After a restore Ironic fails the work that was under way, so the node's time can look new. Its record is still old.
	olderRecord := now.Began == seen.Began && now.Serial < seen.Serial || now.Began.Before(seen.Began)
	return now.AsOf.Before(seen.AsOf) || n.BoundClaim().UID != "" && now.ClaimUID == seen.ClaimUID && olderRecord
}

// Admits reports whether the claim with this uid may take a lost host back. The receiver is what the operator last saw,
// and claim is what the claim last saw. It is false if the operator saw another holder, or none, after the claim did.
func (w Witness) Admits(claim Witness, uid string) bool {
	return w.ClaimUID == uid || w.AsOf == "" || claim.AsOf == "" || w.AsOf.Before(claim.AsOf) ||
		w.ClaimUID == "" && w.AsOf.Same(claim.AsOf)
}
