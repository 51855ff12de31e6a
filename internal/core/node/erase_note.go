package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// An erase that was confirmed leaves a note, in a trait, since both the host and its claims write it. The note says when
// and how the disks were erased. It is also the proof that they still are, for as long as its stamp matches the node.
// These spellings are part of the stored format.
const (
	// eraseNotePrefix is followed by the time, the mode, the stamp and, if disks were left out, a digest of their hints.
	eraseNotePrefix = "CUSTOM_BAREMETAL_LAST_ERASE_"
	eraseNoteLayout = "20060102T150405Z"
	// stampPrefix tells a stamp from noStamp, and from what version 0.2.0 wrote in its place, which proves nothing.
	stampPrefix = "P"
	noStamp     = "LAPSED"
	// erasingPrefix is followed by the mode, and by a digest of the receipt of a cleaning that was seen to erase that way.
	erasingPrefix = "CUSTOM_BAREMETAL_ERASING_"
	// formerErasingPrefix marked an erase that version 0.2.0 had only announced.
	formerErasingPrefix = "CUSTOM_BAREMETAL_ERASE_"
)

// EraseNote tells of an erase of all disks that was confirmed.
type EraseNote struct {
	Mode spec.CleaningMode
	// Time is when it ended, by Ironic's clock.
	Time time.Time

	stamp, skipped string
}

// Trait is the note as it is stored.
func (e EraseNote) Trait() string {
	parts := []string{e.Time.UTC().Format(eraseNoteLayout), string(e.Mode), e.stamp, e.skipped}
	return eraseNotePrefix + strings.ToUpper(strings.TrimSuffix(strings.Join(parts, "_"), "_"))
}

// CanProve reports whether the note has a stamp.
func (e EraseNote) CanProve() bool { return strings.HasPrefix(e.stamp, stampPrefix) }

// Lapsed is the note without its stamp.
func (e EraseNote) Lapsed() EraseNote {
	e.stamp = noStamp
	return e
}

// EraseNotes are the node's notes, oldest first. There is more than one only while a note is being replaced.
func (n *Node) EraseNotes() (notes []EraseNote) {
	for _, trait := range n.Traits {
		text, isNote := strings.CutPrefix(trait, eraseNotePrefix)
		if !isNote {
			continue
		}
		parts := append(strings.Split(text, "_"), "", "", "")
		if ended, err := time.Parse(eraseNoteLayout, parts[0]); err == nil {
			notes = append(notes, EraseNote{spec.CleaningMode(strings.ToLower(parts[1])), ended, parts[2], parts[3]})
		}
	}
	slices.SortFunc(notes, func(a, b EraseNote) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(DisksAfter(a.Mode), DisksAfter(b.Mode)))
	})
	return notes
}

// LastErase is the latest erase that a host or claim has noted, or nil.
func (n *Node) LastErase() *EraseNote {
	if notes := n.EraseNotes(); len(notes) > 0 {
		return &notes[len(notes)-1]
	}
	return nil
}

// IsOfFormerMachine reports whether an erase that ended at this time was of an earlier machine, which the host had before
// the operator accepted its present one.
func (n *Node) IsOfFormerMachine(ended Instant) bool {
	since := n.HostRecord().MachineSince
	return since != "" && !since.Before(ended)
}

// SkippedBy describes the disks that the noted erase left out. It is false if they are not known, as after a change
// of skip_disks.
func (n *Node) SkippedBy(note EraseNote) ([]string, bool) {
	if note.skipped == "" {
		return []string{}, note.CanProve() || note.stamp == noStamp // version 0.2.0 did not note them
	}
	return n.SkippedDisks(), note.skipped == n.SkipDigest()
}

// NoteOfErase is the note for an erase that has just ended.
func (n *Node) NoteOfErase(mode spec.CleaningMode) EraseNote {
	ended, _ := time.Parse(time.RFC3339Nano, string(n.StateChangedAt)) // a node that has been cleaned has changed its state
	return n.Stamped(EraseNote{Mode: mode, Time: ended.Truncate(time.Second), skipped: n.SkipDigest()})
}

