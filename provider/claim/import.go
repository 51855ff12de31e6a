package claim

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (r *adapter) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	result := r.App.ImportClaim(ctx, req.ID)
	if !bridge.Show(diags, result.Report) {
		return
	}
	// Setting one attribute gives the others their typed nulls.
	diags.Append(resp.State.SetAttribute(ctx, path.Root("host_uuid"), result.State.HostUUID)...)
	model, _ := bridge.ReadConfig[Model](ctx, resp.State, diags)
	model.describe(result.Record)
	model.Host = new(result.Node.Label())
	diags.Append(resp.State.Set(ctx, model)...)
	bridge.PrivateState{Memory: result.State.Memory}.Store(ctx, resp.Private, diags)
}

// describe fills an empty model, so that a generated configuration changes nothing.
func (m *Model) describe(record node.ClaimRecord) {
	install := bridge.Value(record.Installed)
	m.setID(record.ID)
	m.UID, m.InstallID = &record.UID, bridge.OrNull(install.ID)
	m.Online, m.RebootTrigger = cmp.Or(record.Power.Online, new(true)), bridge.OrNull(record.Power.Trigger)
	m.RebootMode, m.ReprovisionMode = new(string(spec.Soft)), new(string(spec.ByRebuild))
	m.Protected, m.Detached, m.Paused = &record.Protected, &record.Detached, &record.Paused
	m.ReprovisionTrigger, m.rolloutModel = bridge.OrNull(install.Trigger), describeRollout(record.Rollout)

	m.VIFs = describeVIFs(record.VIFs)

	workload := install.Workload
	if _, err := spec.ParseImageURL(workload.URL); (err == nil || workload.WriteOnly) && workload.CheckChecksum() == nil {
		m.Image = &imageModel{
			URL: bridge.OrNull(node.ImageOf(workload).URL), Checksum: bridge.OrNull(workload.Checksum),
			ChecksumType: bridge.OrNull(string(workload.ChecksumType)), Format: bridge.OrNull(string(workload.Format)),
		}
	}
	if workload.CustomMethod != "" {
		m.CustomDeploy = &customDeployModel{Method: &workload.CustomMethod}
	}
}
