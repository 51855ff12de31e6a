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

	// releaseChoiceKey is in private state from the plan of a create until the next refresh. A Delete gets no configuration,
	// but that of a replacement gets its plan's private state. So the choice reaches a tainted claim too, which no Update can.
	releaseChoiceKey = "abandon_on_failure"

	abandonCaveat = "If the release fails, on_release_failure lets the claim go all the same: the host is then abandoned with its data, and parked."
)

var parseOnReleaseFailure = spec.OneOf(failOnFailure, abandonOnFailure)

// keepReleaseChoice passes the configuration's on_release_failure to the Delete of a replacement, which is planned as a
// create. An update puts the choice in state, and so drops the key.
func keepReleaseChoice(ctx context.Context, private bridge.PrivateStore, config *bridge.Reader, want claim.Spec, creates bool) {
	var choice []byte
	if creates && !config.Unknown("on_release_failure") {
		choice = spec.Encode(want.AbandonOnFailure)
	}
	config.Diags.Append(private.SetKey(ctx, releaseChoiceKey, choice)...)
}

// withReleaseChoice prefers the choice that a plan has kept to the one in state.
func withReleaseChoice(ctx context.Context, private bridge.PrivateStore, prior app.Claim, diags *diag.Diagnostics) app.Claim {
	encoded, problems := private.GetKey(ctx, releaseChoiceKey)
	diags.Append(problems...)
	_ = json.Unmarshal(encoded, &prior.Spec.AbandonOnFailure) // absent leaves the state's
	return prior
}

// planChoice plans an apply that only records on_release_failure.
func (p planning) planChoice() {
	p.Set("on_release", bridge.OrNull(releaseLoss(p.want, p.node)))
	p.diags.AddWarning(p.subject()+" only records on_release_failure", "A destroy has not finished with host "+p.node.Label()+
		", and this apply leaves it so. Destroy or replace the claim afterwards, or apply again.")
}

func (p planning) warnOfRelease(plan app.ReleasePlan) {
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
	if forecast.Blocked != nil {
		detail += "\n\nThat happens only if this obstacle is gone by then. " + forecast.Blocked.Detail()
	}
	p.diags.AddWarning(summary, detail+waitingAfterRelease(p.node)+releaseNote(p.want.Rollout))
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

// lossOf is the beginning of on_release.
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

// waitingAfterRelease is a paragraph for a host that a release does not make free, and else empty.
func waitingAfterRelease(n *node.Node) string {
	if n.Waiting() == "" {
		return ""
	}
	return "\n\n" + n.Waiting() + " Once the host is released, no claim can take it until its operator has applied that."
}
