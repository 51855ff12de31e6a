package rollout_test

import (
	"flag"
	"testing"
)

// TestMain seeds the property tests. To explore, pass -rapid.seed=0 and a larger -rapid.checks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "5", "rapid.checks": "40", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
