package claim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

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

// hintsOf is the inverse of RootDevice, for the hints that name no disk. It is false for another tool's spelling.
func hintsOf(rootDevice spec.Settings) (spec.Hints, bool) {
	text := func(key string) string { _, value, _ := strings.Cut(rootDevice[key], " "); return value }
	hints := spec.Hints{
		DeviceName: text("name"), HCTL: text("hctl"), Model: text("model"), Vendor: text("vendor"),
		WWNVendorExtension: text("wwn_vendor_extension"),
	}
	hints.MinSizeGigabytes, _ = strconv.ParseInt(text("size"), 10, 64) // absent means any size
	if rotational, err := strconv.ParseBool(rootDevice["rotational"]); err == nil {
		hints.Rotational = &rotational
	}
	return hints, maps.Equal(hints.RootDevice(), rootDevice)
}

// choices are the disks that the agent could pick by the hints, as the last inspection by an agent saw them.
func choices(h spec.Hints, disks []spec.Disk) []spec.Disk {
	unhinted := h == spec.Hints{}
	found := slices.DeleteFunc(slices.Clone(disks), func(d spec.Disk) bool {
		return !d.SeenByAgent() || !h.CouldMatch(d) || unhinted && d.SizeBytes < leastRootBytes
	})
	if !unhinted {
		return found
	}
	slices.SortStableFunc(found, func(a, b spec.Disk) int {
		return cmp.Or(cmp.Compare(a.SizeBytes, b.SizeBytes), cmp.Compare(a.Name, b.Name))
	})
	return slices.DeleteFunc(slices.Clone(found), func(d spec.Disk) bool { return d.SizeBytes > found[0].SizeBytes })
}

// nameOf is the root_device that picks this disk and no other, or nil if it has no identifier of its own.
func nameOf(disk spec.Disk, disks []spec.Disk) spec.Settings {
	for _, hints := range []spec.Hints{{WWN: disk.WWN}, {WWNWithExtension: disk.WWNWithExtension}, {SerialNumber: disk.SerialNumber}} {
		others := slices.DeleteFunc(slices.Clone(disks), func(d spec.Disk) bool { return !hints.Matches(d) })
		if hints != (spec.Hints{}) && len(others) == 1 {
			return hints.RootDevice()
		}
	}
	return nil
}

// disks is empty where the hints alone do not decide: the agent also reads these two properties of a node.
func disks(n *node.Node, hints spec.Hints) []spec.Disk {
	hardware := n.HostRecord().Hardware
	if hardware == nil || n.Properties["skip_block_devices"] != "" || hints == (spec.Hints{}) && n.Properties["root_device"] != "" {
		return nil
	}
	return hardware.Storage
}

// installDisk is the root_device for a first install.
func installDisk(n *node.Node, hints spec.Hints) spec.Settings {
	disks := disks(n, hints)
	if choices := choices(hints, disks); len(choices) > 0 && !namesOneDisk(hints.RootDevice()) {
		if name := nameOf(choices[0], disks); name != nil {
			return name
		}
	}
	return hints.RootDevice()
}

// namesNewDisk reports whether the hints name a disk that the agent's inspection did not see. That can be no data disk
// that was there at the install, so it is taken for the replacement of the root disk.
func namesNewDisk(n *node.Node, hints spec.Hints) bool {
	known := choices(spec.Hints{MinSizeGigabytes: 1}, disks(n, hints))
	return len(known) > 0 && (hints.SerialNumber != "" || hints.WWN != "") && !slices.ContainsFunc(known, hints.CouldMatch)
}

// rebuildDisk is the root_device for writing over an install, and whether that is surely the disk that it is on.
// Where several disks could hold it, or no agent has listed them, hints of the claim's that name one disk settle it.
func rebuildDisk(n *node.Node, install node.Install, own spec.Hints) (rootDevice spec.Settings, certain bool) {
	if namesNewDisk(n, own) {
		return own.RootDevice(), true
	}
	if namesOneDisk(install.RootDevice) {
		return install.RootDevice, true
	}
	hints, ours := hintsOf(install.RootDevice)
	disks := disks(n, hints)
	choices := choices(hints, disks)
	if byPosition := hints.DeviceName != "" || hints.HCTL != ""; byPosition || install.AnyDisk || !ours {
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
