package host

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (*adapter) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const renames = "A change renames the host in place."
	all := bridge.Attributes{
		"id":        bridge.IDAttribute(),
		"uuid":      bridge.ComputedString("The UUID of the host's node in Ironic. It stays the same when a lost node is registered again."),
		"name":      bridge.RequiredString("A lower-case DNS name. " + renames),
		"namespace": bridge.NamespaceAttribute(renames),
		"bmc": bridge.OptionalObject("How to reach the machine's BMC. Needed unless `ironic.driver` is set. A change is made in place, "+
			"in any state and with no reboot, and is tested by logging in. A new `address` must lead to the same machine: see `unpark_trigger`.", bridge.Attributes{
			"address": bridge.RequiredString("Selects the driver, as in Metal3: `ipmi://`, `libvirt://`, `redfish://`, `redfish-virtualmedia://`, " +
				"`redfish-uefihttp://`, `idrac-redfish://`, `idrac-virtualmedia://`, `ilo5-redfish://` or `ilo5-virtualmedia://`. " +
				"Redfish uses HTTPS, unless the scheme ends in `+http`. A bare host or `host:port` means IPMI."),
			"username":                         bridge.OptionalString("The BMC's user."),
			"password_wo":                      bridge.SecretString("That user's password. It is never stored. Needed to create the host."),
			"password_wo_version":              bridge.OptionalString("Any text. Change it to send `password_wo` again."),
			"disable_certificate_verification": bridge.OptionalBool("Accepts any certificate from the BMC. Defaults to `false`."),
		}),
		"boot_mac_address": bridge.OptionalString("MAC address of the interface that the machine boots from, with any usual separator. " +
			"Needed for `libvirt://`, and for network boot without inspection. A change replaces the port, with no reboot; unsetting it leaves the port."),
		"boot_mode": bridge.StringWithDefault(spec.UEFI, "`UEFI`, `UEFISecureBoot` or `legacy`. A change applies to the next install."),
		"architecture": bridge.OptionalString("CPU architecture, such as `x86_64`. Defaults to what inspection finds. A change does not " +
			"touch the machine."),
		"description": bridge.OptionalString("Free text, kept on the node."),
		"addresses":   addressesAttribute(),
		"labels":      bridge.OptionalMap("Labels, by Kubernetes' rules, for claims to select. A change never moves a bound claim."),
		"online": bridge.OptionalBool("Whether the machine is on while no claim holds it. If unset, the power is left alone. A change " +
			"powers the machine on or off."),
		"standby": bridge.OptionalBool(standbyDescription),
		"reboot_trigger": bridge.OptionalString("Change this to any new text to reboot the machine once. While a claim holds the host " +
			"nothing happens: use the claim's `reboot_trigger`."),
		"reboot_mode": bridge.RebootModeAttribute(),
		"disable_power_off": bridge.BoolWithDefault(false, "Makes Ironic reboot the machine wherever it would power it off. Needs Ironic "+
			"API 1.95. A change does not touch the machine. Ironic 29 reports success when a Redfish BMC refuses a soft reboot, so "+
			"use `reboot_mode = \"hard\"` with such a BMC."),
		"automated_cleaning_mode": bridge.StringWithDefault(spec.CleanAuto, "How the disks are erased when a claim takes the host or gives it back. "+
			"`auto` erases in full for a tenant, which is a claim from another namespace or on a lent host, and only wipes metadata for "+
			"the owner's claims. `full` always overwrites every disk or has it erase itself securely, which can take hours. `metadata` wipes "+
			"partition tables and file system signatures, and **leaves the data readable on the raw disks**, also for the next tenant. "+
			"`disabled` leaves the disks as they are. A change erases nothing."),
		"inspection_mode": bridge.StringWithDefault(spec.InspectAgent, "`agent` boots the deploy ramdisk to inspect the hardware, `fast` "+
			"asks a Redfish BMC, and `disabled` does neither. Enabling it on a host that was never inspected inspects the host when it is free."),
		"inspect_trigger": bridge.OptionalString("Change this to any new text to inspect the host again. If a claim has installed the " +
			"host, the inspection waits until it is released. In mode `agent` it also waits for a claim with no image, reboots the " +
			"machine, and leaves it off unless `online` is true. It erases nothing."),
		"expect":            expectAttribute(),
		"burn_in":           burnInAttribute(),
		"root_device_hints": bridge.HintsAttribute("Which disk to install on, unless the claim says. With none, Ironic takes the smallest of 4 GiB or more."),
		"preprovisioning_network_data": bridge.OptionalString("Network settings for the deploy ramdisk, in OpenStack's `network_data.json` " +
			"format, as JSON or YAML. It reaches only a ramdisk that boots from an ISO which Ironic builds, so the host takes the provider's " +
			"`deploy_kernel` in preference to `deploy_iso`. A change applies to the ramdisk's next boot."),
		"externally_provisioned": bridge.BoolWithDefault(false, "Says that the machine runs a system installed by other means. It is "+
			"adopted, never inspected, cleaned or claimed, and keeps running when the host is destroyed. Clearing this parks the host. "+
			"When it adopts a host that boots from virtual media, Ironic empties the CD drive, and sets `boot_mode` and boot from disk."),
		"detached": bridge.BoolWithDefault(false, "Stops all power and provisioning actions, by putting the node into maintenance. A "+
			"detached host can be destroyed even while claimed, and keeps running."),
		"paused": bridge.BoolWithDefault(false, "Stops every write to the host by every resource, destroy included, until it is cleared."),
		"cordoned": bridge.OptionalBool("Keeps new claims off the host. Its present claim keeps working, and has the condition `Cordoned`. While " +
			"Ironic has lost the BMC of a cordoned host, apply does not fail on that. A change does not touch the machine. Defaults to `false`."),
		"unpark_trigger": bridge.OptionalString("Change this to any new text to return a parked host to the pool, where **its next " +
			"claim erases it**. A host is parked while its disks may hold data that no claim looks after. By itself it erases nothing, " +
			"though a waiting `raid` change, `burn_in.disk` or `erase_trigger` then does. It powers off a system that Ironic knows to be " +
			"running. It also clears the mark of a failed install. After a swap of the mainboard, or a new `bmc.address`, a new value " +
			"confirms that the machine behind the BMC is this host's."),
		"take_over_from": bridge.OptionalString("Moves an enrolled host here from the state that has this `manager`, and does not " +
			"touch the machine. This configuration needs a `baremetal_manager`. While it is set, a destroy hands the host back; removing " +
			"it makes the move final."),
		"lessee": bridge.OptionalString(lesseeDescription),
		"ironic": bridge.OptionalObject("Overrides what the BMC address implies. Entries that are not named here are left alone. A change "+
			"does not touch the machine.", bridge.Attributes{
			"driver":      bridge.OptionalString("Ironic's hardware type, such as `fake-hardware`. Defaults to what `bmc.address` implies."),
			"interfaces":  bridge.OptionalMap("Implementations by kind of interface: `boot`, `deploy`, `inspect`, `management`, `power`, `raid` and so on. Each defaults to what `bmc.address` implies, else to Ironic's choice."),
			"driver_info": bridge.OptionalMap("Entries of the node's `driver_info` that are no secret."),
			"driver_info_wo": schema.MapAttribute{
				Optional: true, Sensitive: true, WriteOnly: true, ElementType: types.StringType,
				MarkdownDescription: "Secret entries of `driver_info`. They are never stored.",
			},
			"driver_info_wo_version": bridge.OptionalString("Any text. Change it to send `driver_info_wo` again."),
			"properties":             bridge.OptionalMap("Entries of the node's `properties`."),
			"resource_class":         bridge.OptionalString("The node's resource class. Unset leaves it alone. Ironic refuses a change while the node is deployed."),
			"conductor_group":        bridge.OptionalString("The group of conductors that manages the node. Unset leaves it alone."),
		}),
		"timeouts":                bridge.TimeoutsAttribute(ctx, app.MachineLimit(), bridge.FullEraseTime),
		bridge.PlannedActionsName: bridge.PlannedActionsAttribute(),
	}
	maps.Copy(all, wiringAttributes())
	maps.Copy(all, preparationAttributes())
	maps.Copy(all, eraseAttributes())
	maps.Copy(all, statusAttributes())
	resp.Schema = schema.Schema{
		Version: bridge.StateVersion, Attributes: all,
		MarkdownDescription: "A server that claims can take. Creating it registers the server with Ironic and inspects its hardware. " +
			"No attribute forces replacement, and only `raid`, `burn_in.disk` and `erase_trigger` erase disks. Destroying it powers off a " +
			"free machine and removes the node, and never erases a disk.",
	}
}

const lesseeDescription = "The id of the Keystone project to lend the host to. Its members can then claim the host, given the policy " +
	"file of the guide \"OpenStack\", and no other claim takes it. A change is refused while the host is claimed or holds data, " +
	"and touches no machine. A lease that was never named here is left alone."
