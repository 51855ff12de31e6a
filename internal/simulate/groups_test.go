package simulate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The judge would accept a rollout that fails and then converges, so this test asks for more.
func TestARolloutGoesOnAfterAMemberHasAbandonedItsHost(t *testing.T) {
	scenario := readScenario(t, "testdata/scenarios/group-with-abandoned-member.scenario")
	trace := strings.Join(Run(t, scenario, Options{Detail: Writes, NoEnding: true}).Trace, "\n")
	assert.Contains(t, trace, "has abandoned host infra/h1")
	assert.NotContains(t, trace, "error:")
}
