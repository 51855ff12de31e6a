package node

import (
	"slices"
	"strings"
)

// FastTrackKey is the entry of driver_info that turns fast track on or off for one node, whatever the site has chosen. With
// fast track, Ironic leaves the deploy ramdisk running after a job, and gives the next job to the same agent.
const FastTrackKey = "fast_track"

// HasOwnFastTrack reports whether the node's own entry turns fast track on. Ironic does not show the site's setting.
func (n *Node) HasOwnFastTrack() bool {
	return slices.Contains([]string{"1", "t", "true", "on", "y", "yes"}, strings.ToLower(n.DriverInfo[FastTrackKey]))
}

// WaitsInRamdisk reports whether the machine has no system, is on, and has an agent that has called Ironic.
func (n *Node) WaitsInRamdisk() bool { return n.State.Idle() && n.Power == PowerOn && n.AgentRuns }

// PowerIsFromBackup reports whether the node's host or claim has found Ironic's database lost or restored, and Ironic has not
// switched the machine since. Whatever the node says of its power and its agent, the machine may then run anybody's system.
func (n *Node) PowerIsFromBackup() bool {
	restoredTo := latest(n.BoundClaim().RestoredTo, n.HostRecord().LastSeen.AsOf)
	return restoredTo != "" && !restoredTo.Before(n.PowerChangedAt)
}

// BootsByVirtualMedia reports whether the ramdisk boots from a CD in the BMC's drive.
func (n *Node) BootsByVirtualMedia() bool {
	return strings.HasSuffix(n.Interfaces["boot"], "virtual-media")
}
