package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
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
	Hardware          *spec.Hardware   `tfsdk:"hardware"`
	Conditions        []node.Condition `tfsdk:"conditions"`
}

func hostStatusAttributes() attributes {
	return attributes{
		"provisioning_state": computedString("What is being done with the host, also when that has failed: `registering`, " +
			"`inspecting`, `preparing`, `available`, `provisioning`, `provisioned`, `deprovisioning`, `externally provisioned` or `parked`."),
		"operational_status": computedString("`OK`, `error`, `detached`, `servicing`, or `maintenance` if somebody else put the node into it."),
		"error_type": computedString("What failed, such as `registration error`, `inspection error`, `provisioning error` or " +
			"`power management error`. Null without an error."),
		"error_message": computedString("Ironic's reason for the error or maintenance. Null without one."),
		"powered_on":    computedBool("The power that Ironic last saw. Null if it does not know."),
		"consumer":      computedString("The id of the claim that holds the host, or another tool's instance UUID. Null for a free host."),
		"manager":       computedString("The manager that the host belongs to."),
		"hardware":      hardwareAttribute(),
		"conditions":    conditionsAttribute("`Registered`, `Ready`, `Provisioned`, `Available`, `Synchronized`"),
	}
}

var hostStatusNames = slices.Collect(maps.Keys(hostStatusAttributes()))

func (b *backend) hostStatus(ctx context.Context, node *node.Node) hostStatusModel {
	model := hostStatusModel{
		PoweredOn: poweredOn(node), Consumer: orNull(node.Consumer()), Manager: orNull(node.HostRecord().Manager),
		Hardware: hardwareModel(node.HostRecord().Hardware),
	}
	model.set(node.Status(b.client.InstallFailure(ctx, node)))
	return model
}

func (m *hostStatusModel) set(status node.HostStatus) {
	m.ProvisioningState, m.OperationalStatus = new(string(status.State)), new(string(status.Operational))
	m.ErrorType, m.ErrorMessage = orNull(string(status.Error.Type)), orNull(status.Error.Message)
	m.Conditions = status.Conditions
}

func poweredOn(n *node.Node) *bool {
	if n.Power != node.PowerOn && n.Power != node.PowerOff {
		return nil
	}
	return new(n.Power == node.PowerOn)
}

// hardwareModel has empty lists for null ones, so that a for expression works on them.
func hardwareModel(hardware *spec.Hardware) *spec.Hardware {
	if hardware == nil {
		return nil
	}
	model := *hardware
	model.NICs, model.Storage = append([]spec.NIC{}, model.NICs...), append([]spec.Disk{}, model.Storage...)
	return &model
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
		"firmware": computedObject("The firmware at the time.", attributes{
			"bios": computedObject("The system firmware.", attributes{
				"vendor":  computedString("Vendor."),
				"version": computedString("Version."),
				"date":    computedString("Build date."),
			}),
		}),
		"nics": computedObjects("Network interfaces, 64 at most.", attributes{
			"name":       computedString("Name in the ramdisk."),
			"mac":        computedString("MAC address."),
			"ip":         computedString("IP address in the ramdisk, IPv4 if it had one."),
			"model":      computedString("PCI vendor and product."),
			"speed_gbps": computedNumber("Speed, in Gbit/s."),
			"pxe":        computedBool("Whether the machine boots from it."),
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
