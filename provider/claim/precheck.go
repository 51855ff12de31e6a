package claim

import (
	"cmp"
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// warnOfPrecheck makes the apply's checks against the real servers, for a plan that installs a system or undoes a
// failed reinstall. It changes no planned value, because a server may answer otherwise when Terraform plans again at
// apply. A check that fails only warns, because the same apply may be about to upload the image.
func (r *adapter) warnOfPrecheck(ctx context.Context, p planning) {
	want, n := p.want, p.node
	undoes := want.Undoes(p.node)
	mayInstall := !p.Planned["install_id"].IsKnown()
	systemIsKnown := !want.Workload.IsZero() && !p.config.Unknown(systemNames...)
	if !mayInstall && !undoes || !systemIsKnown || r.Version(ctx, p.diags) == 0 {
		return
	}
	want.SkipImageCheck = want.SkipImageCheck || p.config.Unknown("image.precheck")
	if !want.Owns(p.node) {
		n = r.hostToCheck(p)
	} else if want.Foresee(p.node).Failure != nil {
		return // the plan has warned of this failure already
	}

	seen, failure, ok := r.App.Precheck(ctx, want, n)
	if !ok {
		return // apply will report that Ironic does not answer
	}
	if failure != nil {
		failure.Object = p.subject()
		bridge.WarnOfFailure(p.diags, failure, false)
	}
	if undoes {
		return // the warnings below concern only an install
	}
	if !want.Owns(seen.Node) && p.prospect.Only == nil {
		seen.Node = nil // the claim may get another host, so apply gives the warnings about the host
	}
	var report app.Report
	report.Doubts(want, seen)
	bridge.Show(p.diags, report)
	p.warnOfUnknownLinks(seen.Neutron)
}

// warnOfReplacement warns if the replacement of a tainted claim would be refused. Terraform plans a tainted claim as a
// new one, so the only sign of a replacement is that the claim's name already holds a host. A plan for -replace gets
// the warning too, but Terraform does not show it.
func (r *adapter) warnOfReplacement(ctx context.Context, p planning, next app.Successor) {
	held := cmp.Or(p.prospect.Namesake, p.prospect.Unfinished)
	if held == nil {
		return
	}
	if failure := r.App.ForeseeReplacement(ctx, held, next); failure != nil {
		p.diags.AddWarning(p.subject()+" cannot be replaced as things stand", "If this plan replaces the claim, apply stops there. "+failure.Detail())
	}
}

// hostToCheck is the host that a claim without one would take, or nil if the plan cannot tell. A claim prefers the
// hosts that pass the checks, so if this host fails them, every other host does too.
func (r *adapter) hostToCheck(p planning) *node.Node {
	switch {
	case p.config.Unknown("root_device_hints"):
		return nil
	case p.prospect.Only == nil && !r.SupplyChanges.Load():
		return p.prospect.Likely
	}
	return p.prospect.Only
}
