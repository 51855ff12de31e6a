package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// maxRescuePasswordBytes is the most that the hash which Ironic makes of the password takes.
const maxRescuePasswordBytes = 511

var rescueIdentity = identity{parts: []string{"namespace", "host"}, mutable: true}

type rescueResource struct{ resourceBase }

var (
	_ resource.ResourceWithValidateConfig = (*rescueResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*rescueResource)(nil)
	_ resource.ResourceWithImportState    = (*rescueResource)(nil)
)

func newRescueResource() resource.Resource {
	return &rescueResource{resourceBase{&backend{}, "rescue"}}
}

type rescueModel struct {
	ID              *string        `tfsdk:"id"`
	Host            *string        `tfsdk:"host"`
	ISOURL          *string        `tfsdk:"iso_url"`
	Password        *string        `tfsdk:"password_wo"`
	PasswordVersion *string        `tfsdk:"password_wo_version"`
	RebootMode      *string        `tfsdk:"reboot_mode"`
	UID             *string        `tfsdk:"uid"`
	HostUUID        *string        `tfsdk:"host_uuid"`
	Active          *bool          `tfsdk:"active"`
	Timeouts        timeouts.Value `tfsdk:"timeouts"`
}

func (*rescueResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Version: stateVersion,
		MarkdownDescription: "Reboots a provisioned or externally provisioned host into a rescue system. Destroying it boots the " +
			"installed system again. It writes no disk. While it exists, the host is not reinstalled, rebooted or released, and " +
			"its claim shows no diff. Set either `iso_url` or `password_wo`; going from one to the other replaces the rescue.",
		Attributes: attributes{
			"id":   computedString("The host's id."),
			"host": requiredString("The host's id, usually a claim's `host`. A change replaces the rescue, which reboots both hosts."),
			"iso_url": optionalString("The HTTP or HTTPS URL of a bootable ISO. It needs a Redfish BMC and Ironic API 1.89, and " +
				"takes the place of a data image in the virtual CD drive. A change reboots the host into the new ISO. It is kept in " +
				"state. Messages leave out its credentials and query; wrap it in `sensitive()` to keep it out of plans too."),
			"password_wo": secretString("Boots Ironic's rescue ramdisk, with this password for the user `rescue`. The host needs the " +
				"rescue interface `agent`. A line break at the end is dropped. It is never stored in state or in a plan."),
			"password_wo_version": optionalString("A new value boots the ramdisk again, with the current `password_wo`."),
			"reboot_mode":         rebootModeAttribute(),
			"uid":                 computedString("Tells this rescue from any earlier or later one of the same host."),
			"host_uuid":           computedString("The UUID of the host's node in Ironic."),
			"active": computedBool("Whether the host has been booted into the rescue system, and not stopped since. If it has " +
				"been stopped, the next apply boots it again, unless a power hold keeps it off or its system has been replaced."),
			"timeouts": timeoutsAttribute(ctx, app.MachineLimit()),
		},
	}
}

func (m rescueModel) rescue(reader *configReader, s settings) rescue.Spec {
	parseURL := func(text string) (string, error) { return spec.ParseURL(text, "http", "https") }
	want := rescue.Spec{
		Host: reader.hostID(m.Host, s), Manager: s.manager, AdoptExisting: s.adoptExisting, Kind: node.RescueByRamdisk,
		ISOURL:          reader.url(path.Root("iso_url"), m.ISOURL, parseURL),
		Password:        parse(reader, path.Root("password_wo"), m.Password, parseRescuePassword),
		PasswordVersion: reader.shortText(path.Root("password_wo_version"), m.PasswordVersion),
		Mode:            cmp.Or(parse(reader, path.Root("reboot_mode"), m.RebootMode, parseRebootMode), spec.Soft),
	}
	if m.ISOURL != nil || reader.unknown("iso_url") && m.Password == nil {
		want.Kind = node.RescueByISO
	}
	switch {
	case m.ISOURL != nil && m.Password != nil:
		reader.reject(path.Root("password_wo"), "set only one of iso_url and password_wo: an ISO brings its own logins")
	case m.ISOURL != nil && m.PasswordVersion != nil:
		reader.reject(path.Root("password_wo_version"), "this goes with password_wo, and means nothing for an ISO")
	case m.ISOURL == nil && m.Password == nil && !reader.unknown("iso_url", "password_wo"):
		reader.reject(path.Root("iso_url"), "set iso_url to boot an ISO, or password_wo to boot Ironic's rescue ramdisk")
	}
	return want
}

