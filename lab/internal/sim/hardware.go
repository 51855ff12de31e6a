package sim

import (
	"fmt"
	"slices"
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

// Disk is a disk, in the form that the agent reports it.
type Disk struct {
	Name               string `json:"name"`
	ByPath             string `json:"by_path"`
	Serial             string `json:"serial"`
	WWN                string `json:"wwn"`
	WWNWithExtension   string `json:"wwn_with_extension"`
	WWNVendorExtension string `json:"wwn_vendor_extension"`
	Model              string `json:"model"`
	Vendor             string `json:"vendor"`
	HCTL               string `json:"hctl"`
	SizeBytes          int64  `json:"size"`
	Rotational         bool   `json:"rotational"`
	// Content is the URL of the image written, the name of the custom step that
	// wrote the disk, a marker from SetDiskContent, or empty for a blank disk.
	Content string `json:"-"`
}

// MAC returns the address of a network card of the server with this number.
func MAC(number, card int) string {
	return fmt.Sprintf("52:54:%02x:%02x:%02x:%02x", card, byte(number>>16), byte(number>>8), byte(number))
}

func newDisks(options Options) []Disk {
	disks := []Disk{
		{Name: "/dev/sda", Model: "Lab SSD 240", SizeBytes: 240 << 30},
		{Name: "/dev/sdb", Model: "Lab HDD 2000", SizeBytes: 2000 << 30, Rotational: true},
	}
	for i := range disks {
		disk := &disks[i]
		disk.Vendor = "LAB"
		disk.Serial = fmt.Sprintf("%s-disk%d", options.Name, i)
		disk.HCTL = fmt.Sprintf("0:0:%d:0", i)
		disk.ByPath = "/dev/disk/by-path/pci-0000:00:05.0-scsi-" + disk.HCTL
		disk.WWN = fmt.Sprintf("0x5000000%07x%02x", options.Number, i)
		disk.WWNVendorExtension = fmt.Sprintf("0x%016x", i+1)
		disk.WWNWithExtension = disk.WWN + disk.WWNVendorExtension[len("0x"):]
	}
	return disks
}

// Disks returns the server's two disks: a small solid-state one, where an image
// goes if no hint says otherwise, and a large rotational one.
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
