package rollout_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func onFalseClock(t *testing.T, property func(t *rapid.T, seed uint64)) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) { property(t, rapid.Uint64().Draw(t, "timing")) })
	})
}

// runningGroup has installed its members.
func runningGroup(t require.TestingT, seed uint64, members, budget int) *state {
	s := newFleet(seed, slices.Repeat([]string{"r1"}, members)...).state("m", members, spec.Group{Name: "g", MaxUnavailable: budget})
	require.Empty(t, applyTogether(s))
	s.watch()
	return s
}

func anyGroup(t *rapid.T, seed uint64) (s *state, budget int) {
	budget = rapid.IntRange(1, 3).Draw(t, "budget")
	s = runningGroup(t, seed, budget+rapid.IntRange(1, 3).Draw(t, "further members"), budget)
	s.parallelism = rapid.SampledFrom([]int{10, 2, 1}).Draw(t, "parallelism")
	mode := rapid.SampledFrom([]spec.ReprovisionMode{spec.ByRebuild, spec.ByCleaning}).Draw(t, "mode")
	return s.change(func(c *claim.Spec) { c.ReprovisionMode = mode }), budget
}

func anyKills(t *rapid.T, s *state) {
	for _, tenths := range rapid.SliceOfN(rapid.IntRange(1, 600), 0, 2).Draw(t, "kills") {
		s.applyAndKill(time.Duration(tenths) * 100 * time.Millisecond)
	}
}

// mend allows a second apply only where Terraform may have held back the member that must go first.
func mend(t *rapid.T, s *state) {
	failures := applyTogether(s)
	if s.parallelism < len(s.members) && len(failures) > 0 {
		failures = applyTogether(s)
	}
	require.Empty(t, failures)
	require.Empty(t, s.plan(), "a second plan")
}

func TestAChangeReachesEachMemberOnceWithinTheBudget(t *testing.T) {
	onFalseClock(t, func(t *rapid.T, seed uint64) {
		s, budget := anyGroup(t, seed)
		done := s.installs
		if rapid.Bool().Draw(t, "reboot") {
			done = s.change(func(c *claim.Spec) { c.Power.RebootTrigger = "1" }).reboots
		} else {
			s.change(toImage("http://images.example/second"))
		}
		anyKills(t, s)
		mend(t, s)
		require.LessOrEqual(t, s.mostDown, budget)
		require.Equal(t, slices.Repeat([]int{1}, len(s.members)), slices.Collect(maps.Values(done)))
	})
}

func TestABadChangeCostsNoMoreThanTheBudget(t *testing.T) {
	onFalseClock(t, func(t *rapid.T, seed uint64) {
		s, budget := anyGroup(t, seed)
		s.change(toImage(rapid.SampledFrom([]string{hangingImage, failingImage}).Draw(t, "image")))
		anyKills(t, s)
		for range 2 {
			require.Len(t, applyTogether(s), len(s.members))
		}
		touched := len(s.installs)
		require.LessOrEqual(t, touched, budget)

		reverted := rapid.Bool().Draw(t, "reverted")
		if s.change(toImage("http://images.example/corrected")); reverted {
			s.change(toImage(firstImage))
		}
		mend(t, s)
		require.LessOrEqual(t, s.mostDown, budget)
		if reverted {
			require.Len(t, s.installs, touched)
		}
	})
}

func TestTwoProcessesKeepOneBudget(t *testing.T) {
	onFalseClock(t, func(t *rapid.T, seed uint64) {
		g := spec.Group{Name: "g", MaxUnavailable: rapid.IntRange(1, 2).Draw(t, "budget")}
		f := newFleet(seed, "r1", "r1", "r1", "r1")
		states := []*state{f.state("a", 2, g), f.state("b", 2, g)}
		require.Empty(t, applyTogether(states...))
		f.watch()
		for _, s := range states {
			s.change(toImage("http://images.example/second"))
		}
		require.Empty(t, applyTogether(states...))
		require.LessOrEqual(t, f.mostDown, g.MaxUnavailable)
		require.Len(t, f.installs, 4)
	})
}

func TestMembersThatArriveTogetherSpreadEvenly(t *testing.T) {
	onFalseClock(t, func(t *rapid.T, seed uint64) {
		perRack := rapid.IntRange(1, 3).Draw(t, "members a rack")
		g := spec.Group{Name: "g", MaxUnavailable: 1, SpreadBy: rackLabel, MaxPerDomain: rapid.SampledFrom([]int{0, perRack}).Draw(t, "limit")}
		f := newFleet(seed, slices.Repeat([]string{"r1", "r2", "r3"}, perRack+rapid.IntRange(0, 2).Draw(t, "spares"))...)
		ofFirst := rapid.IntRange(0, 3*perRack).Draw(t, "members in the first state")
		states := []*state{f.state("a", ofFirst, g), f.state("b", 3*perRack-ofFirst, g)}
		for _, s := range states {
			s.change(func(c *claim.Spec) { c.Workload = spec.Workload{} })
		}
		require.Empty(t, applyTogether(states...))
		racks := map[string]int{}
		for _, n := range f.nodes {
			if n.Custody().InUse() {
				racks[n.Host.Labels[rackLabel]]++
			}
		}
		require.Equal(t, map[string]int{"r1": perRack, "r2": perRack, "r3": perRack}, racks)
	})
}
