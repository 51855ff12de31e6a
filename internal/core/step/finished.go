package step

import (
	"cmp"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// This file says how Ironic ends the work that it does in the background, when nothing goes wrong.

// maxSoftwareArrays is as many as Ironic builds, and so is no fewer than any layout has.
const maxSoftwareArrays = 2

// later is the instant one second after the given one, or after the epoch if that is empty.
func later(i node.Instant) node.Instant {
	t, _ := time.Parse(time.RFC3339Nano, string(i)) // the zero time will do
	return node.Instant(t.Add(time.Second).Format(time.RFC3339Nano))
}

// leaveRamdisk keeps the agent running after a job, if the node has its own fast track. A site's fast track cannot be seen.
func leaveRamdisk(n *node.Node) {
	if n.HasOwnFastTrack() && n.HasAgent() {
		n.Power, n.AgentRuns = node.PowerOn, true
	}
}

// Finished is the node once Ironic has finished what it is doing.
func Finished(n *node.Node) *node.Node {
	after := *n
	after.Locked, after.TargetPower = false, ""
	switch n.TargetPower {
	case node.PowerOff, node.SoftPowerOff:
		after.Power = node.PowerOff
	case node.PowerOn, node.Reboot, node.SoftReboot:
		after.Power = node.PowerOn
	}
	if n.State.AtRest() {
		return &after
	}

	after.State, after.TargetState, after.StateChangedAt = n.TargetState, "", later(n.StateChangedAt)
	after.CleanWork, after.Step, after.WipeStep = node.CleanWork{}, node.CurrentStep{}, node.WipeUnknown
	if n.Step.AbortAsked && n.State.In(node.Deploying, node.DeployWait) {
		after.State = node.DeployFailed
		return &after
	}
	if !after.State.AtRest() {
		after.State = node.Manageable
		if n.BoundClaim().Installed != nil {
			after.State = node.Active
		}
	}
	if after.State == node.Available && n.Retired && n.CleansByItself() {
		after.State = node.Manageable
	}
	switch n.State {
	case node.Deleting:
		after.InstanceUUID, after.Claim, after.DataImage, after.Power = "", nil, nil, node.PowerOff
		after.Receipts.ConfigDrive, after.Rescue, after.EraseSetup, after.Past = false, nil, nil, ""
		after.Source = node.Image{}
		after.AgentRuns = false
		overrideDeploy(&after, "")
	case node.Cleaning, node.CleanWait:
		if n.TargetState == node.Manageable || n.CleansByItself() {
			after.Power, after.Receipts.Clean, after.Receipts.CleaningCutShort = node.PowerOff, later(n.Receipts.Clean), false
			leaveRamdisk(&after)
		}
		if n.CleanWork.Rebuilds {
			after.RAIDVolumes = new(maxSoftwareArrays)
		} else if n.CleanWork.Dissolves {
			after.RAIDVolumes = nil
		}
	case node.Inspecting, node.InspectWait:
		after.AgentRuns = false // Ironic forgets the agent when any inspection begins, also one by the BMC
		if after.InspectedAt = later(n.InspectedAt); n.InspectsByAgent() {
			after.PowerChangedAt = later(n.PowerChangedAt)
			leaveRamdisk(&after)
		}
	case node.Deploying, node.DeployWait:
		askedAt := max(n.Receipts.Deploy.Seconds(), n.StateChangedAt.Seconds())
		after.Power, after.Receipts.Deploy, after.Receipts.ConfigDrive = node.PowerOn, later(node.Instant(askedAt)), true
	case node.Servicing, node.ServiceWait:
		after.Power, after.PowerChangedAt, after.Receipts.Service = node.PowerOn, later(n.PowerChangedAt), later(n.Receipts.Service)
	case node.Rescuing, node.RescueWait, node.Unrescuing:
		after.Power, after.PowerChangedAt = node.PowerOn, later(n.PowerChangedAt)
	case node.Verifying:
		// A node that was registered again has no known power yet. Assuming the usual avoids a false alarm.
		after.Power = cmp.Or(n.Power, node.PowerOn)
	}
	return &after
}
