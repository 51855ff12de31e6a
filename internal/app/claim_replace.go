package app

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// A replacement is a destroy and then a create. If the create cannot work, the destroy refuses to begin.
//
// The plan only warns. Terraform plans the replacement of a tainted claim, or of one whose replace_triggered_by has
// fired, even before a plain destroy. An error in that plan would make the claim impossible to destroy.

// shortagePatience gives the other destroys of the same apply time to begin, since they may free a host.
const shortagePatience = 3 * time.Second

// Successor is the claim that a plan creates in place of another.
type Successor struct {
	Spec    claim.Spec
	Unknown ClaimUnknowns
	SuccessorNotes
}

// SuccessorNotes is what only the plan knows of a replacement. It is stored in the plan as JSON.
type SuccessorNotes struct {
	Outlook claim.Outlook `json:"outlook,omitzero"`
	// NamesakeHost is the UUID of the host that a finished claim of the successor's name held.
	NamesakeHost string `json:"namesake_host,omitempty"`
}

// PlanReplacement returns what ReleaseForReplacement needs to know of a create that may replace a claim. create is the
// result of PlanClaim with no prior state. The hosts and policies that the claim depends on must have been planned before.
//
// replaces says that the create is known to be a replacement. Terraform does not say so of a tainted claim.
func (a *App) PlanReplacement(create ClaimPlan, unknown ClaimUnknowns, replaces bool) Successor {
	next, prospect := Successor{Spec: create.Spec, Unknown: unknown}, create.Prospect
	if prospect.Namesake != nil {
		next.NamesakeHost = prospect.Namesake.UUID
	}
	// A plan may have a thousand new claims and as many new hosts, so only a likely replacement keeps the details.
	next.Outlook = a.planned.outlook(replaces || prospect.Namesake != nil || prospect.Unfinished != nil)
	return next
}

// ForeseeReplacement is for a plan's warning. It says why ReleaseForReplacement would stop as things stand, if the
// successor replaced the claim that is bound to n. It is nil if it would not stop, or if Ironic gave no answer.
func (a *App) ForeseeReplacement(ctx context.Context, n *node.Node, next Successor) *step.Failure {
	ctx, cancel := context.WithTimeout(ctx, planReadTime)
	defer cancel()
	record := n.BoundClaim()
	old := claim.Spec{ID: record.ID, UID: record.UID, Manager: record.Manager, HostUUID: n.UUID}
	r := next.replacing(old)
	to, err := a.destination(ctx, r, next.Unknown, ironic.Recent)
	if err != nil || to.Refusal == nil {
		return nil
	}
	return r.Stop(to.Refusal, to.AtStake)
}

// ReleaseForReplacement is DestroyClaim for a claim that is being replaced. If the successor's create can be known to
// fail, it fails with the machine untouched.
func (a *App) ReleaseForReplacement(ctx context.Context, prior Claim, next Successor, timeout time.Duration) (r Released) {
	defer a.rollouts.Replace(next.Spec.Member(), next.Spec.MeantToServe())()
	if a.admitReplacement(ctx, prior.Existing(prior.Spec), next, &r.Report); r.Failed() {
		return r
	}
	if r = a.DestroyClaim(ctx, prior, timeout); r.Failed() {
		a.successors.Withdraw(next.Spec.ID.String())
	}
	return r
}

func (a *App) admitReplacement(ctx context.Context, old claim.Spec, next Successor, report *Report) {
	object := old.Goal().Object
	ctx, cancel, ok := a.Begin(ctx, object, QuickLimit(), report)
	defer cancel()
	if !ok {
		return
	}
	a.client.HideImage(next.Spec.Workload)
	refusal, err := a.reserveDestination(ctx, old, next)
	if refusal != nil {
		select {
		case <-time.After(shortagePatience):
			refusal, err = a.reserveDestination(ctx, old, next)
		case <-ctx.Done():
		}
	}
	if err != nil {
		report.Explain(ctx, object, "check its replacement", err)
	}
	report.fail(refusal)
}

// reserveDestination checks the successor against Ironic as it is now, and sets a host aside for it among the
// replacements of this apply.
func (a *App) reserveDestination(ctx context.Context, old claim.Spec, next Successor) (*step.Failure, error) {
	r := next.replacing(old)
	r.Outlook.Released = a.planned.releasesUnderWay()
	to, err := a.destination(ctx, r, next.Unknown, 0)
	if err != nil || to.AtStake == nil {
		return nil, err
	}
	if to.Refusal == nil && len(to.Hosts) > 0 {
		if _, met := a.successors.Demand(r.New.ID.String(), to.Hosts); !met {
			a.successors.Withdraw(r.New.ID.String())
			to.Refusal = r.Crowded()
		}
	}
	if to.Refusal == nil {
		return nil, nil
	}
	return r.Stop(to.Refusal, to.AtStake), nil
}

// replacing pairs the successor with the old claim. It drops the values that are only partly known, so that no check uses them.
func (s Successor) replacing(old claim.Spec) claim.Replacement {
	r := claim.Replacement{Old: old, New: s.Spec, Outlook: s.Outlook, NamesakeHost: s.NamesakeHost}
	r.Outlook.Open = r.Outlook.Open || s.Unknown.Selection
	if s.Unknown.Image {
		r.New.Workload = spec.Workload{}
	}
	return r
}

// destination finds the successor's host, and puts the checks before an install to the real servers.
func (a *App) destination(ctx context.Context, r claim.Replacement, unknown ClaimUnknowns, maxAge time.Duration) (claim.Destination, error) {
	nodes, err := a.client.Nodes(ctx, maxAge)
	if err != nil {
		return claim.Destination{}, err
	}
	policies, err := a.client.Policies(ctx, maxAge)
	if err != nil {
		return claim.Destination{}, err
	}
	to := r.Destination(nodes, policies)
	if to.AtStake != nil && to.Refusal == nil && !r.New.Workload.IsZero() {
		seen := step.Observed{Node: to.Best}
		if unknown.Hints {
			seen.Node = nil // the hints decide which host the successor prefers
		}
		to.Refusal, err = a.answerAll(ctx, r.Precheck, &seen)
	}
	return to, err
}
