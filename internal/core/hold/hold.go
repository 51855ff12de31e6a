package hold

import (
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	// MaxHolds leaves room for the other marks, and for the operator's own, among Ironic's 50 traits of a node.
	MaxHolds = 32

	holdType = "baremetal_power_hold"
)

// Spec keeps a host powered off for as long as it exists.
type Spec struct {
	Host spec.ID
	// HostUUID is from state. It is empty during Create.
	HostUUID      string
	Key           string
	Mode          spec.RebootMode
	Manager       string
	AdoptExisting bool
	// PlacedOn is the UUID of the node on which state knows of this key.
	PlacedOn string
}

// placingMark is on the node while the hold is being placed, so that a resumed create can tell its own from another's.
func (h Spec) placingMark() string {
	return node.PlacingTraitPrefix + strings.ToUpper(spec.Digest([]string{h.Manager, h.Key})[:16])
}

// ID is "namespace/host/key".
func (h Spec) ID() string { return h.Host.String() + "/" + h.Key }

// On reports whether the node bears the hold.
func (h Spec) On(n *node.Node) bool { return n != nil && n.HasTrait(node.HoldTrait(h.Key)) }

func (h Spec) goal(next func(Spec, step.Observed) step.Step) step.Goal {
	goal := step.Goal{Object: "power hold " + h.ID(), NodeRef: h.HostUUID, Tenant: true, Next: func(o step.Observed) step.Step { return next(h, o) }}
	if goal.NodeRef == "" {
		goal.NodeRef = h.Host.NodeName()
	}
	return goal
}

// Goal is for Create and Update.
func (h Spec) Goal() step.Goal { return h.goal(Next) }

// LiftGoal is for Delete.
func (h Spec) LiftGoal() step.Goal { return h.goal(NextLift) }

// Next is the next step towards a host that is marked and off.
func Next(want Spec, seen step.Observed) step.Step {
	const name = "hold the host off"
	n := seen.Node
	switch {
	case n == nil:
		return step.Refuse(name, "there is no host "+want.Host.String(), "Check the host argument, or have the operator apply first.")
	case want.On(n) && n.UUID != want.PlacedOn && !n.HasTrait(want.placingMark()) && !seen.Run.Wrote && !want.AdoptExisting:
		return step.Stop(step.Exists, "be created", "the host already has a hold with that key", step.ImportAdvice(holdType, want.Key, want.ID()))
	case want.On(n) && want.BeingLifted(n) && !n.Paused():
		return step.Do("give up lifting the hold", step.RemoveTrait{Trait: want.powerOnMark()})
	case want.On(n) && n.Power == node.PowerOff && !n.Busy() && !n.HasTrait(want.placingMark()):
		return step.Step{}
	case n.DisablePowerOff:
		return step.Refuse(name, "the host has disable_power_off set", "Have its operator remove disable_power_off, or do without the hold.")
	case !want.On(n) && len(n.PowerHolds()) >= MaxHolds:
		return step.Refuse(name, fmt.Sprintf("the host already has %d holds, which is the limit", MaxHolds), "Destroy one first.")
	}
	return seen.CheckAccess(name).OrElse(func() step.Step {
		return seen.WhenAtRest(func(o step.Observed) step.Step {
			switch {
			case !want.On(o.Node) && !o.Node.HasTrait(want.placingMark()):
				return step.Do("begin the hold", step.AddTrait{Trait: want.placingMark()})
			case !want.On(o.Node):
				return step.Do("place the hold", step.AddTrait{Trait: node.HoldTrait(want.Key)})
			case o.Node.Power != node.PowerOff:
				return o.SwitchOff(want.Mode)
			case o.Node.HasTrait(want.placingMark()):
				return step.Do("finish the hold", step.RemoveTrait{Trait: want.placingMark()})
			}
			return step.Step{}
		})
	})
}

// NextLift removes the hold. The last one to go restores the power that the claim, or else the host, asks for.
func NextLift(want Spec, seen step.Observed) step.Step {
	const name = "be lifted"
	n := seen.Node
	if n == nil {
		return step.Step{}
	}
	if refusal := step.CheckReadable(n).Or(seen.WhilePaused(name)); refusal.Action != nil {
		return refusal
	}
	owed := want.powerOnMark()
	switch {
	case n.HasTrait(want.placingMark()):
		return step.Do("give up placing the hold", step.RemoveTrait{Trait: want.placingMark()})
	case want.On(n) && n.WantedOnline() && !n.HasTrait(owed):
		return step.Do("begin to lift the hold", step.AddTrait{Trait: owed})
	case want.On(n):
		return step.Do("lift the hold", step.RemoveTrait{Trait: node.HoldTrait(want.Key)})
	}
	var end step.Step
	if n.HasTrait(owed) {
		end = step.Do("finish lifting the hold", step.RemoveTrait{Trait: owed})
	}
	if len(n.PowerHolds()) > 0 || !n.WantedOnline() || n.Power == node.PowerOn && !seen.Run.Launched {
		return end
	}
	if seen.HandsOff(name).Failed() {
		return end.Or(step.Done("The hold is gone, but the host stays off because it is detached or in maintenance."))
	}
	return seen.WhenAtRest(func(o step.Observed) step.Step {
		if o.Node.Power == node.PowerOn {
			return end
		}
		return o.SwitchOn()
	})
}

// powerOnMark is on the node from before the hold is lifted until the machine is on, so that a kill loses no power-on.
func (h Spec) powerOnMark() string { return node.PowerOnTrait("hold " + h.Key) }

// BeingLifted reports whether a destroy has begun to lift the hold and not finished.
func (h Spec) BeingLifted(n *node.Node) bool { return n != nil && n.HasTrait(h.powerOnMark()) }
