package simulate

import (
	"context"
	"math/rand"
	"testing"
	"testing/synctest"
	"time"
)

// Options say how Run plays a scenario.
type Options struct {
	Detail Detail
	// NoEnding stops after the last step, without the test that applying converges.
	NoEnding bool
}

// Run plays a scenario on the model, checks the promises, and then lets the history converge. The same scenario gives
// the same history, provided that the test binary has the setting "//go:debug randseednop=0". Run seeds the process's
// source of jitter, so two that run at once are not repeatable.
func Run(t *testing.T, scenario Scenario, options Options) (verdict Verdict) {
	t.Helper()
	inBubble(t, scenario, func(ctx context.Context, site *model) {
		var notes *trace
		if options.Detail != NoTrace {
			notes = &trace{detail: options.Detail, model: site, began: time.Now()}
		}
		j := newJudge(site, notes)
		p := newPlayer(site, scenario, j)
		p.trace, p.simulated = notes, true
		_ = p.play(ctx, scenario) // only a real site fails a step
		if !j.stopped() && !options.NoEnding {
			(&ending{player: p, judge: j, model: site}).converge(ctx)
			p.background.Wait()
		}
		if verdict = j.verdict; notes != nil {
			verdict.Trace = notes.lines
		}
	})
	return verdict
}

// Outcomes is Play on the model.
func Outcomes(t *testing.T, scenario Scenario) (outcomes []string) {
	t.Helper()
	inBubble(t, scenario, func(ctx context.Context, site *model) {
		p := newPlayer(site, scenario, newJudge(site, nil)) // the judge is what makes the systems write their data
		p.reports = true
		_ = p.play(ctx, scenario) // only a real site fails a step
		outcomes = p.outcomes
	})
	return outcomes
}

func inBubble(t *testing.T, scenario Scenario, play func(context.Context, *model)) {
	t.Helper()
	rand.Seed(int64(scenario.Site.number("seed", 0))) //nolint:staticcheck // the jitter of the provider's backoff comes from this source
	synctest.Test(t, func(t *testing.T) { play(t.Context(), newModel(scenario)) })
}
