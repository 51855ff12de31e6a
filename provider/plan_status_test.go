package provider

import (
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// shown lists the attributes that Terraform would print for the plan.
func (p *planner) shown(plan planResult) (names []string) {
	var planned, prior map[string]tftypes.Value
	require.NoError(p.t, plan.state.Raw.As(&planned))
	require.NoError(p.t, p.state.Raw.As(&prior))
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		if !planned[name].Equal(prior[name]) {
			names = append(names, name)
		}
	}
	return names
}

var inspectedArguments = hostArguments.with(arguments{"inspection_mode": `"agent"`})

func inspectedHost(t *testing.T) *enrolledHost {
	h := enrol(t, inspectedArguments)
	h.seen.Node.Host.Hardware = &spec.Hardware{RAMMebibytes: 1024}
	h.refresh()
	return h
}

func bmcWith(attributes string) arguments {
	return arguments{"bmc": `{"address": "redfish-virtualmedia://bmc.example/redfish/v1/Systems/1", "username": "admin", ` + attributes + `}`}
}

func TestAHostsPlanShowsOnlyWhatChanges(t *testing.T) {
	for name, test := range map[string]struct {
		change  arguments
		claimed bool
		shown   []string
	}{
		"a label":                          {change: arguments{"labels": `{"rack": "r1"}`}, shown: []string{"labels"}},
		"a label of a claimed host":        {change: arguments{"labels": `{"rack": "r1"}`}, claimed: true, shown: []string{"labels"}},
		"a password":                       {change: bmcWith(`"password_wo": "new", "password_wo_version": "2"`), claimed: true, shown: []string{"bmc"}},
		"a name":                           {change: arguments{"name": `"b"`}, claimed: true, shown: []string{"id", "name"}},
		"a reboot that is only recorded":   {change: arguments{"reboot_trigger": `"1"`}, claimed: true, shown: []string{"reboot_trigger"}},
		"a trigger with nothing to unpark": {change: arguments{"unpark_trigger": `"1"`}, shown: []string{"unpark_trigger"}},
		"power":                            {change: arguments{"online": "true"}, shown: []string{"online", "powered_on"}},
		"an inspection":                    {change: arguments{"inspect_trigger": `"1"`}, shown: []string{"hardware", "inspect_trigger", "powered_on"}},
		"an inspection that waits":         {change: arguments{"inspect_trigger": `"1"`}, claimed: true, shown: []string{"conditions", "inspect_trigger"}},
		"an unknown label":                 {change: arguments{"labels": knownAfterApply}, claimed: true, shown: []string{"labels", "operational_status"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := inspectedHost(t)
			if test.claimed {
				h.seen.Node = install(t, h.seen.Node, claimArguments).node
				h.refresh()
			}
			assert.Equal(t, test.shown, h.shown(h.plan(inspectedArguments.with(test.change))))
		})
	}
}

func TestAClaimsPlanShowsOnlyWhatChanges(t *testing.T) {
	for name, test := range map[string]struct {
		change arguments
		shown  []string
	}{
		"a selector":  {arguments{"host_selector": `{"match_labels": {"rack": "r9"}}`}, []string{"host_selector"}},
		"user data":   {arguments{"user_data_wo_version": `"2"`}, []string{"user_data_wo_version"}},
		"a reboot":    {arguments{"reboot_trigger": `"1"`}, []string{"last_reboot", "reboot_trigger"}},
		"power":       {arguments{"online": "false"}, []string{"online", "powered_on"}},
		"a group":     {arguments{"group": `{"name": "web"}`}, []string{"group", "on_release"}},
		"a reinstall": {arguments{"reprovision_trigger": `"1"`}, []string{"install_id", "reprovision_trigger"}},
		"an image":    {imageOf("two"), []string{"image", "install_id"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := install(t, inspectedHost(t).seen.Node, claimArguments)
			plan := c.plan(claimArguments.with(test.change))
			assert.Equal(t, test.shown, c.shown(plan))
			assert.Empty(t, plan.unknownOf(t, "on_release"), "that is the sign of a replacement")
		})
	}
}

