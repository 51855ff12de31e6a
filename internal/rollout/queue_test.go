package rollout_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func TestTheWholeBudgetIsUsedAndTheQueueCountsAgainstNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := runningGroup(t, 1, 12, 3)
		s.limit = 50 * time.Second
		began := time.Now()
		assert.Empty(t, applyTogether(s.change(toImage("http://images.example/second"))))
		assert.Equal(t, 3, s.mostDown)
		assert.Greater(t, time.Since(began), s.limit, "on the false clock")
	})
}

func TestAMemberThatIsDownUsesUpTheBudget(t *testing.T) {
	for reason, breakIt := range map[string]func(*state, *node.Node){
		"is off":                            func(_ *state, n *node.Node) { n.Power = node.PowerOff },
		"is in rescue":                      func(_ *state, n *node.Node) { n.State = node.Rescue },
		"is not ready (connection refused)": func(s *state, n *node.Node) { s.answersAt[n.UUID] = time.Now().Add(24 * time.Hour) },
	} {
		t.Run(reason, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := runningGroup(t, 1, 3, 1)
				broken := s.members[0]
				breakIt(s, s.nodes[broken.HostUUID])
				s.members = s.members[1:]
				failures := applyTogether(s.change(func(c *claim.Spec) { c.Power.RebootTrigger = "1" }))
				require.Len(t, failures, 2)
				assert.Contains(t, failures[0].Reason, "member infra/m0 on host infra/"+broken.HostUUID+" "+reason)
				assert.Empty(t, s.reboots)

				assert.Empty(t, applyTogether(s.change(func(c *claim.Spec) { c.Rollout.Group.MaxUnavailable = 2 })))
				assert.Len(t, s.reboots, 2)
			})
		})
	}
}

func TestAProbeThatFailsForEverybodyReinstallsOnlyTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := runningGroup(t, 1, 4, 1)
		for uuid := range s.nodes {
			s.answersAt[uuid] = time.Now().Add(24 * time.Hour)
		}
		assert.Len(t, applyTogether(s.change(toImage(hangingImage))), 4)
		assert.Len(t, s.installs, 1)
	})
}

func TestAWrongCheckTouchesNoMachineAndStopsNoLaterRollout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := runningGroup(t, 1, 2, 1)
		for _, failure := range applyTogether(s.change(func(c *claim.Spec) { c.Rollout.Ready.TCP += "-typo" })) {
			assert.Equal(t, "become ready", failure.Step)
			assert.NotEqual(t, step.TimedOut, failure.Kind)
		}
		assert.Len(t, s.plan(), 2)
		assert.Empty(t, s.change(func(c *claim.Spec) { c.Rollout.Ready.TCP = c.ID.Name }).plan())
		assert.Zero(t, s.mostDown)
	})
}

func TestAStaleLockDoesNotHoldTheGroupForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := runningGroup(t, 1, 2, 1)
		stuck := s.nodes[s.members[0].HostUUID]
		stuck.Locked, stuck.Power, s.members = true, node.PowerOff, s.members[1:]
		assert.Len(t, applyTogether(s.change(toImage("http://images.example/second"))), 1)
		assert.Empty(t, s.installs)
	})
}
