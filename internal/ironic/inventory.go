package ironic

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// These bound the lists of a summary, which must fit into a node's "extra".
const (
	maxNICs  = 64
	maxDisks = 256
)

// number is a figure that agents report as a number, a string or null.
type number float64

func (n *number) UnmarshalJSON(raw []byte) error {
	value, _ := strconv.ParseFloat(strings.Trim(string(raw), `"`), 64) // what is no number counts as unknown
	*n = number(value)
	return nil
}

func (n number) whole() int64 { return int64(math.Round(float64(n))) }

type inventoryJSON struct {
	Inventory struct {
		Hostname string `json:"hostname"`
		Memory   struct {
			Mebibytes number `json:"physical_mb"`
		} `json:"memory"`
		CPU struct {
			Architecture string `json:"architecture"`
			Model        string `json:"model_name"`
			Count        number `json:"count"`
			Frequency    number `json:"frequency"`
		} `json:"cpu"`
		Vendor struct {
			Manufacturer string `json:"manufacturer"`
			Product      string `json:"product_name"`
			Serial       string `json:"serial_number"`
			Firmware     struct {
				Vendor  string `json:"vendor"`
				Version string `json:"version"`
				Date    string `json:"build_date"`
			} `json:"firmware"`
		} `json:"system_vendor"`
		Interfaces  []nicJSON        `json:"interfaces"`
		Disks       []diskJSON       `json:"disks"`
		Controllers []controllerJSON `json:"storage_controllers"`
		PCIDevices  []pciDeviceJSON  `json:"pci_devices"`
	} `json:"inventory"`
	PluginData struct {
		Interfaces map[string]struct {
			PXE bool `json:"pxe_enabled"`
		} `json:"all_interfaces"`
		PCIDevices []pciDeviceJSON          `json:"pci_devices"`
		LLDPFrames map[string][]lldpField   `json:"lldp_raw"`
		Neighbours map[string]neighbourJSON `json:"parsed_lldp"`
	} `json:"plugin_data"`
}

type nicJSON struct {
	Name    string      `json:"name"`
	MAC     string      `json:"mac_address"`
	IPv4    string      `json:"ipv4_address"`
	IPv6    string      `json:"ipv6_address"`
	Vendor  string      `json:"vendor"`
	Product string      `json:"product"`
	Driver  string      `json:"driver"`
	Mbps    number      `json:"speed_mbps"`
	Carrier *bool       `json:"has_carrier"`
	LLDP    []lldpField `json:"lldp"`
}

type diskJSON struct {
	Name               string `json:"name"`
	ByPath             string `json:"by_path"`
	Size               number `json:"size"`
	Rotational         *bool  `json:"rotational"`
	Vendor             string `json:"vendor"`
	Model              string `json:"model"`
	Serial             string `json:"serial"`
	HCTL               string `json:"hctl"`
	WWN                string `json:"wwn"`
	WWNWithExtension   string `json:"wwn_with_extension"`
	WWNVendorExtension string `json:"wwn_vendor_extension"`
	// speaksNVMe is set for a drive that the BMC lists with that protocol.
	speaksNVMe bool
}

// Hardware summarises the node's last inspection, or is nil if nothing is known.
func (c *Client) Hardware(ctx context.Context, node *node.Node) (*spec.Hardware, error) {
	inventory, err := c.inventory(ctx, node)
	if err != nil {
		return nil, err
	}
	return inventory.Hardware, nil
}

func (c *Client) inventory(ctx context.Context, node *node.Node) (*step.Inventory, error) {
	raw, err := get[json.RawMessage](ctx, c, nil, "nodes", node.UUID, "inventory")
	if isKind(err, NotFound) {
		return &step.Inventory{Hardware: hardwareFromProperties(node.Properties)}, nil
	} else if err != nil {
		return nil, err
	}
	var reply inventoryJSON
	_ = json.Unmarshal(raw, &reply) // agents differ; a field of another type is left out and the rest is read
	reply, bmcLinks := reply.corrected()
	return &step.Inventory{Hardware: reply.summary(), BMCLinks: bmcLinks}, nil
}

