package hold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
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
	// UID is new for each run that places the hold. Only the placing mark carries it.
	UID string
	// HostUUID is from state. It is empty during Create.
	HostUUID      string
	Key           string
	Mode          spec.RebootMode
	Manager       string
	AdoptExisting bool
	// PlacedOn is the UUID of the node on which state knows of this key.
	PlacedOn string
}

// placingPrefix is the start of the trait that the node has while this manager is placing this hold. The rest of the trait
// is the uid of the run.
func (h Spec) placingPrefix() string {
	return node.PlacingTraitPrefix + strings.ToUpper(spec.ShortDigest([]string{h.Manager, h.Key}))
}

// placingMark is this run's own mark.
func (h Spec) placingMark() string {
	return h.placingPrefix() + strings.ToUpper(strings.ReplaceAll(h.UID, "-", "_"))
}

// beingPlaced finds the mark of any unfinished placing of this hold, and the uid in it.
func (h Spec) beingPlaced(n *node.Node) (mark, uid string, found bool) {
	for _, trait := range n.Traits {
		if suffix, found := strings.CutPrefix(trait, h.placingPrefix()); found {
			return trait, strings.ToLower(strings.ReplaceAll(suffix, "_", "-")), true
		}
	}
	return "", "", false
}

// checkNamesake is zero unless the node has a hold with this key that is not this run's to take over.
func (h Spec) checkNamesake(o step.Observed) step.Step {
	n := o.Node
	mark, uid, unfinished := h.beingPlaced(n)
	switch {
	case n.UUID == h.PlacedOn || o.Sent(placeKey) || o.Sent(resumeKey):
		return step.Step{}
	case o.Sent(beginKey):
		return h.settleRace(o)
	case !unfinished && !h.On(n):
		return step.Step{}
	}
	obstacle, question := contend.Create{Manager: h.Manager, AdoptExisting: h.AdoptExisting}.Meet(o, contend.Namesake{
		UID: uid, Manager: h.Manager, Unfinished: unfinished, Matches: true,
	})
	switch {
	case obstacle != "":
		return step.Stop(step.Exists, "be created", "the host already has a hold with that key"+obstacle, step.ImportAdvice(holdType, h.Key, h.ID()))
	case mark == "":
		return step.Step{}
	}
	return question.Or(o.WhilePaused("resume")).Or(step.Do("resume", step.AddTrait{Trait: h.placingMark()}).As(resumeKey))
}

// settleRace is zero unless another create has begun to place the same hold at the same time as this one.
func (h Spec) settleRace(o step.Observed) step.Step {
	n, own := o.Node, h.placingMark()
	i := slices.IndexFunc(n.Traits, func(trait string) bool { return trait != own && strings.HasPrefix(trait, h.placingPrefix()) })
	lost := h.On(n) || i >= 0 && contend.Precedes(n.Traits[i], own)
	switch {
	case lost && n.HasTrait(own):
		return step.Do("give way to another create", step.RemoveTrait{Trait: own})
	case lost:
		return step.Stop(step.Exists, "be created", "another apply has placed a hold with that key at the same time", step.ImportAdvice(holdType, h.Key, h.ID()))
	case i >= 0:
		return contend.Outwait(o, "rival hold", "wait for another create to give way")
	}
	return step.Step{}
}

// PlacedBy reports whether the node has the hold because of this run, which has placed or resumed it.
func (h Spec) PlacedBy(o step.Observed) bool { return h.On(o.Node) && MayHavePlaced(o) }

// MayHavePlaced reports whether this run has asked to place or resume its hold, whether or not it has seen the result.
func MayHavePlaced(o step.Observed) bool { return o.Sent(placeKey) || o.Sent(resumeKey) }

const (
	beginKey  step.Key = "begin"
	resumeKey step.Key = "resume"
	placeKey  step.Key = "place"
)

// ID is "namespace/host/key".
func (h Spec) ID() string { return h.Host.String() + "/" + h.Key }

// On reports whether the node bears the hold.
func (h Spec) On(n *node.Node) bool { return n != nil && n.HasTrait(node.HoldTrait(h.Key)) }

func (h Spec) goal(next func(Spec, step.Observed) step.Step) step.Goal {
	goal := step.Goal{Object: "power hold " + h.ID(), NodeRef: h.HostUUID, UID: h.UID, Tenant: true, Next: func(o step.Observed) step.Step { return next(h, o) }}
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
	if n == nil {
		return step.Refuse(name, "there is no host "+want.Host.String(), "Check the host argument, or have the operator apply first.")
	}
	_, _, placing := want.beingPlaced(n)
	switch namesake := want.checkNamesake(seen); {
	case namesake.Action != nil:
		return namesake
	case want.On(n) && want.BeingLifted(n) && !n.Paused():
		return step.Do("give up lifting the hold", step.RemoveTrait{Trait: want.powerOnMark()})
	case want.On(n) && n.Power == node.PowerOff && !n.Busy() && !placing:
		return step.Step{}
	case n.DisablePowerOff:
		return step.Refuse(name, "the host has disable_power_off set", "Have its operator remove disable_power_off, or do without the hold.")
	case !want.On(n) && len(n.PowerHolds()) >= MaxHolds:
		return step.Refuse(name, fmt.Sprintf("the host already has %d holds, which is the limit", MaxHolds), "Destroy one first.")
	}
	return seen.CheckAccess(name).OrElse(func() step.Step {
		return seen.WhenAtRest(func(o step.Observed) step.Step {
			switch mark, _, _ := want.beingPlaced(o.Node); {
			case !want.On(o.Node) && !placing:
				return step.Do("begin the hold", step.AddTrait{Trait: want.placingMark()}).As(beginKey)
			case !want.On(o.Node):
				return step.Do("place the hold", step.AddTrait{Trait: node.HoldTrait(want.Key)}).As(placeKey)
			case o.Node.Power != node.PowerOff:
				return o.SwitchOff(want.Mode)
			case placing:
				return step.Do("finish the hold", step.RemoveTrait{Trait: mark})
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
	switch mark, _, placing := want.beingPlaced(n); {
	case placing:
		return step.Do("give up placing the hold", step.RemoveTrait{Trait: mark})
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
