package registry

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// firstWins keeps the first entry that is created.
type firstWins struct {
	Store
	entry *Entry
}

func (s *firstWins) CreateEntry(_ context.Context, entry Entry) (*Entry, error) {
	if s.entry == nil {
		s.entry = &entry
	}
	return s.entry, nil
}

func TestATakenIDIsAdoptedOnlyOnRequestAndIfNothingDiffers(t *testing.T) {
	namespace := func(manager string, labels map[string]string) Entry {
		return Entry{Kind: Namespace, ID: "web", Manager: manager, Namespace: &spec.Namespace{Name: "web", Labels: labels}}
	}
	store := &firstWins{}
	require.NoError(t, Create(t.Context(), store, namespace("ops", nil), false))
	require.NoError(t, Create(t.Context(), store, namespace("ops", map[string]string{}), true))

	for name, err := range map[string]error{
		"not asked to adopt": Create(t.Context(), store, namespace("ops", nil), false),
		"another manager":    Create(t.Context(), store, namespace("other", nil), true),
		"other content":      Create(t.Context(), store, namespace("ops", map[string]string{"tier": "a"}), true),
	} {
		var failure *step.Failure
		require.ErrorAs(t, err, &failure, name)
		assert.Equal(t, step.Exists, failure.Kind, name)
		assert.Contains(t, failure.Advice, "baremetal_namespace.web", name)
	}
}
