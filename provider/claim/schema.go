package claim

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
	const (
		renames     = "A change renames the claim in place, and keeps its host and data."
		nextInstall = " A change reinstalls nothing, and waits for the next install. If the claim's first apply has not succeeded yet, " +
			"a change installs the host again."
	)
	resp.Schema = schema.Schema{
		Version: bridge.StateVersion,
		MarkdownDescription: "Takes one free host and installs a system on it. No attribute forces replacement. " +
			"**Creating it erases the host that it takes, and destroying it erases that host again.**",
		Attributes: bridge.Attributes{
			"id":        bridge.IDAttribute(),
			"name":      bridge.RequiredString("A lower-case DNS name. " + renames),
			"namespace": bridge.NamespaceAttribute(renames),
			"host_selector": bridge.OptionalObject("Which hosts will do. Defaults to any that the claim's namespace may use. A change never "+
				"moves a bound claim.", bridge.Attributes{
				"match_labels": bridge.OptionalMap("Labels that the host must have."),
				"match_expressions": bridge.OptionalObjects("Conditions on the host's labels, which must all hold.", bridge.Attributes{
					"key":      bridge.RequiredString("The label."),
					"operator": bridge.RequiredString("`In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt`, `Lt`, `=`, `==`, `!=` or `!`, in any letter case."),
					"values":   bridge.OptionalStrings("The values to compare with."),
				}),
				"in_namespace": bridge.OptionalString("Only hosts of this namespace."),
				"name":         bridge.OptionalString("Only the host with this name, or this id."),
				"hardware": bridge.OptionalObject("The hardware that the host must have at least, going by its last inspection.", bridge.Attributes{
					"min_cpus":           bridge.OptionalNumber("Logical CPUs."),
					"min_ram_mebibytes":  bridge.OptionalNumber("Memory, in MiB."),
					"min_disk_gigabytes": bridge.OptionalNumber("Size of the largest disk, in GiB."),
					"architecture":       bridge.OptionalString("CPU architecture, such as `x86_64`."),
					"min_gpus":           bridge.OptionalNumber("GPUs. A host whose `hardware.gpus` is null does not match. Defaults to 1 with `gpu_pci_id`."),
					"gpu_pci_id":         bridge.OptionalString("Counts only the GPUs with this PCI id, such as `10de:2330`."),
					"min_nic_gbps":       bridge.OptionalNumber("Speed of the fastest network interface, in Gbit/s."),
				}),
			}),
			"failure_domain": bridge.OptionalString("Prefers hosts whose label `" + spec.FailureDomainLabel + "` has this value, and takes " +
				"another if none is free. A change never moves a bound claim."),
			"image": bridge.OptionalObject("What to install. With neither this nor `custom_deploy`, the claim only reserves a host. "+
				"**Another image reinstalls the host**, as `reprovision_mode` says, and **removing it erases all disks**. An image "+
				"is known by its digest where `checksum` is one, and else by its URL.", bridge.Attributes{
				"url": bridge.OptionalString("An `http://`, `https://`, `oci://` or `file://` URL. Give this or `url_wo`. It is stored in state as " +
					"it is written. **A change reinstalls the host**, unless `checksum` is a digest and stays the same."),
				// It is not marked as sensitive, because every output that has the whole image would then have to be.
				"url_wo": schema.StringAttribute{
					Optional: true, WriteOnly: true,
					MarkdownDescription: "In place of `url`, for one with a signature or a password. It is never stored or shown, and a " +
						"change plans nothing. `checksum` must then be the image's digest.",
				},
				"checksum": bridge.OptionalString("The image's MD5, SHA-256 or SHA-512 digest, or the URL of a checksum file. Needed for a " +
					"disk image over HTTP, and refused for an OCI image. **Another digest reinstalls the host**, and so does going from a " +
					"digest to a URL. Going from a URL to the digest in `installed` does not."),
				"checksum_type": bridge.OptionalString("`md5`, `sha256`, `sha512` or `auto`. Defaults to `auto`. A change reinstalls nothing."),
				"format": bridge.OptionalString("`raw`, `qcow2`, `vdi`, `vmdk`, or `live-iso` to boot an ISO without writing it. Defaults to " +
					"what Ironic detects. Ironic refuses `vdi` and `vmdk` unless its `permitted_image_formats` has them. **A change to or from `live-iso` reinstalls the host**, and no other does."),
				"precheck": bridge.OptionalBool("Asks the servers of the image and its checksum list, from where Terraform runs, before an install touches the " +
					"machine. Before a reinstall it also downloads the image to check its digest. Only a definite answer stops the install. Set it " +
					"to `false` where a URL means another server to Ironic or works only once, or where Ironic is set up to take more than its " +
					"defaults. Defaults to `true`. A change reinstalls nothing."),
				"pull_secret_wo": bridge.SecretString("`user:password` for the registry of an OCI image. It is never stored, and is sent with each install."),
			}),
			"custom_deploy": bridge.OptionalObject("Installs with a step of your own deploy ramdisk. **A change reinstalls the host.**", bridge.Attributes{
				"method": bridge.RequiredString("Name of the deploy step. **A change reinstalls the host.**"),
			}),
			"user_data_wo": bridge.SecretString("User data for the config drive, such as a cloud-init file. Base64 of gzip, as `cloudinit_config` " +
				"gives, or of a cloud-init file is unpacked, and any other text is passed on as it is. It is never stored, so " +
				"a change plans nothing: the next install uses it as it then is. Defaults to none."),
			"user_data_wo_version": bridge.OptionalString("Any text, to show in a plan that `user_data_wo` has changed." + nextInstall),
			"meta_data": bridge.OptionalString("Meta data for the config drive, as JSON or YAML 1.2. Its keys override the defaults: `uuid`, " +
				"`name`, `local-hostname`, `local_hostname`, `metal3-name` and `metal3-namespace`, which describe the host, " +
				"`host_labels` and `host_addresses`, which are maps, and `hostname`, which follows `local-hostname`." + nextInstall),
			"network_data": bridge.OptionalString("Network data for the config drive, in OpenStack's `network_data.json` format, as JSON or " +
				"YAML 1.2. Defaults to the host's `preprovisioning_network_data`." + nextInstall),
			"vifs":              bridge.OptionalStrings(vifsDescription),
			"root_device_hints": bridge.HintsAttribute("Which disk to install on. Defaults to the host's hints."),
			"online":            bridge.BoolWithDefault(true, "Whether the installed machine is on. A change powers it on or off."),
			"reboot_trigger": bridge.OptionalString("Change this to any new text to reboot the machine once, with any firmware " +
				"change that the host's `update_policy` leaves for a reboot."),
			"reboot_mode": bridge.RebootModeAttribute(),
			"reprovision_trigger": bridge.OptionalString("Change this to any new text to **reinstall the host**, as `reprovision_mode` " +
				"says."),
			"reprovision_mode": bridge.StringWithDefault(spec.ByRebuild, "What a reinstall erases: `rebuild` rewrites the root disk only, and "+
				"`clean` erases all disks first. The claim keeps its host either way. A change by itself reinstalls nothing."),
			"protected": bridge.BoolWithDefault(false, "Makes Ironic itself refuse to undeploy or rebuild the installed host, whoever asks."),
			"detached": bridge.BoolWithDefault(false, "Stops all power and provisioning actions, by putting the node into maintenance. For a "+
				"host of another namespace, a policy must allow it. **A destroy attaches the host and erases it.**"),
			"paused": bridge.BoolWithDefault(false, "Stops every write to the host by every resource, destroy included, until it is cleared."),
			"on_release_failure": bridge.OptionalString("What a destroy does if it cannot erase the host, as when the BMC is dead. `fail`, the default, " +
				"keeps the claim in state. `abandon` lets it go with a warning, and **leaves the host parked with the claim's data on it**. A destroy " +
				"sees only state, so apply this first; a replacement takes it from the configuration. A change does not touch the machine."),
			"timeouts":                bridge.TimeoutsAttribute(ctx, app.MachineLimit(), bridge.FullEraseTime),
			bridge.PlannedActionsName: bridge.PlannedActionsAttribute(),

			"uid":       bridge.ComputedString("Tells this claim from any earlier or later one of the same name."),
			"host":      bridge.ComputedString("The id of its host."),
			"host_uuid": bridge.ComputedString("The UUID of its host's node in Ironic."),
			"install_id": bridge.ComputedString("Changes with every install. A plan that may erase a disk shows it as known after " +
				"apply, and no other plan does. It is null while nothing is installed."),
			"addresses": computedMap("Its host's addresses by name, without prefix lengths, as they were at the install. The system has " +
				"one if `network_data` names it in `host_address`, or if DHCP or the user data sets it. A plan that installs the host knows " +
				"them only after apply."),
			"host_labels": computedMap("Its host's labels."),
			"installed":   installedAttribute(),
			"on_release": bridge.ComputedString("What destroying or replacing the claim erases and how, or null if nothing. Terraform shows no " +
				"warning from a provider for `-replace` or `replace_triggered_by`, so look for this line in such a plan."),
			"release_erase_mode": bridge.ComputedString("`on_release` in one word: `metadata`, which leaves the data readable on the raw disks, " +
				"`full`, or `disabled` if the system is removed and no disk is erased. Null if nothing is lost."),
			"provisioning_state": bridge.ComputedString("Its host's provisioning state. Null while it has no host."),
			"powered_on":         bridge.ComputedBool("The power that Ironic last saw. Null if it does not know."),
			"last_reboot":        bridge.ComputedString("When `reboot_trigger` last rebooted the machine, by Ironic's clock, in RFC 3339."),
			"hardware":           bridge.HardwareAttribute(),
			"conditions": bridge.ConditionsAttribute("`Associated`, `Synchronized`, the host's `Provisioned` and `Ready`, its `Cordoned` and `HardwareStale` " +
				"while they are true, with `ready_when` also `SystemReady`, and last `UpToDate`, which is false while a change waits or " +
				"somebody else's system runs"),
		},
	}
	maps.Copy(resp.Schema.Attributes, rolloutAttributes())
}

func computedMap(description string) schema.Attribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}
