package core

import (
	"fmt"
	"strings"
)

const (
	// MaxHolds leaves room for the other marks, and for the operator's own, among Ironic's 50 traits of a node.
	MaxHolds = 32

	holdType = "baremetal_power_hold"
)

// Hold keeps a host powered off for as long as it exists.
type Hold struct {
	Host ID
	// HostUUID is from state. It is empty during Create.
	HostUUID      string
	Key           string
	Mode          RebootMode
	Manager       string
	AdoptExisting bool
	// PlacedOn is the UUID of the node on which state knows of this key.
	PlacedOn string
}

// placingMark is on the node while the hold is being placed, so that a resumed create can tell its own from another's.
func (h Hold) placingMark() string {
	return placingTraitPrefix + strings.ToUpper(digest([]string{h.Manager, h.Key})[:16])
}

// ID is "namespace/host/key".
func (h Hold) ID() string { return h.Host.String() + "/" + h.Key }

// On reports whether the node bears the hold.
func (h Hold) On(n *Node) bool { return n != nil && n.hasTrait(holdTrait(h.Key)) }

func (h Hold) goal(next func(Hold, Observed) Step) Goal {
	goal := Goal{Object: "power hold " + h.ID(), NodeRef: h.HostUUID, Tenant: true, Next: func(o Observed) Step { return next(h, o) }}
	if goal.NodeRef == "" {
		goal.NodeRef = h.Host.NodeName()
	}
	return goal
}

// Goal is for Create and Update.
func (h Hold) Goal() Goal { return h.goal(NextHold) }

// LiftGoal is for Delete.
func (h Hold) LiftGoal() Goal { return h.goal(NextHoldLift) }

// NextHold is the next step towards a host that is marked and off.
func NextHold(want Hold, seen Observed) Step {
	const name = "hold the host off"
	n := seen.Node
	switch {
	case n == nil:
		return refused(name, "there is no host "+want.Host.String(), "Check the host argument, or have the operator apply first.")
	case want.On(n) && n.UUID != want.PlacedOn && !n.hasTrait(want.placingMark()) && !seen.Run.Wrote && !want.AdoptExisting:
		return stop(Exists, "be created", "the host already has a hold with that key", ImportAdvice(holdType, want.Key, want.ID()))
	case want.On(n) && n.Power == PowerOff && !n.Busy() && !n.hasTrait(want.placingMark()):
		return Step{}
	case n.DisablePowerOff:
		return refused(name, "the host has disable_power_off set", "Have its operator remove disable_power_off, or do without the hold.")
	case !want.On(n) && len(n.Holds()) >= MaxHolds:
		return refused(name, fmt.Sprintf("the host already has %d holds, which is the limit", MaxHolds), "Destroy one first.")
	}
	return firstOf(
		func() Step { return unreadable(n) },
		func() Step { return seen.whilePaused(name) },
		func() Step { return seen.handsOff(name) },
		func() Step {
			return seen.whenAtRest(func(o Observed) Step {
				switch {
				case !want.On(o.Node) && !o.Node.hasTrait(want.placingMark()):
					return do("begin the hold", AddTrait{Trait: want.placingMark()})
				case !want.On(o.Node):
					return do("place the hold", AddTrait{Trait: holdTrait(want.Key)})
				case o.Node.Power != PowerOff:
					return o.switchOff(want.Mode)
				case o.Node.hasTrait(want.placingMark()):
					return do("finish the hold", RemoveTrait{Trait: want.placingMark()})
				}
				return Step{}
			})
		},
	)
}

// NextHoldLift removes the hold. The last one to go restores the power that the claim, or else the host, asks for.
func NextHoldLift(want Hold, seen Observed) Step {
	const name = "be lifted"
	n := seen.Node
	if n == nil {
		return Step{}
	}
	if refusal := firstOf(func() Step { return unreadable(n) }, func() Step { return seen.whilePaused(name) }); refusal.Action != nil {
		return refusal
	}
	if n.hasTrait(want.placingMark()) {
		return do("give up placing the hold", RemoveTrait{Trait: want.placingMark()})
	}
	if want.On(n) {
		return do("lift the hold", RemoveTrait{Trait: holdTrait(want.Key)})
	}
	if len(n.Holds()) > 0 || !n.wantedOnline() || n.Power == PowerOn && !seen.Run.Launched {
		return Step{}
	}
	if seen.handsOff(name).Action != nil {
		return finish("The hold is gone, but the host stays off because it is detached or in maintenance.")
	}
	return seen.whenAtRest(func(o Observed) Step {
		if o.Node.Power == PowerOn {
			return Step{}
		}
		return o.switchOn()
	})
}

func (n *Node) wantedOnline() bool {
	online := n.HostRecord().Power.Online
	switch {
	case n.Parked():
		return false
	case n.inUse():
		online = n.boundClaim().Power.Online
		return n.Installed() != nil && !n.releasing() && online != nil && *online
	case online == nil:
		return n.State.Running()
	}
	return *online
}
