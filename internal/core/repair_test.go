package core_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func hasCondition(conditions []node.Condition, kind string) bool {
	return slices.ContainsFunc(conditions, func(c node.Condition) bool { return c.Type == kind && c.Status == "True" })
}

// withLostBMC is the node once Ironic's power sync has given up on it.
func withLostBMC(n *node.Node) *node.Node {
	n = step.Accepted(n, step.StartMaintenance{For: node.ByIronic})
	n.Fault, n.Power = node.PowerFault, ""
	return n
}

// failedRelease is a release whose teardown has failed, as it does on a dead BMC.
func failedRelease(t *testing.T) *script {
	want, n := installed()
	s := newScript(n)
	s.meddle = func(n *node.Node) error {
		if n.State == node.Deleting {
			n.State, n.TargetState, n.InstanceUUID, n.Claim, n.LastError = node.TeardownFailed, "", "", nil, "the BMC is down"
		}
		return nil
	}
	require.NotNil(t, s.destroy(want))
	s.meddle = nil
	return s
}

func abandoned(t *testing.T) *node.Node {
	want, n := installed()
	s := newScript(n)
	require.Nil(t, s.run(want.AbandonGoal(n)))
	return s.Node
}

func TestACordonKeepsNewClaimsOffAndThePresentOneWorking(t *testing.T) {
	tenant, n := installed()
	s, want := newScript(n), operatorOf(n, "")
	want.Cordoned = true
	s.applyHost(t, want)
	assert.True(t, hasCondition(tenant.Conditions(s.Node), "Cordoned"))

	assert.Equal(t, "claimed and cordoned", s.Node.Availability().Reason)

	tenant.Workload, tenant.ReprovisionMode = testImage("2"), spec.ByCleaning
	require.Nil(t, s.apply(tenant))
	require.Nil(t, s.destroy(tenant))
	shortage := testClaim().Prospect([]*node.Node{s.Node}, nil).Shortage
	assert.Contains(t, shortage.Reason, "1 cordoned")
	assert.Contains(t, shortage.Advice, "Only its operator")

	s.applyHost(t, operatorOf(s.Node, ""))
	assert.Nil(t, testClaim().Prospect([]*node.Node{s.Node}, nil).Shortage)
}

func TestALostBMCHoldsUpNeitherACordonNorAbandon(t *testing.T) {
	tenant, n := installed()
	down := step.Observed{Node: withLostBMC(n), BMC: &step.BMCCheck{Problem: "no route"}}
	want := operatorOf(n, "")
	require.Contains(t, story(core.Foresee(tenant.Goal(), down)), "refuse")
	require.False(t, want.Foresee(down).Idle())

	want.Cordoned, tenant.AbandonOnFailure = true, true
	down.Node = want.Foresee(down).Seen.Node
	assert.True(t, down.Node.BMCLost())
	assert.True(t, want.Foresee(down).Idle())
	assert.True(t, core.Foresee(tenant.Goal(), down).Idle())
}

func TestACordonHelpsAfterAnApplyHasFailedOnTheLostBMC(t *testing.T) {
	_, n := installed()
	down, want := step.Observed{Node: withLostBMC(n)}, operatorOf(n, "")
	apply := func() *step.Failure {
		outcome, failure := (&core.Reconciler{Ironic: deadBMC{core.NewModel(down)}}).Run(t.Context(), want.Goal())
		down.Node = outcome.Seen.Node
		return failure
	}
	failure := apply()
	require.NotNil(t, failure)
	assert.Contains(t, failure.Advice, "cordoned = true")

	want.Cordoned = true
	assert.Nil(t, apply())
	assert.True(t, want.Foresee(down).Idle())

	want.Access.CredentialsVersion = "2"
	assert.NotNil(t, apply(), "a new password is still tested")
}

// deadBMC is the model with a BMC that never answers.
type deadBMC struct{ *core.Model }

func (m deadBMC) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	if _, logsIn := q.(step.CheckBMC); logsIn {
		seen.BMC = &step.BMCCheck{Problem: "no route"}
		return nil
	}
	return m.Model.Answer(ctx, q, seen)
}

func TestAClaimedHostIsInspectedOnlyWhereIronicAllowsIt(t *testing.T) {
	_, running := installed()
	_, onlyReserved := reserved(released())
	for _, test := range []struct {
		n        *node.Node
		mode     spec.InspectionMode
		inspects bool
	}{{onlyReserved, spec.InspectFast, true}, {onlyReserved, spec.InspectAgent, false}, {running, spec.InspectFast, false}} {
		n := *test.n
		n.Host = new(*n.Host)
		n.Host.Hardware = &spec.Hardware{RAMMebibytes: 1}
		want := operatorOf(&n, "")
		want.Inspection, want.InspectTrigger = test.mode, "1"
		forecast := want.Foresee(step.Observed{Node: &n})
		require.Nil(t, forecast.Failure)
		after := forecast.Seen.Node
		assert.Equal(t, step.NoEffect, forecast.Effect())
		assert.Equal(t, n.InstanceUUID, after.InstanceUUID)
		assert.Equal(t, test.inspects, forecast.Seen.Inventory != nil)
		assert.Equal(t, !test.inspects, hasCondition(after.Status("").Conditions, "HardwareStale"))
	}
}

