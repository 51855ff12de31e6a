package step

import (
	"cmp"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Step is the one thing to do next. The zero value means that there is nothing left to do.
type Step struct {
	// Name says what the step does, for logs and errors. A run counts its attempts by name.
	Name   string
	Action Action
	Effect Effect
	// Optional lets the run go on when Ironic refuses the write, so that the next step can fall back.
	Optional bool
}

// Effect is what a step does, or sets out to do, to the machine itself.
type Effect int

// Effects, from the mildest.
const (
	NoEffect Effect = iota
	ChangesPower
	Reboots
	ErasesRootDisk
	ErasesAllDisks
)

// Erases reports whether data is lost.
func (e Effect) Erases() bool { return e >= ErasesRootDisk }

// Action is a Question, a Write, a Wait, a Finish or a *Failure.
type Action interface{ isAction() }

// Wait lets time pass, then observes again.
type Wait struct{}

// Finish ends the run with success before the later stages have their say, with a warning if Notice is set.
type Finish struct{ Notice string }

func (Wait) isAction() {}

func (Finish) isAction() {}

// Done reports whether the run is over and has succeeded.
func (s Step) Done() bool {
	_, finished := s.Action.(Finish)
	return finished || s.Action == nil
}

func (s Step) With(effect Effect) Step {
	s.Effect = effect
	return s
}

// FirstOf returns the step of the first stage that has one.
func FirstOf(stages ...func() Step) Step {
	for _, stage := range stages {
		if step := stage(); step.Action != nil {
			return step
		}
	}
	return Step{}
}

func Done(notice string) Step { return Step{Action: Finish{notice}} }

// Observed is all that a decision may rest on. A nil field has not been asked for yet, except for Node.
type Observed struct {
	// Node is the node in focus, or nil if Ironic has none.
	Node      *node.Node
	Ports     *[]node.Port
	Registry  *spec.Registry
	Fleet     *Fleet
	Inventory *Inventory
	BMC       *BMCCheck
	BIOS      *spec.BIOSConfig
	Drive     *Drive
	Driver    *Driver
	// SearchedBinding is set once FindBinding has been answered.
	SearchedBinding bool

	Run Run
}

// Fleet is a listing of every node.
type Fleet struct {
	Nodes []*node.Node
	// Fresh is false for a listing that may be some seconds older than the question.
	Fresh bool
}

// Inventory is the result of a node's last inspection. Hardware is nil if there is none.
type Inventory struct{ Hardware *spec.Hardware }

// BMCCheck is the result of contacting the BMC. Problem is empty if it answered.
type BMCCheck struct{ Problem string }

// Driver lists the implementations that Ironic has enabled for each kind of interface.
type Driver struct {
	Enabled map[string][]string
	// Assumed takes every interface to be enabled, where Ironic cannot be asked.
	Assumed bool
}

// Run is what this run has done. It bounds retries and waits, and is never needed to resume.
type Run struct {
	// Tried counts, by step name, the writes that Ironic accepted, and the optional ones that it refused.
	Tried map[string]int
	// Waited sums, by step name, the time spent waiting.
	Waited map[string]time.Duration
	// Wrote is set once a write may have reached Ironic.
	Wrote bool
	// Launched is set while the last write is one that Ironic carries out in the background.
	Launched bool
}

func (o Observed) Tried(name string) bool { return o.Run.Tried[name] > 0 }

// WaitUpTo waits, until this run has spent the given patience on it.
func (o Observed) WaitUpTo(patience time.Duration, name string) Step {
	if o.Run.Waited[name] >= patience {
		return Step{}
	}
	return Step{Name: name, Action: Wait{}}
}

// Once takes a step, and reports Ironic's reason if the same step is called for again.
func (o Observed) Once(step Step, advice string) Step {
	if o.Tried(step.Name) {
		return Fail(step.Name, o.Node.Cause(), advice)
	}
	return step
}

// WhenAtRest decides only on a node that Ironic is not working on. For a busy one it waits, unless there would be
// nothing to do afterwards: a host's apply should not sit through a tenant's install.
func (o Observed) WhenAtRest(next func(Observed) Step) Step {
	n := o.Node
	if !n.Busy() {
		return next(o)
	}
	if !o.Run.Launched && n.TargetPower == "" {
		o.Node = Finished(n)
		if step := next(o); step.Done() {
			return step
		}
	}
	if n.State.AwaitsUnhold() {
		return Refuse("wait for Ironic", "a step has put the node on hold, in state \""+string(n.State)+"\"",
			"Whoever asked for the hold must lift it (baremetal node unhold) or abort it. Then apply again.")
	}
	doing := string(n.State)
	if n.State.AtRest() {
		doing = cmp.Or(string(n.TargetPower), "node locked")
	}
	return Step{Name: "wait for Ironic (" + doing + ")", Action: Wait{}}
}

const (
	RemoveStep = "be destroyed"
	// MarkPatience is how long a claim may take over its next write before its mark counts as abandoned.
	MarkPatience = 20 * time.Second

	DetachAdvice = "To drop the host from Ironic and leave the machine as it is, set detached = true, apply, then destroy."
)

// Goal is one object's wish.
type Goal struct {
	// Object names it in messages: "host infra/r1n1".
	Object string
	// NodeRef is the UUID or name of the node to look at first, if any.
	NodeRef string
	// Registers says that the run creates that node if there is none.
	Registers bool
	Next      func(Observed) Step
	// Tenant keeps BMC details out of messages.
	Tenant bool
}
