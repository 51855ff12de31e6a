package step

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// noteKey is that of every write of an erase's marks.
const noteKey Key = "note the erase"

// mark lets credentials that may set no traits install all the same. Their erase leaves no proof, so a later run erases
// again.
func (o Observed) mark(name string, w Write) Step {
	if o.Run.Refused[noteKey] {
		return Step{}
	}
	return Do(name, w).As(noteKey).IfPermitted()
}

// MarkErase notes in a trait that the cleaning under way erases the disks, for a later run that finds it ended.
func (o Observed) MarkErase() Step {
	n := o.Node
	// Ironic holds the node's lock in every other state of a cleaning.
	if n == nil || n.State != node.CleanWait || n.Locked || !n.CleanWork.Running || n.Paused() {
		return Step{}
	}
	mode := o.eraseBy(n.CleanWork)
	if mode == "" || n.HasTrait(n.ErasingTrait(mode)) {
		return Step{}
	}
	if outdated, found := n.ErasingMark(); found {
		return o.mark("forget an earlier cleaning", RemoveTrait{Trait: outdated})
	}
	return o.mark("note that the erase is under way", AddTrait{Trait: n.ErasingTrait(mode)})
}

// eraseBy is the kind of erase that the work amounts to. An overwrite covers every disk only if no array is left on them.
func (o Observed) eraseBy(work node.CleanWork) spec.CleaningMode {
	dissolvedBefore := o.Run.Cleaning.BySite && o.Tried(siteKey)
	if work.Erase == spec.CleanFull && !work.Dissolves && !dissolvedBefore {
		return spec.CleanMetadata
	}
	return work.Erase
}

// lastCleaning is what the node's latest cleaning is proven to have done. The step is a question that must come first.
//
// A proof needs both that the cleaning had these steps, and that this very cleaning ended well.
func (o Observed) lastCleaning() (node.CleanWork, Step) {
	n, c := o.Node, o.Run.Cleaning
	if !n.State.Idle() || n.Receipts.Clean == "" || n.Receipts.CleaningCutShort || c.End != nil && c.End.JobProblem() != "" {
		return node.CleanWork{}, Step{}
	}

	var work node.CleanWork
	unchanged := c.End != nil && c.End.State.Idle() && c.End.Receipts.Clean == n.Receipts.Clean && c.End.Stamp() == n.Stamp()
	watched := unchanged && c.Watched && c.End.LastError == ""
	if unchanged && c.Receipt == n.Receipts.Clean || watched && c.Receipt == "" && c.Before != n.Receipts.Clean {
		work = c.Work
		work.Erase = o.eraseBy(work)
	}
	if marked := n.MarkedErase(); node.DisksAfter(marked) > node.DisksAfter(work.Erase) {
		work.Erase = marked
	}

	switch {
	case work.Erase == "" && !work.Dissolves:
		return node.CleanWork{}, Step{}
	case o.History == nil:
		return node.CleanWork{}, Ask("read the node's history", ReadHistory{})
	case o.History.confirms(n):
	// A site that has turned its history off keeps the old events, so a second try rests on the watch alone.
	case watched && (!o.History.recordsWork() || o.Run.Tried[eraseKey] > 1 || o.Run.Tried[dissolveKey] > 1):
	default:
		return node.CleanWork{}, Step{}
	}
	if work.Erase == spec.CleanFull && n.ShredsNothing {
		work.Erase = "" // an overwrite of no passes erases nothing
	}
	return work, Step{}
}

// NoteErase is zero once the node bears the proof of any erase that the run can confirm, and no other mark of one.
func (o Observed) NoteErase() Step {
	n := o.Node
	if next := o.RenewProof(); next.Action != nil {
		return next
	}
	if n.Disks() < node.DisksErased && !o.Run.Refused[noteKey] {
		work, question := o.lastCleaning()
		if question.Action != nil {
			return question
		} else if note := n.NoteOfErase(work.Erase); work.Erase != "" && node.DisksAfter(work.Erase) > n.Disks() && !n.HasTrait(note.Trait()) {
			return o.mark("record the erase", AddTrait{Trait: note.Trait()})
		}
	}
	if mark, found := n.ErasingMark(); found {
		return o.mark("forget the cleaning that has ended", RemoveTrait{Trait: mark})
	}
	return Step{}
}

// RenewProof is zero once a proof that the run has vouched for matches the node again, and is the node's only note.
func (o Observed) RenewProof() Step {
	n, vouched := o.Node, o.Run.Vouched
	proof, valid := n.Proof()
	if renewed := n.Stamped(vouched.Proof).Trait(); !valid && n.HasTrait(vouched.Proof.Trait()) && n.DiskBasis() == vouched.Basis && !n.HasTrait(renewed) {
		return o.mark("record that the disks are still erased", AddTrait{Trait: renewed})
	}
	for _, note := range n.EraseNotes() {
		if valid && note != proof {
			return o.mark("forget the erase before", RemoveTrait{Trait: note.Trait()})
		}
	}
	return Step{}
}

// DropProof is zero once nothing on the node can pass for the proof of an erase. The note of the last erase stays.
func (o Observed) DropProof() Step {
	n := o.Node
	if mark := n.ErasingTrait(n.MarkedErase()); n.HasTrait(mark) {
		return Do("forget an earlier cleaning", RemoveTrait{Trait: mark})
	}
	for _, note := range n.EraseNotes() {
		switch lapsed := n.LastErase().Lapsed().Trait(); {
		case !note.CanProve():
		case !n.HasTrait(lapsed):
			return Do("record that the last erase proves nothing any more", AddTrait{Trait: lapsed})
		default:
			return Do("drop the proof of the last erase", RemoveTrait{Trait: note.Trait()})
		}
	}
	return Step{}
}
