package node

import (
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// turnTraitPrefix is followed by a digest of the group's name. The spelling is part of the stored format.
const turnTraitPrefix = "CUSTOM_BAREMETAL_TURN_"

// TurnTrait is set before a claim's machine is taken down or started, and removed once its system is ready. The mark
// is a trait because it must outlast a clean reinstall, and because a data image sets it too.
func TurnTrait(group string) string {
	return turnTraitPrefix + strings.ToUpper(spec.ShortDigest(group))
}

// UnprovenTrait is added at the last moment before the machine is taken down or started. A turn without this trait
// has got no further than the drain.
const UnprovenTrait = "CUSTOM_BAREMETAL_UNPROVEN"

// Unproven reports whether the machine has been taken down or started, and has not been seen ready since.
func (n *Node) Unproven() bool { return n.HasTrait(UnprovenTrait) }

// TurnMark is the trait of a turn that has not ended.
func (n *Node) TurnMark() (string, bool) { return n.mark(turnTraitPrefix, "") }

// InTurn reports whether a turn has begun and not ended.
func (n *Node) InTurn() bool {
	_, marked := n.TurnMark()
	return marked
}

// MemberOf is the id of the node's claim, if the claim belongs to this group of this namespace.
func (n *Node) MemberOf(namespace, group string) (spec.ID, bool) {
	if record := n.BoundClaim(); record.UID != "" {
		return record.ID, record.ID.Namespace == namespace && record.Rollout.Group.Name == group
	}
	id, _, kept := n.KeptFor() // a clean reinstall has erased the record
	return id, kept && id.Namespace == namespace && n.HasTrait(TurnTrait(group))
}

// LostMemberOf is the id of a member of this group that had the host before Ironic lost its records, and has not taken the
// host back. The operator's state has put that into the host's record.
func (n *Node) LostMemberOf(namespace, group string) (spec.ID, bool) {
	record := n.HostRecord()
	seen, awaitsClaim := record.LastSeen, record.Parked == ParkedAfterLoss && n.Custody() == Parked && !n.HasTrait(ReclaimedTrait)
	return seen.Member, awaitsClaim && seen.Member.Namespace == namespace && seen.Group == group
}

// PowerIsWatched reports whether Ironic knows the machine's power. Ironic does not read the power of a node in maintenance,
// which is also where it puts a node whose BMC has stopped answering.
func (n *Node) PowerIsWatched() bool { return n.Power != "" && !n.Maintenance }

// RunsClaimsSystem reports whether the machine is on, with the system that its claim has installed.
func (n *Node) RunsClaimsSystem() bool {
	return n.State == Active && n.Power != PowerOff && n.Installed() != nil && !n.InRescue()
}

// BootedAt is when Ironic last changed the power or, if Ironic does not report that, the node's state.
func (n *Node) BootedAt() Instant {
	if n.PowerChangedAt != "" {
		return n.PowerChangedAt
	}
	return n.StateChangedAt
}
