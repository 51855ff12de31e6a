package terraform

import (
	"context"
	"reflect"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Claim is the configuration of a baremetal_host_claim.
type Claim struct{ claim.Spec }

// ClaimState is the state of a baremetal_host_claim.
type ClaimState struct {
	app.Claim
	private
	// Host and InstallID are the computed attributes. Both stay when the claim loses its host.
	Host      spec.ID
	InstallID string
	// Associated is the condition of that name: the claim reports that it has its host.
	Associated bool
}

// next is the state that follows this one.
func (s ClaimState) next(state app.Claim) Instance {
	s.private = store(&state.Memory)
	s.Claim = state
	if s.Associated = state.Existing(state.Spec).Owns(state.Memory.Node); s.Associated {
		s.Host, _ = state.Memory.Node.ID()
		if record := state.Memory.Claim; record != nil {
			if s.InstallID = ""; record.Installed != nil {
				s.InstallID = record.Installed.ID
			}
		}
	}
	return s
}

func (c Claim) plan(ctx context.Context, a *app.App, request planRequest) planned {
	var prior *app.Claim
	state, exists := request.prior.(ClaimState)
	if exists {
		prior = &state.Claim
	}
	p := a.PlanClaim(ctx, c.Spec, prior, !exists || !reflect.DeepEqual(c.Spec, prior.Spec), app.ClaimUnknowns{})
	result := planned{
		Report: p.Report, Announcement: p.Announcement,
		takesHost: p.Permit.Move, erasesNewHost: p.Permit.Move && p.Permit.Erase, installs: p.Permit.Move || p.Permit.Erase,
		apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
			applied := a.ApplyClaim(ctx, c.Spec, prior, p.Permit, timeout)
			outcome := outcomeOf(applied.Applied, state.next)
			outcome.Abandoned, outcome.OnlyRecordedChoice = applied.Abandoned, applied.OnlyRecordedChoice
			return outcome
		},
	}
	if !exists {
		result.successor = new(a.PlanReplacement(p, app.ClaimUnknowns{}, request.replaces))
	}
	return result
}

func (c Claim) importExisting(ctx context.Context, a *app.App) (Instance, app.Report) {
	result := a.ImportClaim(ctx, c.ID.String())
	if result.Failed() {
		return nil, result.Report
	}
	described, record := &result.State.Spec, result.Record
	described.Manager, described.Rollout = c.Manager, record.Rollout
	described.Protected, described.Detached, described.Paused = record.Protected, record.Detached, record.Paused
	if install := record.Installed; install != nil {
		described.Workload, described.ReprovisionTrigger = install.Workload, install.Trigger
	}
	return ClaimState{}.next(result.State), result.Report
}

func (s ClaimState) refresh(ctx context.Context, a *app.App) (Instance, app.Report) {
	return refreshed(a.RefreshClaim(ctx, s.Claim, 0), s.next)
}

func (s ClaimState) planDestroy(request destroyRequest) planned {
	prior := s.Claim
	if request.successor != nil {
		prior.Spec.AbandonOnFailure = request.successor.Spec.AbandonOnFailure
	}
	announced := prior.PlanDestroy().Announcement
	if request.replacing {
		announced = announceReplacement(prior, announced)
	}
	if request.tainted && request.successor != nil { // a deposed object keeps its private state
		prior.Memory, prior.MemoryWithheld = app.Memory{}, true
	}
	return planned{Announcement: announced, apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		var released app.Released
		if request.successor != nil {
			released = a.ReleaseForReplacement(ctx, prior, *request.successor, timeout)
		} else {
			released = a.DestroyClaim(ctx, prior, timeout)
		}
		return Outcome{Report: released.Report, Abandoned: released.Abandoned}
	}}
}

// announceReplacement is what the user sees of the destroy in a replacement. Terraform does not ask the provider to
// plan that destroy, so the plan shows only release_erase_mode, and cannot be refused.
func announceReplacement(prior app.Claim, forecast app.Announcement) app.Announcement {
	permit := claim.PermitToRelease(prior.ReleaseErase)
	announced := app.Announcement{Acts: true, HostUUID: prior.HostUUID, Effect: permit.Loss, Erase: permit.Erase, MayAbandon: prior.Spec.AbandonOnFailure}
	if announced.Effect == step.NoEffect && !forecast.Effect.Erases() {
		announced.Effect = forecast.Effect
	}
	return announced
}

// Node is the claim's host or former host as state last saw it, or nil.
func (s ClaimState) Node() *node.Node { return s.Memory.Node }
