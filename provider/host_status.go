package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
)

// hostStatusModel is what the host resource and the data sources report.
type hostStatusModel struct {
	ProvisioningState *string          `tfsdk:"provisioning_state"`
	OperationalStatus *string          `tfsdk:"operational_status"`
	ErrorType         *string          `tfsdk:"error_type"`
	ErrorMessage      *string          `tfsdk:"error_message"`
	PoweredOn         *bool            `tfsdk:"powered_on"`
	Consumer          *string          `tfsdk:"consumer"`
	Manager           *string          `tfsdk:"manager"`
	Hardware          *core.Hardware   `tfsdk:"hardware"`
	Conditions        []core.Condition `tfsdk:"conditions"`
}

func hostStatusAttributes() attributes {
	return attributes{
		"provisioning_state": computedText("What is being done with the host, also when that has failed: `registering`, " +
			"`inspecting`, `preparing`, `available`, `provisioning`, `provisioned`, `deprovisioning`, `externally provisioned` or `parked`."),
		"operational_status": computedText("`OK`, `error`, `detached`, `servicing`, or `maintenance` if somebody else put the node into it."),
		"error_type": computedText("What failed, such as `registration error`, `inspection error`, `provisioning error` or " +
			"`power management error`. Null without an error."),
		"error_message": computedText("Ironic's reason for the error or maintenance. Null without one."),
		"powered_on":    computedFlag("The power that Ironic last saw. Null if it does not know."),
		"consumer":      computedText("The id of the claim that holds the host, or another tool's instance UUID. Null for a free host."),
		"manager":       computedText("The manager that the host belongs to."),
		"hardware":      hardwareAttribute(),
		"conditions":    conditionsAttribute("`Registered`, `Ready`, `Provisioned`, `Available`, `Synchronized`"),
	}
}

var hostStatusNames = slices.Collect(maps.Keys(hostStatusAttributes()))

func (b *backend) hostStatus(ctx context.Context, node *core.Node) hostStatusModel {
	model := hostStatusModel{
		PoweredOn: poweredOn(node), Consumer: orNull(node.Consumer()), Manager: orNull(node.HostRecord().Manager),
		Hardware: hardwareModel(node.HostRecord().Hardware),
	}
	model.set(node.Status(b.client.InstallFailure(ctx, node)))
	return model
}

func (m *hostStatusModel) set(status core.HostStatus) {
	m.ProvisioningState, m.OperationalStatus = new(string(status.State)), new(string(status.Operational))
	m.ErrorType, m.ErrorMessage = orNull(string(status.Error.Type)), orNull(status.Error.Message)
	m.Conditions = status.Conditions
}

func poweredOn(node *core.Node) *bool {
	if node.Power != core.PowerOn && node.Power != core.PowerOff {
		return nil
	}
	return new(node.Power == core.PowerOn)
}

// hardwareModel has empty lists for null ones, so that a for expression works on them.
func hardwareModel(hardware *core.Hardware) *core.Hardware {
	if hardware == nil {
		return nil
	}
	model := *hardware
	model.NICs, model.Storage = append([]core.NIC{}, model.NICs...), append([]core.Disk{}, model.Storage...)
	return &model
}

func hardwareAttribute() schema.SingleNestedAttribute {
	return computedObject("What the last inspection found, or null before one. What it did not see is empty or zero.", attributes{
		"hostname":      computedText("The name that the ramdisk got from DHCP."),
		"ram_mebibytes": computedNumber("Memory, in MiB."),
		"cpu": computedObject("The processors.", attributes{
			"arch":            computedText("Architecture, such as `x86_64`."),
			"model":           computedText("Model name."),
			"count":           computedNumber("Number of logical CPUs."),
			"clock_megahertz": computedNumber("Clock speed, in MHz."),
		}),
		"system_vendor": computedObject("The machine.", attributes{
			"manufacturer":  computedText("Manufacturer."),
			"product_name":  computedText("Product name."),
			"serial_number": computedText("Serial number."),
		}),
		"firmware": computedObject("The firmware at the time.", attributes{
			"bios": computedObject("The system firmware.", attributes{
				"vendor":  computedText("Vendor."),
				"version": computedText("Version."),
				"date":    computedText("Build date."),
			}),
		}),
		"nics": computedObjects("Network interfaces, 64 at most.", attributes{
			"name":       computedText("Name in the ramdisk."),
			"mac":        computedText("MAC address."),
			"ip":         computedText("IP address in the ramdisk, IPv4 if it had one."),
			"model":      computedText("PCI vendor and product."),
			"speed_gbps": computedNumber("Speed, in Gbit/s."),
			"pxe":        computedFlag("Whether the machine boots from it."),
		}),
		"storage": computedObjects("Disks, 64 at most.", attributes{
			"name":                 computedText("Device name in the ramdisk, or the BMC's name for it."),
			"by_path":              computedText("Its link under `/dev/disk/by-path/`."),
			"type":                 computedText("`HDD`, `SSD` or `NVME`."),
			"size_bytes":           computedNumber("Size, in bytes."),
			"rotational":           computedFlag("Whether it spins. Null if not known."),
			"vendor":               computedText("Vendor."),
			"model":                computedText("Model."),
			"serial_number":        computedText("Serial number."),
			"hctl":                 computedText("SCSI address."),
			"wwn":                  computedText("World wide name."),
			"wwn_with_extension":   computedText("World wide name with the vendor's extension."),
			"wwn_vendor_extension": computedText("The vendor's extension alone."),
		}),
	})
}
