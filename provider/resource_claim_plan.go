package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// inertClaimNames may be unknown without making the claim's status unknown.
var inertClaimNames = []string{
	"host_selector", "failure_domain", "user_data_wo", "user_data_wo_version", "meta_data", "network_data", "image.pull_secret_wo",
	"image.precheck",
	"reboot_mode", "timeouts",
}

// claimPlan is the plan of one claim. Its state and node are empty for a new claim.
type claimPlan struct {
	*planEditor
	config *configReader
	diags  *diag.Diagnostics
	want   claim.Spec
	state  claimModel
	// node is the claim's host or former host, as the refresh saw it.
	node *node.Node
	// prospect is filled in for a claim that will choose a host.
	prospect *claim.Prospect
}

func (r *claimResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	p := claimPlan{diags: diags, prospect: &claim.Prospect{}}
	seen := loadPrivate(ctx, req.Private, req.State, diags)
	if !req.State.Raw.IsNull() {
		p.state, _ = readConfig[claimModel](ctx, req.State, diags)
		p.node = seen.Node
	}
	dropSuccessor(ctx, resp.Private, diags)
	if req.Plan.Raw.IsNull() {
		r.supplyChanges.Store(true)
		release := withReleaseChoice(ctx, req.Private, p.state.saved(r.settings, seen), diags).PlanDestroy()
		p.want = release.Spec
		r.releasedHosts.Store(p.want.HostUUID, true)
		r.plannedClaims.Store(p.want.ID, true)
		r.app.ExpectRelease(release)
		p.warnOfRelease(release)
		return
	}

	config, reader := readConfig[claimModel](ctx, req.Config, diags)
	if p.want, p.config = config.claim(reader, r.settings), reader; !reader.ok() {
		return
	}
	keepReleaseChoice(ctx, resp.Private, reader, p.want, req.State.Raw.IsNull())
	p.planEditor = newPlanEditor(req, resp)
	defer p.finish()
	defer func() { r.warnOfPrecheck(ctx, p) }()
	p.setID(p.want.ID)
	r.plannedClaims.Store(p.want.ID, true)
	var prior *app.Claim
	if !req.State.Raw.IsNull() {
		prior = new(p.state.saved(r.settings, seen))
		p.want = prior.Existing(p.want)
		r.warnOfMove(ctx, p)
		p.keepComputed()
	}
	plan := r.app.PlanClaim(ctx, p.want, prior, p.changes(), claimUnknowns(reader))
	show(diags, plan.Report)
	if prior != nil {
		p.update(ctx, r.settings, plan)
	} else if !plan.Permit.Erase {
		p.set("install_id", nil)
	}
	if plan.Permit.Move {
		*p.prospect = plan.Prospect
		r.warnOfBinding(p, plan)
	}
	if prior == nil {
		// With -replace, private state comes from a plan of the same claim as an update.
		next := successorUnknowns(reader, r.app.PlanReplacement(plan, claimUnknowns(reader), !seen.withheld()))
		keepSuccessor(ctx, resp.Private, req.Config, next.SuccessorNotes, diags)
		r.warnOfReplacement(ctx, p, next)
	}
}

func claimUnknowns(config *configReader) app.ClaimUnknowns {
	return app.ClaimUnknowns{
		System: config.unknown(workloadNames...), Image: config.unknown("image", "custom_deploy"),
		Mode: config.unknown("reprovision_mode"), Hints: config.unknown("root_device_hints"),
		Selection: config.unknown("name", "namespace", "host_selector"),
	}
}

func (p claimPlan) subject() string {
	if p.want.ID.Name == "" || p.want.ID.Namespace == "" {
		return "A claim"
	}
	return "Claim " + p.want.ID.String()
}

// update turns the plan of an update into planned values and warnings. install_id and host_uuid carry its permit.
func (p claimPlan) update(ctx context.Context, s settings, plan app.ClaimPlan) {
	if plan.OnlyRecordsChoice {
		p.planChoice()
		return
	}
	want, forecast := plan.Spec, plan.Forecast
	if warnOfNotice(p.diags, want.Goal(), forecast.Outcome); !plan.Acts {
		return
	}
	p.planStatus(ctx, s, want, forecast)
	switch after := forecast.Seen.Node; {
	case plan.Permit.Erase:
		p.unknown("install_id")
	case forecast.NeedsHost:
		p.set("install_id", nil)
	case forecast.Failure == nil && want.Owns(after) && after.Claim != nil:
		p.set("install_id", orNull(value(after.Installed()).ID))
	}
	if plan.Permit.Move {
		p.unknown("host", "host_uuid")
	}
	p.planRelease(want, forecast, plan.Undecided)
	warnOfFirstTriggers(p.diags, p.subject(), want.FirstTriggers(p.node))
	p.warnOfUpdate(plan)
}

// planRelease plans what a later release would lose. An unknown on_release reads like a replacement, so it is spelled
// out where only its remarks change.
func (p claimPlan) planRelease(want claim.Spec, forecast claim.Forecast, undecided bool) {
	after := forecast.Seen.Node
	loss := releaseLoss(want, after)
	// One remark is about the group, and one about a change that waits, which a reboot may carry out.
	remarksOpen := p.config.unknown("on_release_failure", "group.name") ||
		p.node != nil && p.node.Waiting() != "" && p.config.unknownBesides(inertClaimNames...)
	switch {
	case undecided || forecast.NeedsHost || string(want.ReleaseErase(after)) != value(p.state.ReleaseEraseMode):
		p.unknown("on_release", "release_erase_mode")
	case remarksOpen:
		p.unknown("on_release")
	case loss == value(p.state.OnRelease):
	case p.configHasUnknowns || forecast.Failure != nil:
		p.unknown("on_release")
	default:
		p.set("on_release", orNull(loss))
	}
}

// planStatus leaves unknown what the forecast changes of the attributes that mirror the host.
func (p claimPlan) planStatus(ctx context.Context, s settings, want claim.Spec, forecast claim.Forecast) {
	outlook := statusOutlook[claimModel]{
		before: p.state, after: p.state, signal: "provisioning_state",
		untouched: []string{"uid", "host", "host_uuid", "install_id", "on_release", "release_erase_mode"},
		uncertain: isUncertain(p.config, s, forecast.Forecast, p.node, inertClaimNames),
	}
	outlook.before.observe(want, p.node)
	outlook.after.observe(want, forecast.Seen.Node)
	// Only a flash, which a reboot may carry out, changes the hardware of a host that the claim keeps.
	if want.Owns(p.node) && !forecast.NeedsHost && p.node.Waiting() == "" {
		outlook.untouched = append(outlook.untouched, "hardware")
	}
	planStatus(ctx, p.planEditor, outlook)
	if guessesPower(forecast.Forecast) {
		p.unknown("powered_on")
	}
}
