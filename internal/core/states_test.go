package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// For each of Ironic's states: the verbs that follow, if all succeed. "cause" is a stop with Ironic's reason, "refuse"
// one with the core's, and "bind" the choice of a new host.
var stories = map[State]struct{ host, removal, claim, release string }{
	Enroll:         {"manage", "delete", "refuse", "refuse"},
	Verifying:      {"", "delete", "adopt", "clean provide"},
	Manageable:     {"", "delete", "adopt", "clean provide"},
	Inspecting:     {"", "delete", "adopt", "clean provide"},
	InspectWait:    {"", "abort manage delete", "adopt", "clean provide"},
	InspectFailed:  {"manage", "manage delete", "manage adopt", "manage clean provide"},
	Cleaning:       {"", "delete", "manage adopt", "manage clean provide"},
	CleanWait:      {"", "delete", "manage adopt", "manage clean provide"},
	CleanHold:      {"", "refuse", "refuse", "refuse"},
	CleanFailed:    {"manage", "delete", "manage adopt", "manage clean provide"},
	Available:      {"", "delete", "manage adopt", "manage clean provide"},
	Deploying:      {"", "refuse", "", "deleted manage clean provide"},
	DeployWait:     {"", "refuse", "", "deleted manage clean provide"},
	DeployHold:     {"", "refuse", "", "refuse"},
	DeployFailed:   {"cause", "delete", "active", "deleted manage clean provide"},
	Active:         {"", "refuse", "", "deleted manage clean provide"},
	Deleting:       {"", "delete", "bind", ""},
	TeardownFailed: {"cause", "delete", "refuse", "deleted manage clean provide"},
	Adopting:       {"", "refuse", "", "deleted manage clean provide"},
	AdoptFailed:    {"manage", "delete", "adopt", "manage clean provide"},
	Rescuing:       {"", "refuse", "", "deleted manage clean provide"},
	RescueWait:     {"", "refuse", "", "deleted manage clean provide"},
	Rescue:         {"", "refuse", "", "deleted manage clean provide"},
	RescueFailed:   {"cause", "refuse", "cause", "deleted manage clean provide"},
	Unrescuing:     {"", "refuse", "", "deleted manage clean provide"},
	UnrescueFailed: {"cause", "refuse", "cause", "deleted manage clean provide"},
	Servicing:      {"", "refuse", "", "deleted manage clean provide"},
	ServiceWait:    {"", "refuse", "", "deleted manage clean provide"},
	ServiceHold:    {"", "refuse", "", "refuse"},
	ServiceFailed:  {"cause", "refuse", "cause", "deleted manage clean provide"},
	unknownState:   {"", "delete", "", "deleted manage clean provide"},
}

func TestEveryState(t *testing.T) {
	host, free := enrolled()
	claim, held := installed()
	require.Len(t, stories, len(allStates))
	for _, state := range allStates {
		t.Run(string(state), func(t *testing.T) {
			want := stories[state]
			assert.Equal(t, want.host, story(Foresee(host.Goal(), Observed{Node: inState(free, state)})), "a free host")
			assert.Equal(t, want.removal, story(Foresee(host.RemovalGoal(), Observed{Node: inState(free, state)})), "its removal")
			assert.Equal(t, want.claim, story(claim.Foresee(inState(held, state)).Forecast), "an installed claim")
			assert.Equal(t, want.release, story(claim.ForeseeRelease(inState(held, state)).Forecast), "its release")
		})
	}
}

func TestAClaimedHostSendsNoVerbAndCannotBeRemoved(t *testing.T) {
	host, _ := enrolled()
	host.Labels = map[string]string{"rack": "r2"}
	_, held := installed()
	for _, state := range without(without(allStates, Enroll), Deleting) {
		assert.Contains(t, []string{"", "refuse"}, story(Foresee(host.Goal(), Observed{Node: inState(held, state)})), state)
		assert.Equal(t, "refuse", story(Foresee(host.RemovalGoal(), Observed{Node: inState(held, state)})), state)
	}
}

func TestReleaseWaitsThroughStatesThatItDoesNotKnow(t *testing.T) {
	claim, node := installed()
	node = node.launched(AddTrait{Trait: releaseTrait(claim.UID)}).launched(UpdateNode{InstanceUUID: new(""), ClearInstance: true})
	for _, state := range []State{Deleting, Cleaning, CleanWait, unknownState} {
		assert.Equal(t, Wait{}, NextRelease(claim, Observed{Node: inState(node, state)}).Action, state)
	}
	assert.Equal(t, "manage clean provide", story(claim.ForeseeRelease(inState(node, Available)).Forecast), "available is no proof of an erase")
}

func TestNothingErasesThatThePlanDidNotShow(t *testing.T) {
	claim, held := installed()
	claim.MayErase, claim.Workload = false, testImage("2")
	for _, mode := range []ReprovisionMode{ByRebuild, ByCleaning} {
		claim.ReprovisionMode = mode
		for _, state := range allStates {
			for _, goal := range []Goal{claim.Goal(), claim.ReleaseGoal()} {
				forecast := Foresee(goal, Observed{Node: inState(held, state)})
				assert.NotRegexp(t, "provide|active|rebuild|deleted", story(forecast), "%s from %s", mode, state)
			}
		}
	}
}
