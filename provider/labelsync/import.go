package labelsync

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (r *adapter) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	var model scopeModel
	for prefix := range strings.SplitSeq(req.ID, ",") {
		model.Prefixes = append(model.Prefixes, new(strings.TrimSpace(prefix)))
	}
	reader := bridge.StateReader()
	sync := model.spec(reader)
	if !reader.OK() {
		diags.AddError("Invalid id of a label sync", "Expected its prefixes, joined by commas. "+reader.Diags.Errors()[0].Detail())
		return
	}
	diags.Append(resp.State.SetAttribute(ctx, path.Root("id"), app.LabelSyncID(sync))...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("prefixes"), sync.Prefixes)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("paused"), false)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("remove_on_destroy"), false)...)
}
