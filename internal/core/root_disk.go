package core

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Names such as /dev/sda change between boots. So an install names its disk by WWN or serial number, and a rebuild
// uses that name again.

// leastRootBytes is the smallest disk that the agent takes when it has no hints.
const leastRootBytes = 4 << 30

// namesOneDisk reports whether Ironic's root_device means the same disk at every boot.
func namesOneDisk(rootDevice Settings) bool {
	return slices.ContainsFunc([]string{"serial", "wwn", "wwn_with_extension", "by_path"}, func(key string) bool { return rootDevice[key] != "" })
}

// hintsOf is the inverse of RootDevice, for the hints that name no disk. It is false for another tool's spelling.
func hintsOf(rootDevice Settings) (Hints, bool) {
	text := func(key string) string { _, value, _ := strings.Cut(rootDevice[key], " "); return value }
	hints := Hints{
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
func (h Hints) choices(disks []Disk) []Disk {
	unhinted := h == Hints{}
	found := slices.DeleteFunc(slices.Clone(disks), func(d Disk) bool {
		return !d.seenByAgent() || !h.couldMatch(d) || unhinted && d.SizeBytes < leastRootBytes
	})
	if !unhinted {
		return found
	}
	slices.SortStableFunc(found, func(a, b Disk) int { return cmp.Or(cmp.Compare(a.SizeBytes, b.SizeBytes), cmp.Compare(a.Name, b.Name)) })
	return slices.DeleteFunc(slices.Clone(found), func(d Disk) bool { return d.SizeBytes > found[0].SizeBytes })
}

// nameOf is the root_device that picks this disk and no other, or nil if it has no identifier of its own.
func nameOf(disk Disk, disks []Disk) Settings {
	for _, hints := range []Hints{{WWN: disk.WWN}, {WWNWithExtension: disk.WWNWithExtension}, {SerialNumber: disk.SerialNumber}} {
		others := slices.DeleteFunc(slices.Clone(disks), func(d Disk) bool { return !hints.matches(d) })
		if hints != (Hints{}) && len(others) == 1 {
			return hints.RootDevice()
		}
	}
	return nil
}

// disks is empty where the hints alone do not decide: the agent also reads these two properties of a node.
func (n *Node) disks(hints Hints) []Disk {
	hardware := n.HostRecord().Hardware
	if hardware == nil || n.Properties["skip_block_devices"] != "" || hints == (Hints{}) && n.Properties["root_device"] != "" {
		return nil
	}
	return hardware.Storage
}

// installDisk is the root_device for a first install.
func (n *Node) installDisk(hints Hints) Settings {
	disks := n.disks(hints)
	if choices := hints.choices(disks); len(choices) > 0 && !namesOneDisk(hints.RootDevice()) {
		if name := nameOf(choices[0], disks); name != nil {
			return name
		}
	}
	return hints.RootDevice()
}

// rebuildDisk is the root_device for writing over an install, and whether that is surely the disk that it is on.
// Where several disks could hold it, hints of the claim's that name one of those settle the matter.
func (n *Node) rebuildDisk(install Install, own Hints) (rootDevice Settings, certain bool) {
	if namesOneDisk(install.RootDevice) {
		return install.RootDevice, true
	}
	hints, ours := hintsOf(install.RootDevice)
	disks := n.disks(hints)
	choices := hints.choices(disks)
	if byPosition := hints.DeviceName != "" || hints.HCTL != ""; byPosition || install.AnyDisk || !ours {
		choices = slices.DeleteFunc(slices.Clone(disks), func(d Disk) bool { return !d.seenByAgent() })
	}
	switch {
	case len(choices) == 1 && nameOf(choices[0], disks) != nil:
		return nameOf(choices[0], disks), true
	case len(choices) > 1 && namesOneDisk(own.RootDevice()) && slices.ContainsFunc(choices, own.matches):
		return own.RootDevice(), true
	}
	return install.RootDevice, len(choices) == 1
}

// KnowsRootDisk reports whether a write of the claim's image is sure to spare the disks that its system is not on.
func (c Claim) KnowsRootDisk(n *Node) bool {
	if n == nil || n.Installed() == nil {
		return true // an install that replaces no system has no disk to find again
	}
	_, certain := n.rebuildDisk(*n.Installed(), c.RootDeviceHints)
	return certain
}
