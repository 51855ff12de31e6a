package host_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestAShortfallIsAWarningAndChangesNothing(t *testing.T) {
	config := plantest.InspectedArguments.With(plantest.Arguments{"expect": `{"min_gpus": 2}`})
	h := plantest.Enrol(t, config)
	h.Seen.Node.Host.Hardware = &spec.Hardware{GPUs: []spec.GPU{{PCIID: "10de:2330"}}}
	h.Refresh()
	plan := h.Plan(config)
	assert.True(t, plan.Empty)
	assert.Contains(t, strings.Join(plan.Warnings, " "), "is not as expected")

	lowered := h.Plan(config.With(plantest.Arguments{"expect": `{"min_gpus": 1}`}))
	assert.Contains(t, h.Shown(lowered), "conditions")
	assert.Empty(t, lowered.UnknownOf(t, "hardware", "powered_on"))
	assert.Empty(t, lowered.Warnings)

	inspecting := h.Plan(config.With(plantest.Arguments{"inspect_trigger": `"repaired"`}))
	assert.Equal(t, []string{"conditions"}, inspecting.UnknownOf(t, "conditions"))
	assert.NotContains(t, strings.Join(inspecting.Warnings, " "), "is not as expected")
}
