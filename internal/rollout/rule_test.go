package rollout_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// inGroupOfThree runs a test on three running members with a budget of one.
func inGroupOfThree(t *testing.T, test func(s *state)) {
	synctest.Test(t, func(t *testing.T) { test(runningGroup(t, 1, 3, 1)) })
}

func online(on bool) func(*claim.Spec) { return func(c *claim.Spec) { c.Power.Online = &on } }

func TestMembersThatWereNeverSeenReadyStillTakeTurns(t *testing.T) {
	for image, installs := range map[string]int{hangingImage: 1, "http://images.example/second": 3} {
		inGroupOfThree(t, func(s *state) {
			for _, n := range s.nodes {
				n.Traits = append(n.Traits, node.TurnTrait("g"), node.UnprovenTrait)
			}
			failures := applyTogether(s.change(toImage(image)))
			assert.Equal(t, image == hangingImage, len(failures) > 0, failures)
			assert.Len(t, s.installs, installs)
			assert.Equal(t, 1, s.mostDown)
		})
	}
}

func TestTheSameBadChangeStaysStoppedAmongMembersThatWereNeverSeenReady(t *testing.T) {
	inGroupOfThree(t, func(s *state) {
		for uuid, n := range s.nodes {
			n.Traits = append(n.Traits, node.TurnTrait("g"), node.UnprovenTrait)
			s.answersAt[uuid] = time.Now().Add(240 * time.Hour) // the route to them is cut
		}
		s.change(toImage(hangingImage))
		for range 3 {
			assert.NotEmpty(t, applyTogether(s))
			assert.Len(t, s.installs, 1)
		}
	})
}

func TestMembersThatWaitForEachOtherGiveUp(t *testing.T) {
	inGroupOfThree(t, func(s *state) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
		defer cancel()
		var reboots []step.Goal
		for _, n := range s.nodes {
			n.Traits = append(n.Traits, node.TurnTrait("g"), node.UnprovenTrait)
			reboots = append(reboots, host.RebootRequest{Found: n, Claim: n.Claim.ID, Manager: n.Claim.Manager, Mode: spec.Soft}.Goal())
		}
		process := s.process()
		var runs sync.WaitGroup
		for _, reboot := range reboots {
			runs.Go(func() {
				if _, failure := process.Run(ctx, reboot); assert.NotNil(t, failure) {
					assert.Equal(t, step.Refused, failure.Kind, failure)
				}
			})
		}
		runs.Wait()
		assert.Empty(t, s.reboots)
	})
}

func TestPoweringOnTakesNoTurn(t *testing.T) {
	inGroupOfThree(t, func(s *state) {
		require.Empty(t, applyTogether(s.change(online(false))))
		s.quorum = 2
		assert.Empty(t, applyTogether(s.change(online(true))))
	})
}

func TestFirstInstallsTakeNoTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFleet(1, "r1", "r1", "r1").state("m", 3, spec.Group{Name: "g", MaxUnavailable: 1})
		s.quorum = 3
		assert.Empty(t, applyTogether(s.change(func(c *claim.Spec) { c.Rollout.Ready.Timeout = time.Minute })))
	})
}

func TestAMemberThatIsMeantToBeOffUsesNoneOfTheBudget(t *testing.T) {
	inGroupOfThree(t, func(s *state) {
		online(false)(s.members[0])
		require.Empty(t, applyTogether(s))
		s.members = s.members[1:]
		assert.Empty(t, applyTogether(s.change(toImage("http://images.example/second"))))
	})
}

func TestAMemberThatIronicHasLostCountsInEveryState(t *testing.T) {
	inGroupOfThree(t, func(s *state) {
		lost := s.nodes[s.members[0].HostUUID]
		lost.Host.LastSeen, lost.Host.Parked = lost.HostWitness(), node.ParkedAfterLoss
		lost.Claim, lost.InstanceUUID, lost.State, s.members = nil, "", node.Manageable, s.members[1:]
		failures := applyTogether(s.change(toImage("http://images.example/second")))
		require.Len(t, failures, 2)
		assert.Contains(t, failures[0].Reason, "member infra/m0 on host infra/"+lost.UUID+" has not taken its host back")
		assert.Empty(t, s.installs)
	})
}

func TestARebootWithNoPowerOffCountsOnlyOnceTheSystemWasSeenDown(t *testing.T) {
	inGroupOfThree(t, func(s *state) {
		for _, n := range s.nodes {
			n.DisablePowerOff = true
		}
		s.shutdown = 30 * time.Second
		assert.Empty(t, applyTogether(s.change(func(c *claim.Spec) { c.Power.RebootTrigger, c.Rollout.Ready.Timeout = "1", time.Minute })))
		assert.Len(t, s.reboots, 3)
		assert.Equal(t, 1, s.mostDown)
	})
}
