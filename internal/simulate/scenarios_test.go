package simulate

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the golden traces anew")

func eachScenario(t *testing.T, folder string, test func(t *testing.T, path string, scenario Scenario)) {
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.scenario"))
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".scenario"), func(t *testing.T) { test(t, path, readScenario(t, path)) })
	}
}

func TestCommittedScenariosKeepEveryPromise(t *testing.T) {
	eachScenario(t, "scenarios", func(t *testing.T, _ string, scenario Scenario) {
		verdict := Run(t, scenario, Options{})
		assert.Nil(t, verdict.Violation)
	})
}

func TestMainOperationsWriteWhatTheirGoldenTracesShow(t *testing.T) {
	eachScenario(t, "golden", func(t *testing.T, path string, scenario Scenario) {
		verdict := Run(t, scenario, Options{Detail: Writes, NoEnding: true})
		require.Nil(t, verdict.Violation)
		// Only the last run is traced, so that each write shows in one file.
		last := scenario.Steps[len(scenario.Steps)-1].String()
		trace := "\n" + strings.Join(verdict.Trace, "\n") + "\n"
		trace = trace[strings.LastIndex(trace, "\n"+last+"\n")+1:]
		path = strings.TrimSuffix(path, ".scenario") + ".trace"
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(trace), 0o644))
		}
		golden, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, strings.ReplaceAll(string(golden), "\r\n", "\n"), trace, "if the change is meant, run: make golden-traces")
	})
}

func TestOneSeedGivesOneTrace(t *testing.T) {
	seeds := uint64(max(*histories, 30))
	if testing.Short() {
		seeds = 10
	}
	for seed := range seeds {
		first := Run(t, Generate(seed), Options{Detail: Everything})
		second := Run(t, Generate(seed), Options{Detail: Everything})
		for i := range min(len(first.Trace), len(second.Trace)) {
			if from := max(i-5, 0); first.Trace[i] != second.Trace[i] {
				assert.Equal(t, strings.Join(first.Trace[from:i+1], "\n"), strings.Join(second.Trace[from:i+1], "\n"), "seed %d", seed)
				break
			}
		}
		assert.Equal(t, first.Requests, second.Requests, "seed %d", seed)
	}
}

func TestAScenarioSurvivesItsTextForm(t *testing.T) {
	for seed := range uint64(500) {
		scenario := Generate(seed)
		parsed, err := Parse(scenario.String())
		require.NoError(t, err)
		require.Equal(t, scenario, parsed)
	}
}

func TestParseRefusesAStepThatWouldDoNothing(t *testing.T) {
	for _, line := range []string{
		"dave apply", "alice aply", "alice set clam.a", "alice set claim.a imag=v2", "alice apply kill=w1", "alice", "site host=2",
		"person abort", "world kill-bmc", "alice apply die=3", "ops set host.h1 image=v2",
	} {
		_, err := Parse("site hosts=1\n" + line)
		assert.ErrorContains(t, err, "line 2", line)
	}
}

func TestShrinkKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	scenario, err := Parse("site hosts=3 seed=4 history=no\nalice set claim.a mode=clean\nbob apply\nalice apply die=w2 slow=r4\nworld backup")
	require.NoError(t, err)
	shrunk := Shrink(scenario, func(s Scenario) bool {
		return strings.Contains(s.String(), "claim.a") && strings.Contains(s.String(), "die=")
	})
	assert.Equal(t, "site hosts=1\nalice set claim.a\nalice apply die=w2\n", shrunk.String())
}
