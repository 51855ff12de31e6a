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
	Verifying:      {"", "delete", "adopt", "provide"},
	Manageable:     {"", "delete", "adopt", "provide"},
	Inspecting:     {"", "delete", "adopt", "provide"},
	InspectWait:    {"", "abort manage delete", "adopt", "provide"},
	InspectFailed:  {"manage", "manage delete", "manage adopt", "manage provide"},
	Cleaning:       {"", "delete", "manage adopt", ""},
	CleanWait:      {"", "delete", "manage adopt", ""},
	CleanHold:      {"", "refuse", "refuse", "refuse"},
	CleanFailed:    {"manage", "delete", "manage adopt", "manage provide"},
	Available:      {"", "delete", "manage adopt", ""},
	Deploying:      {"", "refuse", "", "deleted"},
	DeployWait:     {"", "refuse", "", "deleted"},
	DeployHold:     {"", "refuse", "", "refuse"},
	DeployFailed:   {"cause", "delete", "active", "deleted"},
	Active:         {"", "refuse", "", "deleted"},
	Deleting:       {"", "delete", "bind", ""},
	TeardownFailed: {"cause", "delete", "refuse", "deleted"},
	Adopting:       {"", "refuse", "", "deleted"},
	AdoptFailed:    {"manage", "delete", "adopt", "manage provide"},
	Rescuing:       {"", "refuse", "", "deleted"},
	RescueWait:     {"", "refuse", "", "deleted"},
	Rescue:         {"", "refuse", "", "deleted"},
	RescueFailed:   {"cause", "refuse", "cause", "deleted"},
	Unrescuing:     {"", "refuse", "", "deleted"},
	UnrescueFailed: {"cause", "refuse", "cause", "deleted"},
	Servicing:      {"", "refuse", "", "deleted"},
	ServiceWait:    {"", "refuse", "", "deleted"},
	ServiceHold:    {"", "refuse", "", "refuse"},
	ServiceFailed:  {"cause", "refuse", "cause", "deleted"},
	unknownState:   {"", "delete", "", "deleted"},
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
	assert.Equal(t, RemoveTrait{Trait: releaseTrait(claim.UID)}, NextRelease(claim, Observed{Node: inState(node, Available)}).Action)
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
