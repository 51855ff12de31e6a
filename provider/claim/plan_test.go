package claim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestInstallIDIsUnknownExactlyWhenAClaimsPlanWarnsOfAnErase(t *testing.T) {
	cleanly := plantest.Arguments{"reprovision_mode": `"clean"`}
	for name, test := range map[string]struct {
		before, after plantest.Arguments
		meanwhile     func(*testing.T, *plantest.Claim)
		unknown       []string
	}{
		"a reboot":              {after: plantest.Arguments{"reboot_trigger": `"1"`}},
		"power off":             {after: plantest.Arguments{"online": "false"}},
		"a new name":            {after: plantest.Arguments{"name": `"www"`}},
		"another selector":      {after: plantest.Arguments{"host_selector": `{"match_labels": {"rack": "r9"}}`}},
		"unknown meta data":     {after: plantest.Arguments{"meta_data": plantest.KnownAfterApply}},
		"another mode":          {after: cleanly},
		"another image":         {after: plantest.ImageOf("two"), unknown: []string{"install_id"}},
		"another image cleanly": {after: plantest.ImageOf("two").With(cleanly), unknown: []string{"install_id"}},
		"a trigger":             {after: plantest.Arguments{"reprovision_trigger": `"1"`}, unknown: []string{"install_id"}},
		"an unknown trigger":    {after: plantest.Arguments{"reprovision_trigger": plantest.KnownAfterApply}, unknown: []string{"install_id", "on_release"}},
		"an unknown image":      {after: plantest.Arguments{"image": plantest.KnownAfterApply}, unknown: []string{"install_id", "on_release"}},
		"the image removed":     {after: plantest.NoImage, unknown: []string{"install_id", "on_release"}},
		"a first image":         {before: plantest.NoImage, unknown: []string{"install_id", "on_release"}},
		"powered off by hand":   {meanwhile: func(_ *testing.T, c *plantest.Claim) { c.Node.Power = node.PowerOff }},
		// Whoever began the maintenance may end it before the apply.
		"another image in maintenance": {
			after: plantest.ImageOf("two"), unknown: []string{"install_id"},
			meanwhile: func(_ *testing.T, c *plantest.Claim) { c.Node.Maintenance = true },
		},
		"undeployed by hand": {
			unknown:   []string{"install_id", "on_release", "host_uuid"},
			meanwhile: func(t *testing.T, c *plantest.Claim) { c.Node = plantest.Enrol(t, plantest.HostArguments).Seen.Node },
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := plantest.InstallOnNewHost(t, plantest.ClaimArguments.With(test.before))
			if test.meanwhile != nil {
				test.meanwhile(t, c)
				c.Refresh()
			}
			plan := c.Plan(plantest.ClaimArguments.With(test.after))
			assert.False(t, plan.Empty)
			assert.Equal(t, test.unknown, plan.UnknownOf(t, "install_id", "on_release", "host_uuid", "uid", "id"))
			assert.Equal(t, test.unknown != nil, plan.WarnsOfDataLoss(), plan.Warnings)
		})
	}
}

func TestANewClaimErasesOnlyIfItMayHaveAnImage(t *testing.T) {
	for image, erases := range map[string]bool{plantest.ClaimArguments["image"]: true, plantest.KnownAfterApply: true, "null": false} {
		plan := plantest.New(t, claim.NewResource()).Plan(plantest.ClaimArguments.With(plantest.Arguments{"image": image}))
		assert.Equal(t, erases, plan.UnknownOf(t, "install_id") != nil, image)
		assert.Equal(t, erases, plan.WarnsOfDataLoss(), plan.Warnings)
	}
}

func TestAClaimsSecondPlanIsEmpty(t *testing.T) {
	for _, config := range []plantest.Arguments{plantest.ClaimArguments, plantest.ClaimArguments.With(plantest.NoImage)} {
		plan := plantest.InstallOnNewHost(t, config).Plan(config)
		assert.True(t, plan.Empty, config)
		assert.Empty(t, plan.Warnings)
	}
}

func TestAReleaseErasesOnlyAHostThatWasInstalled(t *testing.T) {
	for image, erases := range map[string]bool{plantest.ClaimArguments["image"]: true, "null": false} {
		c := plantest.InstallOnNewHost(t, plantest.ClaimArguments.With(plantest.Arguments{"image": image}))
		assert.Equal(t, erases, c.Model.OnRelease != nil, image)
		plan := c.Plan(nil)
		assert.Equal(t, erases, plan.WarnsOfDataLoss(), plan.Warnings)
	}
}

func TestAReleaseLeavesAnotherClaimsSystemAlone(t *testing.T) {
	c := plantest.InstallOnNewHost(t, plantest.ClaimArguments)
	c.Node = plantest.InstallOnNewHost(t, plantest.ClaimArguments.With(plantest.Arguments{"name": `"other"`})).Node
	c.Node.Claim.UID = "33333333-3333-4333-8333-333333333333"
	c.Refresh()
	assert.Nil(t, c.Model.OnRelease)
	plan := c.Plan(nil)
	assert.False(t, plan.WarnsOfDataLoss(), plan.Warnings)
}

func TestAClaimsPlanShowsOnlyWhatChanges(t *testing.T) {
	for name, test := range map[string]struct {
		change plantest.Arguments
		shown  []string
	}{
		"a selector":  {plantest.Arguments{"host_selector": `{"match_labels": {"rack": "r9"}}`}, []string{"host_selector"}},
		"user data":   {plantest.Arguments{"user_data_wo_version": `"2"`}, []string{"conditions", "user_data_wo_version"}},
		"a reboot":    {plantest.Arguments{"reboot_trigger": `"1"`}, []string{"last_reboot", "planned_actions", "reboot_trigger"}},
		"power":       {plantest.Arguments{"online": "false"}, []string{"online", "planned_actions", "powered_on"}},
		"a group":     {plantest.Arguments{"group": `{"name": "web"}`}, []string{"group", "on_release"}},
		"a reinstall": {plantest.Arguments{"reprovision_trigger": `"1"`}, []string{"install_id", "installed", "planned_actions", "reprovision_trigger"}},
		"an image":    {plantest.ImageOf("two"), []string{"image", "install_id", "installed", "planned_actions"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := plantest.Install(t, plantest.InspectedHost(t).Seen.Node, plantest.ClaimArguments)
			plan := c.Plan(plantest.ClaimArguments.With(test.change))
			assert.Equal(t, test.shown, c.Shown(plan))
			assert.Empty(t, plan.UnknownOf(t, "on_release"), "that is the sign of a replacement")
		})
	}
}

func TestAClaimShowsTheChangesThatWaitOnItsHost(t *testing.T) {
	c := plantest.InstallOnNewHost(t, plantest.ClaimArguments)
	assert.NotContains(t, *c.Model.OnRelease, "waits")
	c.Node.Host.Preparation.Components = []spec.Component{{Name: "bios", Digest: "new"}}
	c.Refresh()
	assert.Contains(t, *c.Model.OnRelease, "a replacement that names it fails")
	assert.Equal(t, "PreparationPending", c.Model.Conditions[1].Reason)
	assert.Contains(t, c.Model.Conditions[1].Message, "A firmware update waits")
	assert.True(t, c.Plan(plantest.ClaimArguments).Empty)
}
