package contend

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A create that is killed leaves its object in Ironic and in no state, so the next create must resume it. A create that is
// still running looks the same. To tell the two apart, the newcomer asks: it adds a trait that names the earlier create's
// uid. A live create removes that trait within seconds. A create that leaves it there for Patience is dead.

// Create is a run that makes a new object.
type Create struct {
	Manager       string
	AdoptExisting bool
}

// Namesake is an object that Ironic already has under the name that a Create wants.
type Namesake struct {
	UID, Manager string
	// Unfinished says that the namesake's own create has not ended well.
	Unfinished bool
	// Revision is the revision of the namesake's record, if it has a record. A new revision shows that a run is at work on
	// it.
	Revision node.Revision
	// Matches says that its settings are those that the Create wants.
	Matches bool
}

// Meet decides whether the create may take the namesake over, which it may if both results are zero. obstacle is the reason
// for a refusal, worded to follow "it exists already". next is a step that must be taken before Meet can decide.
func (c Create) Meet(o step.Observed, other Namesake) (obstacle string, next step.Step) {
	switch {
	case other.Manager != c.Manager:
		return fmt.Sprintf(", for manager %q", other.Manager), step.Step{}
	case o.Run.WroteRecord:
		return ": another apply has created it at the same time", step.Step{} // both wrote, and the later record counts
	case other.Unfinished:
		return ask(o, other)
	case !c.AdoptExisting:
		return ", and was made by an earlier apply", step.Step{}
	case !other.Matches:
		return ", with other settings, so adopt_existing does not apply", step.Step{}
	}
	return "", step.Step{}
}

// ask finds out whether the namesake's create is alive. Credentials that may set no traits can only watch its record.
func ask(o step.Observed, other Namesake) (obstacle string, next step.Step) {
	const name = "wait for another apply that may be creating it"
	n, question := o.Node, node.QuestionTrait(other.UID)
	askKey := step.Key("ask:" + other.UID)
	waiting := Outwait(o, askKey+step.Key(other.Revision.ID), name)

	asked, withdrawKey := n.HasTrait(question), "withdraw "+askKey
	withdrawn := o.Sent(withdrawKey) && waiting.Action == nil
	answered := !asked && o.Tried(askKey) && !o.Run.Refused[askKey] && !withdrawn
	switch {
	case n.Paused():
		return "", step.Step{} // no create is at work on a paused host, and nothing may be written to it
	case answered:
		return ", and another apply is still creating it", step.Step{}
	case waiting.Action == nil && asked:
		return "", step.Do("stop asking whether another apply creates it", step.RemoveTrait{Trait: question}).As(withdrawKey)
	case waiting.Action == nil:
		return "", step.Step{}
	case n.Locked:
		return "", step.Step{Name: name, Action: step.Wait{}} // nobody can answer until Ironic lets go of the node
	case asked || o.Run.Refused[askKey]:
		return "", waiting
	}
	return "", step.Do("ask whether another apply creates it", step.AddTrait{Trait: question}).As(askKey).IfPermitted()
}

// AnswerInterval is how often a create that does not poll its node must look for a question.
const AnswerInterval = Patience / 4

const (
	answerKey step.Key = "answer"
	// maxRefusedAnswers lets a create go on whose credentials may not answer, and try again after an error in Ironic.
	maxRefusedAnswers = 5
)

// Answer removes the trait by which a rival asks whether the create with this uid is alive. It is zero if nobody has asked,
// or if the trait cannot be removed now.
func Answer(o step.Observed, uid string) step.Step {
	n := o.Node
	if n == nil || uid == "" || !n.IsAsked(uid) || n.Locked || n.Paused() || o.Run.Refused[answerKey] && o.Run.Tried[answerKey] >= maxRefusedAnswers {
		return step.Step{}
	}
	return step.Do("tell another apply that it is at work", step.RemoveTrait{Trait: node.QuestionTrait(uid)}).As(answerKey).IfAllowed()
}

// MayBeAsked reports whether the node has an unfinished record with this uid, which another create could resume.
func MayBeAsked(n *node.Node, uid string) bool {
	return uid != "" && (n.Host != nil && n.Host.Unfinished && n.Host.UID == uid ||
		n.Claim != nil && n.Claim.Unfinished && n.Claim.UID == uid ||
		n.DataImage != nil && n.DataImage.Unfinished && n.DataImage.UID == uid ||
		n.Rescue != nil && n.Rescue.Unfinished && n.Rescue.UID == uid)
}
