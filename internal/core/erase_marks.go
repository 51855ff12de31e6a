package core

import (
	"slices"
	"strings"
)

// These spellings are part of the stored format.
const (
	// eraseTraitPrefix is followed by the mode, and by digests of the node's two receipts from before the erase.
	eraseTraitPrefix = "CUSTOM_BAREMETAL_ERASE_"
	// suspendedTrait says that a claim, not the operator, has turned automated_clean off.
	suspendedTrait = "CUSTOM_BAREMETAL_CLEANING_SUSPENDED"
	// erasingReason marks the maintenance that keeps other tools off a host between its undeploy and its erase.
	erasingReason = "Waiting to be erased by terraform-provider-baremetal"
)

// cleansByItself reports whether Ironic runs the site's own clean steps at an undeploy or a provide.
func (n *Node) cleansByItself() bool { return n.AutomatedClean == nil || *n.AutomatedClean }

// CleaningMode is how the operator wants the disks erased between claims.
func (n *Node) CleaningMode() CleaningMode {
	switch {
	case !n.cleansByItself() && !n.hasTrait(suspendedTrait):
		return CleanDisabled
	case n.HostRecord().FullErase:
		return CleanFull
	}
	return CleanMetadata
}

// Cleans reports whether the disks are erased when the node is released.
func (n *Node) Cleans() bool { return n.CleaningMode() != CleanDisabled }

// hasAgent is false for Ironic's fake deploy interface, which boots nothing and has no erase steps.
func (n *Node) hasAgent() bool { return n.Interfaces["deploy"] != "fake" }

// erasesByAgent reports whether a claim must ask for the erase step itself.
func (n *Node) erasesByAgent() bool { return n.Cleans() && n.hasAgent() }

// eraseTrait announces an erase. It becomes the proof of it once the agent has been asked for its clean steps.
func (n *Node) eraseTrait(mode CleaningMode) string {
	return eraseTraitPrefix + strings.ToUpper(string(mode)+"_"+shortDigest(n.Receipts.Deploy)+"_"+shortDigest(n.Receipts.Clean))
}

func (n *Node) eraseMark() (string, bool) {
	i := slices.IndexFunc(n.Traits, func(trait string) bool { return strings.HasPrefix(trait, eraseTraitPrefix) })
	if i < 0 {
		return "", false
	}
	return n.Traits[i], true
}

// erased reports whether an erase of at least this mode has run to its end, with no install since.
func (n *Node) erased(mode CleaningMode) bool {
	mark, _ := n.eraseMark()
	return n.State.idle() && !n.Receipts.CleaningCutShort && slices.ContainsFunc([]CleaningMode{mode, CleanFull}, func(done CleaningMode) bool {
		unchanged := n.eraseTrait(done)
		return mark != unchanged && strings.HasPrefix(mark, unchanged[:strings.LastIndex(unchanged, "_")])
	})
}

func (n *Node) awaitsErase() bool { return n.Maintenance && n.MaintenanceReason == erasingReason }
