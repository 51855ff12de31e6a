package ironic

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// policyAge is how old the policies may be by which a claim binds. It lets the claims of one apply share a listing.
const policyAge = 3 * time.Second

var _ registry.Store = (*Client)(nil)

// storedEntry is kept in a chassis of its own, whose UUID follows from kind and id. That makes creating one a
// compare-and-set, and gives each record one writer.
type storedEntry struct {
	versioned
	registry.Entry
}

func encodeEntry(entry registry.Entry) storedEntry {
	return storedEntry{versioned{Version: RecordVersion}, entry}
}

type chassisJSON struct {
	UUID  string `json:"uuid"`
	Extra object `json:"extra"`
}

func entryUUID(kind registry.Kind, id string) string { return spec.DerivedUUID(string(kind), id) }

// Entry reads one entry, or nil if there is none.
func (c *Client) Entry(ctx context.Context, kind registry.Kind, id string) (*registry.Entry, error) {
	reply, err := get[chassisJSON](ctx, c, nil, "chassis", entryUUID(kind, id))
	if isKind(err, NotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	stored, err := decodeRecord[storedEntry](reply.Extra[extraKey])
	if err != nil {
		return nil, &Error{Reason: fmt.Sprintf("the record in chassis %s %v", reply.UUID, err),
			advice: "If a newer provider wrote it, upgrade this one. If it is damaged, delete the chassis and apply again."}
	} else if stored == nil {
		return &registry.Entry{Kind: kind, ID: id}, nil // somebody emptied it, and an update fills it again
	}
	return &stored.Entry, nil
}

// CreateEntry returns the entry that Ironic then has, which is another's if its UID differs.
func (c *Client) CreateEntry(ctx context.Context, entry registry.Entry) (*registry.Entry, error) {
	defer c.registry.expire()
	var body patch
	body.set("/uuid", entryUUID(entry.Kind, entry.ID))
	body.set("/description", fmt.Sprintf("%.255s", "terraform-provider-baremetal "+string(entry.Kind)+" "+entry.ID))
	body.set("/extra/"+extraKey, encodeEntry(entry))
	err := retry(ctx, func() error {
		return c.send(ctx, request{method: http.MethodPost, path: []string{"chassis"}, body: body.document()})
	})
	if !isKind(err, Outdated) {
		return &entry, err
	}
	existing, readErr := c.Entry(ctx, entry.Kind, entry.ID)
	if existing == nil && readErr == nil {
		return nil, err
	}
	return existing, readErr
}

// UpdateEntry replaces an entry's record.
func (c *Client) UpdateEntry(ctx context.Context, entry registry.Entry) error {
	defer c.registry.expire()
	body := patch{{"add", "/extra/" + extraKey, encodeEntry(entry)}}
	return retry(ctx, func() error {
		return c.send(ctx, request{method: http.MethodPatch, path: []string{"chassis", entryUUID(entry.Kind, entry.ID)}, body: body})
	})
}

// DeleteEntry succeeds for an entry that is gone already.
func (c *Client) DeleteEntry(ctx context.Context, kind registry.Kind, id string) error {
	defer c.registry.expire()
	err := retry(ctx, func() error {
		return c.send(ctx, request{method: http.MethodDelete, path: []string{"chassis", entryUUID(kind, id)}})
	})
	if isKind(err, NotFound) {
		return nil
	}
	return err
}

// Policies is Registry for a claim. A project's credentials cannot read it, and need no policy.
func (c *Client) Policies(ctx context.Context, maxAge time.Duration) (*spec.Registry, error) {
	if _, err := c.Connect(ctx); err != nil || c.limitedTo() != "" {
		return &spec.Registry{}, err
	}
	return c.Registry(ctx, maxAge)
}

// Registry lists all entries, from a listing that began at most maxAge ago. One that cannot be read grants nothing.
func (c *Client) Registry(ctx context.Context, maxAge time.Duration) (*spec.Registry, error) {
	return c.registry.get(ctx, maxAge, func() (*spec.Registry, error) {
		replies, err := list[chassisJSON](ctx, c, "chassis", url.Values{"fields": {"uuid,extra"}})
		all := &spec.Registry{}
		for _, reply := range replies {
			all.Entries = append(all.Entries, reply.UUID)
			stored, _ := decodeRecord[storedEntry](reply.Extra[extraKey])
			switch {
			case stored == nil || reply.UUID != entryUUID(stored.Kind, stored.ID):
			case stored.Policy != nil:
				all.Policies = append(all.Policies, *stored.Policy)
			case stored.Namespace != nil:
				all.Namespaces = append(all.Namespaces, *stored.Namespace)
			}
		}
		return all, err
	})
}
