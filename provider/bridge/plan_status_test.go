package bridge_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

// assertNoLessCertain applies Terraform's rule for the plan that it makes at apply.
func assertNoLessCertain(t *testing.T, first, final plantest.Result) {
	t.Helper()
	require.NoError(t, tftypes.Walk(first.State.Raw, func(at *tftypes.AttributePath, planned tftypes.Value) (bool, error) {
		if !planned.IsFullyKnown() {
			return planned.IsKnown(), nil
		}
		again, _, err := tftypes.WalkAttributePath(final.State.Raw, at)
		assert.True(t, err == nil && planned.Equal(again.(tftypes.Value)), "%s was %s, and is %s", at, planned, again)
		return false, nil
	}))
}

func TestThePlanAtApplyKeepsWhatTheFirstKnew(t *testing.T) {
	situations := map[string]func(*node.Node){
		"healthy":        func(*node.Node) {},
		"paused":         func(n *node.Node) { n.Host.Paused = true },
		"in maintenance": func(n *node.Node) { n.Maintenance = true },
		"drifted":        func(n *node.Node) { n.AutomatedClean, n.Power = nil, node.PowerOff },
		"to inspect":     func(n *node.Node) { n.Host.Inspection.Due = true },
		"to flash": func(n *node.Node) {
			n.Host.Preparation.Components = []spec.Component{spec.NewComponent("bios", "http://images.example/bios")}
			n.Host.Preparation.UpdatesOnReboot = true
		},
	}
	hostValues := map[string][]string{
		"labels": {"null", `{"a": "b"}`}, "description": {"null", `"text"`}, "online": {"null", "true"}, "inspect_trigger": {"null", `"1"`},
		"paused": {"false", "true"}, "detached": {"true"}, "externally_provisioned": {"true"}, "raid": {"null", plantest.OneVolume["raid"]},
	}
	claimValues := map[string][]string{
		"meta_data": {"null", `"a: b"`}, "online": {"true", "false"}, "reboot_trigger": {"null", `"1"`}, "paused": {"true"},
		"image": {plantest.ClaimArguments["image"], plantest.ImageOf("two")["image"], "null"}, "group": {"null", `{"name": "web"}`},
	}
	check := func(t *testing.T, p *plantest.Planner, config plantest.Arguments, values map[string][]string) {
		for name, texts := range values {
			first := p.Plan(config.With(plantest.Arguments{name: plantest.KnownAfterApply}))
			for _, text := range texts {
				t.Run(name+"="+text, func(t *testing.T) { assertNoLessCertain(t, first, p.Plan(config.With(plantest.Arguments{name: text}))) })
			}
		}
	}
	for name, arrange := range situations {
		t.Run(name, func(t *testing.T) {
			h := plantest.InspectedHost(t)
			arrange(h.Seen.Node)
			h.Refresh()
			check(t, h.Planner, plantest.InspectedArguments, hostValues)

			c := plantest.Install(t, plantest.InspectedHost(t).Seen.Node, plantest.ClaimArguments)
			arrange(c.Node)
			c.Refresh()
			check(t, c.Planner, plantest.ClaimArguments, claimValues)
		})
	}
}

func TestAnUpdateReturnsWhatWasPlanned(t *testing.T) {
	h := plantest.InspectedHost(t)
	plan := h.Plan(plantest.InspectedArguments.With(plantest.Arguments{"paused": "true"}))
	h.Seen.Node = plantest.Install(t, h.Seen.Node, plantest.ClaimArguments).Node // in the same apply
	h.Seen.Node.Host.Paused = true
	h.Refresh()

	readable := plan
	readable.State = tfsdk.State(bridge.WithWholeUnknowns(tfsdk.Plan(plan.State)))
	_, reader := plantest.PlannedModel[host.Model](t, readable)
	assert.True(t, reader.Unknown("conditions"))

	saved := plan
	saved.State.Raw = bridge.WithPlannedValues(plan.State.Raw, h.State.Raw)
	assert.True(t, saved.State.Raw.IsFullyKnown())
	assertNoLessCertain(t, plan, saved)
	model, _ := plantest.PlannedModel[host.Model](t, saved)
	assert.Nil(t, model.Consumer)
	assert.Contains(t, model.Conditions, bridge.ConditionModel(h.Seen.Node.Status("").Conditions[4]), "the pause shows")
}

func TestAConditionThatComesLeavesTheOthersKnown(t *testing.T) {
	h := plantest.InspectedHost(t)
	h.Seen.Node = plantest.Install(t, h.Seen.Node, plantest.ClaimArguments).Node
	h.Refresh()
	was := bridge.ElementsOf(tfvalue.Attributes(h.State.Raw)["conditions"])

	plan := h.Plan(plantest.InspectedArguments.With(plantest.Arguments{"inspect_trigger": `"1"`}))
	planned := bridge.ElementsOf(tfvalue.Attributes(plan.State.Raw)["conditions"])
	require.Len(t, planned, len(was)+1)
	assert.Equal(t, was[:4], planned[:4], "only Synchronized changes")

	saved := plan
	saved.State.Raw = bridge.WithPlannedValues(plan.State.Raw, h.State.Raw) // as if the new condition had not come after all
	assert.True(t, saved.State.Raw.IsFullyKnown())
	assertNoLessCertain(t, plan, saved)
}
