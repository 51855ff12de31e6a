package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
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
func keepReleaseChoice(ctx context.Context, private privateStore, config *configReader, want claim.Spec, creates bool) {
	var choice []byte
	if creates && !config.unknown("on_release_failure") {
		choice = spec.Encode(want.AbandonOnFailure)
	}
	config.diags.Append(private.SetKey(ctx, releaseChoiceKey, choice)...)
}

// withReleaseChoice prefers the choice that a plan has kept to the one in state.
func withReleaseChoice(ctx context.Context, private privateStore, prior app.Claim, diags *diag.Diagnostics) app.Claim {
	encoded, problems := private.GetKey(ctx, releaseChoiceKey)
	diags.Append(problems...)
	_ = json.Unmarshal(encoded, &prior.Spec.AbandonOnFailure) // absent leaves the state's
	return prior
}

// planChoice plans an apply that only records on_release_failure.
func (p claimPlan) planChoice() {
	p.set("on_release", orNull(releaseLoss(p.want, p.node)))
	p.diags.AddWarning(p.subject()+" only records on_release_failure", "A destroy has not finished with host "+p.node.Label()+
		", and this apply leaves it so. Destroy or replace the claim afterwards, or apply again.")
}
