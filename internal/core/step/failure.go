package step

import (
	"errors"
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// An Ironic's errors match one of these when trying again, or in another way, can help.
var (
	// ErrBusy means that the write was refused for now: a lock, a transition, or no free worker.
	ErrBusy = errors.New("busy")
	// ErrNoAnswer means that the write may or may not have happened.
	ErrNoAnswer = errors.New("no answer")
	// ErrConflict means that the node was not as observed.
	ErrConflict = errors.New("conflict")
	// ErrForbidden means that Ironic's policy keeps the credentials from the write.
	ErrForbidden = errors.New("forbidden")
	// ErrInternal is an error in Ironic, which may have come before the write was carried out or after.
	ErrInternal = errors.New("internal error")
)

// FailureKind says how a run ended without success.
type FailureKind int

// Kinds of failure.
const (
	// Failed means that Ironic tried, or refused, and gave a reason.
	Failed FailureKind = iota
	// Refused means that the core would not go on.
	Refused
	// Exists means that a Create met a finished object.
	Exists
	// Invalid means that the configuration asks for something impossible, which a plan reports as an error.
	Invalid
	// Unplanned means that only a new plan can say what is to be done.
	Unplanned
	TimedOut
	Interrupted
)

// Failure ends a run. As an Action it is a decision to stop.
type Failure struct {
	Kind FailureKind
	// Object is filled in by the loop: "host infra/r1n1".
	Object string
	Step   string
	Key    Key
	Reason string
	Advice string
	// ErrorType is set when the host should keep the failure in its record.
	ErrorType node.ErrorType
}

func (*Failure) isAction() {}

func (f *Failure) Error() string { return f.Summary() + ": " + f.Detail() }

// Summary names the object and the step.
func (f *Failure) Summary() string {
	verb := "cannot"
	switch f.Kind {
	case Failed:
		verb = "failed to"
	case TimedOut:
		verb = "ran out of time to"
	case Interrupted:
		verb = "was interrupted at the step:"
	}
	return spec.Capitalise(fmt.Sprintf("%s %s %s", f.Object, verb, f.Step))
}

// Detail gives the reason, then what to do.
func (f *Failure) Detail() string {
	reason := strings.TrimRight(spec.Capitalise(f.Reason), ". \n")
	if reason != "" && !strings.HasSuffix(reason, spec.Mask) {
		reason += "."
	}
	return strings.TrimSpace(reason + "\n\n" + f.Advice)
}

// Stop is the step that ends a run without success.
func Stop(kind FailureKind, step, reason, advice string) Step {
	return Step{Name: step, Action: &Failure{Kind: kind, Step: step, Reason: reason, Advice: advice}}
}

// Fail stops a run for something that Ironic tried, or refused.
func Fail(step, reason, advice string) Step { return Stop(Failed, step, reason, advice) }

// Refuse stops a run that the core will not go on with.
func Refuse(step, reason, advice string) Step { return Stop(Refused, step, reason, advice) }

// RecordedAs marks a failure for the host's record. Other steps pass through.
func (s Step) RecordedAs(errorType node.ErrorType) Step {
	if failure, ok := s.Action.(*Failure); ok {
		failure.ErrorType = errorType
	}
	return s
}

// ImportBlock is the HCL that brings an existing object into a state.
func ImportBlock(resourceType, name, id string) string {
	label := strings.ReplaceAll(name, ".", "_")
	if label == "" || label[0] <= '9' {
		label = "_" + label
	}
	return fmt.Sprintf("  import {\n    to = %s.%s\n    id = %q\n  }", resourceType, label, id)
}

// ImportAdvice says what to do about an object that a Create found finished.
func ImportAdvice(resourceType, name, id string) string {
	return "If this configuration is a copy, choose another name. If it should own the object, add this block, with " +
		"the resource's address, and apply again:\n\n" + ImportBlock(resourceType, name, id) +
		"\n\nA pipeline that lost its state can set adopt_existing = true on the provider instead, if nothing else has changed." +
		"\n\nIf this apply replaces the object, import nothing. The create has come before the destroy, while the old object still " +
		"has the name. Remove create_before_destroy from this resource and from all that depend on it, since it is inherited."
}

// TakeOverAdvice says how a resource can come to own the object that is in its way. One that is in state already must
// leave it first, since Terraform imports nothing over an existing object.
func TakeOverAdvice(creating bool, importBlock string) string {
	if creating {
		return "If this resource should own it, add this block, with the resource's address, and apply again:\n\n" + importBlock
	}
	return "If this resource should own it, as after a restore of Ironic's database, remove the resource from state and import it:\n\n" + importBlock
}

// CheckReadable is zero unless a record on the node is damaged or too new.
func CheckReadable(n *node.Node) Step {
	if n.Unreadable == "" {
		return Step{}
	}
	return Refuse("read the records on node "+n.Label(), n.Unreadable,
		"Nothing was changed. If a newer provider wrote the record, upgrade this one. If it is damaged, remove it "+
			"from the node: the next apply restores it from state.")
}

// RemoveStep is the name of a Delete in messages.
const RemoveStep = "be destroyed"
