package node

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Marks are facts that must survive an undeploy, or that several writers share. Traits lose no concurrent writes.
// These spellings are part of the stored format.
const (
	releaseTraitPrefix = "CUSTOM_BAREMETAL_RELEASE_"
	HoldTraitPrefix    = "CUSTOM_BAREMETAL_HOLD_"
	PlacingTraitPrefix = "CUSTOM_BAREMETAL_PLACING_"
	// powerOnTraitPrefix says that somebody has left the machine off, and has yet to power it on.
	powerOnTraitPrefix  = "CUSTOM_BAREMETAL_POWER_ON_"
	lockTraitPrefix     = "CUSTOM_BAREMETAL_LOCK_"
	questionTraitPrefix = "CUSTOM_BAREMETAL_ASKED_"
	// ReclaimedTrait ends parking. The former claim sets it, since a claim may not write the host's record.
	ReclaimedTrait = "CUSTOM_BAREMETAL_RECLAIMED"
	// FailedTrait makes a host the last choice until an install succeeds on it.
	FailedTrait = "CUSTOM_BAREMETAL_INSTALL_FAILED"

	keptReasonFormat = "terraform-provider-baremetal keeps this host for claim %s with uid %s"
)

// ReleaseTrait marks a host that the claim with this uid has begun to release.
func ReleaseTrait(uid string) string {
	return releaseTraitPrefix + strings.ToUpper(strings.ReplaceAll(uid, "-", "_"))
}

// KeptReason is the retired_reason that keeps a host for a claim during a clean reinstall.
func KeptReason(claim spec.ID, uid string) string { return fmt.Sprintf(keptReasonFormat, claim, uid) }

// KeptFor names the claim that keeps the host through a cleaning, during which Ironic drops the binding.
func (n *Node) KeptFor() (claim spec.ID, uid string, ok bool) {
	if !n.Retired {
		return spec.ID{}, "", false
	}
	var id string
	if _, err := fmt.Sscanf(n.RetiredReason, keptReasonFormat, &id, &uid); err != nil {
		return spec.ID{}, "", false
	}
	claim, err := spec.ParseID(id, "")
	return claim, uid, err == nil
}

// IsKept reports whether a claim keeps the host through a clean reinstall.
func (n *Node) IsKept() bool {
	_, _, ok := n.KeptFor()
	return ok
}

// mark is the first of the node's traits, by name, that has the prefix and is not the one to leave out.
func (n *Node) mark(prefix, except string) (string, bool) {
	marks := slices.DeleteFunc(slices.Clone(n.Traits), func(trait string) bool { return !strings.HasPrefix(trait, prefix) || trait == except })
	if len(marks) == 0 {
		return "", false
	}
	return slices.Min(marks), true
}

// ReleaseMark is the trait of a claim that has not finished releasing the host, or else the one of an abandoned host.
func (n *Node) ReleaseMark() (string, bool) {
	if own, found := n.mark(releaseTraitPrefix, ReleaseFailedTrait); found {
		return own, true
	}
	return n.mark(releaseTraitPrefix, "")
}

// PowerOnTrait is the mark by which the named party says that it owes the machine a power-on.
func PowerOnTrait(party string) string {
	return powerOnTraitPrefix + strings.ToUpper(spec.ShortDigest(party))
}

// PowerOnMark is the trait of a power-on that is owed.
func (n *Node) PowerOnMark() (string, bool) { return n.mark(powerOnTraitPrefix, "") }

// LockTrait is the mark by which the named writer takes instance_info for itself.
func LockTrait(writer string) string {
	return lockTraitPrefix + strings.ToUpper(spec.ShortDigest(writer))
}

// QuestionTrait asks whether the create with this uid is still running. That create answers by removing the trait.
func QuestionTrait(uid string) string {
	return questionTraitPrefix + strings.ToUpper(spec.ShortDigest(uid))
}

// IsAsked reports whether the node has the QuestionTrait for this uid.
func (n *Node) IsAsked(uid string) bool {
	_, anybodyIsAsked := n.mark(questionTraitPrefix, "")
	return anybodyIsAsked && n.HasTrait(QuestionTrait(uid))
}

// RivalLock is the lock of a writer other than the one with this trait.
func (n *Node) RivalLock(own string) (string, bool) { return n.mark(lockTraitPrefix, own) }

// ReleaseLock is the instance_uuid that a claim sets from its undeploy until the disks are erased. A trait would not do:
// other tools ignore traits and may replace them, but they honour an instance_uuid.
func (n *Node) ReleaseLock() string { return spec.DerivedUUID("release", n.UUID) }

// ReleaseLocked reports whether the node has its release lock.
func (n *Node) ReleaseLocked() bool { return n.InstanceUUID != "" && n.InstanceUUID == n.ReleaseLock() }

// HostLock is the instance_uuid that a host takes for work that needs it free.
func (n *Node) HostLock() string { return spec.DerivedUUID("host", n.UUID) }

// HostLocked reports whether the host resource has reserved the node, for a job or for a change of power or lease.
func (n *Node) HostLocked() bool { return n.InstanceUUID != "" && n.InstanceUUID == n.HostLock() }

// LastInstallFailed reports whether a claim gave the host back because it could not be installed.
func (n *Node) LastInstallFailed() bool { return n.HasTrait(FailedTrait) }

// Detached reports whether the operator or the claim has detached the host.
func (n *Node) Detached() bool { return n.HostRecord().Detached || n.BoundClaim().Detached }

// Paused reports whether the operator or the claim has paused the host.
func (n *Node) Paused() bool { return n.HostRecord().Paused || n.BoundClaim().Paused }

// PowerHolds lists the keys of the power holds on the host.
func (n *Node) PowerHolds() []string {
	var keys []string
	for _, trait := range n.Traits {
		if encoded, ok := strings.CutPrefix(trait, HoldTraitPrefix); ok {
			keys = append(keys, strings.ToLower(holdKeyDecoder.Replace(encoded)))
		}
	}
	slices.Sort(keys)
	return keys
}

// A trait has only capitals, digits and underscores.
var (
	holdKeyEncoder = strings.NewReplacer("-", "_H", ".", "_D")
	holdKeyDecoder = strings.NewReplacer("_H", "-", "_D", ".")
)

// HoldTrait is the mark of the power hold with this key.
func HoldTrait(key string) string {
	return HoldTraitPrefix + holdKeyEncoder.Replace(strings.ToUpper(key))
}
