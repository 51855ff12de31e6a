package provider

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func TestDestroyingAHostSaysWhatStaysAndWhatFails(t *testing.T) {
	const dataStays = "The data on host default/a stays on its disks"
	claim := func(t *testing.T, h *enrolledHost) *installedClaim {
		c := install(t, h.seen.Node, claimArguments)
		h.seen.Node = c.node
		return c
	}
	release := func(t *testing.T, h *enrolledHost) {
		c := claim(t, h)
		c.want.HostUUID = c.node.UUID
		h.seen.Node = c.want.ForeseeRelease(c.node).Seen.Node
	}
	for name, test := range map[string]struct {
		config    arguments
		meanwhile func(*testing.T, *enrolledHost)
		warnings  []string
	}{
		"never installed":         {},
		"released and erased":     {config: arguments{"automated_cleaning_mode": `"full"`}, meanwhile: release},
		"released and only wiped": {meanwhile: release, warnings: []string{dataStays}},
		"released with no erase":  {arguments{"automated_cleaning_mode": `"disabled"`}, release, []string{dataStays}},
		"externally provisioned":  {config: arguments{"externally_provisioned": "true"}, warnings: []string{dataStays}},
		"paused":                  {config: arguments{"paused": "true"}, warnings: []string{"Host default/a cannot be destroyed"}},
		"claimed and detached": {
			meanwhile: func(t *testing.T, h *enrolledHost) { claim(t, h).node.Host.Detached = true }, warnings: []string{dataStays},
		},
		"claimed by another manager": {
			meanwhile: func(t *testing.T, h *enrolledHost) { claim(t, h).node.Claim.Manager = "web" },
			warnings:  []string{"Host default/a cannot be destroyed"},
		},
		"claimed by a claim that is not planned yet": {
			meanwhile: func(t *testing.T, h *enrolledHost) { claim(t, h) }, warnings: []string{"A claimed host can be destroyed only with its claim"},
		},
		"claimed by a claim that stays": {
			meanwhile: func(t *testing.T, h *enrolledHost) { c := claim(t, h); c.server = h.server; c.plan(claimArguments) },
			warnings:  []string{"Host default/a cannot be destroyed"},
		},
		"claimed by a claim that goes too": {
			meanwhile: func(t *testing.T, h *enrolledHost) { c := claim(t, h); c.server = h.server; c.plan(nil) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := enrol(t, hostArguments.with(test.config))
			if test.meanwhile != nil {
				test.meanwhile(t, h)
				h.refresh()
			}
			assert.Equal(t, test.warnings, h.plan(nil).warnings)
		})
	}
}

func TestAClaimShowsTheChangesThatWaitOnItsHost(t *testing.T) {
	c := installOnNewHost(t, claimArguments)
	assert.NotContains(t, *c.model.OnRelease, "waits")
	c.node.Host.Preparation.Components = []spec.Component{{Name: "bios", Digest: "new"}}
	c.refresh()
	assert.Contains(t, *c.model.OnRelease, "a replacement that names it fails")
	assert.Equal(t, "PreparationPending", c.model.Conditions[1].Reason)
	assert.Contains(t, c.model.Conditions[1].Message, "A firmware update waits")
	assert.True(t, c.plan(claimArguments).empty)
}

func TestTriggersFirstGivenAtAnImportAreOnlyRecorded(t *testing.T) {
	triggers := arguments{"reboot_trigger": `"1"`, "reprovision_trigger": `"1"`}
	c := installOnNewHost(t, claimArguments)
	h := inspectedHost(t)
	h.seen.Node.Power = node.PowerOn
	h.refresh()
	hostTriggers := inspectedArguments.with(arguments{"reboot_trigger": `"1"`, "inspect_trigger": `"1"`})
	private := app.Memory{ImportAge: 1}
	refresh := func() {
		private = app.Memory{}.RefreshedFrom(private)
		ofHost := app.Memory{}.OfHost(h.seen, defaultName)
		c.saved.ImportAge, ofHost.ImportAge = private.ImportAge, private.ImportAge
		save(c.planner, c.model, c.saved)
		save(h.planner, h.model, ofHost)
	}
	for range 2 { // the import's own refresh, and that of the plan which follows it
		refresh()
		plan := c.plan(claimArguments.with(triggers))
		assert.Equal(t, []string{"reboot_trigger", "reprovision_trigger"}, c.shown(plan))
		assert.Equal(t, []string{"Claim default/web only records its first reboot_trigger and reprovision_trigger"}, plan.warnings)
		assert.Equal(t, []string{"Host default/a only records its first reboot_trigger and inspect_trigger"}, h.plan(hostTriggers).warnings)
	}
	refresh()
	assert.True(t, c.plan(claimArguments.with(triggers)).warnsOfDataLoss())
	assert.Equal(t, []string{"Host default/a will be rebooted"}, h.plan(hostTriggers).warnings)
}

func TestWarningsSayWhatHappensToTheMachine(t *testing.T) {
	c := installOnNewHost(t, claimArguments)
	c.want.HostUUID, c.want.Power.RebootTrigger = c.node.UUID, "1"
	assert.Equal(t, "Apply will shut its system down, then power it on. No disk is erased.", stepList(c.want.Foresee(c.node).Forecast))
	c.node.Maintenance = true
	assert.Equal(t, "Claim default/web on host default/a cannot reboot", c.want.Foresee(c.node).Blocked.Summary())

	h := inspectedHost(t)
	want := h.model.saved(plannerSettings, privateState{Memory: app.Memory{Node: h.seen.Node}}).Existing(h.model.host(stateReader(), plannerSettings))
	seen := step.Observed{Node: h.seen.Node, Ports: h.seen.Ports}
	want.InspectTrigger = "1"
	assert.Equal(t, "Apply will boot the deploy ramdisk to inspect its hardware. No disk is erased.", stepList(want.Foresee(seen)))
}
