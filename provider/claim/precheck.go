package claim

import (
	"cmp"
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// warnOfPrecheck puts the apply's checks to the real servers, for a plan that installs or undoes.
//
// It changes no planned value, since a server may answer otherwise when Terraform plans again at apply. And it only
// warns, since the same apply may be about to upload the image.
func (r *adapter) warnOfPrecheck(ctx context.Context, p planning) {
	want, n := p.want, p.node
	undoes := want.Undoes(p.node)
	if p.Planned["install_id"].IsKnown() && !undoes || want.Workload.IsZero() || p.config.Unknown(systemNames...) || r.Version(ctx, p.diags) == 0 {
		return
	}
	want.SkipImageCheck = want.SkipImageCheck || p.config.Unknown("image.precheck")
	if !want.Owns(p.node) {
		n = r.hostToCheck(p)
	} else if want.Foresee(p.node).Failure != nil {
		return // the plan has said so already
	}

	seen, failure, ok := r.App.Precheck(ctx, want, n)
	if !ok {
		return // only a warning depends on it, and apply reports the error
	}
	if failure != nil {
		failure.Object = p.subject()
		bridge.WarnOfFailure(p.diags, failure, false)
	}
	if undoes {
		return // the doubts are about an install
	}
	if !want.Owns(seen.Node) && p.prospect.Only == nil {
		seen.Node = nil // the claim may get another host, and apply warns of that one
	}
	var report app.Report
	report.Doubts(want, seen)
	bridge.Show(p.diags, report)
	p.warnOfUnknownLinks(seen.Neutron)
}

// warnOfReplacement is for a tainted claim, whose plan looks like that of a new claim with a name that is taken. The
// warning is given for -replace too, but Terraform drops it.
func (r *adapter) warnOfReplacement(ctx context.Context, p planning, next app.Successor) {
	held := cmp.Or(p.prospect.Namesake, p.prospect.Unfinished)
	if held == nil {
		return
	}
	if failure := r.App.ForeseeReplacement(ctx, held, next); failure != nil {
		p.diags.AddWarning(p.subject()+" cannot be replaced as things stand", "If this plan replaces the claim, apply stops there. "+failure.Detail())
	}
}

// hostToCheck is the host that a claim with none would take, or nil if the plan cannot tell. Hosts that fit rank first,
// so a refusal of this one holds for the others.
func (r *adapter) hostToCheck(p planning) *node.Node {
	switch {
	case p.config.Unknown("root_device_hints"):
		return nil
	case p.prospect.Only == nil && !r.SupplyChanges.Load():
		return p.prospect.Likely
	}
	return p.prospect.Only
}
