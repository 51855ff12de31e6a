package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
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
			"powered_on": computedBool("The power that Ironic last saw. If somebody turns the host on, the next apply turns it off."),
			"timeouts":   timeoutsAttribute(ctx, machineLimit),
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
		warnOfLift(diags, state.existing(r.settings), loadPrivate(ctx, req.Private, req.State, diags).Node)
		return
	}
	config, reader := readConfig[holdModel](ctx, req.Config, diags)
	want := config.hold(reader, r.settings)
	if !req.State.Raw.IsNull() {
		state, _ := readConfig[holdModel](ctx, req.State, diags)
		plan := newPlanEditor(req, resp)
		defer plan.finish()
		plan.keep("id", "host_uuid", "powered_on")
		if plan.changes("key") {
			plan.unknown("id")
		}
		if plan.changes("host") {
			plan.unknown("id", "host_uuid")
		}
		drifted := state.PoweredOn == nil || *state.PoweredOn
		if drifted || plan.changes("host") {
			plan.unknown("powered_on")
		}
		if !drifted && !plan.changes("host") {
			return
		}
	}
	if reader.ok() && !reader.unknown("host", "key") {
		diags.AddWarning("Host "+want.Host.String()+" will be powered off", "It stays off for as long as hold \""+want.Key+"\" exists.")
	}
}

// warnOfLift allows for other holds that the same apply destroys.
func warnOfLift(diags *diag.Diagnostics, lifted hold.Spec, n *node.Node) {
	const detail = "When its last power hold is gone, a machine that should be online is powered on. No disk is erased."
	switch host := "Host " + lifted.Host.String(); {
	case n != nil && !n.WantedOnline():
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

// apply places a changed hold before it lifts the old one. Replacing the resource for a new key, or when its host is
// renamed, would let the machine boot in between.
func (r *holdResource) apply(ctx context.Context, c *change[holdModel]) {
	model := c.planned
	want, limit := model.hold(c.plan, r.settings), c.limit(machineLimit, model.Timeouts)
	want.HostUUID = value(model.HostUUID)
	if value(c.prior.Key) == want.Key {
		want.PlacedOn = value(c.prior.HostUUID)
	}
	// Lifting the old hold has a time limit of its own, so this uses the outer context.
	r.drive(ctx, want.Goal(), limit, c.diags, func(_ context.Context, seen step.Observed, failure *step.Failure) {
		n := seen.Node
		if failure != nil && !c.creates {
			reportFailure(c.diags, failure)
			return
		}
		// A hold is never tainted: destroying it to create it again would power the host on.
		if failure != nil && !failedCreate(c.diags, failure, want.On(n) && failure.Kind != step.Exists, true,
			step.ImportBlock("baremetal_power_hold", want.Key, want.ID())) {
			return
		}
		if !c.creates && want.PlacedOn != n.UUID {
			if r.remove(ctx, c.prior.existing(r.settings).LiftGoal(), limit, c.diags); c.diags.HasError() {
				return
			}
		}
		model.ID, model.HostUUID, model.PoweredOn = cmp.Or(model.ID, new(want.ID())), &n.UUID, poweredOn(n)
		c.save(ctx, model)
		c.savePrivate(ctx, privateState{Node: n.TenantView()})
	})
}

func (m holdModel) existing(s settings) hold.Spec {
	hold := m.hold(stateReader(), s)
	hold.HostUUID = value(m.HostUUID)
	return hold
}

func (r *holdResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[holdModel](ctx, req.State, diags)
	if !reader.ok() || r.client == nil {
		return
	}
	want := model.existing(r.settings)
	ctx, cancel, ok := r.begin(ctx, want.Goal().Object, readLimit.configured(model.Timeouts, "read"), diags)
	defer cancel()
	if !ok {
		return
	}
	switch node, err := r.client.Refresh(ctx, want.HostUUID); {
	case err != nil:
		reportError(ctx, diags, want.Goal().Object, "refresh", err)
	case !want.On(node) && !want.BeingLifted(node):
		resp.State.RemoveResource(ctx)
	default:
		if model.PoweredOn = poweredOn(node); !want.On(node) {
			model.PoweredOn = nil // a destroy finishes lifting it, and an apply places it again
		}
		diags.Append(resp.State.Set(ctx, model)...)
		privateState{Node: node.TenantView()}.store(ctx, resp.Private, diags)
	}
}

func (r *holdResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if state, reader := readConfig[holdModel](ctx, req.State, &resp.Diagnostics); reader.ok() {
		r.remove(ctx, state.existing(r.settings).LiftGoal(), machineLimit.configured(state.Timeouts, "delete"), &resp.Diagnostics)
	}
}

func (r *holdResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	id := strings.TrimSpace(req.ID)
	slash := strings.LastIndex(id, "/")
	if slash < 0 {
		diags.AddError("Invalid id of a power hold", "Expected namespace/host/key.")
		return
	}
	ctx, cancel, ok := r.begin(ctx, "power hold "+id, readLimit, diags)
	defer cancel()
	if !ok {
		return
	}
	if node := r.findHost(ctx, id[:slash], diags); node != nil {
		key := id[slash+1:]
		for name, text := range map[string]string{
			"id": node.Label() + "/" + key, "host": node.Label(), "key": key, "mode": string(spec.Soft), "host_uuid": node.UUID,
		} {
			diags.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
		}
	}
}
