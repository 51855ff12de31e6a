package core_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// After a kill, the next run may be for something else: a destroy that is given up, or a change that is put back.
func TestRescueConvergesAfterKilledRunsOfAnyKind(t *testing.T) {
	_, healthy := installed()
	healthy.Interfaces = newPatient().seen.Node.Interfaces
	rapid.Check(t, func(r *rapid.T) {
		p := &patient{seen: step.Observed{Node: healthy, Drive: &step.Drive{Medium: step.NoMedium}}, device: step.BootFromDisk}
		kind, wantedMedium := rapid.SampledFrom(rescueKinds).Draw(r, "kind"), ""
		if rapid.Bool().Draw(r, "data image") {
			image := testDataImage("plain")
			image.Reboot, wantedMedium = rapid.Bool().Draw(r, "reboot"), image.URL
			p.reach(t, image.Goal())
		}
		first := p.rescued(t, kind)
		second := first
		if second.PasswordVersion = "2"; kind == node.RescueByISO {
			second.ISOURL, second.PasswordVersion = rescueISO+"2", ""
		}
		goals := []step.Goal{first.Goal(), second.Goal(), first.EndGoal()}
		for range rapid.IntRange(1, 3).Draw(r, "kills") {
			forecast := core.Foresee(goals[rapid.IntRange(0, 2).Draw(r, "goal")], p.seen)
			require.Nil(r, forecast.Failure)
			p.take(forecast.Steps[:rapid.IntRange(0, len(forecast.Steps)).Draw(r, "writes")])
			r.Log(p.seen.Node.Rescue, p.medium, p.device, p.boots, p.seen.Node.Power)
		}
		finish := func(goal step.Goal) string {
			forecast := core.Foresee(goal, p.seen)
			require.Nil(r, forecast.Failure)
			p.take(forecast.Steps)
			require.True(r, core.Foresee(goal, p.seen).Idle())
			require.Equal(r, node.PowerOn, p.seen.Node.Power)
			return append([]string{rescueSystem(kind)}, p.boots...)[len(p.boots)]
		}
		if p.seen.Node.Rescue != nil && rapid.Bool().Draw(r, "stays") {
			require.Equal(r, rescueSystem(kind), finish(first.Goal()))
		}
		require.Equal(r, "disk", finish(first.EndGoal()))
		require.Equal(r, step.BootFromDisk, p.device)
		require.Equal(r, wantedMedium, p.medium)
		require.False(r, p.seen.Node.InRescue())
	})
}
