package core

import (
	"fmt"
	"slices"
	"strings"
)

// Marks are facts that must survive an undeploy, or that several writers share. Traits lose no concurrent writes.
// These spellings are part of the stored format.
const (
	releaseTraitPrefix = "CUSTOM_BAREMETAL_RELEASE_"
	holdTraitPrefix    = "CUSTOM_BAREMETAL_HOLD_"
	placingTraitPrefix = "CUSTOM_BAREMETAL_PLACING_"
	// reclaimedTrait ends parking. The former claim sets it, since a claim may not write the host's record.
	reclaimedTrait = "CUSTOM_BAREMETAL_RECLAIMED"
	// failedTrait makes a host the last choice until an install succeeds on it.
	failedTrait = "CUSTOM_BAREMETAL_INSTALL_FAILED"

	keptReasonFormat = "terraform-provider-baremetal keeps this host for claim %s with uid %s"

	detachedReason = "Detached by terraform-provider-baremetal"
	// briefReason marks maintenance that only lifts a restriction of Ironic's for the next write.
	briefReason = "Being changed by terraform-provider-baremetal"
)

func releaseTrait(uid string) string {
	return releaseTraitPrefix + strings.ToUpper(strings.ReplaceAll(uid, "-", "_"))
}

func keptReason(claim ID, uid string) string { return fmt.Sprintf(keptReasonFormat, claim, uid) }

// KeptFor names the claim that keeps the host through a cleaning, during which Ironic drops the binding.
func (n *Node) KeptFor() (claim ID, uid string, ok bool) {
	if !n.Retired {
		return ID{}, "", false
	}
	var id string
	if _, err := fmt.Sscanf(n.RetiredReason, keptReasonFormat, &id, &uid); err != nil {
		return ID{}, "", false
	}
	claim, err := ParseID(id, "")
	return claim, uid, err == nil
}

func (n *Node) kept() bool {
	_, _, ok := n.KeptFor()
	return ok
}

func (n *Node) releaseMark() (string, bool) {
	i := slices.IndexFunc(n.Traits, func(trait string) bool { return strings.HasPrefix(trait, releaseTraitPrefix) })
	if i < 0 {
		return "", false
	}
	return n.Traits[i], true
}

func (n *Node) releasing() bool {
	_, ok := n.releaseMark()
	return ok
}

// workLock is the instance_uuid that a host takes for work that needs it free.
func (n *Node) workLock() string { return DerivedUUID("host", n.UUID) }

func (n *Node) workLocked() bool { return n.InstanceUUID != "" && n.InstanceUUID == n.workLock() }

// Consumer names who holds the host: a claim's id, another tool's instance UUID, or nobody.
func (n *Node) Consumer() string {
	if n.Claim != nil && (n.Claim.Renaming || n.InstanceUUID == n.Claim.ID.Binding()) {
		return n.Claim.ID.String()
	}
	if claim, _, ok := n.KeptFor(); ok {
		return claim.String()
	}
	if n.workLocked() {
		return ""
	}
	return n.InstanceUUID
}

// inUse reports whether a consumer holds the host, or has not finished releasing it.
func (n *Node) inUse() bool { return n.Consumer() != "" || n.releasing() }

// Parked reports whether the disks may hold somebody's data although nobody holds the host.
func (n *Node) Parked() bool {
	record := n.HostRecord()
	if n.inUse() || record.External {
		return false
	}
	return n.State.deployed() || record.Parked != "" && !n.hasTrait(reclaimedTrait)
}

// LastInstallFailed reports whether a claim gave the host back because it could not be installed.
func (n *Node) LastInstallFailed() bool { return n.hasTrait(failedTrait) }

// boundClaim is the record of the claim that holds the host, or an empty one.
func (n *Node) boundClaim() ClaimRecord {
	if n.Claim == nil || n.Consumer() != n.Claim.ID.String() {
		return ClaimRecord{}
	}
	return *n.Claim
}

// Detached reports whether the operator or the claim has detached the host.
func (n *Node) Detached() bool { return n.HostRecord().Detached || n.boundClaim().Detached }

// Paused reports whether the operator or the claim has paused the host.
func (n *Node) Paused() bool { return n.HostRecord().Paused || n.boundClaim().Paused }

func (n *Node) ownMaintenance() bool {
	return n.Maintenance && (n.MaintenanceReason == detachedReason || n.MaintenanceReason == briefReason)
}

// foreignMaintenance reports whether a person or another tool put the node into maintenance.
func (n *Node) foreignMaintenance() bool {
	if !n.Maintenance || n.ownMaintenance() || n.awaitsErase() {
		return false
	}
	// A person who sets maintenance after Ironic has done so changes the reason, and leaves the fault.
	switch n.Fault {
	case PowerFault:
		return !strings.HasPrefix(n.MaintenanceReason, "During sync_power_state")
	case CleanFault:
		return n.LastError != "" && n.MaintenanceReason != n.LastError
	}
	return n.Fault == ""
}

// Holds lists the keys of the power holds on the host.
func (n *Node) Holds() []string {
	var keys []string
	for _, trait := range n.Traits {
		if encoded, ok := strings.CutPrefix(trait, holdTraitPrefix); ok {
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

func holdTrait(key string) string {
	return holdTraitPrefix + holdKeyEncoder.Replace(strings.ToUpper(key))
}
