package dataimage

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func resourceSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		Version: bridge.StateVersion,
		MarkdownDescription: "Puts an ISO into the virtual CD drive of a provisioned or externally provisioned host, for its system " +
			"to read. The host does not boot from it, and has one at most. It needs a Redfish BMC and Ironic API 1.89. Releasing " +
			"the host's claim, or destroying a host that is not detached, ejects it too. It erases nothing.",
		Attributes: bridge.Attributes{
			"id":   bridge.ComputedString("The host's id."),
			"host": bridge.RequiredString("The host's id, usually a claim's `host`. A change ejects the image, and attaches it to that host."),
			"url": bridge.RequiredString("The ISO's HTTP or HTTPS URL. Ironic downloads it and serves the BMC a copy. A change ejects the " +
				"old image, then attaches the new one. It is kept in state. Messages leave out its credentials and query; wrap it in " +
				"`sensitive()` to keep it out of plans too."),
			"reboot": bridge.BoolWithDefault(false, "Shuts a running host down for each attach and eject, a destroy's included, and powers "+
				"it on afterwards. Otherwise the medium changes under the running system. A change by itself reboots nothing."),
			"install_id": bridge.OptionalString("The claim's `install_id`. A new value attaches the image again, so that it is back in the " +
				"same apply that reinstalls the host or replaces the claim. If unset, the next plan shows that as drift."),
			"uid":       bridge.ComputedString("Tells this data image from any earlier or later one on the same host."),
			"host_uuid": bridge.ComputedString("The UUID of the host's node in Ironic."),
			"attached": bridge.ComputedBool("Whether the image is in the drive. If it is not, the next apply attaches it. A refresh asks " +
				"the BMC, given Ironic API 1.93 and a host that is not paused, detached or in maintenance."),
			"timeouts":                bridge.TimeoutsAttribute(ctx, app.MachineLimit()),
			bridge.PlannedActionsName: bridge.PlannedActionsAttribute(),
		},
	}
}
