package sim

import (
	"fmt"
	"slices"
	"strings"
)

// The hardware that every server has.
const (
	Manufacturer    = "Lab Systems"
	ProductName     = "Simulated Server"
	FirmwareVersion = "1.4.2"
	BMCVersion      = "2.0.1"
	CPUModel        = "Simulated CPU @ 2.40GHz"
	CPUCount        = 16
	RAMMebibytes    = 64 << 10

	cpuMegahertz = 2400
	nicCount     = 2
)

// Hardware is what can differ between servers.
type Hardware struct {
	// EqualDisks makes the second disk the same model and size as the first.
	EqualDisks bool
	// NoBIOS leaves the BIOS resource out of what the BMC says of the system.
	NoBIOS bool
	// Machine, if set, is what the BMC powers and boots, in place of the simulated disks and agent.
	Machine Machine
}

// Disk is a physical disk or a RAID volume.
type Disk struct {
	// Name changes between boots. Server.Disks gives the name of the ramdisk's first boot.
	Name   string
	ByPath string
	// Serial and WWN are what lsblk prints, and go into the agent's inventory.
	Serial string
	WWN    string
	// UdevSerial and UdevWWN are in no inventory, but the agent matches hints against them too.
	UdevSerial         string
	UdevWWN            string
	WWNWithExtension   string
	WWNVendorExtension string
	Model              string
	Vendor             string
	HCTL               string
	SizeBytes          int64
	Rotational         bool
	// Content is the URL of the image written, the name of the custom step that
	// wrote the disk, a marker from SetDiskContent, or empty for a blank disk.
	Content string
}

// MAC returns the address of a network card of the server with this number.
func MAC(number, card int) string {
	return fmt.Sprintf("52:54:%02x:%02x:%02x:%02x", card, byte(number>>16), byte(number>>8), byte(number))
}

func newDisks(options Options) []Disk {
	disks := []Disk{
		{Model: "Lab SSD 240", SizeBytes: 240 << 30},
		{Model: "Lab HDD 2000", SizeBytes: 2000 << 30, Rotational: true},
	}
	if options.Hardware.EqualDisks {
		disks[1] = disks[0]
	}
	for i := range disks {
		disks[i].Name = scsiDiskName(i)
		disks[i].identify(options, fmt.Sprintf("disk%d", i), i)
	}
	return disks
}

// identify gives a disk the identifiers that it keeps across boots. target is unique in the server.
func (d *Disk) identify(options Options, label string, target int) {
	d.Vendor = "LAB"
	d.Serial = options.Name + "-" + label
	d.UdevSerial = strings.ReplaceAll(d.Model, " ", "_") + "_" + d.Serial
	d.HCTL = fmt.Sprintf("0:0:%d:0", target)
	d.ByPath = "/dev/disk/by-path/pci-0000:00:05.0-scsi-" + d.HCTL
	d.UdevWWN = fmt.Sprintf("0x6000000%07x%02x", options.Number, target)
	d.WWNVendorExtension = fmt.Sprintf("0x%016x", target+1)
	d.WWNWithExtension = d.UdevWWN + strings.TrimPrefix(d.WWNVendorExtension, "0x")
	// lsblk prints the long form of a WWN that has one.
	d.WWN = d.WWNWithExtension
}

func scsiDiskName(position int) string {
	return fmt.Sprintf("/dev/sd%c", 'a'+position)
}

// Disks returns the server's physical disks, always in the same order: a small
// solid-state one and a large rotational one, unless Hardware makes them equal.
func (s *Server) Disks() []Disk {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.disks)
}

// SetDiskContent puts a marker on a disk, so that a test can see if it survives.
func (s *Server) SetDiskContent(disk int, marker string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.disks[disk].Content = marker
}

func (s *Server) serialNumber() string {
	return s.Name + "-serial"
}
