package step

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"

// Once is work that must be neither repeated nor taken for done without proof. Its owner announces it in a record,
// requests it, and from then on asks Begun, in this run or in any later one.
type Once struct {
	Operation node.Operation
	// Key is the request's.
	Key Key
	// Intent is the one that the record has, if any.
	Intent node.Intent
}

func (w Once) announcement() Key { return "announce:" + w.Key }

// Begun reports whether there is positive evidence that the work has begun: Ironic accepted the request, left its receipt,
// or was seen doing the work.
func (o Observed) Begun(w Once) bool {
	n := o.Node
	return w.Intent != (node.Intent{}) && (o.Tried(w.Key) || n.Shows(w.Intent) || !n.LeavesReceipt(w.Operation) && o.Run.Witnessed[w.Operation])
}

// Announced reports whether this run has stored the intent.
func (o Observed) Announced(w Once) bool { return o.Sent(w.announcement()) }

// Announce is the write that stores the intent. It is zero if this run has stored one that still matches the node.
// save writes the owner's record.
func (o Observed) Announce(w Once, save func(node.Intent) Step) Step {
	intent := o.Node.Intend(w.Operation)
	if intent == w.Intent && o.Announced(w) {
		return Step{}
	}
	next := save(intent).As(w.announcement())
	next.Announces = true
	return next
}

// Request asks for work that has not begun. If an earlier request got no answer and may have been carried out
// unseen, only the user can say whether to do it again.
func (o Observed) Request(w Once, name string, request Write) Step {
	before := o.Run.Unanswered[w.Key]
	if before != nil && !o.Node.LeavesReceipt(w.Operation) && !before.StateChangedAt.Same(o.Node.StateChangedAt) && EffectOf(request, o.Node) != NoEffect {
		return Stop(Unplanned, name, "the request got no answer, and Ironic keeps no trace of whether it was carried out",
			"Plan again. If the plan shows the change, applying it makes the change once more.")
	}
	return Do(name, request).As(w.Key)
}
