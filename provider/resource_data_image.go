package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

type dataImageResource struct{ resourceBase }

var (
	_ resource.ResourceWithValidateConfig = (*dataImageResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*dataImageResource)(nil)
	_ resource.ResourceWithImportState    = (*dataImageResource)(nil)
)

func newDataImageResource() resource.Resource {
	return &dataImageResource{resourceBase{&backend{}, "data_image"}}
}

type dataImageModel struct {
	ID        *string        `tfsdk:"id"`
	Host      *string        `tfsdk:"host"`
	URL       *string        `tfsdk:"url"`
	Reboot    *bool          `tfsdk:"reboot"`
	InstallID *string        `tfsdk:"install_id"`
	UID       *string        `tfsdk:"uid"`
	HostUUID  *string        `tfsdk:"host_uuid"`
	Attached  *bool          `tfsdk:"attached"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
}

func (*dataImageResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Version: stateVersion,
		MarkdownDescription: "Puts an ISO into the virtual CD drive of a provisioned or externally provisioned host, for its system " +
			"to read. The host does not boot from it, and has one at most. It needs a Redfish BMC and Ironic API 1.89. Releasing " +
			"the host's claim, or destroying a host that is not detached, ejects it too. It erases nothing.",
		Attributes: attributes{
			"id":   computedString("The host's id."),
			"host": requiredString("The host's id, usually a claim's `host`. A change ejects the image, and attaches it to that host."),
			"url": requiredString("The ISO's HTTP or HTTPS URL. Ironic downloads it and serves the BMC a copy. A change ejects the " +
				"old image, then attaches the new one. It is kept in state. Messages leave out its credentials and query; wrap it in " +
				"`sensitive()` to keep it out of plans too."),
			"reboot": boolWithDefault(false, "Shuts a running host down for each attach and eject, a destroy's included, and powers "+
				"it on afterwards. Otherwise the medium changes under the running system. A change by itself reboots nothing."),
			"install_id": optionalString("The claim's `install_id`. A new value attaches the image again, so that it is back in the " +
				"same apply that reinstalls the host or replaces the claim. If unset, the next plan shows that as drift."),
			"uid":       computedString("Tells this data image from any earlier or later one on the same host."),
			"host_uuid": computedString("The UUID of the host's node in Ironic."),
			"attached": computedBool("Whether the image is in the drive. If it is not, the next apply attaches it. A refresh asks " +
				"the BMC, given Ironic API 1.93 and a host that is not paused, detached or in maintenance."),
			"timeouts": timeoutsAttribute(ctx, app.MachineLimit()),
		},
	}
}

func (m dataImageModel) image(reader *configReader, s settings) dataimage.Spec {
	parseURL := func(text string) (string, error) { return spec.ParseURL(text, "http", "https") }
	return dataimage.Spec{
		Host: reader.hostID(m.Host, s), Manager: s.manager, AdoptExisting: s.adoptExisting,
		URL: reader.url(path.Root("url"), m.URL, parseURL), InstallID: reader.shortText(path.Root("install_id"), m.InstallID), Reboot: value(m.Reboot),
	}
}

// saved is the data image that this state and private state describe.
func (m dataImageModel) saved(s settings, private privateState) app.DataImage {
	return app.DataImage{Spec: m.image(stateReader(), s), UID: value(m.UID), HostUUID: value(m.HostUUID), Attached: value(m.Attached), Memory: private.Memory}
}

func (r *dataImageResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := readConfig[dataImageModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.image(reader, r.settings)
	}
}

func (r *dataImageResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, newCreate[dataImageModel](ctx, req, resp))
}

func (r *dataImageResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[dataImageModel](ctx, req.State, diags)
	prior := model.saved(r.settings, loadPrivate(ctx, req.Private, req.State, diags))
	if !reader.ok() || r.client == nil {
		return
	}
	if result := r.app.RefreshDataImage(ctx, prior, timeoutOf(model.Timeouts, "read")); show(diags, result.Report) {
		model.Attached = &result.State.Attached
		diags.Append(resp.State.Set(ctx, model)...)
		privateState{Memory: result.State.Memory}.store(ctx, resp.Private, diags)
	}
}

func (r *dataImageResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, newUpdate[dataImageModel](ctx, req, resp))
}

func (r *dataImageResource) apply(ctx context.Context, c *change[dataImageModel]) {
	model, config := c.planned, c.planned.image(c.plan, r.settings)
	if c.diags.HasError() {
		return
	}
	permit := app.DataImagePermit{Attach: c.plan.unknown("attached"), Move: c.plan.unknown("host_uuid")}
	result := r.app.ApplyDataImage(ctx, config, priorOf(c, dataImageModel.saved, r.settings), permit, c.timeout(model.Timeouts))
	if show(c.diags, result.Report); result.Save == app.SaveNothing {
		return
	}
	if result.Failed() && !c.creates {
		model = c.prior // so that the next plan shows the same changes
	}
	next := result.State
	if permit.Move {
		model.ID, model.Host = new(next.Spec.Host.String()), c.planned.Host
	}
	model.UID, model.HostUUID, model.Attached = &next.UID, &next.HostUUID, &next.Attached
	c.finish(ctx, model, next.Memory)
}

func (r *dataImageResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := readConfig[dataImageModel](ctx, req.State, diags)
	if prior := state.saved(r.settings, loadPrivate(ctx, req.Private, req.State, diags)); reader.ok() {
		show(diags, r.app.DestroyDataImage(ctx, prior, timeoutOf(state.Timeouts, "delete")))
	}
}

func (r *dataImageResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	result := r.app.ImportDataImage(ctx, req.ID)
	if !show(diags, result.Report) {
		return
	}
	state, host := result.State, result.State.Spec.Host.String()
	for name, text := range map[string]*string{
		"id": &host, "uid": &state.UID, "host": &host, "host_uuid": &state.HostUUID,
		"url": orNull(state.Spec.URL), "install_id": orNull(state.Spec.InstallID),
	} {
		diags.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
	}
	diags.Append(resp.State.SetAttribute(ctx, path.Root("reboot"), state.Spec.Reboot)...)
	privateState{Memory: state.Memory}.store(ctx, resp.Private, diags)
}
