package core_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// For each of Ironic's states: the verbs that follow, if all succeed. "cause" is a stop with Ironic's reason, "refuse"
// one with the core's, and "bind" the choice of a new host.
var stories = map[node.State]struct{ host, removal, claim, release string }{
	node.Enroll:         {"manage", "delete", "refuse", "refuse"},
	node.Verifying:      {"", "delete", "adopt", "clean"},
	node.Manageable:     {"", "delete", "adopt", "clean"},
	node.Inspecting:     {"", "delete", "adopt", "clean"},
	node.InspectWait:    {"", "abort manage delete", "adopt", "clean"},
	node.InspectFailed:  {"manage", "manage delete", "manage adopt", "manage clean"},
	node.Cleaning:       {"", "delete", "manage adopt", "manage clean"},
	node.CleanWait:      {"", "delete", "manage adopt", "manage clean"},
	node.CleanHold:      {"", "refuse", "refuse", "refuse"},
	node.CleanFailed:    {"manage", "delete", "manage adopt", "manage clean"},
	node.Available:      {"", "delete", "manage adopt", "manage clean"},
	node.Deploying:      {"", "refuse", "", "deleted manage clean"},
	node.DeployWait:     {"", "refuse", "", "abort deleted manage clean"},
	node.DeployHold:     {"", "refuse", "", "refuse"},
	node.DeployFailed:   {"cause", "delete", "cause", "deleted manage clean"},
	node.Active:         {"", "refuse", "", "deleted manage clean"},
	node.Deleting:       {"", "delete", "bind", ""},
	node.TeardownFailed: {"cause", "delete", "refuse", "deleted manage clean"},
	node.Adopting:       {"", "refuse", "", "deleted manage clean"},
	node.AdoptFailed:    {"manage", "delete", "adopt", "manage clean"},
	node.Rescuing:       {"", "refuse", "", "deleted manage clean"},
	node.RescueWait:     {"", "refuse", "", "deleted manage clean"},
	node.Rescue:         {"", "refuse", "", "deleted manage clean"},
	node.RescueFailed:   {"cause", "refuse", "cause", "deleted manage clean"},
	node.Unrescuing:     {"", "refuse", "", "deleted manage clean"},
	node.UnrescueFailed: {"cause", "refuse", "cause", "deleted manage clean"},
	node.Servicing:      {"", "refuse", "", "deleted manage clean"},
	node.ServiceWait:    {"", "refuse", "", "deleted manage clean"},
	node.ServiceHold:    {"", "refuse", "", "refuse"},
	node.ServiceFailed:  {"cause", "refuse", "cause", "deleted manage clean"},
	unknownState:        {"", "delete", "", "deleted manage clean"},
}

func TestEveryState(t *testing.T) {
	host, free := enrolled()
	claim, held := installed()
	require.Len(t, stories, len(allStates))
	for _, state := range allStates {
		t.Run(string(state), func(t *testing.T) {
			want := stories[state]
			assert.Equal(t, want.host, story(core.Foresee(host.Goal(), step.Observed{Node: inState(free, state)})), "a free host")
			assert.Equal(t, want.removal, story(core.Foresee(host.RemovalGoal(), step.Observed{Node: inState(free, state)})), "its removal")
			assert.Equal(t, want.claim, story(claim.Foresee(inState(held, state)).Forecast), "an installed claim")
			assert.Equal(t, want.release, story(claim.ForeseeRelease(inState(held, state)).Forecast), "its release")
		})
	}
}

func TestAClaimedHostSendsNoVerbAndCannotBeRemoved(t *testing.T) {
	host, _ := enrolled()
	host.Labels = map[string]string{"rack": "r2"}
	_, held := installed()
	for _, state := range spec.Without(spec.Without(allStates, node.Enroll), node.Deleting) {
		assert.Contains(t, []string{"", "refuse"}, story(core.Foresee(host.Goal(), step.Observed{Node: inState(held, state)})), state)
		assert.Equal(t, "refuse", story(core.Foresee(host.RemovalGoal(), step.Observed{Node: inState(held, state)})), state)
	}
}

func TestReleaseWaitsThroughStatesThatItDoesNotKnow(t *testing.T) {
	c, n := installed()
	n = step.Accepted(step.Accepted(n, step.AddTrait{Trait: node.ReleaseTrait(c.UID)}), step.UpdateNode{InstanceUUID: new(""), ClearInstance: true})
	for _, state := range []node.State{node.Deleting, node.Cleaning, node.CleanWait, unknownState} {
		assert.Equal(t, step.Wait{}, claim.NextRelease(c, step.Observed{Node: inState(n, state)}).Action, state)
	}
	assert.Equal(t, "manage clean", story(c.ForeseeRelease(inState(n, node.Available)).Forecast), "available is no proof of an erase")
}

func TestNothingErasesThatThePlanDidNotShow(t *testing.T) {
	claim, held := installed()
	claim.Permit, claim.Workload = step.Permit{}, testImage("2")
	for _, mode := range []spec.ReprovisionMode{spec.ByRebuild, spec.ByCleaning} {
		claim.ReprovisionMode = mode
		for _, state := range allStates {
			for _, goal := range []step.Goal{claim.Goal(), claim.ReleaseGoal()} {
				forecast := core.Foresee(goal, step.Observed{Node: inState(held, state)})
				assert.NotRegexp(t, "provide|active|rebuild|deleted", story(forecast), "%s from %s", mode, state)
			}
		}
	}
}
