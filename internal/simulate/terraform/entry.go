package terraform

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Entry is the configuration of a policy, a namespace or a manager.
type Entry struct{ registry.Entry }

// EntryState is the state of an Entry.
type EntryState struct {
	app.Entry
	private
}

func entryState(entry app.Entry) Instance { return EntryState{Entry: entry} }

func (e Entry) plan(_ context.Context, a *app.App, request planRequest) planned {
	state, exists := request.prior.(EntryState)
	changed := !exists || state.Missing || !spec.Same(e.Policy, state.Policy) || !spec.Same(e.Namespace, state.Namespace)
	apply := func(ctx context.Context, a *app.App, _ time.Duration) (outcome Outcome) {
		if exists {
			outcome.Report = a.UpdateEntry(ctx, e.Entry, state.Entry)
		} else {
			outcome.Report = a.CreateEntry(ctx, e.Entry)
		}
		if !outcome.Failed() {
			outcome.Instance = entryState(app.Entry{Entry: e.Entry, Memory: state.Memory})
		}
		return outcome
	}
	return planned{Announcement: app.Announcement{Acts: changed}, replaces: a.PlanEntry(e.Kind, e.ID, state.Entry), apply: apply}
}

func (e Entry) importExisting(_ context.Context, a *app.App) (Instance, app.Report) {
	return entryState(a.ImportEntry(e.Kind, e.ID)), app.Report{}
}

func (s EntryState) refresh(ctx context.Context, a *app.App) (Instance, app.Report) {
	return refreshed(a.RefreshEntry(ctx, s.Entry), entryState)
}

func (s EntryState) planDestroy(destroyRequest) planned {
	return planned{Announcement: app.Announcement{Acts: true}, apply: func(ctx context.Context, a *app.App, _ time.Duration) Outcome {
		return Outcome{Report: a.DestroyEntry(ctx, s.Entry)}
	}}
}
