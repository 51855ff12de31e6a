package core_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// operatorOf is the spec of the node's host, with a value of erase_trigger.
func operatorOf(n *node.Node, trigger string) host.Spec {
	want := testHost()
	want.UUID, want.Prior, want.EraseTrigger, want.EraseMode = nodeUUID, n.Host, trigger, spec.CleanFull
	want.KnownParked = n.Custody().LeftWithData()
	return want
}

// plannedOn has the permit of a plan that was made from the node.
func plannedOn(want host.Spec, n *node.Node) host.Spec {
	if want.Erases(want.Foresee(step.Observed{Node: n})) {
		want.Permit.Requested = want.EraseMode
	}
	return want
}

// applyHost plans, applies, and checks that a second plan is empty.
func (s *script) applyHost(t *testing.T, want host.Spec) {
	t.Helper()
	require.Nil(t, s.run(plannedOn(want, s.Node).Goal()))
	require.Empty(t, want.Foresee(step.Observed{Node: s.Node}).Steps)
}

func freeHost() *node.Node { _, n := enrolled(); return n }

func unboundByHand() *node.Node {
	_, n := installed()
	return step.Accepted(n, step.UpdateNode{InstanceUUID: new("")})
}

func TestARequestedEraseHappensOnceUnderAnyFaults(t *testing.T) {
	starts := []*node.Node{freeHost(), released(), unboundByHand(), abandoned(t), failedRelease(t).Node}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom(starts).Draw(t, "start")
		want := operatorOf(n, "1")
		want.EraseMode = rapid.SampledFrom([]spec.CleaningMode{spec.CleanFull, spec.CleanMetadata}).Draw(t, "mode")
		s, before := newSaboteur(t, n), lastErase(n)
		s.watch = func(n *node.Node) {
			if len(s.erased) == 0 {
				require.Equal(t, before, lastErase(n), "an erase is recorded before it has happened")
				require.NotEmpty(t, n.Availability().Reason, "a claim could take the host before its erase")
			}
		}
		require.Nil(t, s.persist(plannedOn(want, n).Goal()))
		require.LessOrEqual(t, len(s.erased), 1+s.blinded, "an erase that was watched to its end is not repeated")
		require.Equal(t, []spec.CleaningMode{want.EraseMode}, slices.Compact(s.erased))
		require.Equal(t, want.EraseMode, s.Node.LastErase().Mode)
		require.Len(t, s.Node.EraseNotes(), 1)
		require.Empty(t, s.Node.Availability().Reason)
		require.True(t, s.Node.CleansByItself())
		require.True(t, want.Foresee(step.Observed{Node: s.Node}).Idle())
	})
}

func TestARequestedEraseWaitsForTheClaimAndThenForAPlan(t *testing.T) {
	tenant, n := installed()
	s, want := newScript(n), operatorOf(n, "1")
	earlierPlan := plannedOn(want, n)
	s.applyHost(t, want)
	require.Empty(t, s.verbs)

	require.Nil(t, s.destroy(tenant))
	require.Nil(t, s.run(earlierPlan.Goal()), "as when one apply releases the claim and updates the host")
	assert.Empty(t, s.verbs)
	assert.Contains(t, s.Node.Availability().Reason, "erase")
	assert.Equal(t, spec.CleanMetadata, s.Node.LastErase().Mode)

	s.applyHost(t, want)
	assert.Equal(t, spec.CleanFull, s.Node.LastErase().Mode)
}

func TestAWaitingEraseSparesTheSystemOfAHostThatBecomesParked(t *testing.T) {
	_, n := installed()
	s := newScript(n)
	s.applyHost(t, operatorOf(n, "1"))
	waiting := s.Node
	for name, found := range map[string]*node.Node{"lost": nil, "unbound": step.Accepted(waiting, step.UpdateNode{InstanceUUID: new("")})} {
		s, want := newScript(found), operatorOf(waiting, "1")
		s.applyHost(t, want)
		s.applyHost(t, want)
		require.True(t, s.Node.Custody() == node.Parked, name)
		require.NotContains(t, s.verbs, node.Clean, name)

		s.applyHost(t, operatorOf(s.Node, "2"))
		assert.Contains(t, s.verbs, node.Clean, name)
	}
}

func TestAnEraseThatWasPlannedToWaitSparesAHostThatIsParkedBeforeTheApply(t *testing.T) {
	_, claimed := installed()
	s := newScript(abandoned(t))
	require.Nil(t, s.run(plannedOn(operatorOf(claimed, "1"), claimed).Goal()))
	s.applyHost(t, operatorOf(s.Node, "1"))
	assert.Empty(t, s.verbs)
	assert.True(t, s.Node.Custody().LeftWithData())
}

func TestAFormerClaimDoesNotReturnToAHalfErasedHost(t *testing.T) {
	tenant, running := installed()
	s := newScript(nil)
	s.applyHost(t, operatorOf(running, ""))
	require.True(t, tenant.CanReturnTo(s.Node))

	s.meddle = func(n *node.Node) error {
		if isErasing(n) {
			n.State, n.TargetState = node.CleanFailed, ""
		}
		return nil
	}
	require.NotNil(t, s.run(plannedOn(operatorOf(s.Node, "1"), s.Node).Goal()))
	s.applyHost(t, operatorOf(s.Node, ""))
	assert.True(t, s.Node.Custody() == node.Parked)
	assert.False(t, tenant.CanReturnTo(s.Node), "it would report its system as installed")
}

