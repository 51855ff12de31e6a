package node

import (
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// The proof of an erase lapses with the next install, so whoever has seen it leaves a note that lasts. It is a trait,
// since both the host and its claims write it. These spellings are part of the stored format.
const (
	// lastErasePrefix is followed by the time, the mode and a digest of the proof. So the latest note sorts last.
	lastErasePrefix = "CUSTOM_BAREMETAL_LAST_ERASE_"
	lastEraseLayout = "20060102T150405Z"
)

// Erasure is an erase of all disks that Ironic has confirmed.
type Erasure struct {
	Mode spec.CleaningMode
	// Time is when it ended, by Ironic's clock.
	Time time.Time
}

// EraseNotes are the traits that tell of erases, oldest first. There is more than one only while a note is replaced.
func (n *Node) EraseNotes() []string {
	notes := slices.DeleteFunc(slices.Clone(n.Traits), func(trait string) bool { return !strings.HasPrefix(trait, lastErasePrefix) })
	slices.Sort(notes)
	return notes
}

// EraseNote is the trait for the erase that the node has proof of, whether it bears that trait yet or not.
func (n *Node) EraseNote() (note string, erased bool) {
	if !n.Erased(spec.CleanMetadata) {
		return "", false
	}
	mode := spec.CleanMetadata
	if n.Erased(spec.CleanFull) {
		mode = spec.CleanFull
	}
	proof, _ := n.EraseMark()
	suffix := strings.ToUpper("_" + string(mode) + "_" + spec.ShortDigest(proof))
	for _, note := range n.EraseNotes() {
		if strings.HasSuffix(note, suffix) {
			return note, true
		}
	}
	ended, _ := time.Parse(time.RFC3339Nano, string(n.StateChangedAt)) // a node that has been cleaned has changed its state
	return lastErasePrefix + ended.UTC().Format(lastEraseLayout) + suffix, true
}

// LastErase is the latest erase that a host or claim has noted, or nil.
func (n *Node) LastErase() *Erasure {
	for _, note := range slices.Backward(n.EraseNotes()) {
		stamp, rest, _ := strings.Cut(strings.TrimPrefix(note, lastErasePrefix), "_")
		mode, _, _ := strings.Cut(rest, "_")
		if ended, err := time.Parse(lastEraseLayout, stamp); err == nil {
			return &Erasure{Mode: spec.CleaningMode(strings.ToLower(mode)), Time: ended}
		}
	}
	return nil
}