func TestAbandoningParksTheHostUnderAnyFaults(t *testing.T) {
	want, running := installed()
	kept := step.Accepted(running, step.UpdateNode{RetiredReason: new(node.KeptReason(want.ID, want.UID))})
	starts := []*node.Node{withLostBMC(running), failedRelease(t).Node, inState(running, node.DeployFailed), kept, byHand(kept, node.Undeploy)}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom(starts).Draw(t, "start")
		s := newSaboteur(t, n)
		s.watch = func(n *node.Node) { require.NotEmpty(t, n.Availability().Reason) }
		require.Nil(t, s.persist(want.AbandonGoal(n)))
		require.Equal(t, n.State, s.Node.State)
		require.True(t, s.Node.Custody() == node.Abandoned)
		require.Equal(t, claim.Unrelated, want.RelationTo(s.Node))
		require.False(t, want.CanReturnTo(s.Node))
		require.Equal(t, node.StateParked, s.Node.ProvisioningState())
		require.True(t, s.Node.Custody().InRelease(), "version 0.1.0 would take the host")
		byOperator := operatorOf(s.Node, "").Foresee(step.Observed{Node: s.Node})
		require.Nil(t, byOperator.Failure)
		if s.Node.Power == node.PowerOn && !s.Node.Maintenance {
			require.Equal(t, step.PowerOff, byOperator.Actions(), "its system may have its successor's address")
		} else {
			require.True(t, byOperator.Idle())
		}
	})
}

func TestAnAbandonedHostDoesNotBlameAClaimThatIsGone(t *testing.T) {
	n := abandoned(t)
	want := operatorOf(n, "")
	want.External = true
	assert.Contains(t, want.Foresee(step.Observed{Node: n}).Failure.Advice, "has abandoned it")
}

func TestAClaimThatStaysAfterAllEndsItsHostsParking(t *testing.T) {
	want, n := installed()
	s := newScript(step.Accepted(n, step.AddTrait{Trait: node.ReleaseFailedTrait}))
	require.Nil(t, s.apply(want))
	assert.False(t, s.Node.Custody().LeftWithData(), "erase_trigger would erase a system that is in use")
	assert.Empty(t, s.verbs)
}

func TestOnlyAFailureOfTheMachineIsAbandoned(t *testing.T) {
	want, n := installed()
	failed := &step.Failure{Kind: step.Failed}
	assert.False(t, want.Abandons(failed, n))
	want.AbandonOnFailure = true
	assert.True(t, want.Abandons(failed, n))
	assert.True(t, want.Abandons(&step.Failure{Kind: step.TimedOut}, n))
	assert.False(t, want.Abandons(&step.Failure{Kind: step.Interrupted}, n))
	assert.False(t, want.Abandons(&step.Failure{Kind: step.Unplanned}, n))
	assert.False(t, want.Abandons(failed, step.Accepted(n, step.UpdateNode{Protected: new(true)})))
	n.Host.Paused = true
	assert.False(t, want.Abandons(failed, n))
}

func TestAbandoningAReservationParksNothing(t *testing.T) {
	want, n := reserved(freeHost())
	s := newScript(n)
	require.Nil(t, s.run(want.AbandonGoal(n)))
	assert.Empty(t, s.Node.Availability().Reason)
}

func TestAFailedReleaseIsParkedUntilItsClaimOrItsOperatorActs(t *testing.T) {
	tenant, running := installed()
	stillBound := newScript(step.Accepted(running, step.AddTrait{Trait: node.ReleaseTrait(tenant.UID)}))
	require.Nil(t, stillBound.run(tenant.FailedReleaseGoal(running)))
	for name, n := range map[string]*node.Node{"torn down": failedRelease(t).Node, "still bound": stillBound.Node, "abandoned": abandoned(t)} {
		require.Equal(t, node.StateParked, n.ProvisioningState(), name)
		require.Equal(t, "parked", n.Availability().Reason, name)

		s, want := newScript(n), operatorOf(n, "")
		want.UnparkTrigger = "1"
		s.applyHost(t, want)
		assert.Empty(t, s.Node.Availability().Reason, name)
		assert.NotContains(t, s.verbs, node.Clean, name)
		assert.Less(t, s.Node.Disks(), node.DisksWiped, name)

		s = newScript(n)
		require.Nil(t, s.destroy(tenant), name)
		assert.Equal(t, n.Custody() == node.Abandoned, s.Node.Custody().LeftWithData(), name)
	}
}
