package node

import (
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// turnTraitPrefix is followed by a digest of the group's name. The spelling is part of the stored format.
const turnTraitPrefix = "CUSTOM_BAREMETAL_TURN_"

// TurnTrait is set before a claim's machine is taken down or started, and removed once its system is ready. It is a
// trait because it must outlast a clean reinstall, and because a data image sets it too.
func TurnTrait(group string) string {
	return turnTraitPrefix + strings.ToUpper(spec.ShortDigest(group))
}

// UnprovenTrait joins the turn's mark at the last moment before the machine is taken down or started. A turn without it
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

// MemberOf is the id of the node's claim, if that belongs to this group of this namespace.
func (n *Node) MemberOf(namespace, group string) (spec.ID, bool) {
	if record := n.BoundClaim(); record.UID != "" {
		return record.ID, record.ID.Namespace == namespace && record.Rollout.Group.Name == group
	}
	id, _, kept := n.KeptFor() // a clean reinstall has erased the record
	return id, kept && id.Namespace == namespace && n.HasTrait(TurnTrait(group))
}

// RunsClaimsSystem reports whether the machine is on, with the system that its claim has installed.
func (n *Node) RunsClaimsSystem() bool {
	return n.State == Active && n.Power != PowerOff && n.Installed() != nil && !n.InRescue()
}

// BootedAt is when Ironic last changed the power or, where it does not say, the state.
func (n *Node) BootedAt() Instant {
	if n.PowerChangedAt != "" {
		return n.PowerChangedAt
	}
	return n.StateChangedAt
}
