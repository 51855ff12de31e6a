package provider

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func (p claimPlan) warnOfUpdate(plan app.ClaimPlan) {
	want, forecast, effect, undecided := plan.Spec, plan.Forecast, plan.Effect, plan.Undecided
	host := value(p.state.Host)
	if !want.Owns(p.node) {
		p.diags.AddWarning(p.subject()+" has lost host "+host, want.LossMessage(p.node))
	}
	if plan.MayAbandon {
		p.diags.AddWarning(p.subject()+" may abandon host "+host, abandonCaveat)
	}
	if forecast.Blocked != nil {
		warnOfFailure(p.diags, forecast.Blocked, false)
	}
	switch turn := turnNote(want.Rollout, p.node); {
	case undecided && p.config.mayBeNull("image") && p.config.mayBeNull("custom_deploy"):
		p.diags.AddWarning(p.subject()+" may "+p.erasure(step.ErasesAllDisks)+" host "+host, "Whether it has an image is known only during apply. "+
			"If it has none, its system is removed. "+p.loss(step.ErasesAllDisks)+turn)
	case undecided:
		p.diags.AddWarning(p.subject()+" may reinstall host "+host, "Part of its configuration is known only during apply. "+
			"If that asks for another system than the installed one, the host is installed. "+p.loss(want.ForeseeAnotherImage(p.node))+turn)
	case effect.Erases():
		p.diags.AddWarning(p.subject()+" will "+p.erasure(effect)+" host "+host, p.purpose()+" "+p.loss(effect)+turn)
	case effect != step.NoEffect && forecast.Seen.Node != nil:
		p.diags.AddWarning("Host "+host+" of claim "+want.ID.String()+" will be "+powerOutcome(forecast.Forecast), stepList(forecast.Forecast)+turn)
	default:
		p.warnOfOpenTurn(forecast)
	}
	if !effect.Erases() {
		p.warnOfDisconnection(want)
	}
	if want.MovesToTenant(p.node) {
		p.diags.AddWarning(p.subject()+" takes the disks of host "+host+" to a tenant as they are", "A change of namespace erases nothing, so "+
			"whatever the host's earlier claims have left on its raw disks stays readable. To hand over an erased host, replace the claim.")
	}
	if forecast.Failure != nil {
		warnOfFailure(p.diags, forecast.Failure, plan.Refused)
	}

	switch installed := want.Owns(p.node) && p.node.State.Running() && !effect.Erases() && !undecided; {
	case installed && want.Imported != nil && want.Workload.Identity() != p.state.workload(stateReader()).Identity():
		p.diags.AddWarning(p.subject()+" keeps the system on host "+host, "Another tool installed it, so the configured image is "+
			"only recorded. To install that image, change reprovision_trigger after this apply.")
	case installed && want.Imported == nil && p.changes("meta_data", "network_data", "user_data_wo_version", "root_device_hints"):
		p.diags.AddWarning(p.subject()+": this change waits for the next install", "User, meta and network data and root device "+
			"hints are used when a system is installed, and host "+host+" is not reinstalled for them. To reinstall it, change reprovision_trigger.")
	case effect == step.ErasesRootDisk && p.node != nil && p.node.Installed() != nil && p.changes("root_device_hints") && !p.want.HintsSettleRootDisk(p.node):
		p.diags.AddWarning(p.subject()+" rebuilds on the same disk", "A rebuild ignores changed root_device_hints, so that it "+
			"cannot overwrite a data disk. To move the system to another disk, set reprovision_mode = \"clean\".")
	}
}

func (p claimPlan) erasure(effect step.Effect) string {
	if effect == step.ErasesAllDisks && (p.node == nil || p.node.Cleans()) {
		return eraseOf(app.UpdateErase(p.want, p.node))
	}
	if p.want.Workload.IsZero() {
		return "remove its system from"
	}
	return "erase the root disk of"
}

func (p claimPlan) purpose() string {
	if p.want.Workload.IsZero() {
		return "The claim no longer has an image, so its system is removed."
	}
	purpose := fmt.Sprintf("The host will be installed with %s.", p.want.Workload)
	// An import cannot recover the config drive, so a generated configuration lacks it.
	if drive := p.want.ConfigDrive; drive.UserData == "" && drive.NetworkData == nil && !p.config.unknown("user_data_wo", "network_data") {
		purpose += " The claim gives it no user data and no network data."
	}
	return purpose
}

// loss says what becomes of the data on the claim's host.
func (p claimPlan) loss(effect step.Effect) string {
	switch {
	case effect == step.ErasesRootDisk && p.node != nil && p.node.State.Deployed():
		return "Everything on its root disk is lost. Its other disks are kept."
	case effect == step.ErasesRootDisk:
		return "Everything on its root disk is lost."
	}
	return eraseMeaning(app.UpdateErase(p.want, p.node), p.node)
}