// parseRescuePassword drops the line break that file() leaves, which nobody could type at a login prompt.
func parseRescuePassword(text string) (string, error) {
	password := strings.TrimRight(text, "\r\n")
	switch {
	case strings.TrimSpace(password) == "":
		return "", errors.New("the password is empty, which Ironic refuses")
	case strings.ContainsAny(password, "\r\n\x00"):
		return "", errors.New("the password has a line break or a null byte in it, so nobody could type it")
	}
	return atMost(maxRescuePasswordBytes)(password)
}

// saved is the rescue that this state and private state describe.
func (m rescueModel) saved(s settings, private privateState) app.Rescue {
	return app.Rescue{Spec: m.rescue(stateReader(), s), UID: value(m.UID), HostUUID: value(m.HostUUID), Active: value(m.Active), Memory: private.Memory}
}

func (r *rescueResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := readConfig[rescueModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.rescue(reader, r.settings)
	}
}

func (r *rescueResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, newCreate[rescueModel](ctx, req, resp))
}

func (r *rescueResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[rescueModel](ctx, req.State, diags)
	prior := model.saved(r.settings, loadPrivate(ctx, req.Private, req.State, diags))
	if !reader.ok() || r.client == nil {
		return
	}
	if result := r.app.RefreshRescue(ctx, prior, timeoutOf(model.Timeouts, "read")); show(diags, result.Report) {
		model.Active = &result.State.Active
		diags.Append(resp.State.Set(ctx, model)...)
		privateState{Memory: result.State.Memory}.store(ctx, resp.Private, diags)
	}
}

func (r *rescueResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, newUpdate[rescueModel](ctx, req, resp))
}

func (r *rescueResource) apply(ctx context.Context, c *change[rescueModel]) {
	model, config := c.planned, c.config.rescue(c.reader, r.settings)
	if c.diags.HasError() {
		return
	}
	permit := app.RescuePermit{Boot: c.plan.unknown("active"), Move: c.plan.unknown("host_uuid")}
	result := r.app.ApplyRescue(ctx, config, priorOf(c, rescueModel.saved, r.settings), permit, c.timeout(model.Timeouts))
	if show(c.diags, result.Report); result.Save == app.SaveNothing {
		return
	}
	next := result.State
	if c.creates || permit.Move && !result.Failed() {
		model.ID, model.UID, model.HostUUID = new(config.Host.String()), &next.UID, &next.HostUUID
	} else if result.Failed() {
		model = c.prior // so that the next plan shows the same changes
	}
	model.Active = &next.Active
	c.finish(ctx, model, next.Memory)
}

func (r *rescueResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := readConfig[rescueModel](ctx, req.State, diags)
	if prior := state.saved(r.settings, loadPrivate(ctx, req.Private, req.State, diags)); reader.ok() {
		show(diags, r.app.DestroyRescue(ctx, prior, timeoutOf(state.Timeouts, "delete")))
	}
}

func (r *rescueResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	result := r.app.ImportRescue(ctx, req.ID)
	if !show(diags, result.Report) {
		return
	}
	state, host := result.State, result.State.Spec.Host.String()
	for name, text := range map[string]*string{
		"id": &host, "uid": &state.UID, "host": &host, "host_uuid": &state.HostUUID,
		"reboot_mode": new(string(state.Spec.Mode)), "iso_url": orNull(state.Spec.ISOURL), "password_wo_version": orNull(state.Spec.PasswordVersion),
	} {
		diags.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
	}
	privateState{Memory: state.Memory}.store(ctx, resp.Private, diags)
}
