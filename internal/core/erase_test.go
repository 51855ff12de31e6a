package core_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func isErasing(n *node.Node) bool {
	return n.State == node.Cleaning && n.TargetState == node.Manageable
}

func released() *node.Node {
	want, n := installed()
	return want.ForeseeRelease(n).Seen.Node
}

func TestAnAbortedEraseIsNoProof(t *testing.T) {
	for name, recovery := range map[string][]node.Verb{"left failed": nil, "recovered by hand": {node.Manage, node.Provide}} {
		t.Run(name, func(t *testing.T) {
			want, n := installed()
			s := newScript(n)
			s.meddle = func(n *node.Node) error {
				if isErasing(n) {
					n.State, n.TargetState, n.Receipts.Clean = node.CleanFailed, "", "2030-01-01T00:00:00Z"
				}
				return nil
			}
			require.NotNil(t, s.destroy(want))
			s.meddle, s.Node = nil, byHand(s.Node, recovery...)
			require.Nil(t, s.destroy(want))
			assert.Contains(t, s.verbs, node.Clean)
		})
	}
}

func TestAReleaseFailsIfAnotherToolTakesTheHostBeforeItsErase(t *testing.T) {
	want, n := installed()
	s := newScript(n)
	s.refuse, s.meddle = systemMember, func(n *node.Node) error {
		if n.State == node.Deleting {
			*n = *step.Finished(n)
			n.InstanceUUID, n.State = "another tool's", node.Active
		}
		return nil
	}
	failure := s.destroy(want)
	require.NotNil(t, failure)
	assert.Contains(t, failure.Reason, "has taken the host")
}

func TestAReleaseThatCannotEraseAsPlannedAsksForANewPlan(t *testing.T) {
	want, n := installed()
	want.Manager, want.Permit = n.Host.Manager, want.ReleasePermit(n)
	detached := *n
	detached.Host = new(*n.Host)
	detached.Host.Detached = true
	for _, found := range []*node.Node{&detached, byHand(n, node.Undeploy)} {
		s := newScript(found)
		failure := s.run(want.ReleaseGoal())
		require.NotNil(t, failure)
		assert.Equal(t, step.Unplanned, failure.Kind)
		assert.Nil(t, s.destroy(want))
	}
}

func TestAKilledEraseIsFinishedWhereCleaningCannotBeSuspended(t *testing.T) {
	want, n := installed()
	want.Workload = spec.Workload{}
	s := newScript(n)
	s.refuse, s.meddle = systemMember, func(n *node.Node) error {
		if isErasing(n) {
			*n = *step.Finished(n)
			return errors.New("killed")
		}
		return nil
	}
	require.NotNil(t, s.apply(want))
	s.meddle = nil
	assert.Nil(t, s.apply(want))
	assert.Equal(t, []node.Verb{node.Clean, node.Provide}, s.verbs, "with no history, a run that did not see the end erases again")
	assert.Equal(t, node.DisksWiped, s.Node.Disks())
}

func TestAPlanForTheRootDiskErasesNoOther(t *testing.T) {
	want, n := reserved(released())
	require.Equal(t, step.ErasesRootDisk, want.Foresee(n).Effect())
	want.Permit = want.UpdatePermit(n)
	s := newScript(byHand(n, node.Deploy))
	require.NotNil(t, s.run(want.Goal()))
	assert.Empty(t, s.verbs)
}

func TestCredentialsThatMaySetNoTraitsInstallAndReinstall(t *testing.T) {
	_, fresh := enrolled()
	for _, free := range []*node.Node{fresh, released()} {
		want, n := reserved(free)
		s := newScript(n)
		s.refuse = projectMember
		require.Nil(t, s.apply(want))
		want.Workload, want.ReprovisionMode = testImage("2"), spec.ByCleaning
		require.Nil(t, s.apply(want))
		assert.Subset(t, s.verbs, []node.Verb{node.Undeploy, node.Clean, node.Deploy})
	}
}

func TestARebuildFollowsAHintOnlyToANewDisk(t *testing.T) {
	for hinted, written := range map[string]string{"DATA": "ROOT", "NEW": "NEW"} {
		_, n := enrolled()
		n.Host.Hardware = &spec.Hardware{Storage: []spec.Disk{
			{Name: "/dev/sda", SizeBytes: 100 << 30, SerialNumber: "ROOT"}, {Name: "/dev/sdb", SizeBytes: 900 << 30, SerialNumber: "DATA"},
		}}
		want, n := reserved(n)
		s := newScript(n)
		require.Nil(t, s.apply(want))
		want.Workload, want.RootDeviceHints = testImage("2"), spec.Hints{SerialNumber: hinted}
		require.Nil(t, s.apply(want))
		assert.Equal(t, spec.Hints{SerialNumber: written}.RootDevice(), s.Node.Installed().RootDevice)
	}
}
