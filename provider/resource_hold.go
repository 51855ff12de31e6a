package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// maxHoldKeyLength keeps the hold's trait within Ironic's 255 characters.
const maxHoldKeyLength = 63

type holdResource struct{ resourceBase }

var (
	_ resource.ResourceWithValidateConfig = (*holdResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*holdResource)(nil)
	_ resource.ResourceWithImportState    = (*holdResource)(nil)
)

func newHoldResource() resource.Resource {
	return &holdResource{resourceBase{&backend{}, "power_hold"}}
}

type holdModel struct {
	ID        *string        `tfsdk:"id"`
	Host      *string        `tfsdk:"host"`
	Key       *string        `tfsdk:"key"`
	Mode      *string        `tfsdk:"mode"`
	HostUUID  *string        `tfsdk:"host_uuid"`
	PoweredOn *bool          `tfsdk:"powered_on"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
}

func (*holdResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		Version: stateVersion,
		MarkdownDescription: "Powers a host off, and keeps it off until every hold on it is gone, whichever states own them. The " +
			"last one to go restores the power that the claim, or else the host, asks for. A held host is not claimed, " +
			"inspected, installed or released. It erases nothing.",
		Attributes: attributes{
			"id":         computedString("`namespace/host/key`."),
			"host":       requiredString("The host's id. A change moves the hold to that host."),
			"key":        requiredString("A lower-case DNS name that tells this hold from the host's others. A change is made in place, and the machine stays off."),
			"mode":       rebootModeAttribute(),
			"host_uuid":  computedString("The UUID of the host's node in Ironic."),
			"powered_on": computedBool("The power that Ironic last saw. If somebody turns the host on, the next apply turns it off. Null while Ironic lacks the hold, which the next apply places again."),
			"timeouts":   timeoutsAttribute(ctx, app.MachineLimit()),
		},
	}
}

func (m holdModel) hold(reader *configReader, s settings) hold.Spec {
	key := parse(reader, path.Root("key"), m.Key, checked(spec.CheckName))
	return hold.Spec{
		Host: reader.hostID(m.Host, s), Manager: s.manager, AdoptExisting: s.adoptExisting,
		Key:  parse(reader, path.Root("key"), &key, atMost(maxHoldKeyLength)),
		Mode: cmp.Or(parse(reader, path.Root("mode"), m.Mode, parseRebootMode), spec.Soft),
	}
}

func (r *holdResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := readConfig[holdModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.hold(reader, r.settings)
	}
}

func (r *holdResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		r.supplyChanges.Store(true)
		state, _ := readConfig[holdModel](ctx, req.State, diags)
		prior := state.saved(r.settings, loadPrivate(ctx, req.Private, req.State, diags))
		r.app.ExpectLift(prior)
		warnOfLift(diags, prior)
		return
	}
	config, reader := readConfig[holdModel](ctx, req.Config, diags)
	want := config.hold(reader, r.settings)
	if !req.State.Raw.IsNull() {
		state, _ := readConfig[holdModel](ctx, req.State, diags)
		editor := newPlanEditor(req, resp)
		defer editor.finish()
		editor.keep("id", "host_uuid", "powered_on")
		prior := state.saved(r.settings, loadPrivate(ctx, req.Private, req.State, diags))
		plan := app.PlanHold(&prior, app.Diff{Changed: editor.changes(), Host: editor.changes("host")})
		if editor.changes("key") {
			editor.unknown("id")
		}
		if plan.Permit.Move {
			editor.unknown("id", "host_uuid")
		}
		if plan.Effect == step.NoEffect {
			return
		}
		editor.unknown("powered_on")
	}
	if reader.ok() && !reader.unknown("host", "key") {
		diags.AddWarning("Host "+want.Host.String()+" will be powered off", "It stays off for as long as hold \""+want.Key+"\" exists.")
	}
}

// warnOfLift allows for other holds that the same apply destroys.
func warnOfLift(diags *diag.Diagnostics, prior app.Hold) {
	lifted, n := prior.Spec, prior.Memory.Node
	const detail = "When its last power hold is gone, a machine that should be online is powered on. No disk is erased."
	switch host := "Host " + lifted.Host.String(); {
	case prior.PlanDestroy().Effect == step.NoEffect:
	case n == nil || slices.ContainsFunc(n.PowerHolds(), func(key string) bool { return key != lifted.Key }):
		diags.AddWarning(host+" may be powered on", detail)
	default:
		diags.AddWarning(host+" will be powered on", detail)
	}
}

func (r *holdResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, newCreate[holdModel](ctx, req, resp))
}

func (r *holdResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, newUpdate[holdModel](ctx, req, resp))
}

func (r *holdResource) apply(ctx context.Context, c *change[holdModel]) {
	model, config := c.planned, c.planned.hold(c.plan, r.settings)
	if c.diags.HasError() {
		return
	}
	permit := app.HoldPermit{Move: c.plan.unknown("host_uuid")}
	result := r.app.ApplyHold(ctx, config, priorOf(c, holdModel.saved, r.settings), permit, c.timeout(model.Timeouts))
	if show(c.diags, result.Report); result.Save != app.SaveNothing {
		model.ID, model.HostUUID, model.PoweredOn = cmp.Or(model.ID, new(config.ID())), &result.State.HostUUID, result.State.PoweredOn
		c.finish(ctx, model, result.State.Memory)
	}
}

// saved is the hold that this state and private state describe.
func (m holdModel) saved(s settings, private privateState) app.Hold {
	return app.Hold{Spec: m.hold(stateReader(), s), HostUUID: value(m.HostUUID), PoweredOn: m.PoweredOn, Memory: private.Memory}
}

func (r *holdResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[holdModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, req.State, diags)
	if !reader.ok() || r.client == nil {
		return
	}
	switch result := r.app.RefreshHold(ctx, model.saved(r.settings, before), timeoutOf(model.Timeouts, "read")); {
	case !show(diags, result.Report):
	case result.Gone:
		resp.State.RemoveResource(ctx)
	default:
		model.PoweredOn = result.State.PoweredOn
		diags.Append(resp.State.Set(ctx, model)...)
		privateState{Memory: result.State.Memory}.store(ctx, resp.Private, diags)
	}
}

func (r *holdResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if state, reader := readConfig[holdModel](ctx, req.State, &resp.Diagnostics); reader.ok() {
		show(&resp.Diagnostics, r.app.DestroyHold(ctx, state.saved(r.settings, privateState{}), timeoutOf(state.Timeouts, "delete")))
	}
}

func (r *holdResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	result := r.app.ImportHold(ctx, req.ID)
	if !show(&resp.Diagnostics, result.Report) {
		return
	}
	host, found := result.Node.Label(), result.State.Spec
	for name, text := range map[string]string{
		"id": host + "/" + found.Key, "host": host, "key": found.Key, "mode": string(found.Mode), "host_uuid": result.State.HostUUID,
	} {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
	}
	privateState{Memory: result.State.Memory}.store(ctx, resp.Private, &resp.Diagnostics)
}