// waitingAfterRelease is a paragraph for a host that a release does not make free, and else empty.
func waitingAfterRelease(n *node.Node) string {
	if n.Waiting() == "" {
		return ""
	}
	return "\n\n" + n.Waiting() + " Once the host is released, no claim can take it until its operator has applied that."
}

// releaseLoss is the text of on_release, which is all that a plan for -replace can say.
func releaseLoss(want claim.Spec, n *node.Node) string {
	loss := lossOf(want.ReleaseErase(n), n)
	if loss != "" && want.AbandonOnFailure {
		loss += ", unless that fails: the host is then abandoned with its data"
	}
	if loss != "" && n.Waiting() != "" {
		loss += "; an erase or a RAID or firmware change waits there, so no claim can take the host, and a replacement that names it fails, " +
			"until its operator has applied again"
	}
	if loss != "" && n.BoundClaim().Rollout.Group.Name != "" {
		loss += "; a release does not wait for its turn in the group"
	}
	return loss
}

func (p claimPlan) warnOfRelease(plan app.ReleasePlan) {
	forecast, host := plan.Forecast, value(p.state.Host)
	warnOfNotice(p.diags, p.want.ReleaseGoal(), forecast.Outcome)
	if plan.Abandons {
		p.diags.AddWarning(p.subject()+" will abandon host "+p.node.Label()+", with its data not erased",
			"As things stand the release fails: "+forecast.Failure.Reason+". "+abandonCaveat)
		return
	}
	if forecast.Failure != nil {
		warnOfFailure(p.diags, forecast.Failure, plan.Refused)
	}
	if !plan.Effect.Erases() {
		return
	}
	summary, detail := p.subject()+" will release host "+host+" and "+eraseOfItsDisks(plan.Erase), eraseMeaning(plan.Erase, p.node)
	if !p.node.Cleans() {
		summary = p.subject() + " will release host " + host
	}
	if plan.MayAbandon {
		summary, detail = summary+", or else abandon it", detail+"\n\n"+abandonCaveat
	}
	if forecast.Blocked != nil {
		detail += "\n\nThat happens only if this obstacle is gone by then. " + forecast.Blocked.Detail()
	}
	p.diags.AddWarning(summary, detail+waitingAfterRelease(p.node)+releaseNote(p.want.Rollout))
}

// warnOfBinding says what can be told about the host that a claim will take.
func (r *claimResource) warnOfBinding(p claimPlan, plan app.ClaimPlan) {
	prospect := plan.Prospect
	suitable, enough := 0, true
	if prospect.Surveyed && !r.supplyChanges.Load() {
		suitable, enough = r.supply.Demand(p.want.ID.String(), prospect.Suitable)
	}
	r.warnOfQuota(p, prospect)
	if !enough && suitable > 0 {
		// One summary for all claims, since any of them may be the one that is left over.
		p.diags.AddWarning("There are more new claims than free hosts", fmt.Sprintf("The hosts that suit claim %s, %d in all, are needed "+
			"by other new claims of this plan. As things stand, apply will give them to some of the claims, and fail for the rest.\n\n"+
			"Ask for fewer claims, release one, or enrol more hosts. If this configuration also creates the hosts, add them to the "+
			"claims' depends_on.", p.want.ID, suitable))
	}
	switch {
	case prospect.Namesake != nil:
		p.diags.AddWarning(p.subject()+" already holds host "+prospect.Namesake.Label(),
			"If this plan replaces the claim, that host is released, and everything on all of its disks is lost. Otherwise apply "+
				"changes nothing on it: it stops and says how to import the claim, or takes the claim over if adopt_existing is set."+
				waitingAfterRelease(prospect.Namesake))
	case prospect.Unfinished != nil && plan.ErasesNewHost():
		p.diags.AddWarning(p.subject()+" will erase host "+prospect.Unfinished.Label(), "An earlier create left this host bound. "+
			"If the claim is tainted, or its image has changed, everything on all of the host's disks may be lost. "+
			"Otherwise that create goes on.")
	case prospect.Unfinished != nil:
	case prospect.Shortage != nil && !enough && suitable == 0:
		p.diags.AddWarning(p.subject()+" will find no host", prospect.Shortage.Detail())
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

// warnOfStrays is for a create that was cut short and then renamed, which leaves its host in no state.
func (b *backend) warnOfStrays(diags *diag.Diagnostics, strays []*node.Node) {
	for _, n := range strays {
		id := n.BoundClaim().ID
		if _, planned := b.plannedClaims.Load(id); !planned {
			diags.AddWarning("Host "+n.Label()+" is bound to claim "+id.String()+", whose create is unfinished",
				"If that claim is still in a configuration, its next apply goes on with it. If it was renamed or removed, no state "+
					"has it, and the host stays bound. Import it, under its new address or in order to destroy it:\n\n"+
					step.ImportBlock("baremetal_host_claim", id.Name, id.String()))
		}
	}
}
