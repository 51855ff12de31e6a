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
	// Lock is the trait with which the goal takes instance_info for itself, where it shares that field.
	Lock string
}

// Step is the goal's next step, with those that every goal needs: for its lock, and to be sure of the machine.
func (g Goal) Step(o Observed) Step {
	next := g.Next(o)
	if w, writes := next.Action.(Write); writes && EffectOf(w, o.Node) != NoEffect {
		next = o.CheckMachine(next.Name).Or(next)
	}
	return g.underLock(o, next)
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

// Effect is what a write does to the machine itself.
type Effect int

// Effects, from the mildest.
const (
	NoEffect Effect = iota
	ChangesPower
	Reboots
	// RemovesSystem takes a claim's system out of service for good, and leaves the disks as they are.
	RemovesSystem
	ErasesRootDisk
	ErasesAllDisks
)

// Erases reports whether data is lost.
func (e Effect) Erases() bool { return e >= RemovesSystem }

// EffectOf follows from the write and the node alone. A verb that is not known to be harmless counts as the gravest.
func EffectOf(w Write, n *node.Node) Effect {
	if power, ok := w.(SetPower); ok && (power.Target == node.Reboot || power.Target == node.SoftReboot) {
		return Reboots
	} else if ok {
		return ChangesPower
	}
	request, ok := w.(SetState)
	switch verb, steps := request.Verb, request.Steps; {
	case !ok, verb == node.Manage, verb == node.Adopt, verb == node.Provide && (!n.CleansByItself() || n.Disks() >= node.DisksWiped):
		return NoEffect
	case verb == node.Abort && n.State.In(node.InspectWait, node.DeployWait):
		return NoEffect
	case verb == node.Inspect && !n.InspectsByAgent() && (n.InspectsByBMC() || n.HostRecord().Inspection.Mode == spec.InspectFast):
		return NoEffect
	case verb == node.Inspect, verb == node.BootRescue, verb == node.Unrescue, (verb == node.Clean || verb == node.Service) && !steps.LosesData():
		return Reboots
	case verb == node.Undeploy && !n.CleansByItself() && n.InUse():
		return RemovesSystem
	case verb == node.Undeploy && !n.CleansByItself():
		return ChangesPower // the operator shuts down a parked system
	case sparesDisks(request, n):
		return Reboots
	case verb == node.Deploy, verb == node.Rebuild:
		return ErasesRootDisk
	}
	return ErasesAllDisks
}

// Permit is what the plan has said of the disks. The zero value permits no loss of data.
type Permit struct {
	// Loss is the gravest effect that the plan has shown.
	Loss Effect
	// Erase is the kind of erase that the plan has promised, if it named one.
	Erase spec.CleaningMode
	// Skipped is the node's list of disks to leave out, as the plan has shown it beside that erase. It is nil if the plan saw no node.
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
