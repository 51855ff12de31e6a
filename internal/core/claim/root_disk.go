package claim

import (
	"cmp"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Names such as /dev/sda change between boots. So an install names its disk by WWN or serial number, and a rebuild
// uses that name again.

// leastRootBytes is the smallest disk that the agent takes when it has no hints.
const leastRootBytes = 4 << 30

// namesOneDisk reports whether Ironic's root_device means the same disk at every boot.
func namesOneDisk(rootDevice spec.Settings) bool {
	return slices.ContainsFunc([]string{"serial", "wwn", "wwn_with_extension", "by_path"}, func(key string) bool { return rootDevice[key] != "" })
}

// choices are the disks that the agent could pick by the hints, as the last inspection by an agent saw them.
func choices(h spec.Hints, disks []spec.Disk) []spec.Disk {
	unhinted := h == spec.Hints{}
	found := slices.DeleteFunc(slices.Clone(disks), func(d spec.Disk) bool {
		return !d.SeenByAgent() || d.SizeBytes == 0 || !h.CouldMatch(d) || unhinted && d.SizeBytes < leastRootBytes
	})
	if !unhinted {
		return found
	}
	slices.SortStableFunc(found, func(a, b spec.Disk) int {
		return cmp.Or(cmp.Compare(a.SizeBytes, b.SizeBytes), cmp.Compare(a.Name, b.Name))
	})
	return slices.DeleteFunc(slices.Clone(found), func(d spec.Disk) bool { return d.SizeBytes > found[0].SizeBytes })
}

// nameOf is the root_device that picks this disk and no other, or nil if it has no identifier of its own. The volumes of
// a RAID controller share the short WWN, also with one that is added later, so the long one comes first.
func nameOf(disk spec.Disk, disks []spec.Disk) spec.Settings {
	for _, hints := range []spec.Hints{{WWNWithExtension: disk.WWNWithExtension}, {SerialNumber: disk.SerialNumber}, {WWN: disk.WWN}, {DeviceName: disk.ByPath}} {
		others := slices.DeleteFunc(slices.Clone(disks), func(d spec.Disk) bool { return !hints.Matches(d) })
		if hints != (spec.Hints{}) && len(others) == 1 {
			return hints.RootDevice()
		}
	}
	return nil
}

// onlyByShortWWN reports whether a root_device rests on a WWN that several volumes may share.
func onlyByShortWWN(rootDevice spec.Settings) bool {
	return rootDevice["wwn"] != "" && rootDevice["wwn_vendor_extension"] == "" && !namesOneDisk(rootDevice.Edited(spec.Edits{Remove: []string{"wwn"}}))
}

// disks are those that the agent chooses among. It is empty where they are not all known, or where the hints alone do not
// decide: the agent also reads two properties of a node.
func disks(n *node.Node, hints spec.Hints) []spec.Disk {
	_, readable := spec.ParseSkipDisks(n.Properties[spec.SkipDisksProperty])
	if !readable || hints == (spec.Hints{}) && n.Properties[spec.RootDeviceProperty] != "" {
		return nil
	}
	return n.ErasedDisks()
}

// installDisk is the root_device for a first install.
func installDisk(n *node.Node, hints spec.Hints) spec.Settings {
	disks := disks(n, hints)
	if choices := choices(hints, disks); len(choices) > 0 && (!namesOneDisk(hints.RootDevice()) || onlyByShortWWN(hints.RootDevice())) {
		if name := nameOf(choices[0], disks); name != nil {
			return name
		}
	}
	return hints.RootDevice()
}

// picksOneDisk reports whether a first install with these hints writes the same disk at every boot.
func picksOneDisk(n *node.Node, hints spec.Hints) bool {
	return namesOneDisk(installDisk(n, hints)) || !hints.ByPosition() && len(choices(hints, disks(n, hints))) == 1
}

// namesNewDisk reports whether the hints name a disk that the agent's inspection did not see. Such a disk cannot be one of
// the data disks from the time of the install, so it is taken for the root disk's replacement.
func namesNewDisk(n *node.Node, hints spec.Hints) bool {
	known := choices(spec.Hints{MinSizeGigabytes: 1}, n.HostRecord().Hardware.AllDisks())
	return len(known) > 0 && (hints.SerialNumber != "" || hints.WWN != "") && !slices.ContainsFunc(known, hints.CouldMatch)
}

// rebuildDisk returns the root_device for writing over an install, and whether the install is certain to be on that disk. If
// several disks could hold the install, or no agent has listed them, it is certain only if the claim's hints name one disk.
func rebuildDisk(n *node.Node, install node.Install, own spec.Hints) (rootDevice spec.Settings, certain bool) {
	if namesNewDisk(n, own) {
		return own.RootDevice(), true
	}
	hints, ours := spec.HintsOf(install.RootDevice)
	disks := disks(n, hints)
	choices := choices(hints, disks)
	if namesOneDisk(install.RootDevice) && (!onlyByShortWWN(install.RootDevice) || len(choices) == 0 || !ours) {
		return install.RootDevice, true
	}
	if hints.ByPosition() || install.AnyDisk || !ours {
		choices = slices.DeleteFunc(slices.Clone(disks), func(d spec.Disk) bool { return !d.SeenByAgent() })
	}
	switch {
	case len(choices) == 1 && nameOf(choices[0], disks) != nil:
		return nameOf(choices[0], disks), true
	case namesOneDisk(own.RootDevice()) && (len(choices) == 0 || len(choices) > 1 && slices.ContainsFunc(choices, own.Matches)):
		return own.RootDevice(), true
	}
	return install.RootDevice, len(choices) == 1
}

// KnowsRootDisk reports whether a write of the claim's image is sure to spare the disks that its system is not on.
func (c Spec) KnowsRootDisk(n *node.Node) bool {
	if n == nil || n.Installed() == nil {
		return true // an install that replaces no system has no disk to find again
	}
	_, certain := rebuildDisk(n, *n.Installed(), c.RootDeviceHints)
	return certain
}

// HintsSettleRootDisk reports whether the claim's own hints are what tells the disk that a rebuild writes.
func (c Spec) HintsSettleRootDisk(n *node.Node) bool {
	known, replaced := c.KnowsRootDisk(n), namesNewDisk(n, c.RootDeviceHints)
	c.RootDeviceHints = spec.Hints{}
	return replaced || known && !c.KnowsRootDisk(n)
}

// possibleRootDisks are the inspected disks that the claim's next install could write.
func (d decision) possibleRootDisks() []spec.Disk {
	n := d.Node
	hints, known := d.hints(n), true
	if d.rebuilding() {
		rootDevice, certain := rebuildDisk(n, *d.record.Installed, d.want.RootDeviceHints)
		hints, known = spec.HintsOf(rootDevice)
		known = known && certain
	}
	if found := choices(hints, disks(n, hints)); known && len(found) > 0 {
		return found
	}
	return n.HostRecord().Hardware.AllDisks()
}