func TestAnAnnouncedEraseOfAHostHappensOrTheApplyFails(t *testing.T) {
	want := plannedOn(operatorOf(freeHost(), "1"), freeHost())
	_, claimed := installed()
	for name, found := range map[string]*node.Node{
		"claimed": claimed, "claimed, then unbound": unboundByHand(), "claimed, then abandoned": abandoned(t),
		"held":           step.Accepted(freeHost(), step.AddTrait{Trait: node.HoldTrait("fence")}),
		"in maintenance": step.Accepted(freeHost(), step.StartMaintenance{}), "missing": nil,
	} {
		s := newScript(found)
		failure := s.run(want.Goal())
		require.NotNil(t, failure, name)
		assert.Equal(t, step.Unplanned, failure.Kind, name)
		assert.NotContains(t, s.verbs, node.Clean, name)
	}
}

func TestThePermitsForRAIDAndForAnEraseAreApart(t *testing.T) {
	erase := step.SetState{Verb: node.Clean, Steps: spec.DriverSteps{Erase: spec.CleanFull}}
	raid := step.SetState{Verb: node.Clean, Steps: spec.DriverSteps{RAID: &spec.RAID{}}}
	for _, test := range []struct {
		permit step.Permit
		write  step.Write
	}{{step.AnyLoss, erase}, {step.Permit{Requested: spec.CleanMetadata}, erase}, {step.Permit{Requested: spec.CleanFull}, raid}} {
		s := newScript(freeHost())
		failure := s.run(step.Goal{NodeRef: nodeUUID, Record: step.HostRecord, Permit: test.permit, Next: func(step.Observed) step.Step {
			return step.Do("write", test.write)
		}})
		require.NotNil(t, failure)
		assert.Equal(t, step.Unplanned, failure.Kind)
		assert.Empty(t, s.verbs)
	}
}

func TestAFirstEraseTriggerIsOnlyRecorded(t *testing.T) {
	created, imported, bare := operatorOf(freeHost(), "1"), operatorOf(freeHost(), "1"), operatorOf(freeHost(), "1")
	created.UUID, created.Prior, imported.JustImported, bare.Prior = "", nil, true, nil
	withoutRecord := freeHost()
	withoutRecord.Host = nil
	for name, test := range map[string]struct {
		want  host.Spec
		found *node.Node
	}{"created": {created, nil}, "imported": {imported, freeHost()}, "imported with no record": {bare, withoutRecord}} {
		forecast := test.want.Foresee(step.Observed{Node: test.found})
		require.Nil(t, forecast.Failure, name)
		assert.False(t, forecast.Effect().Erases(), name)
		assert.Equal(t, node.EraseRequest{Trigger: "1"}, forecast.Seen.Node.Host.Erase, name)
	}
}

func TestAHandOffErasesNothingInEitherDirection(t *testing.T) {
	n := freeHost()
	n.Host.Erase.Trigger = "former"
	successor := operatorOf(n, "successor")
	successor.UUID, successor.Prior, successor.Manager, successor.TakeOverFrom = "", nil, "next", "ops"
	present := &spec.Registry{Entries: []string{spec.ManagerEntry("next")}}
	taken := successor.Foresee(step.Observed{Node: n, Registry: present})
	require.Nil(t, taken.Failure)
	require.False(t, taken.Effect().Erases())

	successor.UUID = nodeUUID
	back := core.Foresee(successor.RemovalGoal(), step.Observed{Node: taken.Seen.Node}).Seen.Node
	require.Equal(t, "ops", back.Host.Manager)
	assert.False(t, operatorOf(back, "former").Foresee(step.Observed{Node: back}).Effect().Erases())
}

func TestAnEraseWithoutEvidenceIsNotRecorded(t *testing.T) {
	for name, end := range map[string]func(*node.Node){
		"failed":          func(n *node.Node) { n.State, n.Receipts.Clean = node.CleanFailed, "2030-01-01T00:00:00Z" },
		"no agent called": func(n *node.Node) { n.State = node.Manageable },
	} {
		s := newScript(unboundByHand())
		s.meddle = func(n *node.Node) error {
			if isErasing(n) {
				end(n)
			}
			return nil
		}
		before := lastErase(s.Node)
		_, failure := (&core.Reconciler{Ironic: s}).Run(context.Background(), plannedOn(operatorOf(s.Node, "1"), s.Node).Goal())
		require.NotNil(t, failure, name)
		assert.Equal(t, step.Failed, failure.Kind, name)

		s.applyHost(t, operatorOf(s.Node, ""))
		assert.Equal(t, before, lastErase(s.Node), name)
		assert.Less(t, s.Node.Disks(), node.DisksWiped, name)
		assert.True(t, s.Node.Custody() == node.Parked, "%s: withdrawing the erase must not return the data to the pool", name)
	}
}

func TestAHostWithNoAgentRefusesAnErase(t *testing.T) {
	n := freeHost()
	n.Interfaces = spec.Settings{"deploy": "fake"}
	forecast := operatorOf(n, "1").Foresee(step.Observed{Node: n})
	require.NotNil(t, forecast.Failure)
	assert.Equal(t, step.Invalid, forecast.Failure.Kind)
	assert.Empty(t, forecast.Steps)
}

func TestLastEraseFollowsReleasesAndOutlastsAnInstall(t *testing.T) {
	tenant, n := installed()
	n.Host.Cleaning = spec.CleanFull
	s := newScript(n)
	require.Nil(t, s.destroy(tenant))
	erasure := s.Node.LastErase()
	require.Equal(t, spec.CleanFull, erasure.Mode)

	tenant, s.Node = reserved(s.Node)
	require.Nil(t, s.apply(tenant))
	assert.Equal(t, erasure, s.Node.LastErase())
}