// hardwareFromProperties summarises the hardware from the node's properties, for an Ironic that keeps no inventory. Release
// 21.4 keeps none after a Redfish inspection.
func hardwareFromProperties(properties spec.Settings) *spec.Hardware {
	figure := func(key string) int64 {
		value, _ := strconv.ParseInt(properties[key], 10, 64) // absent counts as unknown
		return value
	}
	if figure("memory_mb") == 0 && figure("cpus") == 0 {
		return nil
	}
	return &spec.Hardware{
		RAMMebibytes: figure("memory_mb"),
		CPU:          spec.CPU{Arch: properties[spec.ArchitectureProperty], Count: figure("cpus")},
	}
}

func (j inventoryJSON) summary() *spec.Hardware {
	inventory := j.Inventory
	vendor := inventory.Vendor
	hardware := &spec.Hardware{
		Hostname: inventory.Hostname, RAMMebibytes: inventory.Memory.Mebibytes.whole(),
		CPU: spec.CPU{
			Arch: inventory.CPU.Architecture, Model: inventory.CPU.Model,
			Count: inventory.CPU.Count.whole(), ClockMegahertz: inventory.CPU.Frequency.whole(),
		},
		SystemVendor: spec.SystemVendor{Manufacturer: vendor.Manufacturer, ProductName: vendor.Product, SerialNumber: vendor.Serial},
		Firmware:     spec.Firmware{BIOS: spec.BIOS(vendor.Firmware)},
		GPUs:         j.gpus(),
	}
	// The agent's order changes between boots, and so can the names.
	slices.SortFunc(inventory.Interfaces, func(a, b nicJSON) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.MAC), strings.ToLower(b.MAC)), strings.Compare(a.Name, b.Name))
	})
	for _, nic := range inventory.Interfaces[:min(len(inventory.Interfaces), maxNICs)] {
		hardware.NICs = append(hardware.NICs, spec.NIC{
			Name: nic.Name, MAC: strings.ToLower(nic.MAC), IP: cmp.Or(routable(nic.IPv4), routable(nic.IPv6)),
			Model: strings.TrimSpace(nic.Vendor + " " + nic.Product), SpeedGbps: nic.Mbps.whole() / 1000,
			PXE: j.PluginData.Interfaces[nic.Name].PXE, Carrier: nic.Carrier, LLDP: j.switchPortOf(nic),
		})
	}
	hardware.StorageCut = len(inventory.Disks) > maxDisks
	for _, disk := range inventory.Disks[:min(len(inventory.Disks), maxDisks)] {
		hardware.Storage = append(hardware.Storage, spec.Disk{
			Name: disk.Name, ByPath: disk.ByPath, Type: disk.kind(), SizeBytes: disk.Size.whole(), Rotational: disk.Rotational,
			Vendor: disk.Vendor, Model: disk.Model, SerialNumber: disk.Serial, HCTL: disk.HCTL,
			WWN: disk.WWN, WWNWithExtension: disk.WWNWithExtension, WWNVendorExtension: disk.WWNVendorExtension,
		})
	}
	return hardware
}

// routable is empty for an address that an interface gives itself when it has no lease.
func routable(text string) string {
	address, err := netip.ParseAddr(text)
	if err != nil || address.IsLinkLocalUnicast() || address.IsUnspecified() {
		return ""
	}
	return address.WithZone("").String()
}

func (d diskJSON) kind() string {
	switch {
	case d.speaksNVMe:
		return "NVME"
	case d.Rotational == nil:
		return ""
	case *d.Rotational:
		return "HDD"
	case strings.HasPrefix(d.Name, "/dev/nvme"):
		return "NVME"
	}
	return "SSD"
}
