package host_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestStandbyRestartsAFreeHostAndErasesNothing(t *testing.T) {
	h := plantest.Enrol(t, plantest.InspectedArguments)
	plan := h.Plan(plantest.InspectedArguments.With(plantest.Arguments{"standby": "true"}))
	assert.Contains(t, strings.Join(plan.Warnings, " "), "will be rebooted")
	assert.False(t, plan.WarnsOfDataLoss())
	assert.Contains(t, h.Shown(plan), "planned_actions")
}

func TestStandbyRejectsWhatContradictsIt(t *testing.T) {
	h, config := plantest.Enrol(t, plantest.InspectedArguments), plantest.InspectedArguments.With(plantest.Arguments{"standby": "true"})
	assert.Empty(t, h.Validate(config))
	assert.Contains(t, h.Validate(config.With(plantest.Arguments{"online": "true"})), "set only one")
	assert.Contains(t, h.Validate(config.With(plantest.Arguments{"disable_power_off": "true"})), "only a power-off")
	assert.Contains(t, h.Validate(config.With(plantest.Arguments{"ironic": `{"driver_info": {"fast_track": "true"}}`})), "fast_track itself")
}
