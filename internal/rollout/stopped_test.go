package rollout_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// withHungMember stops a rollout of four members at a clean reinstall, which erases that member's record.
func withHungMember(t *testing.T, test func(t *testing.T, s *state, hung, healthy *claim.Spec)) {
	synctest.Test(t, func(t *testing.T) {
		s := runningGroup(t, 1, 4, 1).change(func(c *claim.Spec) { c.ReprovisionMode = spec.ByCleaning })
		require.Len(t, applyTogether(s.change(toImage(hangingImage))), 4)
		hung := slices.IndexFunc(s.members, func(c *claim.Spec) bool { return !s.serves(c.HostUUID) })
		test(t, s, s.members[hung], s.members[(hung+1)%4])
	})
}

func TestAHungMemberIsMendedWhileAnotherIsDown(t *testing.T) {
	withHungMember(t, func(t *testing.T, s *state, hung, other *claim.Spec) {
		s.answersAt[other.HostUUID] = time.Now().Add(time.Hour)
		assert.Empty(t, applyTogether(s.change(toImage(firstImage))))
		assert.True(t, s.serves(hung.HostUUID))
	})
}

func TestRebootingAHungMemberDoesNotRestartTheRollout(t *testing.T) {
	withHungMember(t, func(t *testing.T, s *state, hung, _ *claim.Spec) {
		reboot := host.RebootRequest{Found: s.nodes[hung.HostUUID], Claim: hung.ID, Manager: hung.Manager, Mode: spec.Soft}
		_, failure := s.process().Run(t.Context(), reboot.Goal())
		require.NotNil(t, failure)
		assert.Equal(t, "become ready", failure.Step)
		assert.Len(t, applyTogether(s), 4)
		assert.Len(t, s.installs, 1)
	})
}

func TestRenamingTheGroupDoesNotRestartTheRollout(t *testing.T) {
	withHungMember(t, func(t *testing.T, s *state, _, healthy *claim.Spec) {
		s.members = []*claim.Spec{healthy}
		healthy.Rollout.Group.Name = "h"
		failures := applyTogether(s)
		require.Len(t, failures, 1)
		assert.Equal(t, "change its group", failures[0].Step)

		assert.Empty(t, applyTogether(s.change(toImage(firstImage))))
		assert.Len(t, s.installs, 1)
	})
}

func TestAPausedMemberDoesNotSeemToLeaveItsGroup(t *testing.T) {
	withHungMember(t, func(t *testing.T, s *state, hung, healthy *claim.Spec) {
		s.members, hung.Paused = []*claim.Spec{hung}, true
		require.Empty(t, applyTogether(s))
		hung.Rollout.Group = spec.Group{}
		assert.Len(t, applyTogether(s), 1)

		s.members = []*claim.Spec{healthy}
		failures := applyTogether(s)
		require.Len(t, failures, 1)
		assert.Contains(t, failures[0].Reason, "paused")
	})
}
