package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
)

const (
	hostName = "real1"
	// main.tf gives these to the host, and not to the claim.
	hostRack    = "r7"
	hostAddress = "198.51.100.10"
)

func (l *lab) inspect(ctx context.Context) error {
	for _, disk := range l.machine.Disks {
		if err := disk.Store(ctx, []byte(earlierData)); err != nil {
			return err
		}
	}
	l.enrolled = time.Now()
	if err := l.workspace.converge(ctx, wishes{}); err != nil {
		return err
	}
	var found hardware
	if err := l.workspace.output(ctx, "hardware", &found); err != nil {
		return err
	}
	var macs []string
	for _, nic := range found.NICs {
		macs = append(macs, nic.MAC)
	}
	problems := []error{
		equal("memory in MiB", found.RAMMebibytes, qemu.RAMMebibytes),
		sameElements("network cards", macs, qemu.BootMAC, qemu.SpareMAC),
	}
	var disks []inspectedDisk
	for target, disk := range l.machine.Disks {
		path := fmt.Sprintf("/dev/disk/by-path/pci-0000:00:02.0-scsi-0:0:%d:0", target)
		disks = append(disks, inspectedDisk{Serial: disk.Serial, WWN: disk.WWN, SizeBytes: disk.SizeBytes, ByPath: path})
		problems = append(problems, partitioned(disk, true))
	}
	return errors.Join(append(problems, sameElements("disks", found.Storage, disks...))...)
}

func (l *lab) install(ctx context.Context) error {
	if err := l.workspace.converge(ctx, wishes{Install: "first"}); err != nil {
		return err
	}
	applied := time.Since(l.enrolled)
	system, err := l.checkSystem(ctx, "first")
	if err != nil {
		return err
	}
	l.figures = fmt.Sprintf("To enrol with an agent's inspection, and install: %s until the apply ended, %s until the user data had run; %s",
		applied.Round(time.Second), time.Since(l.enrolled).Round(time.Second), describeBoots(l.machine.Boots()))
	root := slices.IndexFunc(l.machine.Disks[:], func(disk qemu.Disk) bool { return disk.Serial == system.RootDisk })
	if root < 0 {
		return fmt.Errorf("the system runs from an unknown disk, %q", system.RootDisk)
	}
	l.root, l.data = l.machine.Disks[root], l.machine.Disks[1-root]
	// A first claim erases the disk that it does not write, too.
	return partitioned(l.data, false)
}

// restart stops the site, and starts it again with no variable but its folder. The claim must not notice.
func (l *lab) restart(ctx context.Context) error {
	before := l.machine.Boots()
	if err := l.stopSite(ctx); err != nil {
		return err
	}
	if err := l.startSite(ctx); err != nil {
		return err
	}
	return errors.Join(l.workspace.requireNoChange(ctx), equal("powered on", l.machine.Running(), true), equal("boots", l.machine.Boots(), before))
}

// rebuild makes the data disk /dev/sda, which an agent with no hints would choose.
func (l *lab) rebuild(ctx context.Context) error {
	if err := l.data.Store(ctx, bytes.Repeat([]byte("the tenant's data\n"), 1<<16)); err != nil {
		return err
	}
	before, err := l.data.Checksum()
	if err != nil {
		return err
	}
	l.machine.NameSda(l.data)
	if err := l.workspace.converge(ctx, wishes{Install: "second"}); err != nil {
		return err
	}
	after, checksumErr := l.data.Checksum()
	sda, sdaErr := lastSda(l.machine)
	err = errors.Join(checksumErr, sdaErr,
		equal("/dev/sda during the rebuild", sda, l.data.Serial),
		equal("the data disk's checksum", after, before),
	)
	if err != nil {
		return err
	}
	system, err := l.checkSystem(ctx, "second")
	if err != nil {
		return err
	}
	return equal("the root disk", system.RootDisk, l.root.Serial)
}

func (l *lab) release(ctx context.Context) error {
	if err := errors.Join(partitioned(l.root, true), partitioned(l.data, true)); err != nil {
		return err
	}
	if err := l.workspace.run(ctx, "destroy", "-auto-approve"); err != nil {
		return err
	}
	return errors.Join(partitioned(l.root, false), partitioned(l.data, false), equal("powered on", l.machine.Running(), false))
}

// checkSystem waits for the installed system, which must come up as main.tf describes it.
func (l *lab) checkSystem(ctx context.Context, install string) (report, error) {
	system, err := awaitReport(ctx, l.machine, install)
	if err != nil {
		return report{}, err
	}
	bond, vlan := system.linkOfKind("bond"), system.linkOfKind("vlan")
	var members []string
	for _, member := range system.Links {
		if member.Master != "" && member.Master == bond.Name {
			members = append(members, member.Info.BondMember.MAC)
		}
	}
	return system, errors.Join(
		equal("the host name", system.Hostname, hostName),
		equal("the label in the meta data", system.Rack, hostRack),
		equal("the address in the meta data", system.Address, hostAddress),
		equal("the bond's mode", bond.Info.Data.BondMode, "active-backup"),
		sameElements("the bond's links", members, qemu.BootMAC, qemu.SpareMAC),
		equal("the VLAN's link", vlan.Parent, bond.Name),
		equal("the VLAN's id", vlan.Info.Data.VLANID, 100),
		equal("the VLAN's state", vlan.State, "UP"),
		contains("the VLAN's addresses", vlan.Addresses, address{IP: hostAddress, PrefixLength: 24}),
	)
}
