package job

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// noteKey is the key of every write that adds or removes a trait about an erase.
const noteKey step.Key = "note the erase"

// mark is the step that writes a trait about an erase. It is zero once Ironic has forbidden such a write, so that
// credentials that may set no traits can still install. Their erase leaves no proof, so a later run erases again.
func (o Engine) mark(name string, w step.Write) step.Step {
	if o.Run.Refused[noteKey] {
		return step.Step{}
	}
	return step.Do(name, w).As(noteKey).IfPermitted()
}

// MarkErase notes in a trait that the cleaning under way erases the disks, for a later run that finds it ended.
func (o Engine) MarkErase() step.Step {
	n := o.Node
	// Ironic holds the node's lock in every other state of a cleaning.
	if n == nil || n.State != node.CleanWait || n.Locked || !n.CleanWork.Running || n.Paused() {
		return step.Step{}
	}
	mode := o.eraseBy(n.CleanWork)
	if mode == "" || n.HasTrait(n.ErasingTrait(mode)) {
		return step.Step{}
	}
	if outdated, found := n.ErasingMark(); found {
		return o.mark("forget an earlier cleaning", step.RemoveTrait{Trait: outdated})
	}
	return o.mark("note that the erase is under way", step.AddTrait{Trait: n.ErasingTrait(mode)})
}

// eraseBy is the kind of erase that the work amounts to. An overwrite covers every disk only if no array is left on them.
func (o Engine) eraseBy(work node.CleanWork) spec.CleaningMode {
	dissolvedBefore := o.Run.Cleaning.BySite && o.Tried(siteKey)
	if work.Erase == spec.CleanFull && !work.Dissolves && !dissolvedBefore {
		return spec.CleanMetadata
	}
	return work.Erase
}

// lastCleaning is what the node's latest cleaning is proven to have done. The step is a question that must come first.
//
// A proof needs both that the cleaning had these steps, and that this very cleaning ended well.
func (o Engine) lastCleaning() (node.CleanWork, step.Step) {
	n, c := o.Node, o.Run.Cleaning
	if !n.State.Idle() || n.Receipts.Clean == "" || n.Receipts.CleaningCutShort || c.End != nil && c.End.JobProblem() != "" {
		return node.CleanWork{}, step.Step{}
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
		return node.CleanWork{}, step.Step{}
	case o.History == nil:
		return node.CleanWork{}, step.Ask("read the node's history", step.ReadHistory{})
	case confirms(*o.History, n, step.EraseBegan):
	// A site that has turned its history off keeps the old events, so a second try rests on the watch alone.
	case watched && (!recordsWork(*o.History) || o.Run.Tried[eraseKey] > 1 || o.Run.Tried[dissolveKey] > 1):
	default:
		return node.CleanWork{}, step.Step{}
	}
	if work.Erase == spec.CleanFull && n.ShredsNothing {
		work.Erase = "" // an overwrite of no passes erases nothing
	}
	return work, step.Step{}
}

// NoteErase stores the proof of an erase that the run can confirm, and then removes the traits that the proof supersedes. It
// is zero when nothing is left to write.
func (o Engine) NoteErase() step.Step {
	n := o.Node
	if next := o.RenewProof(); next.Action != nil {
		return next
	}
	if n.Disks() < node.DisksErased && !o.Run.Refused[noteKey] {
		work, question := o.lastCleaning()
		if question.Action != nil {
			return question
		} else if note := n.NoteOfErase(work.Erase); work.Erase != "" && node.DisksAfter(work.Erase) > n.Disks() && !n.HasTrait(note.Trait()) {
			return o.mark("record the erase", step.AddTrait{Trait: note.Trait()})
		}
	}
	if mark, found := n.ErasingMark(); found {
		return o.mark("forget the cleaning that has ended", step.RemoveTrait{Trait: mark})
	}
	return step.Step{}
}

