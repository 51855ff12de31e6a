package step

import (
	"cmp"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// These stages ready a node for work that needs the deploy ramdisk.

// LeaveAutodetect names a real deploy interface. In Ironic 35 to 38, autodetect cleans nothing and tears nothing down.
// The name goes into instance_info, which a claim may write and the host's configuration does not describe.
func (o Observed) LeaveAutodetect() Step {
	if o.Node.Autodetects && o.Node.State.AtRest() {
		return Do("choose the direct deploy interface", UpdateNode{DeployInterface: new("direct")})
	}
	return Step{}
}

// ReturnToAutodetect leaves a node that holds no system as other tools expect to find it.
func (o Observed) ReturnToAutodetect() Step {
	if n := o.Node; n.DeployOverride == "direct" && n.Interfaces["deploy"] == "autodetect" && !n.State.Deployed() {
		return Do("restore the deploy interface", UpdateNode{DeployInterface: new("")})
	}
	return Step{}
}

const (
	// fastTrackWindow is the longest that Ironic's fast_track_timeout can be.
	fastTrackWindow = 5 * time.Minute
	// heartbeatPatience covers several tries of an agent's first heartbeat, which Ironic refuses while the node is locked.
	heartbeatPatience = time.Minute
)

// StopOtherSystem powers off a machine that Ironic may take for a live agent, although it runs none. With fast track, Ironic
// would skip the reboot, and then fail, wait for half an hour, or believe a system that poses as the agent.
func (o Observed) StopOtherSystem() Step {
	n := o.Node
	switch {
	case !n.HasAgent() || n.DisablePowerOff:
		return Step{}
	case n.PowerIsFromBackup() && !n.State.Deployed():
		return o.stopForgottenSystem()
	}
	// Ironic assumes an agent on a machine that was inspected minutes ago.
	recent := func(event node.Instant) bool {
		age, happened := event.Until(cmp.Or(n.UpdatedAt, n.StateChangedAt))
		return happened && age <= fastTrackWindow
	}
	// After an install, Ironic still has the address of the agent that made it.
	mistaken := recent(n.InspectedAt) && !n.AgentRuns || n.State.Deployed() && n.AgentRuns && (recent(n.StateChangedAt) || recent(n.InspectedAt))
	if !mistaken || n.Power != node.PowerOn || o.Tried(PowerKey(node.PowerOff)) {
		return Step{}
	}
	return o.AwaitFirstHeartbeat().Or(o.RequestPower(node.PowerOff))
}

// stopForgottenSystem is zero once this run has powered the machine off, whatever power the backup had. Where Ironic hides the
// time of a change of power, a machine that is on again has been booted by this run's own job.
func (o Observed) stopForgottenSystem() Step {
	n := o.Node
	if o.Tried(PowerKey(node.PowerOff)) && n.LastError == "" && (n.Power == node.PowerOff || n.PowerChangedAt == "") {
		return Step{}
	}
	return o.RequestPower(node.PowerOff)
}

// AwaitFirstHeartbeat saves a boot of a machine that has stayed on since its agent inspected it. That agent probably
// still runs, and Ironic has not heard from it yet.
func (o Observed) AwaitFirstHeartbeat() Step {
	n := o.Node
	uptime, known := n.PowerChangedAt.Until(n.InspectedAt)
	if !known || uptime <= 0 || n.Power != node.PowerOn || n.AgentRuns || !n.InspectsByAgent() || n.State.Deployed() {
		return Step{}
	}
	return o.WaitUpTo(heartbeatPatience, "first heartbeat", "wait for the agent that inspected the machine")
}
