package provider

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func imageOf(name string) arguments {
	return arguments{"image": `{"url": "http://images.example/` + name + `", "checksum": "http://images.example/SHA256SUMS"}`}
}

var (
	claimArguments = imageOf("one").with(arguments{"name": `"web"`})
	noImage        = arguments{"image": "null"}
)

// installedClaim is a claim in state. Its node comes from the core's model of Ironic.
type installedClaim struct {
	*planner
	want  claim.Spec
	model claimModel
	node  *node.Node
	saved app.Memory
}

func install(t *testing.T, free *node.Node, config arguments) *installedClaim {
	c := &installedClaim{planner: newPlanner(t, newClaimResource())}
	model, plan := plannedModel[claimModel](t, c.plan(config))
	c.model, c.want = model, claimPermit(plan).Grant(model.claim(plan, plannerSettings), nil, uuid.NewString())
	c.want.UID = "22222222-2222-4222-8222-222222222222"

	bind := claim.Next(c.want, step.Observed{
		Node: free, Fleet: &step.Fleet{Nodes: []*node.Node{free}}, SearchedBinding: true, Image: &step.ImageCheck{},
		Driver: &step.Driver{Assumed: true},
	})
	require.Implements(t, (*step.Write)(nil), bind.Action)
	forecast := c.want.Foresee(step.Accepted(free, bind.Action.(step.Write)))
	require.Nil(t, forecast.Failure)
	c.node = forecast.Seen.Node
	c.refresh()
	return c
}

func installOnNewHost(t *testing.T, config arguments) *installedClaim {
	return install(t, enrol(t, hostArguments).seen.Node, config)
}

// refresh saves state as it follows from the node.
func (c *installedClaim) refresh() {
	c.model.observe(c.want, c.node)
	c.saved = c.saved.OfClaim(c.want, c.node)
	save(c.planner, c.model, c.saved)
}

func TestInstallIDIsUnknownExactlyWhenAClaimsPlanWarnsOfAnErase(t *testing.T) {
	cleanly := arguments{"reprovision_mode": `"clean"`}
	for name, test := range map[string]struct {
		before, after arguments
		meanwhile     func(*testing.T, *installedClaim)
		unknown       []string
	}{
		"a reboot":              {after: arguments{"reboot_trigger": `"1"`}},
		"power off":             {after: arguments{"online": "false"}},
		"a new name":            {after: arguments{"name": `"www"`}},
		"another selector":      {after: arguments{"host_selector": `{"match_labels": {"rack": "r9"}}`}},
		"unknown meta data":     {after: arguments{"meta_data": knownAfterApply}},
		"another mode":          {after: cleanly},
		"another image":         {after: imageOf("two"), unknown: []string{"install_id"}},
		"another image cleanly": {after: imageOf("two").with(cleanly), unknown: []string{"install_id"}},
		"a trigger":             {after: arguments{"reprovision_trigger": `"1"`}, unknown: []string{"install_id"}},
		"an unknown trigger":    {after: arguments{"reprovision_trigger": knownAfterApply}, unknown: []string{"install_id", "on_release"}},
		"an unknown image":      {after: arguments{"image": knownAfterApply}, unknown: []string{"install_id", "on_release"}},
		"the image removed":     {after: noImage, unknown: []string{"install_id", "on_release"}},
		"a first image":         {before: noImage, unknown: []string{"install_id", "on_release"}},
		"powered off by hand":   {meanwhile: func(_ *testing.T, c *installedClaim) { c.node.Power = node.PowerOff }},
		// Whoever began the maintenance may end it before the apply.
		"another image in maintenance": {
			after: imageOf("two"), unknown: []string{"install_id"},
			meanwhile: func(_ *testing.T, c *installedClaim) { c.node.Maintenance = true },
		},
		"undeployed by hand": {
			unknown:   []string{"install_id", "on_release", "host_uuid"},
			meanwhile: func(t *testing.T, c *installedClaim) { c.node = enrol(t, hostArguments).seen.Node },
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := installOnNewHost(t, claimArguments.with(test.before))
			if test.meanwhile != nil {
				test.meanwhile(t, c)
				c.refresh()
			}
			plan := c.plan(claimArguments.with(test.after))
			assert.False(t, plan.empty)
			assert.Equal(t, test.unknown, plan.unknownOf(t, "install_id", "on_release", "host_uuid", "uid", "id"))
			assert.Equal(t, test.unknown != nil, plan.warnsOfDataLoss(), plan.warnings)
		})
	}
}

func TestANewClaimErasesOnlyIfItMayHaveAnImage(t *testing.T) {
	for image, erases := range map[string]bool{claimArguments["image"]: true, knownAfterApply: true, "null": false} {
		plan := newPlanner(t, newClaimResource()).plan(claimArguments.with(arguments{"image": image}))
		assert.Equal(t, erases, plan.unknownOf(t, "install_id") != nil, image)
		assert.Equal(t, erases, plan.warnsOfDataLoss(), plan.warnings)
	}
}

func TestAClaimsSecondPlanIsEmpty(t *testing.T) {
	for _, config := range []arguments{claimArguments, claimArguments.with(noImage)} {
		plan := installOnNewHost(t, config).plan(config)
		assert.True(t, plan.empty, config)
		assert.Empty(t, plan.warnings)
	}
}

func TestAReleaseErasesOnlyAHostThatWasInstalled(t *testing.T) {
	for image, erases := range map[string]bool{claimArguments["image"]: true, "null": false} {
		c := installOnNewHost(t, claimArguments.with(arguments{"image": image}))
		assert.Equal(t, erases, c.model.OnRelease != nil, image)
		plan := c.plan(nil)
		assert.Equal(t, erases, plan.warnsOfDataLoss(), plan.warnings)
	}
}

func TestAReleaseLeavesAnotherClaimsSystemAlone(t *testing.T) {
	c := installOnNewHost(t, claimArguments)
	c.node = installOnNewHost(t, claimArguments.with(arguments{"name": `"other"`})).node
	c.node.Claim.UID = "33333333-3333-4333-8333-333333333333"
	c.refresh()
	assert.Nil(t, c.model.OnRelease)
	plan := c.plan(nil)
	assert.False(t, plan.warnsOfDataLoss(), plan.warnings)
}
