package claim

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

const (
	failOnFailure    = "fail"
	abandonOnFailure = "abandon"

	// releaseChoiceKey holds the configured on_release_failure in private state, from the plan of a create until the
	// next refresh. A Delete gets no configuration, but the Delete of a replacement gets the private state of the
	// create's plan. That is the only way for the setting to reach a tainted claim, which Terraform never updates.
	releaseChoiceKey = "abandon_on_failure"

	abandonCaveat = "If the release fails, on_release_failure lets the claim go all the same: the host is then abandoned with its data, and parked."
)

var parseOnReleaseFailure = spec.OneOf(failOnFailure, abandonOnFailure)

// keepReleaseChoice stores the configured on_release_failure in the private state of a create's plan. If that create is
// part of a replacement, the Delete finds the choice there. The plan of an update removes the key, because an update
// puts the choice into state.
func keepReleaseChoice(ctx context.Context, private bridge.PrivateStore, config *bridge.Reader, want claim.Spec, creates bool) {
	var choice []byte
	if creates && !config.Unknown("on_release_failure") {
		choice = spec.Encode(want.AbandonOnFailure)
	}
	config.Diags.Append(private.SetKey(ctx, releaseChoiceKey, choice)...)
}

// withReleaseChoice returns the claim with the on_release_failure that keepReleaseChoice has stored. If none is stored,
// the claim keeps the one from state.
func withReleaseChoice(ctx context.Context, private bridge.PrivateStore, prior app.Claim, diags *diag.Diagnostics) app.Claim {
	encoded, problems := private.GetKey(ctx, releaseChoiceKey)
	diags.Append(problems...)
	_ = json.Unmarshal(encoded, &prior.Spec.AbandonOnFailure) // without the key, the value from state stays
	return prior
}

// planChoice plans an apply that only records on_release_failure.
func (p planning) planChoice() {
	p.Set("on_release", bridge.OrNull(releaseLoss(p.want, p.node)))
	p.diags.AddWarning(p.subject()+" only records on_release_failure", "A destroy has not finished with host "+p.node.Label()+
		", and this apply leaves it so. Destroy or replace the claim afterwards, or apply again.")
}

func (p planning) warnOfDestroy(plan app.ReleasePlan) {
	forecast, host := plan.Forecast, bridge.Value(p.state.Host)
	bridge.WarnOfNotice(p.diags, p.want.ReleaseGoal(), forecast.Outcome)
	if plan.Abandons {
		p.diags.AddWarning(p.subject()+" will abandon host "+p.node.Label()+", with its data not erased",
			"As things stand the release fails: "+forecast.Failure.Reason+". "+abandonCaveat)
		return
	}
	if forecast.Failure != nil {
		bridge.WarnOfFailure(p.diags, forecast.Failure, plan.Refused)
	}
	if !plan.Effect.Erases() {
		return
	}
	summary, detail := p.subject()+" will release host "+host+" and "+bridge.EraseOfItsDisks(plan.Erase), bridge.EraseMeaning(plan.Erase, p.node)
	if !p.node.Cleans() {
		summary = p.subject() + " will release host " + host
	}
	if plan.MayAbandon {
		summary, detail = summary+", or else abandon it", detail+"\n\n"+abandonCaveat
	}
	if p.node.State == node.DeployWait {
		detail += "\n\nThe host is " + p.node.Progress() + ". That install is aborted."
	}
	if forecast.Blocked != nil {
		detail += "\n\nThat happens only if this obstacle is gone by then. " + forecast.Blocked.Detail()
	}
	p.diags.AddWarning(summary, detail+waitingAfterRelease(p.node)+releaseNote(p.want.Rollout))
}

// releaseLoss is the text of on_release. It has to say all that matters, because Terraform shows no warnings in a plan
// for -replace.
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

// lossOf says what a release in this mode destroys. The text of on_release begins with it.
func lossOf(mode spec.CleaningMode, n *node.Node) string {
	var loss string
	switch estimate := bridge.ShredEstimate(n); {
	case mode == "":
		return ""
	case mode == spec.CleanDisabled:
		return "the system on host " + n.Label() + " is lost"
	case mode == spec.CleanMetadata:
		loss = "the metadata of all disks of host " + n.Label() + " is wiped (the data stays readable on the raw disks)"
	case estimate == "":
		loss = "all disks of host " + n.Label() + " are erased (in full)"
	default:
		loss = "all disks of host " + n.Label() + " are erased (in full), in up to about " + estimate
	}
	if skipped := bridge.SkippedDisks(n); skipped != "" {
		loss += ", leaving out " + skipped
	}
	return loss
}

// waitingAfterRelease is a paragraph about a change that waits on the host, and keeps it from being free after the
// release. The paragraph is empty if nothing waits.
func waitingAfterRelease(n *node.Node) string {
	if n.Waiting() == "" {
		return ""
	}
	return "\n\n" + n.Waiting() + " Once the host is released, no claim can take it until its operator has applied that."
}
