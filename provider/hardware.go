package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// hardwareModel is spec.Hardware under the schema's names. Its parts have the fields of the core's, so they convert.
type hardwareModel struct {
	Hostname     string            `tfsdk:"hostname"`
	RAMMebibytes int64             `tfsdk:"ram_mebibytes"`
	CPU          cpuModel          `tfsdk:"cpu"`
	SystemVendor systemVendorModel `tfsdk:"system_vendor"`
	Firmware     firmwareModel     `tfsdk:"firmware"`
	NICs         []nicModel        `tfsdk:"nics"`
	Storage      []diskModel       `tfsdk:"storage"`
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
	Name      string `tfsdk:"name"`
	MAC       string `tfsdk:"mac"`
	IP        string `tfsdk:"ip"`
	Model     string `tfsdk:"model"`
	SpeedGbps int64  `tfsdk:"speed_gbps"`
	PXE       bool   `tfsdk:"pxe"`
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

// newHardwareModel has empty lists for null ones, so that a for expression works on them.
func newHardwareModel(hardware *spec.Hardware) *hardwareModel {
	if hardware == nil {
		return nil
	}
	model := &hardwareModel{
		Hostname: hardware.Hostname, RAMMebibytes: hardware.RAMMebibytes, CPU: cpuModel(hardware.CPU),
		SystemVendor: systemVendorModel(hardware.SystemVendor), Firmware: firmwareModel{biosModel(hardware.Firmware.BIOS)},
		NICs: []nicModel{}, Storage: []diskModel{},
	}
	for _, nic := range hardware.NICs {
		model.NICs = append(model.NICs, nicModel(nic))
	}
	for _, disk := range hardware.Storage {
		model.Storage = append(model.Storage, diskModel(disk))
	}
	return model
}

func hardwareAttribute() schema.SingleNestedAttribute {
	return computedObject("What the last inspection found, or null before one. What it did not see is empty or zero.", attributes{
		"hostname":      computedString("The name that the ramdisk got from DHCP."),
		"ram_mebibytes": computedNumber("Memory, in MiB."),
		"cpu": computedObject("The processors.", attributes{
			"arch":            computedString("Architecture, such as `x86_64`."),
			"model":           computedString("Model name."),
			"count":           computedNumber("Number of logical CPUs."),
			"clock_megahertz": computedNumber("Clock speed, in MHz."),
		}),
		"system_vendor": computedObject("The machine.", attributes{
			"manufacturer":  computedString("Manufacturer."),
			"product_name":  computedString("Product name."),
			"serial_number": computedString("Serial number."),
		}),
		"firmware": computedObject("The firmware at the time. After a flash of the BIOS, the data sources have the new version and no date.", attributes{
			"bios": computedObject("The system firmware.", attributes{
				"vendor":  computedString("Vendor."),
				"version": computedString("Version."),
				"date":    computedString("Build date."),
			}),
		}),
		"nics": computedObjects("Network interfaces, by MAC address and 64 at most.", attributes{
			"name":       computedString("Name in the ramdisk."),
			"mac":        computedString("MAC address."),
			"ip":         computedString("IP address in the ramdisk, IPv4 if it had one. Empty if it had only a link-local one."),
			"model":      computedString("PCI vendor and product."),
			"speed_gbps": computedNumber("Speed, in Gbit/s."),
			"pxe":        computedBool("Whether the machine boots from it: it has `boot_mac_address`, or else inspection saw a network boot from it."),
		}),
		"storage": computedObjects("Disks, 64 at most.", attributes{
			"name":                 computedString("Device name in the ramdisk, or the BMC's name for it."),
			"by_path":              computedString("Its link under `/dev/disk/by-path/`."),
			"type":                 computedString("`HDD`, `SSD` or `NVME`."),
			"size_bytes":           computedNumber("Size, in bytes."),
			"rotational":           computedBool("Whether it spins. Null if not known."),
			"vendor":               computedString("Vendor."),
			"model":                computedString("Model."),
			"serial_number":        computedString("Serial number."),
			"hctl":                 computedString("SCSI address."),
			"wwn":                  computedString("World wide name."),
			"wwn_with_extension":   computedString("World wide name with the vendor's extension."),
			"wwn_vendor_extension": computedString("The vendor's extension alone."),
		}),
	})
}
