package host_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func burnIn(attributes string) plantest.Arguments {
	return plantest.Arguments{"burn_in": "{" + attributes + "}"}
}

func TestAPlanShowsAnEraseExactlyWhenItTestsTheDisks(t *testing.T) {
	tested := burnIn(`"cpu": "1h", "disk": "1h", "trigger": "1"`)
	for name, test := range map[string]struct {
		before, after   plantest.Arguments
		claimed, erases bool
	}{
		"the CPUs and the memory": {after: burnIn(`"cpu": "1h", "memory": "1h"`)},
		"the disks":               {after: tested, erases: true},
		"a test that is added":    {before: burnIn(`"cpu": "1h", "trigger": "1"`), after: tested, erases: true},
		"a new trigger":           {before: tested, after: burnIn(`"disk": "1h", "trigger": "2"`), erases: true},
		"unknown tests":           {before: tested, after: plantest.Arguments{"burn_in": plantest.KnownAfterApply}, erases: true},
		"another duration":        {before: tested, after: burnIn(`"cpu": "1h", "disk": "2h", "trigger": "1"`)},
		"no trigger any more":     {before: tested, after: burnIn(`"cpu": "1h", "disk": "1h"`)},
		"no tests any more":       {before: tested},
		"a claimed host":          {after: tested, claimed: true},
	} {
		t.Run(name, func(t *testing.T) {
			h := plantest.Enrol(t, plantest.HostArguments.With(test.before))
			assert.True(t, h.Plan(plantest.HostArguments.With(test.before)).Empty)
			if test.claimed {
				h.Seen.Node = plantest.Install(t, h.Seen.Node, plantest.ClaimArguments).Node
				h.Refresh()
			}
			plan := h.Plan(plantest.HostArguments.With(test.after))
			assert.Equal(t, test.erases, plan.UnknownOf(t, "raid_id") != nil)
			assert.Equal(t, test.erases, plan.WarnsOfDataLoss(), plan.Warnings)
		})
	}
}
