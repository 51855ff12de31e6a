// Package registry is the life cycle of the objects that belong to no node: policies, namespaces and managers.
// What they mean for claims and hosts is in spec.Registry.
package registry

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Kind is a kind of entry.
type Kind string

// Kinds of entry. They are part of the stored format.
const (
	Policy    Kind = "policy"
	Namespace Kind = "namespace"
	Manager   Kind = "manager"
)

var resourceTypes = map[Kind]string{
	Policy: "baremetal_host_deploy_policy", Namespace: "baremetal_namespace", Manager: "baremetal_manager",
}

// Object names an entry in messages: "policy infra/batch".
func (k Kind) Object(id string) string { return string(k) + " " + id }

// Entry is a policy, namespace or manager, as it is stored.
type Entry struct {
	Kind    Kind   `json:"kind"`
	ID      string `json:"id"`
	Manager string `json:"manager"`
	// UID is new at every write, to tell a lost reply from somebody else's entry.
	UID       string          `json:"uid"`
	Policy    *spec.Policy    `json:"policy,omitempty"`
	Namespace *spec.Namespace `json:"namespace,omitempty"`
}

// Store keeps one entry for each kind and id.
type Store interface {
	// Entry returns nil if there is none.
	Entry(ctx context.Context, kind Kind, id string) (*Entry, error)
	// CreateEntry is a compare-and-set: it writes only if the id is free, and returns the entry that is then stored.
	CreateEntry(ctx context.Context, entry Entry) (*Entry, error)
	// UpdateEntry replaces an entry.
	UpdateEntry(ctx context.Context, entry Entry) error
	// DeleteEntry succeeds for an entry that is gone already.
	DeleteEntry(ctx context.Context, kind Kind, id string) error
}

// Create stores a new entry. If its id is taken, the error is a *step.Failure of kind Exists, unless adoptExisting is
// set and the stored entry has the same manager and content.
func Create(ctx context.Context, store Store, entry Entry, adoptExisting bool) error {
	entry.UID = uuid.NewString()
	found, err := store.CreateEntry(ctx, entry)
	if err != nil {
		return err
	}
	if found.UID == entry.UID || adoptExisting && sameButForUID(*found, entry) {
		return nil
	}
	name := entry.ID[strings.LastIndex(entry.ID, "/")+1:]
	return &step.Failure{
		Kind: step.Exists, Object: entry.Kind.Object(entry.ID), Step: "be created",
		Reason: fmt.Sprintf("it exists already, made by manager %q", found.Manager),
		Advice: step.ImportAdvice(resourceTypes[entry.Kind], name, entry.ID),
	}
}

func sameButForUID(a, b Entry) bool {
	a.UID = b.UID
	return spec.Same(a, b)
}

// Update replaces an entry, whichever manager made it.
func Update(ctx context.Context, store Store, entry Entry) error {
	entry.UID = uuid.NewString()
	return store.UpdateEntry(ctx, entry)
}
