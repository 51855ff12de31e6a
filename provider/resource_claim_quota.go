package provider

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// warnOfQuota is for claims that each fit their quota, but not all together.
func (r *claimResource) warnOfQuota(p claimPlan, prospect claim.Prospect) {
	if r.supplyChanges.Load() {
		return
	}
	if detail := r.quotaDemand.Add(p.want.ID, prospect.Room); detail != "" {
		// One summary for all claims, since any of them may be the one that is left over.
		p.diags.AddWarning("The new claims of namespace "+p.want.ID.Namespace+" exceed its quota", detail)
	}
}

// warnOfMove is for a claim that changes its namespace. Only a warning depends on the reads, and apply reports their errors.
func (r *claimResource) warnOfMove(ctx context.Context, p claimPlan) {
	if p.want.ID.Namespace == "" || !p.changes("namespace") || r.supplyChanges.Load() || r.version(ctx, p.diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	nodes, err := r.client.Nodes(ctx, ironic.Recent)
	if err != nil {
		return
	}
	registry, err := r.client.Policies(ctx, ironic.Recent)
	if err != nil {
		return
	}
	if failure := p.want.MoveObstacle(p.node, nodes, registry); failure != nil {
		warnOfFailure(p.diags, failure, false)
	}
}
