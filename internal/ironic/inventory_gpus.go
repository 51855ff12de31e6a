package ironic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// maxGPUs bounds the list, which must fit into a node's "extra".
const maxGPUs = 64

// pciDeviceJSON is one PCI function. The agent's collector "pci-devices" writes its class and ids as bare hex digits. A BMC
// names the class in Redfish's words, and writes an id as "0x10de" or, on an HPE, in decimal.
type pciDeviceJSON struct {
	Class   string    `json:"class"`
	Vendor  pciNumber `json:"vendor_id"`
	Product pciNumber `json:"product_id"`
	Address string    `json:"bus"`
}

// pciNumber is the text of an id, which a BMC may also give as a JSON number.
type pciNumber string

func (n *pciNumber) UnmarshalJSON(raw []byte) error {
	*n = pciNumber(strings.ToLower(strings.Trim(string(raw), `"`)))
	return nil
}

// hex is the id as four hex digits, and "0000" if it cannot be read. base is that of an id with no prefix.
func (n pciNumber) hex(base int) string {
	digits, prefixed := strings.CutPrefix(string(n), "0x")
	if prefixed {
		base = 16
	}
	value, err := strconv.ParseUint(digits, base, 16)
	if err != nil {
		return unknownPCIID
	}
	return fmt.Sprintf("%04x", value)
}

const (
	unknownPCIID = "0000"
	amd          = "1002"
	intel        = "8086"
	// integratedGraphics is the address of the video unit inside an Intel CPU.
	integratedGraphics = "0000:00:02.0"
)

// consoleChips are the vendors, or single devices, whose display controllers only show a console.
var consoleChips = []string{
	"1a03", "102b", "19e5", "18ca", "126f", // ASPEED, Matrox, Huawei, XGI and Silicon Motion, in BMCs
	"1002:515e", "1002:4752", // ATI's ES1000 and Rage XL, in older servers
	"1234", "1013", "1af4", "1b36", "15ad", "1414", // the emulated cards of QEMU, VMware and Hyper-V
}

var gpuVendors = map[string]string{"10de": "NVIDIA", amd: "AMD", intel: "Intel"}

// gpuModels names common data-centre GPUs, since neither the agent nor Ironic passes a name on. Nothing is decided by it.
var gpuModels = map[string]string{
	"10de:1db4": "V100 PCIe 16GB", "10de:1db5": "V100 SXM2 32GB", "10de:1db6": "V100 PCIe 32GB", "10de:1df6": "V100S PCIe 32GB",
	"10de:1eb8": "T4", "10de:2235": "A40", "10de:2236": "A10", "10de:20b7": "A30",
	"10de:20b0": "A100 SXM4 40GB", "10de:20b2": "A100 SXM4 80GB", "10de:20f1": "A100 PCIe 40GB", "10de:20b5": "A100 PCIe 80GB",
	"10de:26b5": "L40", "10de:26b9": "L40S", "10de:26ba": "L20", "10de:27b8": "L4",
	"10de:2330": "H100 SXM5 80GB", "10de:2331": "H100 PCIe", "10de:2321": "H100 NVL", "10de:2335": "H200 SXM 141GB", "10de:2901": "B200",
	"1002:738c": "Instinct MI100", "1002:740f": "Instinct MI210", "1002:740c": "Instinct MI250", "1002:7408": "Instinct MI250X",
	"1002:74a1": "Instinct MI300X", "8086:0bd5": "Data Center GPU Max 1550",
}

// gpus lists the machine's GPUs by PCI id. It is nil if inspection cannot tell.
func (j inventoryJSON) gpus() []spec.GPU {
	if devices := j.PluginData.PCIDevices; len(devices) > 0 {
		return gpusAmong(devices, 16)
	}
	// Many BMCs list only some of the machine's devices, so a list with no GPU in it proves nothing.
	if gpus := gpusAmong(j.Inventory.PCIDevices, 10); len(gpus) > 0 {
		return gpus
	}
	return nil
}

// gpusAmong is nil if a display controller has no vendor's id, as on a Supermicro: that may be a GPU, or the BMC's own chip.
func gpusAmong(devices []pciDeviceJSON, base int) []spec.GPU {
	gpus := []spec.GPU{}
	for _, device := range devices {
		vendor := device.Vendor.hex(base)
		id := vendor + ":" + device.Product.hex(base)
		displays := strings.HasPrefix(device.Class, "03") || device.Class == "DisplayController"
		// AMD's newer Instinct cards have no display function. Other vendors' accelerators are no GPUs.
		computes := vendor == amd && (strings.HasPrefix(device.Class, "12") || device.Class == "ProcessingAccelerators")
		showsConsole := slices.Contains(consoleChips, vendor) || slices.Contains(consoleChips, id) || vendor == intel && device.Address == integratedGraphics
		switch {
		case displays && vendor == unknownPCIID:
			return nil
		case (displays || computes) && !showsConsole:
			gpus = append(gpus, spec.GPU{Vendor: gpuVendors[vendor], Model: gpuModels[id], PCIID: id})
		}
	}
	slices.SortFunc(gpus, func(a, b spec.GPU) int { return strings.Compare(a.PCIID, b.PCIID) })
	return gpus[:min(len(gpus), maxGPUs)]
}
