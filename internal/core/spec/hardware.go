package spec

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"strings"
)

// Hardware summarises an inspection. The names are Metal3's.
type Hardware struct {
	Hostname     string       `json:"hostname,omitempty"`
	RAMMebibytes int64        `json:"ram_mebibytes,omitempty"`
	CPU          CPU          `json:"cpu,omitzero"`
	SystemVendor SystemVendor `json:"system_vendor,omitzero"`
	Firmware     Firmware     `json:"firmware,omitzero"`
	NICs         []NIC        `json:"nics,omitempty"`
	Storage      []Disk       `json:"storage,omitempty"`
	// GPUs is nil if inspection did not look for any, and empty if it found none.
	GPUs []GPU `json:"gpus,omitzero"`
	// StorageCut says that the machine has more disks than Storage lists.
	StorageCut bool `json:"storage_cut,omitempty"`
}

// AllDisks is the list of disks, or nil unless it is known to be whole.
func (h *Hardware) AllDisks() []Disk {
	if h == nil || h.StorageCut {
		return nil
	}
	return h.Storage
}

// CPU describes the processors together.
type CPU struct {
	Arch           string `json:"arch,omitempty"`
	Model          string `json:"model,omitempty"`
	Count          int64  `json:"count,omitempty"`
	ClockMegahertz int64  `json:"clock_megahertz,omitempty"`
}

// SystemVendor identifies the machine.
type SystemVendor struct {
	Manufacturer string `json:"manufacturer,omitempty"`
	ProductName  string `json:"product_name,omitempty"`
	SerialNumber string `json:"serial_number,omitempty"`
}

// Firmware is the firmware that inspection saw.
type Firmware struct {
	BIOS BIOS `json:"bios,omitzero"`
}

// BIOS identifies the system firmware.
type BIOS struct {
	Vendor  string `json:"vendor,omitempty"`
	Version string `json:"version,omitempty"`
	Date    string `json:"date,omitempty"`
}

// NIC is a network interface.
type NIC struct {
	Name      string `json:"name,omitempty"`
	MAC       string `json:"mac,omitempty"`
	IP        string `json:"ip,omitempty"`
	Model     string `json:"model,omitempty"`
	SpeedGbps int64  `json:"speed_gbps,omitempty"`
	PXE       bool   `json:"pxe,omitempty"`
	// Carrier and LLDP are nil where inspection did not see them.
	Carrier *bool       `json:"carrier,omitempty"`
	LLDP    *SwitchPort `json:"lldp,omitempty"`
}

// Disk is a block device. Inspection through the BMC gives only a name and a size.
type Disk struct {
	Name               string `json:"name,omitempty"`
	ByPath             string `json:"by_path,omitempty"`
	Type               string `json:"type,omitempty"`
	SizeBytes          int64  `json:"size_bytes,omitempty"`
	Rotational         *bool  `json:"rotational,omitempty"`
	Vendor             string `json:"vendor,omitempty"`
	Model              string `json:"model,omitempty"`
	SerialNumber       string `json:"serial_number,omitempty"`
	HCTL               string `json:"hctl,omitempty"`
	WWN                string `json:"wwn,omitempty"`
	WWNWithExtension   string `json:"wwn_with_extension,omitempty"`
	WWNVendorExtension string `json:"wwn_vendor_extension,omitempty"`
}

// Gigabytes counts as Ironic's size hint does, in units of 2^30 bytes.
func (d Disk) Gigabytes() int64 { return d.SizeBytes >> 30 }

// SeenByAgent is false for a drive that a BMC listed.
func (d Disk) SeenByAgent() bool { return strings.HasPrefix(d.Name, "/dev/") }

// OnSAN reports whether the disk is a volume that is reached by Fibre Channel or iSCSI, or through several paths.
// Other machines may use the same volume.
func (d Disk) OnSAN() bool {
	return sanPath.MatchString(d.ByPath) || strings.HasPrefix(d.Name, "/dev/dm-") || strings.HasPrefix(d.Name, "/dev/mapper/")
}

// sanPath finds the transport in the name that udev gives a disk's path.
var sanPath = regexp.MustCompile(`[/-](fc|fcoe|iscsi)-`)

func (d Disk) String() string {
	text := fmt.Sprintf("%s (%d GiB", cmp.Or(d.Name, "unnamed"), d.Gigabytes())
	for _, detail := range [][2]string{{"serial", d.SerialNumber}, {"model", d.Model}, {"wwn", d.WWN}} {
		if detail[1] != "" {
			text += ", " + detail[0] + " " + detail[1]
		}
	}
	return text + ")"
}

// ParseMAC accepts colons, hyphens, Cisco's dots or no separator, and returns Ironic's spelling.
func ParseMAC(text string) (string, error) {
	mac, err := net.ParseMAC(strings.TrimSpace(text))
	if err != nil || len(mac) != 6 {
		return "", fmt.Errorf("%q is not a MAC address: expected six pairs of hex digits, such as 52:54:00:12:34:56", text)
	}
	return mac.String(), nil
}

// ParseArchitecture returns the kernel's name for an architecture, which Ironic uses, given that or Debian's.
func ParseArchitecture(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	switch name {
	case "":
		return "", fmt.Errorf("an architecture cannot be empty; write one such as %q or %q", "x86_64", "aarch64")
	case "amd64", "x86-64":
		return "x86_64", nil
	case "arm64":
		return "aarch64", nil
	}
	return name, nil
}
