package claim

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// Names of arguments, from the core's table.
var (
	// reinstallNames decide whether the host is installed again.
	reinstallNames = claim.AttributeNames(func(a claim.Attribute) bool { return a.OnChange == claim.Reinstalls })
	// systemNames say which system is installed.
	systemNames = spec.Without(reinstallNames, "reprovision_trigger")
	// inputNames wait for the next install, and show in a plan.
	inputNames = claim.AttributeNames(claim.Attribute.IsInput)
	// inertNames can be unknown without making the claim's status unknown.
	inertNames = claim.AttributeNames(func(a claim.Attribute) bool { return a.Inert })
)

// planning has what the plan of one claim works with. For a new claim, state and node are empty.
type planning struct {
	*bridge.PlanEditor
	config *bridge.Reader
	diags  *diag.Diagnostics
	want   claim.Spec
	state  Model
	// node is the claim's host or former host, as the refresh saw it.
	node *node.Node
	// prospect is filled in for a claim that will choose a host.
	prospect *claim.Prospect
}

func (r *adapter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	p := planning{diags: diags, prospect: &claim.Prospect{}}
	seen := bridge.LoadPrivate(ctx, req.Private, req.State, diags)
	if !req.State.Raw.IsNull() {
		p.state, _ = bridge.ReadConfig[Model](ctx, req.State, diags)
		p.node = seen.Node
	}
	dropSuccessor(ctx, resp.Private, diags)
	if req.Plan.Raw.IsNull() {
		r.SupplyChanges.Store(true)
		release := withReleaseChoice(ctx, req.Private, p.state.saved(r.Settings, seen), diags).PlanDestroy()
		p.want = release.Spec
		r.ReleasedHosts.Store(p.want.HostUUID, true)
		r.PlannedClaims.Store(p.want.ID, true)
		p.warnOfDestroy(release)
		return
	}

	config, reader := bridge.ReadConfig[Model](ctx, req.Config, diags)
	if p.want, p.config = config.Spec(reader, r.Settings), reader; !reader.OK() {
		return
	}
	keepReleaseChoice(ctx, resp.Private, reader, p.want, req.State.Raw.IsNull())
	p.PlanEditor = bridge.NewPlanEditor(req, resp)
	defer p.Finish()
	defer func() { r.warnOfPrecheck(ctx, p) }()
	p.SetID(p.want.ID)
	r.PlannedClaims.Store(p.want.ID, true)
	var prior *app.Claim
	if !req.State.Raw.IsNull() {
		prior = new(p.state.saved(r.Settings, seen))
		p.want = prior.Existing(p.want)
		r.warnOfMove(ctx, p)
		p.KeepComputed()
	}
	plan := r.App.PlanClaim(ctx, p.want, prior, p.Changes(), unknownsOf(reader))
	bridge.Show(diags, plan.Report)
	if prior != nil {
		p.update(ctx, r.Settings, plan)
	} else {
		p.create(plan)
	}
	if plan.Permit.Move {
		*p.prospect = plan.Prospect
		r.warnOfBinding(p, plan)
	}
	if prior == nil {
		// A create gets private state only with -replace: Terraform first plans the claim as an update, and passes that
		// plan's private state on.
		next := successorUnknowns(reader, r.App.PlanReplacement(plan, unknownsOf(reader), !seen.Withheld()))
		keepSuccessor(ctx, resp.Private, req.Config, next.SuccessorNotes, diags)
		r.warnOfReplacement(ctx, p, next)
	}
}

func unknownsOf(config *bridge.Reader) app.ClaimUnknowns {
	return app.ClaimUnknowns{
		System: config.Unknown(reinstallNames...), Inputs: config.Unknown(inputNames...), Image: config.Unknown("image", "custom_deploy"),
		Mode: config.Unknown("reprovision_mode"), Hints: config.Unknown("root_device_hints"),
		Selection: config.Unknown("name", "namespace", "host_selector"),
	}
}

func (p planning) subject() string {
	if p.want.ID.Name == "" || p.want.ID.Namespace == "" {
		return "A claim"
	}
	return "Claim " + p.want.ID.String()
}

// create turns the plan of a create into planned values.
func (p planning) create(plan app.ClaimPlan) {
	if !plan.Permit.Erase {
		p.Set("install_id", nil)
	}
	// A claim with no image erases only what an unfinished create has left, which may be gone by the time of the apply.
	dependsOnIronic := plan.Permit.Erase && !plan.Installs
	p.SetActions(plan.Actions, !dependsOnIronic && !p.config.Unknown("online", "image.format", "custom_deploy"))
}