// assertNoLessCertain applies Terraform's rule for the plan that it makes at apply.
func assertNoLessCertain(t *testing.T, first, final planResult) {
	t.Helper()
	require.NoError(t, tftypes.Walk(first.state.Raw, func(at *tftypes.AttributePath, planned tftypes.Value) (bool, error) {
		if !planned.IsFullyKnown() {
			return planned.IsKnown(), nil
		}
		again, _, err := tftypes.WalkAttributePath(final.state.Raw, at)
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
		"paused": {"false", "true"}, "detached": {"true"}, "externally_provisioned": {"true"}, "raid": {"null", oneVolume["raid"]},
	}
	claimValues := map[string][]string{
		"meta_data": {"null", `"a: b"`}, "online": {"true", "false"}, "reboot_trigger": {"null", `"1"`}, "paused": {"true"},
		"image": {claimArguments["image"], imageOf("two")["image"], "null"}, "group": {"null", `{"name": "web"}`},
	}
	check := func(t *testing.T, p *planner, config arguments, values map[string][]string) {
		for name, texts := range values {
			first := p.plan(config.with(arguments{name: knownAfterApply}))
			for _, text := range texts {
				t.Run(name+"="+text, func(t *testing.T) { assertNoLessCertain(t, first, p.plan(config.with(arguments{name: text}))) })
			}
		}
	}
	for name, arrange := range situations {
		t.Run(name, func(t *testing.T) {
			h := inspectedHost(t)
			arrange(h.seen.Node)
			h.refresh()
			check(t, h.planner, inspectedArguments, hostValues)

			c := install(t, inspectedHost(t).seen.Node, claimArguments)
			arrange(c.node)
			c.refresh()
			check(t, c.planner, claimArguments, claimValues)
		})
	}
}

func TestAnUpdateReturnsWhatWasPlanned(t *testing.T) {
	h := inspectedHost(t)
	plan := h.plan(inspectedArguments.with(arguments{"paused": "true"}))
	h.seen.Node = install(t, h.seen.Node, claimArguments).node // in the same apply
	h.seen.Node.Host.Paused = true
	h.refresh()

	readable := plan
	readable.state = tfsdk.State(withWholeUnknowns(tfsdk.Plan(plan.state)))
	_, reader := plannedModel[hostModel](t, readable)
	assert.True(t, reader.unknown("conditions"))

	saved := plan
	saved.state.Raw = withPlannedValues(plan.state.Raw, h.state.Raw)
	assert.True(t, saved.state.Raw.IsFullyKnown())
	assertNoLessCertain(t, plan, saved)
	model, _ := plannedModel[hostModel](t, saved)
	assert.Nil(t, model.Consumer)
	assert.Contains(t, model.Conditions, conditionModel(h.seen.Node.Status("").Conditions[4]), "the pause shows")
}

func TestAConditionThatComesLeavesTheOthersKnown(t *testing.T) {
	h := inspectedHost(t)
	h.seen.Node = install(t, h.seen.Node, claimArguments).node
	h.refresh()
	was := elementsOf(tfvalue.Attributes(h.state.Raw)["conditions"])

	plan := h.plan(inspectedArguments.with(arguments{"inspect_trigger": `"1"`}))
	planned := elementsOf(tfvalue.Attributes(plan.state.Raw)["conditions"])
	require.Len(t, planned, len(was)+1)
	assert.Equal(t, was[:4], planned[:4], "only Synchronized changes")

	saved := plan
	saved.state.Raw = withPlannedValues(plan.state.Raw, h.state.Raw) // as if the new condition had not come after all
	assert.True(t, saved.state.Raw.IsFullyKnown())
	assertNoLessCertain(t, plan, saved)
}

func TestAnInspectionLeavesTheConditionsKnown(t *testing.T) {
	config := inspectedArguments.with(arguments{"boot_mac_address": `"52:54:00:00:00:01"`})
	h := enrol(t, config)
	h.seen.Node.Host.Hardware = &spec.Hardware{NICs: []spec.NIC{{MAC: "52:54:00:00:00:01"}}}
	h.refresh()
	assert.Equal(t, []string{"hardware", "inspect_trigger", "powered_on"}, h.shown(h.plan(config.with(arguments{"inspect_trigger": `"1"`}))))
}
