package host_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestRAIDIDIsUnknownExactlyWhenAHostsPlanWarnsOfAnErase(t *testing.T) {
	claimed := func(t *testing.T, h *plantest.Host) {
		h.Seen.Node = plantest.Install(t, h.Seen.Node, plantest.ClaimArguments).Node
	}
	for name, test := range map[string]struct {
		before, after plantest.Arguments
		meanwhile     func(*testing.T, *plantest.Host)
		erases        bool
	}{
		"new labels":              {after: plantest.Arguments{"labels": `{"rack": "r1"}`}},
		"new labels beside RAID":  {before: plantest.OneVolume, after: plantest.OneVolume.With(plantest.Arguments{"labels": `{"rack": "r1"}`})},
		"unknown labels":          {before: plantest.OneVolume, after: plantest.OneVolume.With(plantest.Arguments{"labels": plantest.KnownAfterApply})},
		"a new name":              {before: plantest.OneVolume, after: plantest.OneVolume.With(plantest.Arguments{"name": `"b"`})},
		"RAID no longer declared": {before: plantest.OneVolume},
		"first RAID":              {after: plantest.OneVolume, erases: true},
		"other RAID":              {before: plantest.OneVolume, after: plantest.TwoVolumes, erases: true},
		"no volumes":              {before: plantest.OneVolume, after: plantest.Arguments{"raid": `{"software_volumes": []}`}, erases: true},
		"unknown RAID":            {before: plantest.OneVolume, after: plantest.Arguments{"raid": plantest.KnownAfterApply}, erases: true},
		"RAID of a claimed host":  {after: plantest.OneVolume, meanwhile: claimed},
	} {
		t.Run(name, func(t *testing.T) {
			h := plantest.Enrol(t, plantest.HostArguments.With(test.before))
			if test.meanwhile != nil {
				test.meanwhile(t, h)
				h.Refresh()
			}
			plan := h.Plan(plantest.HostArguments.With(test.after))
			assert.False(t, plan.Empty)
			assert.Equal(t, test.erases, plan.UnknownOf(t, "raid_id") != nil)
			assert.Equal(t, test.erases, plan.WarnsOfDataLoss(), plan.Warnings)
			assert.Empty(t, plan.UnknownOf(t, "id", "uuid"))
		})
	}
}

func TestANewHostErasesOnlyForRAID(t *testing.T) {
	for _, extra := range []plantest.Arguments{nil, plantest.OneVolume, {"raid": plantest.KnownAfterApply}} {
		plan := plantest.New(t, host.NewResource()).Plan(plantest.HostArguments.With(extra))
		assert.Equal(t, extra != nil, plan.UnknownOf(t, "raid_id") != nil, extra)
		assert.Equal(t, extra != nil, plan.WarnsOfDataLoss(), plan.Warnings)
	}
}

func TestAHostsSecondPlanIsEmpty(t *testing.T) {
	for _, config := range []plantest.Arguments{plantest.HostArguments, plantest.HostArguments.With(plantest.OneVolume)} {
		plan := plantest.Enrol(t, config).Plan(config)
		assert.True(t, plan.Empty, config)
		assert.Empty(t, plan.Warnings)
	}
}

func TestAHostThatDriftedPlansAnUpdateThatErasesNothing(t *testing.T) {
	config := plantest.HostArguments.With(plantest.OneVolume).With(plantest.Arguments{"online": "false"})
	h := plantest.Enrol(t, config)
	h.Seen.Node.Power = node.PowerOn
	h.Refresh()
	plan := h.Plan(config)
	assert.Equal(t, []string{"powered_on"}, plan.UnknownOf(t, "powered_on", "raid_id"))
	assert.NotEmpty(t, plan.Warnings)
	assert.False(t, plan.WarnsOfDataLoss(), plan.Warnings)
}

func TestALostHostIsRegisteredAgainWithoutRebuildingItsRAID(t *testing.T) {
	config := plantest.HostArguments.With(plantest.OneVolume)
	h := plantest.Enrol(t, config)
	plantest.Save(h.Planner, h.Model, app.Memory{Node: h.Seen.Node}.OfHost(step.Observed{}, bridge.DefaultName))
	plan := h.Plan(config)
	assert.Equal(t, []string{"provisioning_state"}, plan.UnknownOf(t, "provisioning_state", "uuid", "raid_id"))
	assert.False(t, plan.WarnsOfDataLoss(), plan.Warnings)
}

