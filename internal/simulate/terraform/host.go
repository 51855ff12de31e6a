package terraform

import (
	"context"
	"maps"
	"reflect"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
)

// Host is the configuration of a baremetal_host.
type Host struct{ host.Spec }

// HostState is the state of a baremetal_host.
type HostState struct {
	app.Host
	private
}

func hostState(state app.Host) Instance {
	stored := store(&state.Memory)
	return HostState{state, stored}
}

func (h Host) plan(ctx context.Context, a *app.App, request planRequest) planned {
	var prior *app.Host
	if state, exists := request.prior.(HostState); exists {
		prior = &state.Host
	}
	p := a.PlanHost(ctx, h.Spec, prior, prior == nil || !reflect.DeepEqual(h.Spec, prior.Spec))
	return planned{Report: p.Report, Announcement: p.Announcement, apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return outcomeOf(a.ApplyHost(ctx, h.Spec, prior, p.Permit, timeout).Applied, hostState)
	}}
}

func (h Host) importExisting(ctx context.Context, a *app.App) (Instance, app.Report) {
	result := a.ImportHost(ctx, h.ID.String())
	return hostState(result.State), result.Report
}

func (s HostState) refresh(ctx context.Context, a *app.App) (Instance, app.Report) {
	result := a.RefreshHost(ctx, s.Host, 0)
	// The provider copies the node's settings into state, so that drift shows as a change.
	if n, found := result.Seen.Node, &result.State.Spec; result.ShowsDrift && n.Host != nil {
		found.Cleaning, found.Cordoned, found.External, found.Detached = n.CleaningMode(), n.Host.Cordoned, n.Host.External, n.Host.Detached
		found.Standby = n.Host.Standby
		if !maps.Equal(found.Labels, n.Host.Labels) {
			found.Labels = n.Host.Labels
		}
		found.Paused = n.Host.Paused || n.Host.Unfinished && found.Paused
	} else if n != nil && n.Host != nil && result.State.Memory.Witness == nil && !a.OwnedByAnother(n) {
		found.Paused = n.Host.Paused
	}
	return refreshed(result.Refreshed, hostState)
}

func (s HostState) planDestroy(destroyRequest) planned {
	return planned{Announcement: s.PlanDestroy().Announcement, apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return Outcome{Report: a.DestroyHost(ctx, s.Host, timeout)}
	}}
}
