package provider

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A resource that gained UpgradeState or MoveState would otherwise lose it without a word.
func TestIdentityHidesNoMethodOfAResource(t *testing.T) {
	for _, newResource := range (baremetalProvider{}).Resources(t.Context()) {
		outer, ok := newResource().(identified)
		if !ok {
			continue
		}
		for method := range reflect.TypeOf(outer.importable).Methods() {
			_, passed := reflect.TypeOf(outer).MethodByName(method.Name)
			assert.True(t, passed, "identified does not pass on %T.%s", outer.importable, method.Name)
		}
	}
}
