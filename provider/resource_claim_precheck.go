package provider

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// warnOfPrecheck puts the apply's checks to the real servers, for a plan that installs or undoes.
//
// It changes no planned value, since a server may answer otherwise when Terraform plans again at apply. And it only
// warns, since the same apply may be about to upload the image.
func (r *claimResource) warnOfPrecheck(ctx context.Context, p claimPlan) {
	want, n := p.want, p.node
	if want.ReleaseErase(p.node) != "" {
		r.hostsAtStake.Store(want.ID, p.node.Label())
	}
	undoes := want.Undoes(p.node)
	if p.planned["install_id"].IsKnown() && !undoes || want.Workload.IsZero() || p.config.unknown(systemNames...) || r.version(ctx, p.diags) == 0 {
		return
	}
	want.SkipImageCheck = want.SkipImageCheck || p.config.unknown("image.precheck")
	if !want.Owns(p.node) {
		n = r.hostToCheck(p)
	} else if want.Foresee(p.node).Failure != nil {
		return // the plan has said so already
	}

	seen, failure, ok := r.app.Precheck(ctx, want, n)
	if !ok {
		return // only a warning depends on it, and apply reports the error
	}
	if failure != nil {
		failure.Object = p.subject()
		r.reportPrecheck(p, failure)
	}
	if undoes {
		return // the doubts are about an install
	}
	if !want.Owns(seen.Node) && p.prospect.Only == nil {
		seen.Node = nil // the claim may get another host, and apply warns of that one
	}
	var report app.Report
	report.Doubts(want, seen)
	show(p.diags, report)
	p.warnOfUnknownLinks(seen.Neutron)
}

// reportPrecheck fails the plan of a replacement, whose destroy comes before any check of the apply's, and whose warnings
// Terraform drops. A tainted claim gets only the warning, because Terraform also plans its replacement before a destroy.
func (r *claimResource) reportPrecheck(p claimPlan, failure *step.Failure) {
	switch held, replaced := p.prospect.Namesake, r.replacedHost(p); {
	case replaced != "":
		failure.Advice += "\n\nReplacing the claim would erase host " + replaced + " first, so there is no plan. " +
			"If this configuration uploads the image, apply that first with -target."
		reportFailure(p.diags, failure)
		return
	case held != nil:
		failure.Advice += "\n\nIf this plan replaces the claim, host " + held.Label() + " is erased before apply gets here."
	}
	warnOfFailure(p.diags, failure, false)
}

// replacedHost names the host that this plan erases in order to create the claim anew, perhaps under another name.
func (r *claimResource) replacedHost(p claimPlan) string {
	if label, found := r.hostsAtStake.Load(p.want.ID); found && p.state.UID == nil {
		return label.(string)
	}
	return ""
}

// hostToCheck is the host that a claim with none would take, or nil if the plan cannot tell. Hosts that fit rank first,
// so a refusal of this one holds for the others.
func (r *claimResource) hostToCheck(p claimPlan) *node.Node {
	switch {
	case p.config.unknown("root_device_hints"), r.replacedHost(p) != "":
		return nil
	case p.prospect.Only == nil && !r.supplyChanges.Load():
		return p.prospect.Likely
	}
	return p.prospect.Only
}
