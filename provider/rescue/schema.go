package rescue

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func resourceSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		Version: bridge.StateVersion,
		MarkdownDescription: "Reboots a provisioned or externally provisioned host into a rescue system. Destroying it boots the " +
			"installed system again. It writes no disk. While it exists, the host is not reinstalled, rebooted or released, and " +
			"its claim shows no diff. Set either `iso_url` or `password_wo`; going from one to the other replaces the rescue.",
		Attributes: bridge.Attributes{
			"id":   bridge.ComputedString("The host's id."),
			"host": bridge.RequiredString("The host's id, usually a claim's `host`. A change replaces the rescue, which reboots both hosts."),
			"iso_url": bridge.OptionalString("The HTTP or HTTPS URL of a bootable ISO. It needs a Redfish BMC and Ironic API 1.89, and " +
				"takes the place of a data image in the virtual CD drive. A change reboots the host into the new ISO. It is kept in " +
				"state. Messages leave out its credentials and query; wrap it in `sensitive()` to keep it out of plans too."),
			"password_wo": bridge.SecretString("Boots Ironic's rescue ramdisk, with this password for the user `rescue`. The host needs the " +
				"rescue interface `agent`. A line break at the end is dropped. It is never stored in state or in a plan."),
			"password_wo_version": bridge.OptionalString("A new value boots the ramdisk again, with the current `password_wo`."),
			"reboot_mode":         bridge.RebootModeAttribute(),
			"uid":                 bridge.ComputedString("Tells this rescue from any earlier or later one of the same host."),
			"host_uuid":           bridge.ComputedString("The UUID of the host's node in Ironic."),
			"active": bridge.ComputedBool("Whether the host has been booted into the rescue system, and not stopped since. If it has " +
				"been stopped, the next apply boots it again, unless a power hold keeps it off or its system has been replaced."),
			"timeouts":                bridge.TimeoutsAttribute(ctx, app.MachineLimit()),
			bridge.PlannedActionsName: bridge.PlannedActionsAttribute(),
		},
	}
}