// update turns the plan of an update into planned values and warnings. It passes the permit on by leaving install_id or
// host_uuid unknown.
func (p planning) update(ctx context.Context, s bridge.Settings, plan app.ClaimPlan) {
	if plan.OnlyRecordsChoice {
		p.planChoice()
		return
	}
	want, forecast := plan.Spec, plan.Forecast
	if bridge.WarnOfNotice(p.diags, want.Goal(), forecast.Outcome); !plan.Acts {
		return
	}
	p.planStatus(ctx, s, want, forecast, plan.Undecided)
	p.SetActions(plan.Actions, !plan.Undecided && bridge.ActionsAreCertain(p.config, s, forecast.Forecast, p.node, inertNames))
	switch after := forecast.Seen.Node; {
	case plan.Permit.Erase:
		p.Unknown("install_id")
	case forecast.NeedsHost:
		p.Set("install_id", nil)
	case forecast.Failure == nil && want.Owns(after) && after.Claim != nil:
		p.Set("install_id", bridge.OrNull(bridge.Value(after.Installed()).ID))
	}
	// An install takes the addresses that the host has by then, which the same apply may change.
	usesAddresses := len(p.state.Addresses) > 0 || len(want.AddressNames()) > 0 || p.config.Unknown("network_data", "ready_when")
	if plan.Permit.Erase && usesAddresses {
		p.Unknown("addresses")
	}
	if plan.Permit.Move {
		p.Unknown("host", "host_uuid")
	}
	p.planRelease(want, forecast, plan.Undecided)
	bridge.WarnOfFirstTriggers(p.diags, p.subject(), want.FirstTriggers(p.node))
	p.warnOfUpdate(plan)
}

// planRelease plans on_release and release_erase_mode, which say what a later release would lose. Users read an unknown
// on_release as the sign of a replacement, so the new text is planned whenever it is certain.
func (p planning) planRelease(want claim.Spec, forecast claim.Forecast, undecided bool) {
	after := forecast.Seen.Node
	loss := releaseLoss(want, after)
	// on_release also remarks on abandoning, on the group, and on a change that waits on the host. Unknown arguments
	// can change those remarks. For example, a reboot may carry out the waiting change.
	remarksOpen := p.config.Unknown("on_release_failure", "group.name") ||
		p.node != nil && p.node.Waiting() != "" && p.config.UnknownBesides(inertNames...)
	switch {
	case undecided || forecast.NeedsHost || string(want.ReleaseErase(after)) != bridge.Value(p.state.ReleaseEraseMode):
		p.Unknown("on_release", "release_erase_mode")
	case remarksOpen:
		p.Unknown("on_release")
	case loss == bridge.Value(p.state.OnRelease):
	case p.ConfigHasUnknowns || forecast.Failure != nil:
		p.Unknown("on_release")
	default:
		p.Set("on_release", bridge.OrNull(loss))
	}
}

// planStatus leaves unknown those attributes that mirror the host and that the forecast changes.
func (p planning) planStatus(ctx context.Context, s bridge.Settings, want claim.Spec, forecast claim.Forecast, undecided bool) {
	outlook := bridge.StatusOutlook[Model]{
		Before: p.state, After: p.state, Signal: "provisioning_state",
		Untouched: []string{"uid", "host", "host_uuid", "install_id", "on_release", "release_erase_mode"},
		Uncertain: undecided || bridge.IsUncertain(p.config, s, forecast.Forecast, p.node, inertNames),
	}
	// UpToDate also depends on the inputs, so the status before the forecast is that with the inputs from state.
	applied, before := p.state.Spec(bridge.StateReader(), s), want
	before.ConfigDrive, before.UserDataVersion = applied.ConfigDrive, applied.UserDataVersion
	outlook.Before.Observe(before, p.node)
	outlook.After.Observe(want, forecast.Seen.Node)
	if p.config.Unknown(inputNames...) {
		outlook.After.Conditions[len(outlook.After.Conditions)-1].Status = "" // that differs from any status, so it is planned as unknown
	}
	// The hardware of a host that the claim keeps can change only if a reboot carries out a waiting flash.
	if want.Owns(p.node) && !forecast.NeedsHost && p.node.Waiting() == "" {
		outlook.Untouched = append(outlook.Untouched, "hardware")
	}
	bridge.PlanStatus(ctx, p.PlanEditor, outlook)
	if bridge.GuessesPower(forecast.Forecast) {
		p.Unknown("powered_on")
	}
}
