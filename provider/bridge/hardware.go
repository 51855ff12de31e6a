package bridge

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// HardwareModel is spec.Hardware under the schema's names. Most of its parts have the same fields as the core's type, so
// that a plain conversion works.
type HardwareModel struct {
	Hostname     string            `tfsdk:"hostname"`
	RAMMebibytes int64             `tfsdk:"ram_mebibytes"`
	CPU          cpuModel          `tfsdk:"cpu"`
	SystemVendor systemVendorModel `tfsdk:"system_vendor"`
	Firmware     firmwareModel     `tfsdk:"firmware"`
	NICs         []nicModel        `tfsdk:"nics"`
	Storage      []diskModel       `tfsdk:"storage"`
	GPUs         []gpuModel        `tfsdk:"gpus"`
}

type gpuModel struct {
	Vendor string `tfsdk:"vendor"`
	Model  string `tfsdk:"model"`
	PCIID  string `tfsdk:"pci_id"`
}

type firmwareModel struct {
	BIOS biosModel `tfsdk:"bios"`
}

type biosModel struct {
	Vendor  string `tfsdk:"vendor"`
	Version string `tfsdk:"version"`
	Date    string `tfsdk:"date"`
}

type cpuModel struct {
	Arch           string `tfsdk:"arch"`
	Model          string `tfsdk:"model"`
	Count          int64  `tfsdk:"count"`
	ClockMegahertz int64  `tfsdk:"clock_megahertz"`
}

type systemVendorModel struct {
	Manufacturer string `tfsdk:"manufacturer"`
	ProductName  string `tfsdk:"product_name"`
	SerialNumber string `tfsdk:"serial_number"`
}

type nicModel struct {
	Name      string           `tfsdk:"name"`
	MAC       string           `tfsdk:"mac"`
	IP        string           `tfsdk:"ip"`
	Model     string           `tfsdk:"model"`
	SpeedGbps int64            `tfsdk:"speed_gbps"`
	PXE       bool             `tfsdk:"pxe"`
	Carrier   *bool            `tfsdk:"carrier"`
	LLDP      *switchPortModel `tfsdk:"lldp"`
}

type switchPortModel struct {
	Switch string `tfsdk:"switch"`
	Port   string `tfsdk:"port"`
}

func newNICModel(nic spec.NIC) nicModel {
	return nicModel{nic.Name, nic.MAC, nic.IP, nic.Model, nic.SpeedGbps, nic.PXE, nic.Carrier, (*switchPortModel)(nic.LLDP)}
}

func (m nicModel) nic() spec.NIC {
	return spec.NIC{
		Name: m.Name, MAC: m.MAC, IP: m.IP, Model: m.Model, SpeedGbps: m.SpeedGbps, PXE: m.PXE, Carrier: m.Carrier, LLDP: (*spec.SwitchPort)(m.LLDP),
	}
}

type diskModel struct {
	Name               string `tfsdk:"name"`
	ByPath             string `tfsdk:"by_path"`
	Type               string `tfsdk:"type"`
	SizeBytes          int64  `tfsdk:"size_bytes"`
	Rotational         *bool  `tfsdk:"rotational"`
	Vendor             string `tfsdk:"vendor"`
	Model              string `tfsdk:"model"`
	SerialNumber       string `tfsdk:"serial_number"`
	HCTL               string `tfsdk:"hctl"`
	WWN                string `tfsdk:"wwn"`
	WWNWithExtension   string `tfsdk:"wwn_with_extension"`
	WWNVendorExtension string `tfsdk:"wwn_vendor_extension"`
}

// NewHardwareModel converts the core's hardware. It gives empty lists in place of null ones, because a for expression
// in HCL fails on null. Only gpus can be null, since an empty list says that the machine has none.
func NewHardwareModel(hardware *spec.Hardware) *HardwareModel {
	if hardware == nil {
		return nil
	}
	model := &HardwareModel{
		Hostname: hardware.Hostname, RAMMebibytes: hardware.RAMMebibytes, CPU: cpuModel(hardware.CPU),
		SystemVendor: systemVendorModel(hardware.SystemVendor), Firmware: firmwareModel{biosModel(hardware.Firmware.BIOS)},
		NICs: []nicModel{}, Storage: []diskModel{},
	}
	for _, nic := range hardware.NICs {
		model.NICs = append(model.NICs, newNICModel(nic))
	}
	for _, disk := range hardware.Storage {
		model.Storage = append(model.Storage, diskModel(disk))
	}
	if hardware.GPUs != nil {
		model.GPUs = []gpuModel{}
	}
	for _, gpu := range hardware.GPUs {
		model.GPUs = append(model.GPUs, gpuModel(gpu))
	}
	return model
}

