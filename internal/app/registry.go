package app

import (
	"context"
	"errors"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// RefreshEntry reads a policy, namespace or manager. Its state is the entry itself.
func (a *App) RefreshEntry(ctx context.Context, kind registry.Kind, id string) (r Refreshed[registry.Entry]) {
	r.Report = a.withEntry(ctx, kind.Object(id), ReadLimit(), "refresh", func(ctx context.Context) error {
		found, err := a.client.Entry(ctx, kind, id)
		r.State, r.Gone = value(found), found == nil && err == nil
		return err
	})
	return r
}

// PlanEntry reports whether the entry must be destroyed and then created, for a new id. priorID is empty for a new entry.
// Plan a new manager before the hosts that it takes over, so that their plans count on it.
func (a *App) PlanEntry(kind registry.Kind, id, priorID string) (replaces bool) {
	if kind == registry.Manager && priorID == "" {
		a.managerArrives.Store(true)
	}
	return priorID != "" && id != priorID
}

// CreateEntry stores a new entry in the name of this App's manager. The caller saves it only if there is no error.
func (a *App) CreateEntry(ctx context.Context, entry registry.Entry) Report {
	entry.Manager = a.config.Manager
	return a.withEntry(ctx, entry.Kind.Object(entry.ID), QuickLimit(), "be created", func(ctx context.Context) error {
		return registry.Create(ctx, a.client, entry, a.config.AdoptExisting)
	})
}

// UpdateEntry stores a changed entry in the name of this App's manager. The caller saves it only if there is no error.
func (a *App) UpdateEntry(ctx context.Context, entry registry.Entry) Report {
	entry.Manager = a.config.Manager
	return a.withEntry(ctx, entry.Kind.Object(entry.ID), QuickLimit(), "be updated", func(ctx context.Context) error {
		return registry.Update(ctx, a.client, entry)
	})
}

// DestroyEntry removes an entry. That touches no host, so there is nothing to plan.
func (a *App) DestroyEntry(ctx context.Context, kind registry.Kind, id string) Report {
	return a.withEntry(ctx, kind.Object(id), QuickLimit(), "be destroyed", func(ctx context.Context) error {
		return a.client.DeleteEntry(ctx, kind, id)
	})
}

// ImportEntry completes the id that a user gave. The refresh that follows finds out whether the entry exists.
func (a *App) ImportEntry(kind registry.Kind, id string) string {
	if id = strings.TrimSpace(id); kind == registry.Policy && !strings.Contains(id, "/") {
		return a.config.Namespace + "/" + id
	}
	return id
}

// withEntry connects, and runs one step against Ironic.
func (a *App) withEntry(ctx context.Context, object string, limit Limit, stepName string, act func(context.Context) error) (report Report) {
	ctx, cancel, ok := a.Begin(ctx, object, limit, &report)
	defer cancel()
	if !ok {
		return report
	}
	err := act(ctx)
	if failure, refused := errors.AsType[*step.Failure](err); refused {
		report.fail(failure)
	} else if err != nil {
		report.Explain(ctx, object, stepName, err)
	}
	return report
}
