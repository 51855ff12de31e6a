package core_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// oneStep is a goal that takes the step once.
func oneStep(action step.Action, record step.Record) step.Goal {
	return step.Goal{Object: "test", NodeRef: nodeUUID, Record: record, Next: func(o step.Observed) step.Step {
		if o.Tried("only") {
			return step.Step{}
		}
		return step.Step{Name: "a harmless name", Key: "only", Action: action}
	}}
}

func TestTheLoopJudgesAWriteByWhatItIs(t *testing.T) {
	_, n := installed()
	for _, request := range []step.SetState{{Verb: node.Undeploy}, {Verb: node.Rebuild}, {Verb: "a verb of tomorrow"}} {
		model := core.NewModel(step.Observed{Node: n})
		_, failure := (&core.Reconciler{Ironic: model}).Run(t.Context(), oneStep(request, step.NoRecord))
		require.NotNil(t, failure, request.Verb)
		assert.Equal(t, step.Unplanned, failure.Kind)
		assert.Same(t, n, model.Node)
	}
}

func TestAGoalWritesOnlyItsOwnRecord(t *testing.T) {
	_, n := installed()
	updates := map[step.Record]step.UpdateNode{
		step.HostRecord: {Host: n.Host}, step.ClaimRecord: {Claim: n.Claim}, step.DataImageRecord: {DataImage: &node.DataImageRecord{}},
	}
	for written, update := range updates {
		for own := range updates {
			forecast := core.Foresee(oneStep(update, own), step.Observed{Node: n})
			assert.Equal(t, written != own, forecast.Failure != nil, "record %d by the writer of %d", written, own)
		}
	}
}

func TestAForecastThatGoesInCirclesEnds(t *testing.T) {
	_, n := installed()
	for _, action := range []step.Action{step.Wait{}, step.ListPorts{}} {
		assert.NotNil(t, core.Foresee(oneStep(action, step.NoRecord), step.Observed{Node: n}).Failure)
	}
}

type newQuestion struct{ step.ListPorts }

func TestAQuestionThatTheModelLacksIsAnError(t *testing.T) {
	_, n := installed()
	failure := core.Foresee(oneStep(newQuestion{}, step.NoRecord), step.Observed{Node: n}).Failure
	require.NotNil(t, failure)
	assert.Contains(t, failure.Reason, "newQuestion")
}
