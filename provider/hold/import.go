package hold

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (r *adapter) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	result := r.App.ImportHold(ctx, req.ID)
	if !bridge.Show(&resp.Diagnostics, result.Report) {
		return
	}
	host, found := result.Node.Label(), result.State.Spec
	for name, text := range map[string]string{
		"id": host + "/" + found.Key, "host": host, "key": found.Key, "mode": string(found.Mode), "host_uuid": result.State.HostUUID,
	} {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
	}
	bridge.PrivateState{Memory: result.State.Memory}.Store(ctx, resp.Private, &resp.Diagnostics)
}
