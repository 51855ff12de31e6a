package provider

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

var (
	hostArguments = arguments{
		"root_device_hints": `{"serial_number": "ROOT"}`,
		"name":              `"a"`, "inspection_mode": `"disabled"`,
		"bmc": `{"address": "redfish-virtualmedia://bmc.example/redfish/v1/Systems/1", "username": "admin", "password_wo": "secret"}`,
	}
	oneVolume  = arguments{"raid": `{"software_volumes": [{"level": "1"}]}`}
	twoVolumes = arguments{"raid": `{"software_volumes": [{"level": "1", "size_gibibytes": 20}, {"level": "0"}]}`}
)

// enrolledHost is a host in state. Its node comes from the core's model of Ironic.
type enrolledHost struct {
	*planner
	model hostModel
	seen  step.Observed
}

func enrol(t *testing.T, config arguments) *enrolledHost {
	h := &enrolledHost{planner: newPlanner(t, newHostResource())}
	model, plan := plannedModel[hostModel](t, h.plan(config))
	model.BMC.Password = new("secret") // a plan has no write-only values
	want := hostPermit(plan).Grant(model.host(plan, plannerSettings), uuid.NewString())
	model.BMC.Password = nil

	forecast := want.Foresee(step.Observed{})
	require.Nil(t, forecast.Failure)
	h.model, h.seen = model, forecast.Seen
	h.seen.Node.UUID, h.seen.Node.Power = "11111111-1111-4111-8111-111111111111", node.PowerOff
	h.model.UUID = &h.seen.Node.UUID
	h.refresh()
	return h
}

// refresh saves state as it follows from the node.
func (h *enrolledHost) refresh() {
	h.model.observeRAID(h.seen.Node)
	h.model.hostStatusModel = newHostStatus(h.seen.Node, "")
	save(h.planner, h.model, app.Memory{}.OfHost(h.seen, defaultName))
}

func TestRAIDIDIsUnknownExactlyWhenAHostsPlanWarnsOfAnErase(t *testing.T) {
	claimed := func(t *testing.T, h *enrolledHost) { h.seen.Node = install(t, h.seen.Node, claimArguments).node }
	for name, test := range map[string]struct {
		before, after arguments
		meanwhile     func(*testing.T, *enrolledHost)
		erases        bool
	}{
		"new labels":              {after: arguments{"labels": `{"rack": "r1"}`}},
		"new labels beside RAID":  {before: oneVolume, after: oneVolume.with(arguments{"labels": `{"rack": "r1"}`})},
		"unknown labels":          {before: oneVolume, after: oneVolume.with(arguments{"labels": knownAfterApply})},
		"a new name":              {before: oneVolume, after: oneVolume.with(arguments{"name": `"b"`})},
		"RAID no longer declared": {before: oneVolume},
		"first RAID":              {after: oneVolume, erases: true},
		"other RAID":              {before: oneVolume, after: twoVolumes, erases: true},
		"no volumes":              {before: oneVolume, after: arguments{"raid": `{"software_volumes": []}`}, erases: true},
		"unknown RAID":            {before: oneVolume, after: arguments{"raid": knownAfterApply}, erases: true},
		"RAID of a claimed host":  {after: oneVolume, meanwhile: claimed},
	} {
		t.Run(name, func(t *testing.T) {
			h := enrol(t, hostArguments.with(test.before))
			if test.meanwhile != nil {
				test.meanwhile(t, h)
				h.refresh()
			}
			plan := h.plan(hostArguments.with(test.after))
			assert.False(t, plan.empty)
			assert.Equal(t, test.erases, plan.unknownOf(t, "raid_id") != nil)
			assert.Equal(t, test.erases, plan.warnsOfDataLoss(), plan.warnings)
			assert.Empty(t, plan.unknownOf(t, "id", "uuid"))
		})
	}
}

func TestANewHostErasesOnlyForRAID(t *testing.T) {
	for _, extra := range []arguments{nil, oneVolume, {"raid": knownAfterApply}} {
		plan := newPlanner(t, newHostResource()).plan(hostArguments.with(extra))
		assert.Equal(t, extra != nil, plan.unknownOf(t, "raid_id") != nil, extra)
		assert.Equal(t, extra != nil, plan.warnsOfDataLoss(), plan.warnings)
	}
}

func TestAHostsSecondPlanIsEmpty(t *testing.T) {
	for _, config := range []arguments{hostArguments, hostArguments.with(oneVolume)} {
		plan := enrol(t, config).plan(config)
		assert.True(t, plan.empty, config)
		assert.Empty(t, plan.warnings)
	}
}

func TestAHostThatDriftedPlansAnUpdateThatErasesNothing(t *testing.T) {
	config := hostArguments.with(oneVolume).with(arguments{"online": "false"})
	h := enrol(t, config)
	h.seen.Node.Power = node.PowerOn
	h.refresh()
	plan := h.plan(config)
	assert.Equal(t, []string{"powered_on"}, plan.unknownOf(t, "powered_on", "raid_id"))
	assert.NotEmpty(t, plan.warnings)
	assert.False(t, plan.warnsOfDataLoss(), plan.warnings)
}

func TestALostHostIsRegisteredAgainWithoutRebuildingItsRAID(t *testing.T) {
	config := hostArguments.with(oneVolume)
	h := enrol(t, config)
	save(h.planner, h.model, app.Memory{Node: h.seen.Node}.OfHost(step.Observed{}, defaultName))
	plan := h.plan(config)
	assert.Equal(t, []string{"provisioning_state"}, plan.unknownOf(t, "provisioning_state", "uuid", "raid_id"))
	assert.False(t, plan.warnsOfDataLoss(), plan.warnings)
}

func TestDestroyingAHostErasesNothing(t *testing.T) {
	plan := enrol(t, hostArguments.with(oneVolume)).plan(nil)
	assert.False(t, plan.warnsOfDataLoss(), plan.warnings)
}
