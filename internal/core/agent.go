package core

// These stages ready a node for work that needs the deploy ramdisk.

// leaveAutodetect names a real deploy interface. In Ironic 35 to 38, autodetect cleans nothing and tears nothing down.
// The name goes into instance_info, which a claim may write and the host's configuration does not describe.
func (o Observed) leaveAutodetect() Step {
	if o.Node.Autodetects {
		return do("choose the direct deploy interface", UpdateNode{DeployInterface: new("direct")})
	}
	return Step{}
}

// returnToAutodetect leaves a node that holds no system as other tools expect to find it.
func (o Observed) returnToAutodetect() Step {
	if n := o.Node; n.DeployOverride == "direct" && n.Interfaces["deploy"] == "autodetect" && !n.State.deployed() {
		return do("restore the deploy interface", UpdateNode{DeployInterface: new("")})
	}
	return Step{}
}

// stopOtherSystem powers off an idle machine on which no agent runs. With fast track, Ironic takes a machine that is
// on and was inspected minutes ago for a live agent, skips the reboot, and waits for half an hour.
func (o Observed) stopOtherSystem() Step {
	n := o.Node
	if !n.State.idle() || !n.hasAgent() || n.Power != PowerOn || n.AgentRuns || n.InspectedAt == "" || n.DisablePowerOff ||
		o.tried(string(PowerOff)) {
		return Step{}
	}
	return o.request(PowerOff)
}
