package provider

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	failOnFailure    = "fail"
	abandonOnFailure = "abandon"

	// releaseChoiceKey is in private state from the plan of a create until the next refresh. A Delete gets no configuration,
	// but that of a replacement gets its plan's private state. So the choice reaches a tainted claim too, which no Update can.
	releaseChoiceKey = "abandon_on_failure"

	abandonCaveat = "If the release fails, on_release_failure lets the claim go all the same: the host is then abandoned with its data, and parked."
)

var (
	parseOnReleaseFailure = spec.OneOf(failOnFailure, abandonOnFailure)

	// failureNoteLimit is short, as the note is only a courtesy, and Ironic may be what has failed.
	failureNoteLimit = timeLimit{total: 20 * time.Second, firstAnswer: 5 * time.Second}
)

// keepReleaseChoice passes the configuration's on_release_failure to the Delete of a replacement, which is planned as a
// create. An update puts the choice in state, and so drops the key.
func keepReleaseChoice(ctx context.Context, private privateStore, config *configReader, want claim.Spec, creates bool) {
	var choice []byte
	if creates && !config.unknown("on_release_failure") {
		choice = spec.Encode(want.AbandonOnFailure)
	}
	config.diags.Append(private.SetKey(ctx, releaseChoiceKey, choice)...)
}

// withReleaseChoice prefers the choice that a plan has kept to the one in state.
func withReleaseChoice(ctx context.Context, private privateStore, want claim.Spec, diags *diag.Diagnostics) claim.Spec {
	encoded, problems := private.GetKey(ctx, releaseChoiceKey)
	diags.Append(problems...)
	_ = json.Unmarshal(encoded, &want.AbandonOnFailure) // absent leaves the state's
	return want
}

// onlyRecordsChoice is true for the apply that sets on_release_failure after a destroy has failed. Any other would try
// the release again and take a new host, although the user may only want to destroy the claim.
func onlyRecordsChoice(want claim.Spec, state claimModel, n *node.Node) bool {
	return want.AbandonOnFailure && want.HasBegunRelease(n) && !state.claim(stateReader(), settings{}).AbandonOnFailure
}

// release erases the claim's host and gives it back. After a failure it abandons the host, if the claim says so.
func (r *claimResource) release(ctx context.Context, want claim.Spec, limit timeLimit, diags *diag.Diagnostics) {
	r.drive(ctx, want.ReleaseGoal(), limit, diags, func(_ context.Context, seen step.Observed, failure *step.Failure) {
		// What follows runs in the outer context, since the release may have used up its own.
		switch n := seen.Node; {
		case failure == nil:
		case want.Abandons(failure, n):
			r.abandon(ctx, want, n, failure, diags)
		default:
			// After a timeout Ironic is still at work, and the state that it ends in tells the operator.
			if (failure.Kind == step.Failed || failure.Kind == step.Refused) && want.HasBegunRelease(n) {
				r.remove(ctx, want.FailedReleaseGoal(n), failureNoteLimit, &diag.Diagnostics{})
			}
			if want.CouldAbandon(failure, n) {
				failure.Advice += "\n\nTo give up on this machine and leave the data on it, set on_release_failure = \"abandon\" on the claim and apply that first."
			}
			reportFailure(diags, failure)
		}
	})
}

func (r *claimResource) abandon(ctx context.Context, want claim.Spec, n *node.Node, cause *step.Failure, diags *diag.Diagnostics) {
	r.drive(ctx, want.AbandonGoal(n), quickLimit, diags, func(_ context.Context, seen step.Observed, failure *step.Failure) {
		switch {
		case failure != nil:
			reportFailure(diags, cause)
			reportFailure(diags, failure)
		case seen.Node != nil && seen.Node.Releasing():
			cause.Advice = "The claim has let go, as on_release_failure asks. The host is parked, and no claim takes it until its " +
				"operator changes its erase_trigger or unpark_trigger. The machine may still run the claim's system."
			diags.AddWarning("Claim "+want.ID.String()+" has abandoned host "+n.Label()+", with its data not erased", cause.Error())
		}
	})
}

// warnOfAbandonment reports whether the destroy is known to end in one, and says so.
func (p claimPlan) warnOfAbandonment(forecast claim.Forecast) bool {
	if !p.want.Abandons(forecast.Failure, p.node) || forecast.Effect().Erases() {
		return false
	}
	p.diags.AddWarning(p.subject()+" will abandon host "+p.node.Label()+", with its data not erased",
		"As things stand the release fails: "+forecast.Failure.Reason+". "+abandonCaveat)
	return true
}

// planChoice plans the apply of onlyRecordsChoice.
func (p claimPlan) planChoice() {
	p.set("on_release", orNull(releaseLoss(p.want, p.node)))
	p.diags.AddWarning(p.subject()+" only records on_release_failure", "A destroy has not finished with host "+p.node.Label()+
		", and this apply leaves it so. Destroy or replace the claim afterwards, or apply again.")
}
