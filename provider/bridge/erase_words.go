package bridge

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// This file has a plan's words for an erase. "Erase in full" overwrites the data, and "wipe" never does.

// EraseOf names the kind of erase, for a sentence that goes on with the host's name: "fully erase all disks of".
func EraseOf(mode spec.CleaningMode) string {
	switch mode {
	case spec.CleanFull:
		return "fully erase all disks of"
	case spec.CleanMetadata:
		return "wipe the metadata of all disks of"
	}
	return "erase all disks of"
}

// EraseOfItsDisks names the kind of erase, for a sentence that has named the host already: "erase all its disks in
// full".
func EraseOfItsDisks(mode spec.CleaningMode) string {
	if mode == spec.CleanMetadata {
		return "wipe the metadata of all its disks"
	}
	return "erase all its disks in full"
}

const (
	wipeMeaning = "Partition tables and file system signatures are wiped on all of its disks, so the machine loses every file. " +
		"Nothing is overwritten: the data stays readable on the raw disks"
	// AutoMeaning is a sentence on what the cleaning mode auto does.
	AutoMeaning = "A tenant's claim erases all disks in full, which can take hours, and the owner's only wipes their metadata."
)

// EraseMeaning says what an erase of all disks in this mode destroys, and what stays readable. n is nil if the host is
// not known.
func EraseMeaning(mode spec.CleaningMode, n *node.Node) string {
	var meaning string
	switch {
	case mode == spec.CleanDisabled:
		return "Its system is lost. The host has cleaning disabled, so its disks are not erased, and an install overwrites only the root disk."
	case mode == spec.CleanFull:
		meaning = "Everything on all of its disks is lost: each is overwritten, or erases itself securely. " + EraseDuration(n)
	case mode == spec.CleanAuto:
		meaning = "Everything on all of its disks is lost. " + AutoMeaning
	case n != nil && n.CleaningMode() == spec.CleanAuto:
		meaning = wipeMeaning + ", until the full erase with which the host passes to or from a tenant."
	default:
		meaning = wipeMeaning + "."
	}
	if skipped := SkippedDisks(n); skipped != "" {
		meaning += " These disks are left out, and keep their data unless it lies in a software RAID: " + skipped + "."
	}
	return meaning
}

// SkippedDisks lists the disks that an erase of the node leaves out. The list is empty if n is nil.
func SkippedDisks(n *node.Node) string {
	if n == nil {
		return ""
	}
	return strings.Join(n.SkippedDisks(), "; ")
}

// EraseDuration is a sentence on how long a full erase of the node takes.
func EraseDuration(n *node.Node) string {
	if estimate := ShredEstimate(n); estimate != "" {
		return "That takes up to about " + estimate + "."
	}
	return "That can take many hours. There is no estimate, since the host's disks have not been inspected."
}

// ShredEstimate is the time that overwriting the node's disks takes, rounded up. The text is empty if the disks are not
// known.
func ShredEstimate(n *node.Node) string {
	if n == nil {
		return ""
	}
	switch estimate := spec.ShredTime(n.ErasedDisks()); {
	case estimate == 0:
		return ""
	case estimate <= 90*time.Minute:
		return fmt.Sprintf("%.0f minutes", 10*math.Ceil(estimate.Minutes()/10))
	default:
		return fmt.Sprintf("%.0f hours", math.Ceil(estimate.Hours()))
	}
}
