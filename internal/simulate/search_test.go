//go:debug randseednop=0

package simulate

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of TestSearch, or the one that TestReplay plays; 0 picks a new one")
	histories = flag.Int("histories", 0, "how many histories TestSearch plays")
	budget    = flag.Duration("for", 0, "how long TestSearch goes on")
	keepGoing = flag.Bool("keep-going", false, "TestSearch goes on after a failure")
	only      = flag.String("only", "", "a regular expression: a search skips each seed whose scenario does not match")
	noShrink  = flag.Bool("no-shrink", false, "report a failure as it was generated")
	file      = flag.String("scenario", "", "the file that TestReplay plays")
	detail    = flag.Int("detail", int(Story), "what TestReplay prints: 1 for writes, 2 for the log too, 3 for reads too")
)

func TestMain(m *testing.M) {
	// One goroutine runs at a time anyway, and handing over between threads only costs time. The heap stays small.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(800)
	os.Exit(m.Run())
}

// TestFixedSeeds plays the same histories every time.
func TestFixedSeeds(t *testing.T) {
	count := 600
	if testing.Short() {
		count = 60
	}
	search(t, 1, count, 0)
}

// TestSearch plays histories from fresh seeds.
func TestSearch(t *testing.T) {
	if *histories == 0 && *budget == 0 {
		t.Skip("set -histories or -for")
	}
	search(t, cmp.Or(*firstSeed, 1+rand.Uint64N(1e9)), *histories, *budget)
}

// TestReplay prints the history of one seed or one file.
func TestReplay(t *testing.T) {
	if *file == "" && *firstSeed == 0 {
		t.Skip("set -scenario or -seed")
	}
	scenario := Generate(*firstSeed)
	if *file != "" {
		scenario = readScenario(t, *file)
	}
	verdict := Run(t, scenario, Options{Detail: Detail(*detail)})
	fmt.Printf("%s\n%s\n", scenario, strings.Join(verdict.Trace, "\n"))
	if verdict.Violation != nil {
		reportFailure(t, "the history", scenario, verdict.Violation)
	}
}

func readScenario(t *testing.T, path string) Scenario {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	scenario, err := Parse(string(text))
	require.NoError(t, err, path)
	return scenario
}

// search plays consecutive seeds until it has played count of them, or the time is up. Zero is no limit.
func search(t *testing.T, first uint64, count int, limit time.Duration) {
	began, played, requests := time.Now(), 0, 0
	var shrinking time.Duration
	tally := map[string]int{}
	wanted, err := regexp.Compile("(?s)" + *only)
	require.NoError(t, err)
	for ; (count == 0 || played < count) && (limit == 0 || time.Since(began)-shrinking < limit); played++ {
		seed := first + uint64(played)
		scenario := Generate(seed)
		if !wanted.MatchString(scenario.String()) {
			continue
		}
		verdict := Run(t, scenario, Options{})
		requests += verdict.Requests
		for _, exception := range verdict.Excused {
			tally["excused: "+string(exception)]++
		}
		if verdict.Violation == nil {
			continue
		}
		tally["BROKEN: "+verdict.Violation.Rule]++
		paused := time.Now()
		reportFailure(t, fmt.Sprintf("seed %d, history %d", seed, played+1), scenario, verdict.Violation)
		shrinking += time.Since(paused)
		if !*keepGoing {
			return
		}
	}
	t.Logf("%d histories from seed %d, %.0f a minute, %d requests each",
		played, first, float64(played)/(time.Since(began)-shrinking).Minutes(), requests/max(played, 1))
	for _, kind := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%6d %s", tally[kind], kind)
	}
}

// brokenWords begin each report of a failure. The test of the mutants looks for them.
const brokenWords = "breaks a promise"

func reportFailure(t *testing.T, name string, scenario Scenario, violation *Violation) {
	t.Helper()
	if !*noShrink {
		scenario = Shrink(scenario, func(shorter Scenario) bool {
			found := Run(t, shorter, Options{}).Violation
			if found == nil || found.Rule != violation.Rule {
				return false
			}
			violation = found
			return true
		})
	}
	t.Errorf("%s %s\n%s\n%s", name, brokenWords, strings.Join(strings.Fields(violation.Error()), " "), scenario)
}