// NoteOfWipeInInstall is the note for the wipe with which the node's last install began. It proves nothing, since a system
// was written next. Its time is that at which the agent listed its steps, just before it ran the first.
func (n *Node) NoteOfWipeInInstall() EraseNote {
	began, _ := time.Parse(time.RFC3339Nano, string(cmp.Or(n.Receipts.Deploy, n.StateChangedAt))) // a deployed node has changed its state
	return EraseNote{Mode: spec.CleanMetadata, Time: began.Truncate(time.Second), skipped: n.SkipDigest()}.Lapsed()
}

// Stamped is the note as a proof for the node as it is now.
func (n *Node) Stamped(note EraseNote) EraseNote {
	note.stamp = n.Stamp()
	return note
}

// Proof is the note that proves the disks to be still as its erase has left them.
func (n *Node) Proof() (EraseNote, bool) {
	notes, record := n.EraseNotes(), n.HostRecord()
	outOfOurHands := n.Detached() || n.MaintainedBy(ForDetachment) || record.External || record.Unidentified != ""
	if len(notes) == 0 || n.State.Deployed() || outOfOurHands {
		return EraseNote{}, false
	}
	stamp := n.Stamp()
	for _, note := range slices.Backward(notes) {
		if note.stamp == stamp && !slices.Contains(notes, note.Lapsed()) {
			return note, true
		}
	}
	return EraseNote{}, false
}

// Stamp changes whenever the disks may have been written to. It includes the time of the last change of power, because
// a live ISO leaves no other trace. It also includes the power itself, because Ironic notes no time for a button press.
func (n *Node) Stamp() string {
	return stampPrefix + strings.ToUpper(spec.ShortDigest([]string{n.DiskBasis(), string(n.PowerChangedAt), string(n.Power)}))
}

// DiskBasis changes with an install, with a change of RAID, and when the machine has, or skips, other disks.
func (n *Node) DiskBasis() string {
	record := n.HostRecord()
	var disks []string
	for _, disk := range record.Hardware.AllDisks() {
		disks = append(disks, fmt.Sprint(disk.SerialNumber, disk.WWNWithExtension, disk.SizeBytes))
	}
	slices.Sort(disks)
	return spec.ShortDigest(append(disks, string(n.Receipts.Deploy), record.Preparation.RAIDID, n.SkipDigest()))
}

// SkipDigest stands for the list of disks to leave out. It is empty if that has no entry.
func (n *Node) SkipDigest() string {
	if property := n.Properties[spec.SkipDisksProperty]; property != "" && property != "[]" {
		return strings.ToUpper(spec.ShortDigest(property))
	}
	return ""
}

// ErasingTrait says that the node's latest cleaning was seen to erase in this mode. It lets a later run look up the end
// of that cleaning in Ironic's history, and proves nothing by itself.
func (n *Node) ErasingTrait(mode spec.CleaningMode) string {
	return erasingPrefix + strings.ToUpper(string(mode)+"_"+spec.ShortDigest([]string{string(n.Receipts.Clean), n.DiskBasis()}))
}

// MarkedErase is the mode that an ErasingTrait gives for the node's latest cleaning, or empty.
func (n *Node) MarkedErase() spec.CleaningMode {
	if _, marked := n.mark(erasingPrefix, ""); !marked {
		return ""
	}
	for _, mode := range []spec.CleaningMode{spec.CleanFull, spec.CleanMetadata} {
		if n.HasTrait(n.ErasingTrait(mode)) {
			return mode
		}
	}
	return ""
}

// ErasingMark is any trait about an erase under way.
func (n *Node) ErasingMark() (string, bool) {
	if mark, found := n.mark(erasingPrefix, ""); found {
		return mark, true
	}
	return n.mark(formerErasingPrefix, "")
}
