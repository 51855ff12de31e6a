package hold

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (*adapter) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Version: bridge.StateVersion,
		MarkdownDescription: "Powers a host off, and keeps it off until every hold on it is gone, whichever states own them. The " +
			"last one to go restores the power that the claim, or else the host, asks for. A held host is not claimed, " +
			"inspected, installed or released. It erases nothing.",
		Attributes: bridge.Attributes{
			"id":                      bridge.ComputedString("`namespace/host/key`."),
			"host":                    bridge.RequiredString("The host's id. A change moves the hold to that host. If that host cannot be held off, the hold stays where it was."),
			"key":                     bridge.RequiredString("A lower-case DNS name that tells this hold from the host's others. A change is made in place, and the machine stays off."),
			"mode":                    bridge.RebootModeAttribute(),
			"host_uuid":               bridge.ComputedString("The UUID of the host's node in Ironic."),
			"powered_on":              bridge.ComputedBool("The power that Ironic last saw. If somebody turns the host on, the next apply turns it off. Null while Ironic lacks the hold, which the next apply places again."),
			"timeouts":                bridge.TimeoutsAttribute(ctx, app.MachineLimit()),
			bridge.PlannedActionsName: bridge.PlannedActionsAttribute(),
		},
	}
}
