package node

import "slices"

// Custody says who has a host. Exactly one value holds at a time. The zero value is the worst case.
type Custody int

// Kinds of custody, in the order in which a claim takes a host through them. The methods below rely on this order.
const (
	// Parked hosts have no consumer, and their disks may hold somebody's data.
	Parked Custody = iota
	// Free hosts are nobody's. The host resource itself may still be at work on one.
	Free
	// External hosts run a system that the operator has declared as externally provisioned.
	External
	// Foreign hosts are bound by another tool.
	Foreign
	// Claimed hosts are bound by a claim, or kept by one through a clean reinstall.
	Claimed
	// Releasing hosts are being given back by their claim, which has yet to finish the erase.
	Releasing
	// ReleaseFailed hosts still have their claim's data. The claim may try again, if it is still in a state.
	ReleaseFailed
	// Abandoned hosts still have the data of a claim that has given up erasing them.
	Abandoned
)

// Custody is the one place that decides who has the host.
func (n *Node) Custody() Custody {
	if _, marked := n.ReleaseMark(); marked || n.ReleaseLocked() {
		return n.custodyInRelease()
	}
	switch record := n.HostRecord(); {
	case n.BoundClaim().UID != "" || n.IsKept():
		return Claimed
	case n.Consumer() != "":
		return Foreign
	case record.External:
		return External
	case n.State.Deployed() || record.Parked != "" && !n.HasTrait(ReclaimedTrait):
		return Parked
	}
	return Free
}

func (n *Node) custodyInRelease() Custody {
	_, claimMayRetry := n.mark(releaseTraitPrefix, ReleaseFailedTrait)
	markedAsFailed := n.HasTrait(ReleaseFailedTrait)
	takenByAnotherTool := n.InstanceUUID != "" && n.BoundClaim().UID == "" && !n.ReleaseLocked()
	switch {
	case markedAsFailed && !claimMayRetry && n.Consumer() == "":
		return Abandoned
	case !takenByAnotherTool && (markedAsFailed && n.State.AtRest() || n.State.In(TeardownFailed, CleanFailed)):
		return ReleaseFailed
	}
	return Releasing
}

// In reports whether c is one of the given kinds.
func (c Custody) In(kinds ...Custody) bool { return slices.Contains(kinds, c) }

// InUse reports whether the host has a consumer, or its last consumer has not finished releasing it.
func (c Custody) InUse() bool { return c >= Foreign }

// InRelease reports whether a release has begun and has not finished, whether or not it has failed.
func (c Custody) InRelease() bool { return c >= Releasing }

// ReleaseHasStopped reports whether a release has ended with the claim's data still on the disks.
func (c Custody) ReleaseHasStopped() bool { return c >= ReleaseFailed }

// LeftWithData reports whether the host is shown as parked, which includes a host whose release has stopped.
func (c Custody) LeftWithData() bool { return c == Parked || c.ReleaseHasStopped() }

// OpenForJobs reports whether the host resource may boot the machine and rearrange its disks.
func (n *Node) OpenForJobs() bool { return n.Custody() == Free && len(n.PowerHolds()) == 0 }

// DeployedWithNoClaim reports whether the node has a system that no claim has recorded. A failed teardown does not count,
// because it has removed the record of a claim's own system.
func (n *Node) DeployedWithNoClaim() bool {
	return n.Claim == nil && n.State.Deployed() && n.State != TeardownFailed
}

// Consumer names who uses the host: a claim's id, another tool's instance UUID, or nobody.
func (n *Node) Consumer() string {
	if n.Claim != nil && (n.Claim.Renaming || n.InstanceUUID == n.Claim.Binding()) {
		return n.Claim.ID.String()
	}
	if claim, _, ok := n.KeptFor(); ok {
		return claim.String()
	}
	if n.HostLocked() || n.ReleaseLocked() {
		return ""
	}
	return n.InstanceUUID
}

// BoundClaim is the record of the claim that is bound to the host, or an empty one.
func (n *Node) BoundClaim() ClaimRecord {
	if n.Claim == nil || n.Consumer() != n.Claim.ID.String() {
		return ClaimRecord{}
	}
	return *n.Claim
}
