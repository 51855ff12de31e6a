package step

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// These stages ready a node for work that needs the deploy ramdisk.

// LeaveAutodetect names a real deploy interface. In Ironic 35 to 38, autodetect cleans nothing and tears nothing down.
// The name goes into instance_info, which a claim may write and the host's configuration does not describe.
func (o Observed) LeaveAutodetect() Step {
	if o.Node.Autodetects {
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

// StopOtherSystem powers off an idle machine on which no agent runs. With fast track, Ironic takes a machine that is
// on and was inspected minutes ago for a live agent, skips the reboot, and waits for half an hour.
func (o Observed) StopOtherSystem() Step {
	n := o.Node
	if !n.State.Idle() || !n.HasAgent() || n.Power != node.PowerOn || n.AgentRuns || n.InspectedAt == "" || n.DisablePowerOff ||
		o.Tried(string(node.PowerOff)) {
		return Step{}
	}
	return o.RequestPower(node.PowerOff)
}

// Ironic's inspect interfaces for each mode, best first. Releases before "agent" have only "inspector".
var (
	AgentInspectors = []string{"agent", "inspector"}
	FastInspectors  = []string{"redfish", "idrac-redfish"}
)
