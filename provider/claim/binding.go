package claim

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

const movedAdvice = "If this plan also destroys a claim of this name because its resource has been renamed, do not apply: the destroy " +
	"erases the host, and the create may fail. Add a moved block, which keeps the machine as it is:\n\n" +
	"  moved {\n    from = baremetal_host_claim.OLD\n    to   = baremetal_host_claim.NEW\n  }"

// warnOfBinding warns of what the plan can tell about the host that a claim will take: which host is erased, or that
// there is none.
func (r *adapter) warnOfBinding(p planning, plan app.ClaimPlan) {
	prospect := plan.Prospect
	suitable, enough := 0, true
	if prospect.Surveyed && !r.SupplyChanges.Load() {
		suitable, enough = r.Supply.Demand(p.want.ID.String(), prospect.Suitable)
	}
	r.warnOfQuota(p, prospect)
	if !enough && suitable > 0 {
		// The summary names no claim, because any of the new claims may be the one that gets no host.
		p.diags.AddWarning("There are more new claims than free hosts", fmt.Sprintf("The hosts that suit claim %s, %d in all, are needed "+
			"by other new claims of this plan. As things stand, apply will give them to some of the claims, and fail for the rest.\n\n"+
			"Ask for fewer claims, release one, or enrol more hosts. If this configuration also creates the hosts, add them to the "+
			"claims' depends_on.", p.want.ID, suitable))
	}
	switch corrections := p.want.Corrections(prospect.Unfinished); {
	case prospect.Namesake != nil:
		p.diags.AddWarning(p.subject()+" already holds host "+prospect.Namesake.Label(),
			"If this plan replaces the claim, that host is released, and everything on all of its disks is lost. "+bridge.CreateFirstNote+
				"\n\n"+movedAdvice+"\n\nOtherwise apply changes nothing on the host: it stops and says how to import the claim, or takes "+
				"the claim over if adopt_existing is set."+waitingAfterRelease(prospect.Namesake))
	case len(corrections) > 0 && !p.config.Unknown(inputNames...):
		p.diags.AddWarning(p.subject()+" will erase host "+prospect.Unfinished.Label(), correctionNote(corrections)+
			" Everything on all of the host's disks may be lost.")
	case prospect.Unfinished != nil && plan.ErasesNewHost():
		p.diags.AddWarning(p.subject()+" will erase host "+prospect.Unfinished.Label(), "An earlier create left this host bound. "+
			"If the claim is tainted, or its image or the data for its install has changed, everything on all of the host's disks may be lost. "+
			"Otherwise that create goes on.\n\n"+movedAdvice)
	case prospect.Unfinished != nil:
	case prospect.Shortage != nil && !enough && suitable == 0:
		p.diags.AddWarning(p.subject()+" will find no host", prospect.Shortage.Detail()+
			"\n\nIt can still get a host that is enrolled or released earlier in this apply.")
	case !plan.Installs:
	case prospect.Only != nil:
		p.diags.AddWarning(p.subject()+" will erase and install host "+prospect.Only.Label(), firstErase(p.want, prospect.Only))
	default:
		warnOfFirstErases(p.diags, p.want, prospect.Candidates)
	}
	if prospect.Unfinished == nil {
		r.warnOfStrays(p.diags, prospect.Strays)
	}
}

// warnOfStrays warns of hosts that are bound to an unfinished claim which this plan has not seen. That happens when a
// create is cut short and the claim is then renamed: no state has the host any more.
func (r *adapter) warnOfStrays(diags *diag.Diagnostics, strays []*node.Node) {
	for _, n := range strays {
		id := n.BoundClaim().ID
		if _, planned := r.PlannedClaims.Load(id); !planned {
			diags.AddWarning("Host "+n.Label()+" is bound to claim "+id.String()+", whose create is unfinished",
				"If that claim is still in a configuration, its next apply goes on with it. If it was renamed or removed, no state "+
					"has it, and the host stays bound. Import it, under its new address or in order to destroy it:\n\n"+
					step.ImportBlock("baremetal_host_claim", id.Name, id.String()))
		}
	}
}