// WipeInInstall says whether the install that has put the node's system in place had a wipe. If the run has not seen that
// install's steps, Ironic's history may list them. An earlier install counts only if it ended after since, which must be no
// earlier than the node's last undeploy. The step is a question that must come first.
func (o Engine) WipeInInstall(since node.Instant) (node.WipeStep, step.Step) {
	wipe := o.Run.InstallWipe.Of(o.Node)
	if wipe == node.Wipes {
		return wipe, step.Step{}
	}
	if o.History == nil {
		return node.WipeUnknown, step.Ask("read the node's history", step.ReadHistory{})
	}
	for _, event := range slices.Backward(*o.History) {
		isOfLastInstall := !event.At.Before(o.Node.Receipts.Deploy)
		switch {
		case wipe == node.WipeUnknown && isOfLastInstall && event.Kind == step.InstalledWithWipe:
			return node.Wipes, step.Step{}
		case wipe == node.WipeUnknown && isOfLastInstall && event.Kind == step.InstalledWithoutWipe:
			wipe = node.NoWipe
		case wipe == node.NoWipe && event.Kind == step.InstalledWithWipe && since != "" && since.Before(event.At):
			return node.WipedBefore, step.Step{}
		}
	}
	return wipe, step.Step{}
}

// NoteWipeInInstall stores the note of the wipe that WipeInInstall has found. It then removes the notes of earlier erases,
// and is zero when nothing is left to write.
func (o Engine) NoteWipeInInstall() step.Step {
	n := o.Node
	latest := n.NoteOfWipeInInstall()
	if !n.HasTrait(latest.Trait()) {
		return o.mark("record the erase", step.AddTrait{Trait: latest.Trait()})
	}
	return o.forgetNotesBefore(latest)
}

// forgetNotesBefore is zero once the given note is the only one on the node.
func (o Engine) forgetNotesBefore(latest node.EraseNote) step.Step {
	for _, note := range o.Node.EraseNotes() {
		if note.Trait() != latest.Trait() {
			return o.mark("forget the erase before", step.RemoveTrait{Trait: note.Trait()})
		}
	}
	return step.Step{}
}

// RenewProof stamps a proof anew if only this run's own work has outdated it (see step.Run.Vouch), and then removes the
// notes of earlier erases. It is zero when nothing is left to write.
func (o Engine) RenewProof() step.Step {
	n, vouched := o.Node, o.Run.Vouched
	proof, valid := n.Proof()
	if renewed := n.Stamped(vouched.Proof).Trait(); !valid && n.HasTrait(vouched.Proof.Trait()) && n.DiskBasis() == vouched.Basis && !n.HasTrait(renewed) {
		return o.mark("record that the disks are still erased", step.AddTrait{Trait: renewed})
	}
	if !valid {
		return step.Step{}
	}
	return o.forgetNotesBefore(proof)
}

// recordsWork reports whether Ironic's history has events other than errors. Releases before 39 note only errors, and a site
// can turn the history off.
func recordsWork(h step.History) bool {
	return slices.ContainsFunc(h, func(event step.Event) bool { return event.Kind != step.ErrorEvent })
}

// confirms reports whether the last cleaning that had an agent ended well, and nothing was done to the machine since.
// began is the event with which Ironic may have noted its start.
func confirms(h step.History, n *node.Node, began step.EventKind) bool {
	since := slices.DeleteFunc(slices.Clone(h), func(event step.Event) bool { return event.At.Before(n.Receipts.Clean) })
	last := len(since) - 1
	if last < 0 || since[last].Kind != step.CleaningSucceeded || since[last].At.Before(n.PowerChangedAt) {
		return false
	}
	// A cleaning with no ramdisk leaves the receipt as it is, but Ironic notes its start.
	return last == 0 || since[last-1].Kind == began || since[last-1].At.Same(n.Receipts.Clean) && since[last-1].Kind == step.CleaningSucceeded
}
