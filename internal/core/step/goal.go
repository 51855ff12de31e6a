package step

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Goal is what the loop runs: a function that gives the next step, and the bounds that those steps must keep to.
type Goal struct {
	// Object names the resource in messages: "host infra/r1n1". OnHost adds the host's id to that.
	Object string
	OnHost bool
	// Tenant keeps BMC details out of messages.
	Tenant bool
	// Claim is set for a claim's own goal, so that the other members of its group wait for the run.
	Claim spec.ID
	// NodeRef is the UUID or name of the node to look at first, if any.
	NodeRef string
	// Registers says that the run creates that node if there is none.
	Registers bool
	Next      func(Observed) Step
	// Aftermath, if set, says how a failure has left the machine. That comes before the failure's advice.
	Aftermath func(Observed, FailureKind) string

	Permit Permit
	// Record is the only one that the goal may write.
	Record Record
	// UID is that of the goal's object. The run answers a rival that asks whether the create with this uid is alive.
	UID string
	// Past is the past of the node that NodeRef names, as state has last seen it.
	Past node.Past
	// Lock is the trait with which the goal takes instance_info for itself, where it shares that field.
	Lock string
}

// Step is the goal's next step. Before a step that touches the machine, it checks that the BMC address still leads to the
// host's own machine. It adds the host's past to an update that can carry it.
func (g Goal) Step(o Observed) Step {
	next := g.Next(o)
	w, writes := next.Action.(Write)
	if !writes {
		return next
	}
	switch effect := EffectOf(w, o.Node); {
	case effect >= ErasesRootDisk:
		return o.CheckMachine(next.Name).Or(o.checkMachineAnswered(next.Name)).Or(next)
	case effect != NoEffect:
		return o.CheckMachine(next.Name).Or(next)
	}
	return g.withPast(o, next)
}

// Check is zero if the write keeps to the goal's plan. A host's own erase has a permit of its own, so that a plan for
// RAID allows no such erase, and a plan for the erase no change of RAID.
func (g Goal) Check(name string, w Write, n *node.Node) Step {
	request, _ := w.(SetState)
	switch mode := request.Steps.Erase; {
	case g.Record != HostRecord || mode == "":
		return g.Permit.Check(name, EffectOf(w, n))
	case node.DisksAfter(mode) > node.DisksAfter(g.Permit.Requested) || request.Steps.RAID != nil:
		return Replan(name, "that erases all disks in a way that the plan did not show")
	}
	return Step{}
}

// Record is one of our records on a node.
type Record int

// Records.
const (
	NoRecord Record = iota
	HostRecord
	ClaimRecord
	DataImageRecord
	RescueRecord
)

// Permit is what the plan has said of the disks. The zero value permits no loss of data.
type Permit struct {
	// Loss is the gravest effect that the plan has shown.
	Loss Effect
	// Erase is the kind of erase that the plan has promised, if it named one.
	Erase spec.CleaningMode
	// Skipped is the digest of skip_disks as the plan saw it. It is nil if the plan saw no node.
	Skipped *string
	// Requested is the kind of erase that a host's plan has shown for its erase_trigger.
	Requested spec.CleaningMode
}

// AnyLoss is for a forecast, and for a plan that could not yet name the host.
var AnyLoss = Permit{Loss: ErasesAllDisks}

// Check is zero if the step, with this effect on the node, keeps to the plan.
func (p Permit) Check(name string, effect Effect) Step {
	switch {
	case effect.Erases() && !p.Loss.Erases():
		return Replan(name, "that erases data, and the plan did not say so")
	case effect.Erases() && effect > p.Loss:
		return Replan(name, "that erases all disks, and the plan said that only the root disk would be lost")
	}
	return Step{}
}

// CheckErase is zero unless the plan has promised another erase of the node than one of this kind.
func (p Permit) CheckErase(mode spec.CleaningMode, n *node.Node) Step {
	switch {
	case p.Erase != "" && p.Erase != mode:
		return Replan(EraseStep, fmt.Sprintf("the plan announced an erase in mode %q, and the host now calls for %q", p.Erase, mode))
	case p.Skipped != nil && *p.Skipped != n.SkipDigest():
		return Replan(EraseStep, "the host's skip_disks has changed since the plan named the disks that are left out")
	}
	return Step{}
}

// Replan stops a run that would do more, or less, than its plan has said.
func Replan(name, reason string) Step {
	return Stop(Unplanned, name, reason, "The host has changed since the plan was made. Plan again.")
}

// EraseStep is the name of an erase in messages.
const EraseStep = "erase the disks"
