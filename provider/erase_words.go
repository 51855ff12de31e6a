package provider

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// This file has a plan's words for an erase. "Erase in full" overwrites the data, and "wipe" never does.

// eraseOf names the kind of erase, in words that the host's name follows.
func eraseOf(mode spec.CleaningMode) string {
	switch mode {
	case spec.CleanFull:
		return "fully erase all disks of"
	case spec.CleanMetadata:
		return "wipe the metadata of all disks of"
	}
	return "erase all disks of"
}

// eraseOfItsDisks names the kind of erase, in words that follow the host's name.
func eraseOfItsDisks(mode spec.CleaningMode) string {
	if mode == spec.CleanMetadata {
		return "wipe the metadata of all its disks"
	}
	return "erase all its disks in full"
}

const (
	wipeMeaning = "Partition tables and file system signatures are wiped on all of its disks, so the machine loses every file. " +
		"Nothing is overwritten: the data stays readable on the raw disks"
	autoMeaning = "A tenant's claim erases all disks in full, which can take hours, and the owner's only wipes their metadata."
)

// eraseMeaning says what an erase of all disks in this mode does, and what it leaves. The node is nil if it is not known.
func eraseMeaning(mode spec.CleaningMode, n *node.Node) string {
	var meaning string
	switch {
	case mode == spec.CleanDisabled:
		return "Its system is lost. The host has cleaning disabled, so its disks are not erased, and an install overwrites only the root disk."
	case mode == spec.CleanFull:
		meaning = "Everything on all of its disks is lost: each is overwritten, or erases itself securely. " + eraseDuration(n)
	case mode == spec.CleanAuto:
		meaning = "Everything on all of its disks is lost. " + autoMeaning
	case n != nil && n.CleaningMode() == spec.CleanAuto:
		meaning = wipeMeaning + ", until the full erase with which the host passes to or from a tenant."
	default:
		meaning = wipeMeaning + "."
	}
	if skipped := skippedDisks(n); skipped != "" {
		meaning += " These disks are left out, and keep their data unless it lies in a software RAID: " + skipped + "."
	}
	return meaning
}

func skippedDisks(n *node.Node) string {
	if n == nil {
		return ""
	}
	return strings.Join(n.SkippedDisks(), "; ")
}

// eraseDuration is a sentence on how long a full erase of the node takes.
func eraseDuration(n *node.Node) string {
	if estimate := shredEstimate(n); estimate != "" {
		return "That takes up to about " + estimate + "."
	}
	return "That can take many hours. There is no estimate, since the host's disks have not been inspected."
}

// shredEstimate is the time to overwrite the node's disks, rounded up. It is empty if they are not known.
func shredEstimate(n *node.Node) string {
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

// lossOf is the beginning of on_release.
func lossOf(mode spec.CleaningMode, n *node.Node) string {
	var loss string
	switch estimate := shredEstimate(n); {
	case mode == "":
		return ""
	case mode == spec.CleanDisabled:
		return "the system on host " + n.Label() + " is lost"
	case mode == spec.CleanMetadata:
		loss = "the metadata of all disks of host " + n.Label() + " is wiped (the data stays readable on the raw disks)"
	case estimate == "":
		loss = "all disks of host " + n.Label() + " are erased (in full)"
	default:
		loss = "all disks of host " + n.Label() + " are erased (in full), in up to about " + estimate
	}
	if skipped := skippedDisks(n); skipped != "" {
		loss += ", leaving out " + skipped
	}
	return loss
}

// firstErase says what a new claim does to the disks of the host that it takes.
func firstErase(want claim.Spec, n *node.Node) string {
	mode := want.UpdateErase(n)
	var known string
	switch disks := n.Disks(); {
	case mode == spec.CleanDisabled:
		return "Whatever is on its root disk now is lost. The host has cleaning disabled, so its other disks are not erased."
	case disks == node.DisksErased:
		known = "Its disks have been erased in full since they were last used, so only the root disk is written."
	case disks >= node.DisksAfter(mode):
		known = "The metadata of its disks has been wiped since they were last used, so only the root disk is written. Earlier data " +
			"stays readable on the raw disks."
	default:
		return eraseMeaning(mode, n)
	}
	if skipped := skippedDisks(n); skipped != "" {
		known += " These disks were left out, and keep their data: " + skipped + "."
	}
	return known + " Should the machine have been used by the time of the apply, the claim will first " + eraseOfItsDisks(mode) + "."
}

// warnOfFirstErases is for a new claim that will take one of the candidates, or a host that the plan cannot see yet.
// Each summary is the same for all claims, so that Terraform folds them into one warning.
func warnOfFirstErases(diags *diag.Diagnostics, want claim.Spec, candidates []*node.Node) {
	var slowest *node.Node
	var longest time.Duration
	var skipped []string
	for _, n := range candidates {
		if !n.HasAgent() {
			continue
		}
		if want.UpdateErase(n) == spec.CleanFull && n.Disks() < node.DisksErased {
			if takes := spec.ShredTime(n.ErasedDisks()); slowest == nil || takes > longest {
				slowest, longest = n, takes
			}
		}
		if disks := skippedDisks(n); disks != "" && n.Cleans() {
			skipped = append(skipped, n.Label()+": "+disks)
		}
	}

	detail := "Each takes a free host that matches its selector, and installs it. Whatever is on that host's disks now is lost. " +
		"Unless the host's automated_cleaning_mode says otherwise, it is erased first. " + autoMeaning + " A host that has had such " +
		"an erase since it was last used gets only its root disk written."
	diags.AddWarning("New claims erase the hosts that they take", detail)
	if slowest != nil {
		diags.AddWarning("New claims may have to wait for a full erase", "They prefer hosts that are erased already. Host "+slowest.Label()+
			" is not, and is the slowest to erase of those that claim "+want.ID.String()+" could take. "+eraseDuration(slowest))
	}
	if len(skipped) > 0 {
		diags.AddWarning("The erase for a new claim may leave disks out", "These disks keep their data, as their hosts' skip_disks asks:\n\n"+
			strings.Join(skipped, "\n"))
	}
}
