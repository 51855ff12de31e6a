package claim

import (
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Forecast is what a plan says about a claim.
type Forecast struct {
	core.Forecast
	// Blocked is why the run cannot go on as things stand, for a reason that is somebody else's to remove.
	// The rest of the forecast assumes that they do: it may well happen earlier in the same apply.
	Blocked *step.Failure
}

// Foresee says what an update would do, were it allowed everything.
func (c Spec) Foresee(n *node.Node) Forecast {
	c.MayErase, c.MayMove = true, true
	return foreseeUnblocked(c.Goal(), n)
}

// SparingOtherDisks holds a run to what its plan, made from the given node, has said of the disks beside the root.
func (c Spec) SparingOtherDisks(n *node.Node) Spec {
	c.SparesOtherDisks = c.Owns(n) && (!n.Cleans() || c.Foresee(n).Effect() == step.ErasesRootDisk)
	return c
}

// ForeseeAnotherImage is what an install would erase, for a plan that does not know the image yet.
func (c Spec) ForeseeAnotherImage(n *node.Node) step.Effect {
	c.Workload = spec.Workload{URL: "http://not.known/yet"}
	if c.ReprovisionMode == spec.ByCleaning {
		return step.ErasesAllDisks
	}
	if forecast := c.Foresee(n); forecast.NeedsHost || forecast.Effect() == step.ErasesAllDisks {
		return step.ErasesAllDisks
	}
	return step.ErasesRootDisk
}

// ForeseeRelease says what a destroy would do.
func (c Spec) ForeseeRelease(n *node.Node) Forecast {
	c.MayErase = true
	return foreseeUnblocked(c.ReleaseGoal(), n)
}

// AllDisksLost begins the ReleaseLoss of a host that is cleaned.
const AllDisksLost = "all disks of host "

// ReleaseLoss says what a release would erase once nothing stands in its way, or is empty.
func (c Spec) ReleaseLoss(n *node.Node) string {
	d := decide(c, step.Observed{Node: n})
	switch {
	case d.relation == Unrelated || d.relation == Namesake || !d.hasData() && d.record.Pending == nil:
		return ""
	case n.Cleans():
		return AllDisksLost + n.Label() + " are erased"
	}
	return "the system on host " + n.Label() + " is lost"
}

// ForeseeReturn says what an update would do to the claim's missing host, once that is registered again.
func (c Spec) ForeseeReturn() Forecast {
	return c.Foresee(&node.Node{
		UUID: c.HostUUID, State: node.Manageable, Power: node.PowerOn, Host: &node.HostRecord{Registered: true, Parked: node.ParkedAfterLoss},
	})
}

func foreseeUnblocked(goal step.Goal, n *node.Node) Forecast {
	asItStands := core.Foresee(goal, step.Observed{Node: n})
	if asItStands.Failure == nil || n == nil {
		return Forecast{Forecast: asItStands}
	}
	if unblocked := core.Foresee(goal, step.Observed{Node: unblocked(n)}); unblocked.Failure == nil {
		return Forecast{Forecast: unblocked, Blocked: asItStands.Failure}
	}
	return Forecast{Forecast: asItStands}
}

// unblocked is the node without the operator's pause and detachment, maintenance, and power holds.
func unblocked(n *node.Node) *node.Node {
	after, record := *n, n.HostRecord()
	record.Paused, record.Detached = false, false
	after.Host, after.Maintenance, after.Fault = &record, false, ""
	after.Traits = slices.DeleteFunc(slices.Clone(n.Traits), func(trait string) bool { return strings.HasPrefix(trait, node.HoldTraitPrefix) })
	return &after
}
