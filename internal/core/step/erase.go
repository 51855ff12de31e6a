package step

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// NoteErase is zero once the erase that the node has proof of, if any, is its only note of one.
func (o Observed) NoteErase() Step {
	notes := o.Node.EraseNotes()
	note, erased := o.Node.EraseNote()
	switch outdated := spec.Without(notes, note); {
	case !erased:
	case !slices.Contains(notes, note):
		return Do("record the erase", AddTrait{Trait: note})
	case len(outdated) > 0:
		return Do("forget the erase before", RemoveTrait{Trait: outdated[0]})
	}
	return Step{}
}

// Check is zero if the write keeps to the goal's plan. A host's own erase has a permit of its own, so that a plan for
// RAID allows no such erase, and a plan for the erase no change of RAID.
func (g Goal) Check(name string, w Write, n *node.Node) Step {
	request, _ := w.(SetState)
	switch mode := request.Steps.Erase; {
	case g.Record != HostRecord || mode == "":
		return g.Permit.Check(name, EffectOf(w, n), n)
	case mode != g.Permit.Requested || request.Steps.RAID != nil:
		return Replan(name, "that erases all disks in a way that the plan did not show")
	}
	return Step{}
}
