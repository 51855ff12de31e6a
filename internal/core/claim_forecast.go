package core

import (
	"slices"
	"strings"
)

// ClaimForecast is what a plan says about a claim.
type ClaimForecast struct {
	Forecast
	// Blocked is why the run cannot go on as things stand, for a reason that is somebody else's to remove.
	// The rest of the forecast assumes that they do: it may well happen earlier in the same apply.
	Blocked *Failure
}

// Foresee says what an update would do, were it allowed everything.
func (c Claim) Foresee(n *Node) ClaimForecast {
	c.MayErase, c.MayMove = true, true
	return foreseeUnblocked(c.Goal(), n)
}

// SparingOtherDisks holds a run to what its plan, made from the given node, has said of the disks beside the root.
func (c Claim) SparingOtherDisks(n *Node) Claim {
	c.SparesOtherDisks = c.Holds(n) && (!n.Cleans() || c.Foresee(n).Effect() == ErasesRootDisk)
	return c
}

// ForeseeAnotherImage is what an install would erase, for a plan that does not know the image yet.
func (c Claim) ForeseeAnotherImage(n *Node) Effect {
	c.Workload = Workload{URL: "http://not.known/yet"}
	if c.ReprovisionMode == ByCleaning {
		return ErasesAllDisks
	}
	if forecast := c.Foresee(n); forecast.NeedsHost || forecast.Effect() == ErasesAllDisks {
		return ErasesAllDisks
	}
	return ErasesRootDisk
}

// ForeseeRelease says what a destroy would do.
func (c Claim) ForeseeRelease(n *Node) ClaimForecast {
	c.MayErase = true
	return foreseeUnblocked(c.ReleaseGoal(), n)
}

// AllDisksLost begins the ReleaseLoss of a host that is cleaned.
const AllDisksLost = "all disks of host "

// ReleaseLoss says what a release would erase once nothing stands in its way, or is empty.
func (c Claim) ReleaseLoss(n *Node) string {
	t := newClaimTurn(c, Observed{Node: n})
	switch {
	case t.tie == Unrelated || t.tie == Namesake || !t.holdsData() && t.record.Pending == nil:
		return ""
	case n.Cleans():
		return AllDisksLost + n.Label() + " are erased"
	}
	return "the system on host " + n.Label() + " is lost"
}

// ForeseeReturn says what an update would do to the claim's missing host, once that is registered again.
func (c Claim) ForeseeReturn() ClaimForecast {
	return c.Foresee(&Node{
		UUID: c.HostUUID, State: Manageable, Power: PowerOn, Host: &HostRecord{Registered: true, Parked: ParkedAfterLoss},
	})
}

func foreseeUnblocked(goal Goal, n *Node) ClaimForecast {
	asItStands := Foresee(goal, Observed{Node: n})
	if asItStands.Failure == nil || n == nil {
		return ClaimForecast{Forecast: asItStands}
	}
	if unblocked := Foresee(goal, Observed{Node: n.unblocked()}); unblocked.Failure == nil {
		return ClaimForecast{Forecast: unblocked, Blocked: asItStands.Failure}
	}
	return ClaimForecast{Forecast: asItStands}
}

// unblocked is the node without the operator's pause and detachment, maintenance, and power holds.
func (n *Node) unblocked() *Node {
	after, record := *n, n.HostRecord()
	record.Paused, record.Detached = false, false
	after.Host, after.Maintenance, after.Fault = &record, false, ""
	after.Traits = slices.DeleteFunc(slices.Clone(n.Traits), func(trait string) bool { return strings.HasPrefix(trait, holdTraitPrefix) })
	return &after
}
