package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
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
			"timeouts": timeoutsAttribute(ctx, machineLimit),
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

// existingRescue adds to the configuration's spec what only state and private state know.
func existingRescue(want rescue.Spec, state rescueModel, private privateState) rescue.Spec {
	want.HostUUID, want.Prior, want.UID = value(state.HostUUID), private.Rescue, value(state.UID)
	want.Manager = cmp.Or(want.Manager, value(private.Rescue).Manager)
	return want
}

// rescuePrivateState is a rescue's next private state, given what a refresh or apply saw.
func rescuePrivateState(want rescue.Spec, seen step.Observed) privateState {
	return privateState{Node: seen.Node.TenantView(), Drive: seen.Drive, Rescue: want.Record(seen.Node)}
}

func (r *rescueResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := readConfig[rescueModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.rescue(reader, r.settings)
	}
}

func (r *rescueResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	c := newCreate[rescueModel](ctx, req, resp)
	model, want := c.planned, c.config.rescue(c.reader, r.settings)
	want.UID = uuid.NewString()
	r.checkVersion(ctx, want, c.diags)
	r.drive(ctx, want.Goal(), c.limit(machineLimit, model.Timeouts), c.diags, func(ctx context.Context, seen step.Observed, failure *step.Failure) {
		if failure != nil && want.On(seen.Node) && ctx.Err() == nil && r.undo(ctx, want, seen.Node, failure) {
			reportFailure(c.diags, failure)
			return
		}
		if failure != nil && !failedCreate(c.diags, failure, want.On(seen.Node), false, want.ImportBlock()) {
			return
		}
		model.ID, model.UID, model.HostUUID, model.Active = new(want.Host.String()), &want.UID, &seen.Node.UUID, new(want.Active(seen))
		c.save(ctx, model)
		c.savePrivate(ctx, rescuePrivateState(want, seen))
	})
}

// undo ends a rescue that could not begin, so that a mistake does not leave the host down and its claim blocked. It
// adds the outcome to the failure's advice, and reports whether it worked.
func (r *rescueResource) undo(ctx context.Context, want rescue.Spec, n *node.Node, failure *step.Failure) bool {
	want.HostUUID, want.Prior = n.UUID, n.Rescue
	if _, stuck := r.reconciler.Run(ctx, want.EndGoal()); stuck != nil {
		failure.Advice += "\n\nThe host could not be returned to its installed system either. Destroying the rescue tries that again. " + stuck.Reason
		return false
	}
	failure.Advice += "\n\nThe host is not in rescue, and no disk was written."
	return true
}

func (r *rescueResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[rescueModel](ctx, req.State, diags)
	want := existingRescue(model.rescue(stateReader(), r.settings), model, loadPrivate(ctx, req.Private, req.State, diags))
	if !reader.ok() || r.client == nil {
		return
	}
	seen, ok := r.refreshWithDrive(ctx, want, want.HostUUID, readLimit.configured(model.Timeouts, "read"), diags)
	if !ok {
		return
	}
	model.Active = new(want.Active(seen))
	diags.Append(resp.State.Set(ctx, model)...)
	rescuePrivateState(want, seen).store(ctx, resp.Private, diags)
}

func (r *rescueResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	c := newUpdate[rescueModel](ctx, req, resp)
	model, want := c.planned, existingRescue(c.config.rescue(c.reader, r.settings), c.prior, c.priorPrivate)
	if !c.plan.unknown("active") {
		c.save(ctx, model) // the plan showed no work, so there must be no reboot
		return
	}
	r.drive(ctx, want.Goal(), c.limit(machineLimit, model.Timeouts), c.diags, func(ctx context.Context, seen step.Observed, failure *step.Failure) {
		if failure != nil {
			reportFailure(c.diags, failure)
			model = c.prior // so that the next plan shows the same changes
		}
		model.Active = new(want.Active(seen))
		c.save(ctx, model)
		c.savePrivate(ctx, rescuePrivateState(want, seen))
	})
}

func (r *rescueResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	if state, reader := readConfig[rescueModel](ctx, req.State, diags); reader.ok() {
		want := existingRescue(state.rescue(stateReader(), r.settings), state, loadPrivate(ctx, req.Private, req.State, diags))
		r.remove(ctx, want.EndGoal(), machineLimit.configured(state.Timeouts, "delete"), diags)
	}
}

func (r *rescueResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	ctx, cancel, ok := r.begin(ctx, "rescue of host "+req.ID, readLimit, diags)
	defer cancel()
	if !ok {
		return
	}
	if n := r.findHost(ctx, req.ID, diags); n != nil {
		r.importFrom(ctx, n, resp, diags)
	}
}

func (r *rescueResource) importFrom(ctx context.Context, n *node.Node, resp *resource.ImportStateResponse, diags *diag.Diagnostics) {
	record, failure := rescue.Imported(n, uuid.NewString())
	if failure != nil {
		reportFailure(diags, failure)
		return
	}
	host := importedID(n, r.namespace).String()
	for name, text := range map[string]*string{
		"id": &host, "uid": &record.UID, "host": &host, "host_uuid": &n.UUID, "reboot_mode": new(string(spec.Soft)),
		"iso_url": orNull(record.URL), "password_wo_version": orNull(record.PasswordVersion),
	} {
		diags.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
	}
	privateState{Rescue: record}.store(ctx, resp.Private, diags)
}