// warnOfQuota warns if the plan's new claims exceed a quota together, although each would fit by itself.
func (r *adapter) warnOfQuota(p planning, prospect claim.Prospect) {
	if r.SupplyChanges.Load() {
		return
	}
	if detail := r.QuotaDemand.Add(p.want.ID, prospect.Room); detail != "" {
		// The summary names no claim, because any of the new claims may be the one that gets no host.
		p.diags.AddWarning("The new claims of namespace "+p.want.ID.Namespace+" exceed its quota", detail)
	}
}

// warnOfMove warns if a policy or quota will keep a claim from moving to its new namespace. It ignores failed reads,
// because only the warning depends on them and the apply reports them.
func (r *adapter) warnOfMove(ctx context.Context, p planning) {
	if p.want.ID.Namespace == "" || !p.Changes("namespace") || r.SupplyChanges.Load() || r.Version(ctx, p.diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	nodes, err := r.Client.Nodes(ctx, ironic.Recent)
	if err != nil {
		return
	}
	registry, err := r.Client.Policies(ctx, ironic.Recent)
	if err != nil {
		return
	}
	if failure := p.want.MoveObstacle(p.node, nodes, registry); failure != nil {
		bridge.WarnOfFailure(p.diags, failure, false)
	}
}

// firstErase says what a new claim does to the disks of the host that it takes.
func firstErase(want claim.Spec, n *node.Node) string {
	mode := want.UpdateErase(n)
	var known string
	switch disks := n.Disks(); {
	case mode == spec.CleanDisabled:
		return "Whatever is on its root disk now is lost. The host has cleaning disabled, so its other disks are not erased."
	case disks == node.DisksErased:
		known = "Its disks have been erased in full since they were last used, so only the root disk is written."
	case disks >= node.DisksAfter(mode):
		known = "The metadata of its disks has been wiped since they were last used, so only the root disk is written. Earlier data " +
			"stays readable on the raw disks."
	default:
		return bridge.EraseMeaning(mode, n)
	}
	if skipped := bridge.SkippedDisks(n); skipped != "" {
		known += " These disks were left out, and keep their data: " + skipped + "."
	}
	return known + " Should the machine have been used by the time of the apply, the claim will first " + bridge.EraseOfItsDisks(mode) + "."
}

// warnOfFirstErases warns of the erase for a new claim whose host is not certain: one of the candidates, or a host that
// the plan cannot see yet. Each summary is the same for all claims, so that Terraform folds the warnings into one.
func warnOfFirstErases(diags *diag.Diagnostics, want claim.Spec, candidates []*node.Node) {
	var slowest *node.Node
	var longest time.Duration
	var skipped []string
	for _, n := range candidates {
		if !n.HasAgent() {
			continue
		}
		if want.UpdateErase(n) == spec.CleanFull && n.Disks() < node.DisksErased {
			if takes := spec.ShredTime(n.ErasedDisks()); slowest == nil || takes > longest {
				slowest, longest = n, takes
			}
		}
		if disks := bridge.SkippedDisks(n); disks != "" && n.Cleans() {
			skipped = append(skipped, n.Label()+": "+disks)
		}
	}

	detail := "Each takes a free host that matches its selector, and installs it. Whatever is on that host's disks now is lost. " +
		"Unless the host's automated_cleaning_mode says otherwise, it is erased first. " + bridge.AutoMeaning + " A host that has had such " +
		"an erase since it was last used gets only its root disk written."
	diags.AddWarning("New claims erase the hosts that they take", detail)
	if slowest != nil {
		diags.AddWarning("New claims may have to wait for a full erase", "They prefer hosts that are erased already. Host "+slowest.Label()+
			" is not, and is the slowest to erase of those that claim "+want.ID.String()+" could take. "+bridge.EraseDuration(slowest))
	}
	if len(skipped) > 0 {
		diags.AddWarning("The erase for a new claim may leave disks out", "These disks keep their data, as their hosts' skip_disks asks:\n\n"+
			strings.Join(skipped, "\n"))
	}
}
