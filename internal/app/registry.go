package app

import (
	"context"
	"errors"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Entry is the state of a policy, namespace or manager.
type Entry struct {
	// Entry is as it was last seen. Only its kind and id are needed of a prior state.
	registry.Entry
	// Missing says that the last refresh did not find it.
	Missing bool
	Memory  EntryMemory
}

// EntryMemory is stored as JSON between runs.
type EntryMemory struct {
	// Manager is the one that had written the entry when it was last seen.
	Manager string `json:"manager,omitempty"`
	// JustImported is set until the refresh that follows an import.
	JustImported bool `json:"just_imported,omitempty"`
}

// RefreshEntry reads a policy, namespace or manager. One that Ironic lacks stays in state, and the next apply creates it
// again. If it were dropped for a wrong endpoint, the right Ironic would have an entry that no state knows of.
func (a *App) RefreshEntry(ctx context.Context, prior Entry) (r Refreshed[Entry]) {
	r.Report = a.withEntry(ctx, prior.Kind.Object(prior.ID), ReadLimit(), "refresh", func(ctx context.Context) error {
		found, err := a.ownEntry(ctx, prior)
		if found != nil {
			r.State = Entry{Entry: *found, Memory: EntryMemory{Manager: found.Manager}}
			return err
		}
		r.State, r.Gone = prior, prior.Memory.JustImported && err == nil
		r.State.Missing = true
		return err
	})
	return r
}

// ownEntry is nil if Ironic lacks the entry, or if another manager has taken its id while it was missing.
func (a *App) ownEntry(ctx context.Context, prior Entry) (*registry.Entry, error) {
	found, err := a.client.Entry(ctx, prior.Kind, prior.ID)
	if found != nil && prior.Missing && found.Manager != a.config.Manager && found.Manager != prior.Memory.Manager {
		return nil, err
	}
	return found, err
}

// PlanEntry reports whether the entry must be destroyed and then created, for a new id. prior is empty for a new entry.
// Plan a new manager before the hosts that it takes over, so that their plans count on it.
func (a *App) PlanEntry(kind registry.Kind, id string, prior Entry) (replaces bool) {
	if kind == registry.Manager && (prior.ID == "" || prior.Missing) {
		a.managerArrives.Store(true)
	}
	return prior.ID != "" && id != prior.ID
}

// CreateEntry stores a new entry in the name of this App's manager. The caller saves it only if there is no error.
func (a *App) CreateEntry(ctx context.Context, entry registry.Entry) Report {
	entry.Manager = a.config.Manager
	return a.withEntry(ctx, entry.Kind.Object(entry.ID), QuickLimit(), "be created", func(ctx context.Context) error {
		return registry.Create(ctx, a.client, entry, a.config.AdoptExisting)
	})
}

// UpdateEntry stores a changed or missing entry in the name of this App's manager. The caller saves it only if there is
// no error.
func (a *App) UpdateEntry(ctx context.Context, entry registry.Entry, prior Entry) Report {
	if prior.Missing {
		return a.CreateEntry(ctx, entry)
	}
	entry.Manager = a.config.Manager
	return a.withEntry(ctx, entry.Kind.Object(entry.ID), QuickLimit(), "be updated", func(ctx context.Context) error {
		return registry.Update(ctx, a.client, entry)
	})
}

// DestroyEntry removes an entry. That touches no host, so there is nothing to plan.
func (a *App) DestroyEntry(ctx context.Context, prior Entry) Report {
	return a.withEntry(ctx, prior.Kind.Object(prior.ID), QuickLimit(), "be destroyed", func(ctx context.Context) error {
		if prior.Missing {
			if found, err := a.ownEntry(ctx, prior); found == nil {
				return err
			}
		}
		return a.client.DeleteEntry(ctx, prior.Kind, prior.ID)
	})
}

// ImportEntry completes the id that a user gave. The refresh that follows finds out whether the entry exists.
func (a *App) ImportEntry(kind registry.Kind, id string) Entry {
	if id = strings.TrimSpace(id); kind == registry.Policy && !strings.Contains(id, "/") {
		id = a.config.Namespace + "/" + id
	}
	return Entry{Entry: registry.Entry{Kind: kind, ID: id}, Memory: EntryMemory{JustImported: true}}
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
