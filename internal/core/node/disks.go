package node

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Disks says what is on a machine's disks. The values are in order, from the least safe to hand to somebody else.
type Disks int

// What the disks can have on them.
const (
	// DisksUnknown may hold anybody's data.
	DisksUnknown Disks = iota
	// DisksHoldData have had a system on them, and nothing proves an erase since.
	DisksHoldData
	// DisksWiped have no partition tables or file system signatures. Their data is still readable.
	DisksWiped
	// DisksErased have been overwritten, or have erased themselves securely.
	DisksErased
)

// DisksAfter is what an erase of this kind leaves. It is DisksUnknown, which any disk satisfies, for no erase.
func DisksAfter(mode spec.CleaningMode) Disks {
	switch mode {
	case spec.CleanFull:
		return DisksErased
	case spec.CleanMetadata:
		return DisksWiped
	}
	return DisksUnknown
}

// Disks is the one place that decides what is on the disks. They count as wiped or erased only on a proof.
func (n *Node) Disks() Disks {
	if proof, valid := n.Proof(); valid {
		return DisksAfter(proof.Mode)
	}
	if n.HasBeenUsed() {
		return DisksHoldData
	}
	return DisksUnknown
}

// HasBeenUsed reports whether anything shows that the machine has ever had a system on it.
func (n *Node) HasBeenUsed() bool {
	// A system that was adopted, or is older than Ironic's database, has left no receipt.
	record := n.HostRecord()
	return n.State.Deployed() || n.Receipts.Deploy != "" || record.External || record.Parked != "" || record.Unparked
}

// ErasedDisks are the inspected disks that an erase covers. It is nil unless they are all known.
func (n *Node) ErasedDisks() []spec.Disk {
	skipped, _ := spec.ParseSkipDisks(n.Properties[spec.SkipDisksProperty])
	return slices.DeleteFunc(slices.Clone(n.HostRecord().Hardware.AllDisks()), skipped.Skips)
}

// SkippedDisks describes each disk that an erase leaves out. An entry that matches no inspected disk stands for itself.
func (n *Node) SkippedDisks() []string {
	property := n.Properties[spec.SkipDisksProperty]
	skipped, ours := spec.ParseSkipDisks(property)
	if !ours {
		return []string{"any disk that matches the node's skip_block_devices " + property}
	}
	described := []string{}
	for _, hints := range skipped {
		matching := n.disksMatching(hints)
		if len(matching) == 0 {
			described = append(described, "any disk that matches "+string(spec.Encode(hints)))
		}
		for _, disk := range matching {
			if !slices.Contains(described, disk.String()) {
				described = append(described, disk.String())
			}
		}
	}
	return described
}

// IdleSkipHints are the entries of skip_disks that match none of the disks that an agent has inspected.
func (n *Node) IdleSkipHints() (idle spec.SkipDisks) {
	skipped, _ := spec.ParseSkipDisks(n.Properties[spec.SkipDisksProperty])
	for _, hints := range skipped {
		if slices.ContainsFunc(n.HostRecord().Hardware.AllDisks(), spec.Disk.SeenByAgent) && len(n.disksMatching(hints)) == 0 {
			idle = append(idle, hints)
		}
	}
	return idle
}

func (n *Node) disksMatching(hints spec.Hints) (matching []spec.Disk) {
	if hardware := n.HostRecord().Hardware; hardware != nil {
		matching = slices.DeleteFunc(slices.Clone(hardware.Storage), func(disk spec.Disk) bool { return !spec.SkipDisks{hints}.Skips(disk) })
	}
	return matching
}

// SANProblem says why an erase or an install could hit a volume that other machines use, or is empty. The operator
// settles that by giving skip_disks any value.
func (n *Node) SANProblem() string {
	hardware := n.HostRecord().Hardware
	if _, settled := n.Properties[spec.SkipDisksProperty]; settled || hardware == nil {
		return ""
	}
	if i := slices.IndexFunc(hardware.Storage, spec.Disk.OnSAN); i >= 0 {
		return "its disk " + hardware.Storage[i].String() + " is a SAN volume, and skip_disks is not set"
	}
	if hardware.StorageCut {
		return "its list of disks is not whole and may lack a SAN volume, and skip_disks is not set"
	}
	return ""
}

// SANAdvice follows a SANProblem.
const SANAdvice = "Have the operator name the volumes to spare in the host's skip_disks, or set skip_disks = [] to have them erased too."

// AgentSeesNoDisk reports whether the agent's last inspection found no disk. Its erase then succeeds, and erases nothing.
func (n *Node) AgentSeesNoDisk() bool {
	record := n.HostRecord()
	return record.Hardware != nil && len(record.Hardware.Storage) == 0 && !record.Hardware.StorageCut &&
		record.Inspection.Mode == spec.InspectAgent && !record.Inspection.Due && record.Preparation.BuiltKind == ""
}

// UnmanagedRootDevice is the node's own root_device, if no hints of the host's override it. It is empty if there is none.
func (n *Node) UnmanagedRootDevice() string {
	record := n.HostRecord()
	if record.RootDeviceHints != (spec.Hints{}) || slices.Contains(record.Owned.Properties, spec.RootDeviceProperty) {
		return ""
	}
	return n.Properties[spec.RootDeviceProperty]
}

// RootDeviceWarning says what an UnmanagedRootDevice does.
func RootDeviceWarning(property string) string {
	return "The node has the property root_device = " + property + ", so an install with no hints goes on the disk that matches it, " +
		"and not on the smallest. To choose the disk in the configuration, set root_device_hints."
}
