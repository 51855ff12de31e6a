package overview

import (
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Activity is what is being done with a host. It is empty for a host at rest.
type Activity string

// Activities.
const (
	// Failed and OnHold last until somebody acts.
	Failed Activity = "failed"
	OnHold Activity = "on hold"

	Registering    Activity = "registering"
	Inspecting     Activity = "inspecting"
	Erasing        Activity = "erasing"
	Wiping         Activity = "wiping"
	Cleaning       Activity = "cleaning"
	BurningIn      Activity = "burning in"
	Preparing      Activity = "preparing"
	Installing     Activity = "installing"
	Releasing      Activity = "releasing"
	Servicing      Activity = "servicing"
	Rescuing       Activity = "rescuing"
	LeavingRescue  Activity = "leaving rescue"
	SwitchingPower Activity = "switching power"
	// Working is a state of Ironic's that has no word of its own here.
	Working Activity = "working"

	// These are the parts of a member's turn in which Ironic has nothing to do.
	Draining      Activity = "draining"
	InTurn        Activity = "in turn"
	AwaitingCheck Activity = "awaiting check"
	// AwaitingTurn is only presumed, because an apply keeps its queue to itself. See Tracker.
	AwaitingTurn Activity = "awaiting turn"
)

// ActivityOf is what the node shows to be under way.
func ActivityOf(n *node.Node) Activity {
	switch {
	case n.State.Failed() || n.Stalled():
		return Failed
	case n.State.AwaitsUnhold():
		return OnHold
	case !n.State.AtRest():
		return workOfIronic(n)
	case n.TargetPower != "":
		return SwitchingPower
	case n.Custody() == node.Releasing && !n.State.Running():
		return Releasing
	case n.InTurn():
		return partOfTurn(n)
	case n.HostLocked():
		return Preparing
	}
	return ""
}

func workOfIronic(n *node.Node) Activity {
	switch n.State {
	case node.Verifying, node.Adopting:
		return Registering
	case node.Inspecting, node.InspectWait:
		return Inspecting
	case node.Cleaning, node.CleanWait:
		if n.CleanWork.BurnIn != "" {
			return BurningIn
		}
		return CleaningWith(n.CleanWork.Erase)
	case node.Deploying, node.DeployWait:
		return Installing
	case node.Deleting:
		return Releasing
	case node.Servicing, node.ServiceWait:
		return Servicing
	case node.Rescuing, node.RescueWait:
		return Rescuing
	case node.Unrescuing:
		return LeavingRescue
	}
	return Working
}

// CleaningWith is the activity of a cleaning whose most thorough erase is of this kind.
func CleaningWith(erase spec.CleaningMode) Activity {
	switch erase {
	case spec.CleanFull:
		return Erasing
	case spec.CleanMetadata:
		return Wiping
	}
	return Cleaning
}

func partOfTurn(n *node.Node) Activity {
	switch {
	case !n.RunsClaimsSystem():
		return InTurn
	case n.Unproven():
		return AwaitingCheck
	case !n.BoundClaim().Rollout.Drain.IsZero():
		return Draining
	}
	return InTurn
}

// burnInTime is how long the test under way is set to last. It is zero if there is none, or another tool has asked for it.
func burnInTime(n *node.Node) time.Duration {
	if job := n.HostRecord().Preparation.Job; job != nil {
		return job.BurnIn.Duration()
	}
	return 0
}

// timeOf is zero for an instant that is not known.
func timeOf(instant node.Instant) time.Time {
	parsed, _ := time.Parse(time.RFC3339Nano, string(instant))
	return parsed
}

// lastMoved is when the present stage of Ironic's work began or, for a node at rest, when Ironic last changed its state
// or its power.
func lastMoved(n *node.Node) time.Time {
	if since := n.WorkingSince(); since != "" {
		return timeOf(since)
	}
	moved := timeOf(n.StateChangedAt)
	if booted := timeOf(n.BootedAt()); booted.After(moved) {
		return booted
	}
	return moved
}
