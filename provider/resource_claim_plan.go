package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

var (
	claimHostNames   = []string{"host", "host_uuid"}
	claimStatusNames = []string{"provisioning_state", "powered_on", "last_reboot", "hardware", "conditions"}
)

// claimPlan is the plan of one claim. Its state and node are empty for a new claim.
type claimPlan struct {
	*planEditor
	config *configReader
	diags  *diag.Diagnostics
	want   claim.Spec
	state  claimModel
	// node is the claim's host or former host, as the refresh saw it.
	node *node.Node
}

func (r *claimResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	p := claimPlan{diags: diags}
	seen := loadPrivate(ctx, req.Private, diags)
	if !req.State.Raw.IsNull() {
		p.state, _ = readConfig[claimModel](ctx, req.State, diags)
		p.node = seen.Node
	}
	if req.Plan.Raw.IsNull() {
		r.supplyChanges.Store(true)
		p.want = existingClaim(p.state.claim(stateReader(), r.settings), p.state, seen)
		r.plannedClaims.Store(p.want.ID, true)
		p.warnOfRelease()
		return
	}

	config, reader := readConfig[claimModel](ctx, req.Config, diags)
	if p.want, p.config = config.claim(reader, r.settings), reader; !reader.ok() {
		return
	}
	p.planEditor = newPlanEditor(req, resp)
	defer p.finish()
	p.setID(p.want.ID)
	r.plannedClaims.Store(p.want.ID, true)
	if req.State.Raw.IsNull() {
		if erases := r.warnOfBinding(ctx, p); !erases {
			p.set("install_id", nil)
		}
		return
	}
	p.want = existingClaim(p.want, p.state, seen)
	if needsHost := p.update(); needsHost {
		r.warnOfBinding(ctx, p)
	}
}

func (p claimPlan) installs() bool {
	return !p.want.Workload.IsZero() || p.config.unknown("image", "custom_deploy")
}

func (p claimPlan) subject() string {
	if p.want.ID.Name == "" || p.want.ID.Namespace == "" {
		return "A claim"
	}
	return "Claim " + p.want.ID.String()
}

// update plans what the core says it will do, and reports whether that is to choose a host.
func (p claimPlan) update() (needsHost bool) {
	p.keep("uid", "install_id", "on_release", "release_erase_mode")
	p.keep(claimHostNames...)
	p.keep(claimStatusNames...)
	changed := p.changes()

	want, undecided := p.want, p.config.unknown(workloadNames...) && p.want.Imported == nil
	if p.config.unknown(workloadNames...) {
		// Whatever the values turn out to be, the forecast below must not stop at a half-known image.
		want.Workload, want.ReprovisionTrigger = p.state.workload(stateReader()), value(p.state.ReprovisionTrigger)
	}
	if p.config.unknown("reprovision_mode") {
		want.ReprovisionMode = spec.ByCleaning
	}
	forecast := want.Foresee(p.node)
	warnOfNotice(p.diags, want.Goal(), forecast.Outcome)
	if !changed && forecast.Idle() && forecast.Blocked == nil {
		return false
	}

	p.unknown(claimStatusNames...)
	// The forecast may have failed only because these are unknown, in which case the apply can still erase.
	undecided = undecided || forecast.Failure != nil && p.config.unknown("reprovision_mode", "root_device_hints")
	erases := undecided || forecast.Effect().Erases() || forecast.NeedsHost && p.installs()
	switch after := forecast.Seen.Node; {
	case erases:
		p.unknown("install_id")
	case forecast.NeedsHost:
		p.set("install_id", nil)
	case forecast.Failure == nil && want.Owns(after) && after.Claim != nil:
		p.set("install_id", orNull(value(after.Installed()).ID))
	}
	if forecast.NeedsHost {
		p.unknown(claimHostNames...)
	}
	if after := forecast.Seen.Node; undecided || forecast.NeedsHost || releaseLoss(want.ReleaseErase(after), after) != value(p.state.OnRelease) {
		p.unknown("on_release", "release_erase_mode")
	}
	p.warnOfUpdate(want, forecast, changed, undecided)
	return forecast.NeedsHost
}