// HardwareAttribute describes HardwareModel.
func HardwareAttribute() schema.SingleNestedAttribute {
	return ComputedObject("What the last inspection found, or null before one. What it did not see is empty or zero, unless the attribute says null.", Attributes{
		"hostname":      ComputedString("The name that the ramdisk got from DHCP."),
		"ram_mebibytes": computedNumber("Memory, in MiB."),
		"cpu": ComputedObject("The processors.", Attributes{
			"arch":            ComputedString("Architecture, such as `x86_64`."),
			"model":           ComputedString("Model name."),
			"count":           computedNumber("Number of logical CPUs."),
			"clock_megahertz": computedNumber("Clock speed, in MHz."),
		}),
		"system_vendor": ComputedObject("The machine.", Attributes{
			"manufacturer":  ComputedString("Manufacturer."),
			"product_name":  ComputedString("Product name."),
			"serial_number": ComputedString("Serial number."),
		}),
		"firmware": ComputedObject("The firmware at the time. After a flash of the BIOS, the data sources have the new version and no date.", Attributes{
			"bios": ComputedObject("The system firmware.", Attributes{
				"vendor":  ComputedString("Vendor."),
				"version": ComputedString("Version."),
				"date":    ComputedString("Build date."),
			}),
		}),
		"nics": ComputedObjects("Network interfaces, by MAC address and 64 at most.", Attributes{
			"name":       ComputedString("Name in the ramdisk."),
			"mac":        ComputedString("MAC address."),
			"ip":         ComputedString("IP address in the ramdisk, IPv4 if it had one. Empty if it had only a link-local one."),
			"model":      ComputedString("PCI vendor and product."),
			"speed_gbps": computedNumber("Speed, in Gbit/s."),
			"pxe":        ComputedBool("Whether the machine boots from it: it has `boot_mac_address`, or else inspection saw a network boot from it."),
			"carrier":    ComputedBool("Whether it had a link in the ramdisk. Null after an inspection through the BMC."),
			"lldp": ComputedObject("The switch port that it is cabled to. Null if inspection heard no switch. The ramdisk listens only with "+
				"`lldp` in its kernel parameter `ipa-inspection-collectors`.", Attributes{
				"switch": ComputedString("The switch's system name, or else its chassis id."),
				"port":   ComputedString("The port's id, such as `Ethernet7`."),
			}),
		}),
		"gpus": ComputedObjects("GPUs, by PCI id and 64 at most, without the BMC's video chip. Null if inspection could not tell. The "+
			"ramdisk looks for them only with `pci-devices` in its kernel parameter `ipa-inspection-collectors`.", Attributes{
			"vendor": ComputedString("`NVIDIA`, `AMD` or `Intel`. Empty for another."),
			"model":  ComputedString("Model, such as `H100 SXM5 80GB`. Empty if the provider has no name for the PCI id."),
			"pci_id": ComputedString("The vendor's and the device's id, such as `10de:2330`."),
		}),
		"storage": ComputedObjects("Disks, 256 at most.", Attributes{
			"name":                 ComputedString("Device name in the ramdisk, or the BMC's name for it."),
			"by_path":              ComputedString("Its link under `/dev/disk/by-path/`."),
			"type":                 ComputedString("`HDD`, `SSD` or `NVME`."),
			"size_bytes":           computedNumber("Size, in bytes."),
			"rotational":           ComputedBool("Whether it spins. Null if not known."),
			"vendor":               ComputedString("Vendor."),
			"model":                ComputedString("Model."),
			"serial_number":        ComputedString("Serial number."),
			"hctl":                 ComputedString("SCSI address."),
			"wwn":                  ComputedString("World wide name."),
			"wwn_with_extension":   ComputedString("World wide name with the vendor's extension."),
			"wwn_vendor_extension": ComputedString("The vendor's extension alone."),
		}),
	})
}
