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
	c.Permit, c.MayMove = step.AnyLoss, true
	return c.foreseeUnblocked(c.Goal(), n)
}

// UpdatePermit is the permit of an update whose plan may erase. n is the host as that plan saw it.
func (c Spec) UpdatePermit(n *node.Node) step.Permit {
	switch forecast := c.Foresee(n); {
	case !c.Owns(n) && !c.CanReturnTo(n) || forecast.NeedsHost:
		return step.AnyLoss
	case !n.Cleans() || forecast.Effect() == step.ErasesRootDisk:
		return step.Permit{Loss: step.ErasesRootDisk}
	case forecast.Effect() == step.ErasesAllDisks:
		return step.Permit{Loss: step.ErasesAllDisks, Erase: c.UpdateErase(n), Skipped: new(n.SkipDigest())}
	default:
		return step.Permit{Loss: forecast.Effect()}
	}
}

// ReleasePermit is the permit of a destroy. n is the host as the destroy's plan saw it.
func (c Spec) ReleasePermit(n *node.Node) step.Permit {
	// After a failed install that has written nothing, the forecast only removes the system. The plan still announces an erase,
	// and the permit allows one, because a site that forbids turning its cleaning off cleans at the undeploy.
	effect := c.ForeseeRelease(n).Effect()
	if announcesErase := effect == step.ErasesAllDisks || effect == step.RemovesSystem && n.ErasesByAgent(); !announcesErase {
		return step.Permit{Loss: effect}
	}
	permit := PermitToRelease(c.KindOfRelease(n))
	permit.Skipped = new(n.SkipDigest())
	return permit
}

// KindOfRelease is the kind of erase that the claim owes the host at a release, if it has data on it.
func (c Spec) KindOfRelease(n *node.Node) spec.CleaningMode {
	return decide(c, step.Observed{Node: n}).releaseErase()
}

// PermitToRelease is the permit of a release that was announced with this mode of erase, or with none.
func PermitToRelease(mode spec.CleaningMode) step.Permit {
	switch mode {
	case "":
		return step.Permit{}
	case spec.CleanDisabled:
		return step.Permit{Loss: step.RemovesSystem}
	}
	return step.Permit{Loss: step.ErasesAllDisks, Erase: mode}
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
	c.Permit = step.AnyLoss
	return c.foreseeUnblocked(c.ReleaseGoal(), n)
}

// ReleaseErase is the mode in which a release would erase the host, ignoring anything that blocks the release now. It is
// empty if the claim has no data on the host.
func (c Spec) ReleaseErase(n *node.Node) spec.CleaningMode {
	d := decide(c, step.Observed{Node: n})
	if c.IronicIsBehind(n) && (c.Prior.Installed != nil || c.Prior.Pending != nil) && (c.Owns(n) || c.CanReturnTo(n)) {
		return d.releaseErase()
	}
	if d.relation == Unrelated || d.relation == Namesake || !d.hasData() {
		return ""
	}
	return d.releaseErase()
}

// UpdateErase is the kind of erase with which a create or an update erases all disks of the node, if it does.
func (c Spec) UpdateErase(n *node.Node) spec.CleaningMode {
	d := decide(c, step.Observed{Node: n})
	if c.HasBegunRelease(n) && !n.State.Deployed() {
		return d.releaseErase()
	}
	return d.installErase()
}

// ForeseeReturn says what an update would do to the claim's missing host, once that is registered again.
func (c Spec) ForeseeReturn() Forecast {
	c.ConfigDrive.NetworkData = nil // the stand-in below has no interfaces to match
	return c.Foresee(&node.Node{
		UUID: c.HostUUID, State: node.Manageable, Power: node.PowerOn, Host: &node.HostRecord{Registered: true, Parked: node.ParkedAfterLoss},
	})
}

func (c Spec) foreseeUnblocked(goal step.Goal, n *node.Node) Forecast {
	asItStands := core.Foresee(goal, step.Observed{Node: n})
	if asItStands.Failure == nil || n == nil {
		return Forecast{Forecast: asItStands}
	}
	if unblocked := core.Foresee(goal, step.Observed{Node: c.withAddresses(unblocked(n))}); unblocked.Failure == nil {
		return Forecast{Forecast: unblocked, Blocked: asItStands.Failure}
	}
	return Forecast{Forecast: asItStands}
}

// unblocked is the node without the operator's pause and detachment, maintenance, power holds and a rescue.
func unblocked(n *node.Node) *node.Node {
	after, record := *n.WithoutRescue(), n.HostRecord()
	record.Paused, record.Detached = false, false
	after.Host, after.Maintenance, after.Fault = &record, n.MaintainedBy(node.ForErase), ""
	after.Traits = slices.DeleteFunc(slices.Clone(n.Traits), func(trait string) bool { return strings.HasPrefix(trait, node.HoldTraitPrefix) })
	return &after
}

// ActionsOnNewHost is the most that the claim does to a host that it has yet to choose. That host decides the kind of
// erase, so both kinds are listed.
func (c Spec) ActionsOnNewHost() step.MachineActions {
	actions := step.EraseAction(spec.CleanAuto) | step.Reboot
	if c.Workload.Format != spec.LiveISO {
		actions |= step.WriteRootDisk
	}
	if c.Power.Online != nil && !*c.Power.Online {
		actions |= step.PowerOff
	}
	return actions
}