func TestTakingAHostBackOnlyRecordsItsEraseTrigger(t *testing.T) {
	config := plantest.HostArguments.With(plantest.Arguments{"erase_trigger": `"1"`})
	h := plantest.Enrol(t, config)
	record := h.Seen.Node.Host
	record.Manager, record.TakenFrom = "successor", record.Manager
	h.Seen.Registry = &spec.Registry{} // the successor is no longer present
	h.Refresh()
	plan := h.Plan(config.With(plantest.Arguments{"erase_trigger": `"2"`}))
	assert.Contains(t, strings.Join(plan.Details, "\n"), "takes it back from another manager, so erase_trigger is only recorded")
	assert.Empty(t, plan.UnknownOf(t, "last_erase"))
	assert.False(t, plan.WarnsOfDataLoss(), plan.Warnings)
}

func TestDestroyingAHostErasesNothing(t *testing.T) {
	plan := plantest.Enrol(t, plantest.HostArguments.With(plantest.OneVolume)).Plan(nil)
	assert.False(t, plan.WarnsOfDataLoss(), plan.Warnings)
}

func bmcWith(attributes string) plantest.Arguments {
	return plantest.Arguments{"bmc": `{"address": "redfish-virtualmedia://bmc.example/redfish/v1/Systems/1", "username": "admin", ` + attributes + `}`}
}

func TestAHostsPlanShowsOnlyWhatChanges(t *testing.T) {
	for name, test := range map[string]struct {
		change  plantest.Arguments
		claimed bool
		shown   []string
	}{
		"a label":                          {change: plantest.Arguments{"labels": `{"rack": "r1"}`}, shown: []string{"labels"}},
		"a label of a claimed host":        {change: plantest.Arguments{"labels": `{"rack": "r1"}`}, claimed: true, shown: []string{"labels"}},
		"a password":                       {change: bmcWith(`"password_wo": "new", "password_wo_version": "2"`), claimed: true, shown: []string{"bmc"}},
		"a name":                           {change: plantest.Arguments{"name": `"b"`}, claimed: true, shown: []string{"id", "name"}},
		"a reboot that is only recorded":   {change: plantest.Arguments{"reboot_trigger": `"1"`}, claimed: true, shown: []string{"reboot_trigger"}},
		"a trigger with nothing to unpark": {change: plantest.Arguments{"unpark_trigger": `"1"`}, shown: []string{"unpark_trigger"}},
		"power":                            {change: plantest.Arguments{"online": "true"}, shown: []string{"online", "planned_actions", "powered_on"}},
		"an inspection":                    {change: plantest.Arguments{"inspect_trigger": `"1"`}, shown: []string{"hardware", "inspect_trigger", "planned_actions", "powered_on"}},
		"an inspection that waits":         {change: plantest.Arguments{"inspect_trigger": `"1"`}, claimed: true, shown: []string{"conditions", "inspect_trigger"}},
		"an unknown label":                 {change: plantest.Arguments{"labels": plantest.KnownAfterApply}, claimed: true, shown: []string{"labels", "operational_status"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := plantest.InspectedHost(t)
			if test.claimed {
				h.Seen.Node = plantest.Install(t, h.Seen.Node, plantest.ClaimArguments).Node
				h.Refresh()
			}
			assert.Equal(t, test.shown, h.Shown(h.Plan(plantest.InspectedArguments.With(test.change))))
		})
	}
}

func TestAnInspectionLeavesTheConditionsKnown(t *testing.T) {
	config := plantest.InspectedArguments.With(plantest.Arguments{"boot_mac_address": `"52:54:00:00:00:01"`})
	h := plantest.Enrol(t, config)
	h.Seen.Node.Host.Hardware = &spec.Hardware{NICs: []spec.NIC{{MAC: "52:54:00:00:00:01"}}}
	h.Refresh()
	assert.Equal(t, []string{"hardware", "inspect_trigger", "planned_actions", "powered_on"}, h.Shown(h.Plan(config.With(plantest.Arguments{"inspect_trigger": `"1"`}))))
}
