package provider

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"golang.org/x/sync/semaphore"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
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
			"timeouts": timeoutsAttribute(ctx, machineLimit),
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

// existingImage adds to the configuration's spec what only state and private state know.
func existingImage(want dataimage.Spec, state dataImageModel, private privateState) dataimage.Spec {
	want.HostUUID, want.Prior, want.UID = value(state.HostUUID), private.DataImage, value(state.UID)
	want.Manager = cmp.Or(want.Manager, value(private.DataImage).Manager)
	return want
}

// imagePrivateState is a data image's next private state, given what a refresh or apply saw.
func imagePrivateState(want dataimage.Spec, seen step.Observed) privateState {
	return privateState{Node: seen.Node.TenantView(), Drive: seen.Drive, DataImage: want.Record(seen.Node)}
}

func (r *dataImageResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := readConfig[dataImageModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.image(reader, r.settings)
	}
}

// attach lets one data image at a time work on a host, so that the second of two in one apply sees the first's
// record and is refused.
func (r *dataImageResource) attach(ctx context.Context, want dataimage.Spec, diags *diag.Diagnostics) (core.Outcome, *step.Failure) {
	entry, _ := r.driveLocks.LoadOrStore(want.Host, semaphore.NewWeighted(1))
	lock := entry.(*semaphore.Weighted)
	if err := lock.Acquire(ctx, 1); err != nil {
		failure := core.Explain(ctx, "wait for another data image of the same host", err)
		failure.Object = want.Goal().Object
		return core.Outcome{}, failure
	}
	defer lock.Release(1)
	return r.run(ctx, want.Goal(), diags)
}

// connect does what begin does, and also checks that Ironic is new enough for virtual media.
func (r *dataImageResource) connect(ctx context.Context, object string, limit timeLimit, diags *diag.Diagnostics) (context.Context, context.CancelFunc, bool) {
	ctx, cancel, ok := r.begin(ctx, object, limit, diags)
	if ok {
		version, _ := r.client.Connect(ctx) // begin has connected
		checkVirtualMedia(diags, version)
	}
	return ctx, cancel, !diags.HasError()
}

func (r *dataImageResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	c := newCreate[dataImageModel](ctx, req, resp)
	model, want := c.planned, c.planned.image(c.plan, r.settings)
	want.UID = uuid.NewString()
	if c.diags.HasError() {
		return
	}
	ctx, cancel, ok := r.connect(ctx, want.Goal().Object, c.limit(machineLimit, model.Timeouts), c.diags)
	defer cancel()
	if !ok {
		return
	}
	outcome, failure := r.attach(ctx, want, c.diags)
	n := outcome.Seen.Node
	// One that is in the middle of its reboot is never tainted: destroying it to create it again would reboot twice.
	if failure != nil && !failedCreate(c.diags, failure, want.On(n), value(want.Record(n)).Restart, want.ImportBlock()) {
		return
	}
	model.ID, model.UID, model.HostUUID, model.Attached = new(want.Host.String()), &want.UID, &n.UUID, new(want.Attached(outcome.Seen))
	c.save(ctx, model)
	c.savePrivate(ctx, imagePrivateState(want, outcome.Seen))
}

func (r *dataImageResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[dataImageModel](ctx, req.State, diags)
	want := existingImage(model.image(stateReader(), r.settings), model, loadPrivate(ctx, req.Private, req.State, diags))
	if !reader.ok() || r.client == nil {
		return
	}
	seen, ok := r.refreshWithDrive(ctx, want, want.HostUUID, readLimit.configured(model.Timeouts, "read"), diags)
	if !ok {
		return
	}
	model.Attached = new(want.Attached(seen))
	diags.Append(resp.State.Set(ctx, model)...)
	imagePrivateState(want, seen).store(ctx, resp.Private, diags)
}

func (r *dataImageResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	c := newUpdate[dataImageModel](ctx, req, resp)
	model, state := c.planned, c.prior
	want := existingImage(model.image(c.plan, r.settings), state, c.priorPrivate)
	if c.diags.HasError() {
		return
	}
	if !c.plan.unknown("attached") && core.Foresee(want.Goal(), c.priorPrivate.observed()).Idle() {
		c.save(ctx, model) // the plan showed no work, so there must be no reboot
		return
	}
	ctx, cancel, ok := r.connect(ctx, want.Goal().Object, c.limit(machineLimit, model.Timeouts), c.diags)
	defer cancel()
	if !ok {
		return
	}
	if c.plan.unknown("host_uuid") {
		old := existingImage(state.image(stateReader(), r.settings), state, c.priorPrivate)
		if want = r.move(ctx, old, want, c.diags); c.diags.HasError() {
			return
		}
		state.ID, state.Host, state.HostUUID = new(want.Host.String()), model.Host, &want.HostUUID
	}

	outcome, failure := r.attach(ctx, want, c.diags)
	if failure != nil {
		reportFailure(c.diags, failure)
		model = state // so that the next plan shows the same changes
	}
	model.ID, model.HostUUID, model.Attached = state.ID, state.HostUUID, new(want.Attached(outcome.Seen))
	c.save(ctx, model)
	c.savePrivate(ctx, imagePrivateState(want, outcome.Seen))
}

// move points the image at the host that the configuration names. If that is another machine, and one that will take
// it, the image is ejected from the old one.
func (r *dataImageResource) move(ctx context.Context, old, want dataimage.Spec, diags *diag.Diagnostics) dataimage.Spec {
	node := r.findHost(ctx, want.Host.String(), diags)
	if node == nil || node.UUID == old.HostUUID {
		return want
	}
	// The same name on a new node may be a host that was enrolled again for another tenant. Keeping the prior record
	// lets the core check that before it attaches the image.
	if want.HostUUID = node.UUID; want.Host != old.Host {
		want.Prior = nil
	}
	failure := core.Foresee(want.Goal(), step.Observed{Node: node}).Failure
	if failure == nil {
		_, failure = r.run(ctx, old.RemovalGoal(), diags)
	}
	if failure != nil {
		reportFailure(diags, failure)
	}
	return want
}

func (r *dataImageResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := readConfig[dataImageModel](ctx, req.State, diags)
	goal := existingImage(state.image(stateReader(), r.settings), state, loadPrivate(ctx, req.Private, req.State, diags)).RemovalGoal()
	if reader.ok() {
		r.remove(ctx, goal, machineLimit.configured(state.Timeouts, "delete"), diags)
	}
}

func (r *dataImageResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	ctx, cancel, ok := r.connect(ctx, "data image of host "+req.ID, readLimit, diags)
	defer cancel()
	if !ok {
		return
	}
	seen := step.Observed{Node: r.findHost(ctx, req.ID, diags)}
	if seen.Node == nil {
		return
	}
	if node := seen.Node; node.DataImage == nil && node.DriveReadable() {
		var err error
		if seen.Drive, err = r.client.Drive(ctx, node); err != nil {
			reportError(ctx, diags, "data image of host "+node.Label(), "be imported", err)
			return
		}
	}
	record, failure := dataimage.Imported(seen, uuid.NewString())
	if failure != nil {
		reportFailure(diags, failure)
		return
	}
	host := importedID(seen.Node, r.namespace).String()
	for name, text := range map[string]*string{
		"id": &host, "uid": &record.UID, "host": &host, "host_uuid": &seen.Node.UUID, "url": orNull(record.URL), "install_id": orNull(record.InstallID),
	} {
		diags.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
	}
	diags.Append(resp.State.SetAttribute(ctx, path.Root("reboot"), record.Reboot)...)
	privateState{DataImage: record}.store(ctx, resp.Private, diags)
}
