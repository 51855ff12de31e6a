package terraform

import (
	"context"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
)

// LabelSync is the configuration of a baremetal_node_labels. It has no namespace and no selector.
type LabelSync struct{ app.LabelSync }

// LabelSyncState is the state of a baremetal_node_labels.
type LabelSyncState struct {
	app.LabelSync
	private
}

func labelSyncState(state app.LabelSync) Instance { return LabelSyncState{LabelSync: state} }

func (l LabelSync) plan(ctx context.Context, a *app.App, request planRequest) planned {
	state, exists := request.prior.(LabelSyncState)
	diff := app.LabelSyncDiff{Prefixes: !exists || !slices.Equal(l.Spec.Prefixes, state.Spec.Prefixes)}
	diff.Scope = diff.Prefixes || l.Paused != state.Paused
	return planned{
		Report:       a.PlanLabelSync(ctx, l.LabelSync, diff),
		Announcement: app.Announcement{Acts: diff.Scope || l.RemoveOnDestroy != state.RemoveOnDestroy || len(state.Drift) > 0},
		apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
			return outcomeOf(a.ApplyLabelSync(ctx, l.LabelSync, timeout), labelSyncState)
		},
	}
}

func (l LabelSync) importExisting(context.Context, *app.App) (Instance, app.Report) {
	return labelSyncState(app.LabelSync{Spec: labelsync.Spec{Prefixes: l.Spec.Prefixes}}), app.Report{}
}

func (s LabelSyncState) refresh(ctx context.Context, a *app.App) (Instance, app.Report) {
	return refreshed(a.RefreshLabelSync(ctx, s.LabelSync, 0), labelSyncState)
}

func (s LabelSyncState) planDestroy(destroyRequest) planned {
	return planned{Report: s.PlanDestroy(), Announcement: app.Announcement{Acts: true}, apply: func(ctx context.Context, a *app.App, timeout time.Duration) Outcome {
		return Outcome{Report: a.DestroyLabelSync(ctx, s.LabelSync, timeout)}
	}}
}
