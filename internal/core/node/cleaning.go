package node

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

// FormerSuspendedTrait is how version 0.2.0 said that a claim, not the operator, had turned automated_clean off.
const FormerSuspendedTrait = "CUSTOM_BAREMETAL_CLEANING_SUSPENDED"

// CleansByItself reports whether Ironic runs the site's own clean steps at an undeploy or a provide.
func (n *Node) CleansByItself() bool { return n.AutomatedClean == nil || *n.AutomatedClean }

// CleaningSuspended reports whether a claim has turned automated_clean off for the time being.
func (n *Node) CleaningSuspended() bool {
	byClaim := n.MaintainedBy(ForErase) || n.ReleaseLocked() || n.BoundClaim().Suspended || n.HasTrait(FormerSuspendedTrait)
	return byClaim && !n.CleansByItself()
}

// CleaningMode is how the operator wants the disks erased between claims. A record from before the mode was stored, and
// another tool's node, say "disabled" by automated_clean alone.
func (n *Node) CleaningMode() spec.CleaningMode {
	switch stored := n.HostRecord().Cleaning; {
	case stored != "":
		return stored
	case !n.CleansByItself() && !n.CleaningSuspended():
		return spec.CleanDisabled
	}
	return spec.CleanAuto
}

// Cleans reports whether the disks are erased when the node is released.
func (n *Node) Cleans() bool { return n.CleaningMode() != spec.CleanDisabled }

// HasAgent is false for Ironic's fake and noop deploy interfaces, which boot nothing and have no erase steps.
func (n *Node) HasAgent() bool {
	return n.Interfaces["deploy"] != "fake" && n.Interfaces["deploy"] != "noop"
}

// ErasesByAgent reports whether a claim must ask for the erase step itself.
func (n *Node) ErasesByAgent() bool { return n.Cleans() && n.HasAgent() }

// AwaitsEraseInPool reports whether only maintenance keeps other tools off a node whose claim has undeployed it, and has
// yet to erase it.
func (n *Node) AwaitsEraseInPool() bool {
	return n.State == Available && n.InstanceUUID == "" && n.ErasesByAgent() && n.Disks() < DisksWiped && n.Custody().InUse()
}

// IsTenant reports whether a claim of the namespace is a tenant of the host. Any other claim is the owner's.
func (n *Node) IsTenant(namespace string) bool {
	host, named := n.ID()
	return named && host.Namespace != namespace || n.Lessee != "" || n.HostRecord().Lessee != ""
}

// HandOverErase is the kind of erase with which the host passes to, or from, a tenant or else its owner.
func (n *Node) HandOverErase(tenant bool) spec.CleaningMode {
	switch mode := n.CleaningMode(); {
	case mode != spec.CleanAuto:
		return mode
	case tenant:
		return spec.CleanFull
	}
	return spec.CleanMetadata
}

// CleanWork is what the steps of a cleaning do to the disks.
type CleanWork struct {
	// Erase is the most thorough kind of erase among the steps, or empty.
	Erase spec.CleaningMode `json:"erase,omitempty"`
	// Dissolves says that the agent takes software RAID apart first. Without that, it skips each disk that has a member on it.
	Dissolves bool `json:"dissolves,omitempty"`
	// Rebuilds says that it builds the declared arrays again.
	Rebuilds bool `json:"rebuilds,omitempty"`
	// BurnIn is the part of the machine that it tests, if any.
	BurnIn spec.Part `json:"burn_in,omitempty"`
	// Running says that Ironic has begun with the steps, and so no longer waits for the ramdisk to boot.
	Running bool `json:"running,omitempty"`
}

// WorkOf is what a cleaning with these steps does.
func WorkOf(steps spec.DriverSteps) CleanWork {
	return CleanWork{Erase: steps.Erase, Dissolves: steps.DissolveRAID, Rebuilds: steps.RebuildRAID, BurnIn: steps.BurnIn.Part}
}

// LacksArrays reports whether Ironic expects software RAID, and does not know it to be built.
func (n *Node) LacksArrays() bool { return n.HasSoftwareRAID && n.RAIDVolumes == nil }

// EraseSetup is kept in instance_info while the node has the agent's RAID interface for an erase.
type EraseSetup struct {
	// RootDevice is the property root_device, which Ironic removes when the agent has dissolved the arrays.
	RootDevice string `json:"root_device,omitempty"`
}
