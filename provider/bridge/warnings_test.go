package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestTriggersFirstGivenAtAnImportAreOnlyRecorded(t *testing.T) {
	triggers := plantest.Arguments{"reboot_trigger": `"1"`, "reprovision_trigger": `"1"`}
	c := plantest.InstallOnNewHost(t, plantest.ClaimArguments)
	h := plantest.InspectedHost(t)
	h.Seen.Node.Power = node.PowerOn
	h.Refresh()
	hostTriggers := plantest.InspectedArguments.With(plantest.Arguments{"reboot_trigger": `"1"`, "inspect_trigger": `"1"`})
	private := app.Memory{OpenImport: 1}
	refresh := func() {
		private = app.Memory{}.RefreshedFrom(private)
		ofHost := app.Memory{}.OfHost(h.Seen, bridge.DefaultName)
		c.Saved.OpenImport, ofHost.OpenImport = private.OpenImport, private.OpenImport
		plantest.Save(c.Planner, c.Model, c.Saved)
		plantest.Save(h.Planner, h.Model, ofHost)
	}
	for range 3 { // no number of refreshes ends an import
		refresh()
		plan := c.Plan(plantest.ClaimArguments.With(triggers))
		assert.Equal(t, []string{"reboot_trigger", "reprovision_trigger"}, c.Shown(plan))
		assert.Equal(t, []string{"Claim default/web only records its first reboot_trigger and reprovision_trigger"}, plan.Warnings)
		assert.Equal(t, []string{"Host default/a only records its first reboot_trigger and inspect_trigger"}, h.Plan(hostTriggers).Warnings)
	}
	private = app.Memory{}.UpdatedFrom(private, nil)
	refresh()
	assert.True(t, c.Plan(plantest.ClaimArguments.With(triggers)).WarnsOfDataLoss())
	assert.Equal(t, []string{"Host default/a will be rebooted"}, h.Plan(hostTriggers).Warnings)
}

func TestWarningsSayWhatHappensToTheMachine(t *testing.T) {
	c := plantest.InstallOnNewHost(t, plantest.ClaimArguments)
	c.Want.HostUUID, c.Want.Power.RebootTrigger = c.Node.UUID, "1"
	assert.Equal(t, "Apply will shut its system down, then power it on. No disk is erased.", bridge.StepList(c.Want.Foresee(c.Node).Forecast))
	c.Node.Maintenance = true
	assert.Equal(t, "Claim default/web on host default/a cannot reboot", c.Want.Foresee(c.Node).Blocked.Summary())

	h := plantest.InspectedHost(t)
	plan := h.Plan(plantest.InspectedArguments.With(plantest.Arguments{"inspect_trigger": `"1"`}))
	assert.Equal(t, []string{"Apply will boot the deploy ramdisk to inspect its hardware. No disk is erased."}, plan.Details)
}
