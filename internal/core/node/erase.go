package node

import (
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// These spellings are part of the stored format.
const (
	// eraseTraitPrefix is followed by the mode, and by digests of the node's two receipts from before the erase.
	eraseTraitPrefix = "CUSTOM_BAREMETAL_ERASE_"
	// SuspendedTrait says that a claim, not the operator, has turned automated_clean off.
	SuspendedTrait = "CUSTOM_BAREMETAL_CLEANING_SUSPENDED"
)

// CleansByItself reports whether Ironic runs the site's own clean steps at an undeploy or a provide.
func (n *Node) CleansByItself() bool { return n.AutomatedClean == nil || *n.AutomatedClean }

// CleaningMode is how the operator wants the disks erased between claims.
func (n *Node) CleaningMode() spec.CleaningMode {
	switch {
	case !n.CleansByItself() && !n.HasTrait(SuspendedTrait):
		return spec.CleanDisabled
	case n.HostRecord().FullErase:
		return spec.CleanFull
	}
	return spec.CleanMetadata
}

// Cleans reports whether the disks are erased when the node is released.
func (n *Node) Cleans() bool { return n.CleaningMode() != spec.CleanDisabled }

// HasAgent is false for Ironic's fake and noop deploy interfaces, which boot nothing and have no erase steps.
func (n *Node) HasAgent() bool {
	return n.Interfaces["deploy"] != "fake" && n.Interfaces["deploy"] != "noop"
}

// ErasesByAgent reports whether a claim must ask for the erase step itself.
func (n *Node) ErasesByAgent() bool { return n.Cleans() && n.HasAgent() }

// EraseTrait announces an erase. It becomes the proof of it once the agent has been asked for its clean steps.
func (n *Node) EraseTrait(mode spec.CleaningMode) string {
	return eraseTraitPrefix + strings.ToUpper(string(mode)+"_"+spec.ShortDigest(n.Receipts.Deploy)+"_"+spec.ShortDigest(n.Receipts.Clean))
}

// EraseMark is the trait of an erase that was announced, and perhaps done.
func (n *Node) EraseMark() (string, bool) { return n.mark(eraseTraitPrefix, "") }

// Erased reports whether an erase of at least this mode has run to its end, with no install since.
func (n *Node) Erased(mode spec.CleaningMode) bool {
	mark, _ := n.EraseMark()
	return n.State.Idle() && n.JobProblem() == "" && slices.ContainsFunc([]spec.CleaningMode{mode, spec.CleanFull}, func(done spec.CleaningMode) bool {
		unchanged := n.EraseTrait(done)
		return mark != unchanged && strings.HasPrefix(mark, unchanged[:strings.LastIndex(unchanged, "_")])
	})
}

// EraseMarkLapsed reports whether an install since the mark keeps it from ever passing for a proof.
func (n *Node) EraseMarkLapsed() bool {
	mark, _ := n.EraseMark()
	return !strings.Contains(mark, "_"+strings.ToUpper(spec.ShortDigest(n.Receipts.Deploy))+"_")
}
