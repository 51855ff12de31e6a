package host_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestDestroyingAHostSaysWhatStaysAndWhatFails(t *testing.T) {
	const dataStays = "The data on host default/a stays on its disks"
	claim := func(t *testing.T, h *plantest.Host) *plantest.Claim {
		c := plantest.Install(t, h.Seen.Node, plantest.ClaimArguments)
		h.Seen.Node = c.Node
		return c
	}
	release := func(t *testing.T, h *plantest.Host) {
		c := claim(t, h)
		c.Want.HostUUID = c.Node.UUID
		h.Seen.Node = c.Want.ForeseeRelease(c.Node).Seen.Node
	}
	for name, test := range map[string]struct {
		config    plantest.Arguments
		meanwhile func(*testing.T, *plantest.Host)
		warnings  []string
	}{
		"never installed":         {},
		"released and erased":     {config: plantest.Arguments{"automated_cleaning_mode": `"full"`}, meanwhile: release},
		"released and only wiped": {meanwhile: release, warnings: []string{dataStays}},
		"released with no erase":  {plantest.Arguments{"automated_cleaning_mode": `"disabled"`}, release, []string{dataStays}},
		"externally provisioned":  {config: plantest.Arguments{"externally_provisioned": "true"}, warnings: []string{dataStays}},
		"paused":                  {config: plantest.Arguments{"paused": "true"}, warnings: []string{"Host default/a cannot be destroyed"}},
		"claimed and detached": {
			meanwhile: func(t *testing.T, h *plantest.Host) { claim(t, h).Node.Host.Detached = true }, warnings: []string{dataStays},
		},
		"claimed by another manager": {
			meanwhile: func(t *testing.T, h *plantest.Host) { claim(t, h).Node.Claim.Manager = "web" },
			warnings:  []string{"Host default/a cannot be destroyed"},
		},
		"claimed by a claim that is not planned yet": {
			meanwhile: func(t *testing.T, h *plantest.Host) { claim(t, h) }, warnings: []string{"A claimed host can be destroyed only with its claim"},
		},
		"claimed by a claim that stays": {
			meanwhile: func(t *testing.T, h *plantest.Host) {
				c := claim(t, h)
				c.Server = h.Server
				c.Plan(plantest.ClaimArguments)
			},
			warnings: []string{"Host default/a cannot be destroyed"},
		},
		"claimed by a claim that goes too": {
			meanwhile: func(t *testing.T, h *plantest.Host) { c := claim(t, h); c.Server = h.Server; c.Plan(nil) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := plantest.Enrol(t, plantest.HostArguments.With(test.config))
			if test.meanwhile != nil {
				test.meanwhile(t, h)
				h.Refresh()
			}
			assert.Equal(t, test.warnings, h.Plan(nil).Warnings)
		})
	}
}
