package provider

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/quick"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// A resource that gained UpgradeState or MoveState would otherwise lose it without a word.
func TestIdentityHidesNoMethodOfAResource(t *testing.T) {
	for _, newResource := range (baremetalProvider{}).Resources(t.Context()) {
		outer, ok := newResource().(bridge.Identified)
		if !ok {
			continue
		}
		for method := range reflect.TypeOf(outer.Importable).Methods() {
			if _, ofBackend := reflect.TypeFor[*bridge.Backend]().MethodByName(method.Name); ofBackend {
				continue
			}
			_, passed := reflect.TypeOf(outer).MethodByName(method.Name)
			assert.True(t, passed, "identified does not pass on %T.%s", outer.Importable, method.Name)
		}
	}
}

func TestQuickPathKnowsEverythingInItsSchemas(t *testing.T) {
	for name, newResource := range quickResources {
		assert.NoError(t, quick.Check(t.Context(), newResource), name)
	}
}
