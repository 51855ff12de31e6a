package sim

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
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
	// manyDisksCount is the number of large disks with Hardware.ManyDisks.
	manyDisksCount = 90
	nicCount       = 2
)

// VisibleOverwrite is an OverwriteTime that outlasts the provider's wait between two polls.
const VisibleOverwrite = 5 * time.Second

// Hardware is what can differ between servers.
type Hardware struct {
	// EqualDisks makes the second disk the same model and size as the first.
	EqualDisks bool
	// NoDisks leaves out the local disks.
	NoDisks bool
	// ManyDisks replaces the two disks with 90 large rotational ones, followed by a small NVMe one.
	ManyDisks bool
	// FrozenDisk makes the first disk a SATA one whose security the firmware has frozen, so that it refuses a secure erase.
	FrozenDisk bool
	// SANVolume maps a volume to the server, as its last disk. It is smaller than the local disks, and the BMC does not list it.
	SANVolume SANTransport
	// VolumesShareWWN gives all hardware RAID volumes one WWN. They differ in WWNWithExtension.
	VolumesShareWWN bool
	// EmptyBay has the BMC list one more drive, of size 0. The agent never reports such a device.
	EmptyBay bool
	// NoBIOS leaves the BIOS resource out of what the BMC says of the system.
	NoBIOS bool
	// NoIndicatorLED leaves the LED out of what the BMC says of the system. Ironic then lists no indicator.
	NoIndicatorLED bool
	// OverwriteTime is how long the agent takes to overwrite the disks. With none, the step can end between two polls.
	OverwriteTime time.Duration
	// Machine, if set, is what the BMC powers and boots, in place of the simulated disks and agent.
	Machine Machine
	// Recording, if set, is what the BMC replays. The agent then finds the recorded processors, memory, cards and disks.
	Recording *Recording
}

// SANTransport is the way in which a server reaches a volume on a storage network.
type SANTransport string

// The transports. The zero value means no volume.
const (
	FibreChannel SANTransport = "fc"
	ISCSI        SANTransport = "iscsi"
)

// sanPaths are the names that udev gives to a volume.
var sanPaths = map[SANTransport]string{
	FibreChannel: "/dev/disk/by-path/pci-0000:5e:00.0-fc-0x500a098000000001-lun-1",
	ISCSI:        "/dev/disk/by-path/ip-192.0.2.250:3260-iscsi-iqn.2001-04.com.example:storage-lun-1",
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
	// Data is what can be read on the disk, oldest first: each Content that it has had, and the
	// markers from WriteData. A metadata erase leaves it, and only an overwrite removes it.
	Data []string
	// Overwrites counts how often all of the disk was overwritten, even by a step that then failed on another disk.
	Overwrites int

	kind diskKind
}

// diskKind says how a disk is attached, which decides how the agent erases it.
type diskKind int

const (
	// A plainDisk has no secure erase, so the agent shreds it.
	plainDisk diskKind = iota
	frozenDisk
	nvmeDisk
	sanVolume
)

// MAC returns the address of a network card of the server with this number.
func MAC(number, card int) string {
	return fmt.Sprintf("52:54:%02x:%02x:%02x:%02x", card, byte(number>>16), byte(number>>8), byte(number))
}

func newDisks(options Options) []Disk {
	disks := localDisks(options.Hardware)
	if options.Hardware.SANVolume != "" {
		disks = append(disks, Disk{Model: "Lab LUN", SizeBytes: 100 << 30, Rotational: true, kind: sanVolume})
	}
	scsiCount := 0
	for i := range disks {
		disk := &disks[i]
		disk.identify(options, fmt.Sprintf("disk%d", i), i)
		if disk.kind == nvmeDisk {
			disk.identifyAsNVMe()
			continue
		}
		disk.Name = scsiDiskName(scsiCount)
		scsiCount++
		if disk.kind == sanVolume {
			disk.HCTL, disk.ByPath = "1:0:0:1", sanPaths[options.Hardware.SANVolume]
		}
	}
	return disks
}

func localDisks(hardware Hardware) []Disk {
	small := Disk{Model: "Lab SSD 240", SizeBytes: 240 << 30}
	large := Disk{Model: "Lab HDD 2000", SizeBytes: 2000 << 30, Rotational: true}
	disks := []Disk{small, large}
	switch {
	case hardware.NoDisks:
		return nil
	case hardware.ManyDisks:
		disks = append(slices.Repeat([]Disk{large}, manyDisksCount), Disk{Model: "Lab NVMe 240", SizeBytes: 240 << 30, kind: nvmeDisk})
	case hardware.EqualDisks:
		disks[1] = small
	}
	if hardware.FrozenDisk {
		disks[0].kind = frozenDisk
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

// identifyAsNVMe replaces the identifiers that only SCSI disks have.
func (d *Disk) identifyAsNVMe() {
	d.Name, d.ByPath = "/dev/nvme0n1", "/dev/disk/by-path/pci-0000:3b:00.0-nvme-1"
	d.WWN = "eui." + strings.TrimPrefix(d.UdevWWN, "0x")
	d.UdevWWN = d.WWN
	d.Vendor, d.HCTL, d.WWNWithExtension, d.WWNVendorExtension = "", "", "", ""
}

// shareWWN gives a volume its controller's WWN. Only the extension then tells it from the other volumes.
func (d *Disk) shareWWN(options Options) {
	d.WWN = fmt.Sprintf("0x6000000%07xff", options.Number)
	d.UdevWWN = d.WWN
	d.WWNWithExtension = d.WWN + strings.TrimPrefix(d.WWNVendorExtension, "0x")
}

// scsiDiskName counts as Linux does: sda to sdz, and then sdaa.
func scsiDiskName(position int) string {
	const letters = 26
	if position < letters {
		return fmt.Sprintf("/dev/sd%c", 'a'+position)
	}
	return fmt.Sprintf("/dev/sd%c%c", 'a'+position/letters-1, 'a'+position%letters)
}

// Disks returns the server's physical disks, always in the same order: a small
// solid-state one and a large rotational one, unless Hardware says otherwise.
func (s *Server) Disks() []Disk {
	s.mu.Lock()
	defer s.mu.Unlock()
	disks := slices.Clone(s.disks)
	for i := range disks {
		disks[i].Data = s.dataOnLocked(i)
	}
	return disks
}

// bootContentLocked returns the system that the server finds when it boots from disk.
func (s *Server) bootContentLocked() string {
	if len(s.disks) == 0 {
		return ""
	}
	return s.disks[s.bootDisk].Content
}

func (s *Server) serialNumber() string {
	return s.Name + "-serial"
}

// UUID returns the system's UUID, which the BMC reports. It is unique in the lab and never changes.
func (s *Server) UUID() string {
	if recording := s.options.Hardware.Recording; recording != nil {
		return recording.system.UUID
	}
	sum := sha256.Sum256([]byte(s.Name + s.MAC))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
