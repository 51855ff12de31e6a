package acceptance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

// soakActor is one state, and what it was told and has done in this round.
type soakActor struct {
	*workspace
	// name is both its namespace and its manager.
	name string
	// random is its own, so that another's number of requests does not change its faults.
	random *rand.Rand

	journal   []string
	succeeded bool
	// planned is what its last plan announced. permitted is what its plans have since the servers were last checked,
	// and owed what those plans did whose apply succeeded.
	planned, permitted, owed []announcement
	// checkedWrites counts the writes that were made before that check.
	checkedWrites int
}

// announcement is a plan's warning that data may be lost.
type announcement struct {
	// host is empty where the plan cannot know which host a new claim takes.
	host string
	// rootDiskOnly permits an image to be written, and no cleaning.
	rootDiskOnly bool
	// certain is unset where the loss depends on what apply finds.
	certain bool
}

var (
	certainLoss   = regexp.MustCompile(`will (erase the root disk of|(fully erase|wipe the metadata of) all disks of|release host \S+ and (erase|wipe))`)
	lossOfOneDisk = regexp.MustCompile(`erase the root disk`)
	namedHost     = regexp.MustCompile(`host \S+/(h\d)`)
)

func (s *soak) newActor(name string) *soakActor {
	// A kill after a create's last write loses the state of a finished object.
	state := s.workspace(fmt.Sprintf("namespace = %q", name), fmt.Sprintf("manager = %q", name), "adopt_existing = true")
	return &soakActor{workspace: state, name: name, random: rand.New(rand.NewPCG(s.random.Uint64(), 0))}
}

func (a *soakActor) beginRound() {
	a.proxy.Reset()
	a.journal, a.owed, a.checkedWrites = nil, nil, 0
}

func (a *soakActor) note(format string, arguments ...any) {
	a.journal = append(a.journal, fmt.Sprintf(format, arguments...))
}

func (a *soakActor) notePlan(plan result) {
	a.note("plan: exit code %d", plan.code)
	a.planned = nil
	for line := range strings.Lines(plan.raw) {
		var event struct {
			Diagnostic struct{ Summary, Detail string }
		}
		if json.Unmarshal([]byte(line), &event) != nil || event.Diagnostic.Summary == "" {
			continue
		}
		summary := event.Diagnostic.Summary
		a.note("  %s. %s", summary, event.Diagnostic.Detail)
		if strings.Contains(summary, "erase") || strings.Contains(summary, "wipe") {
			said := announcement{rootDiskOnly: lossOfOneDisk.MatchString(summary), certain: certainLoss.MatchString(summary)}
			if host := namedHost.FindStringSubmatch(summary); host != nil {
				said.host = host[1]
			}
			a.planned = append(a.planned, said)
		}
	}
	a.permitted = append(a.permitted, a.planned...)
}

func (a *soakActor) noteApply(apply result) {
	a.proxy.SetRule(nil)
	_, failure, _ := strings.Cut(apply.text, "Error:")
	a.note("apply: exit code %d after %d writes of the round. %s", apply.code, len(a.proxy.Writes()), failure)
	if a.succeeded = apply.code == 0; a.succeeded {
		a.owed = append(a.owed, a.planned...)
	}
}

func (a *soakActor) startSavedPlan(withFaults bool) running {
	runs := make(chan running, 1)
	if withFaults {
		a.proxy.SetRule(randomFaults(rand.New(rand.NewPCG(a.random.Uint64(), 0)), func() { (<-runs).kill() }))
	}
	run := a.start("apply", "saved.plan")
	runs <- run
	return run
}

// randomFaults breaks one write in four and one read in thirty, and kills about half of the runs.
func randomFaults(random *rand.Rand, kill func()) func(faultproxy.Request) faultproxy.Action {
	// How often a run polls depends on the machine, so reads must not use up the numbers of writes.
	forReads := rand.New(rand.NewPCG(random.Uint64(), 0))
	fatalWrite, writes := 1+random.IntN(10), 0
	return func(request faultproxy.Request) faultproxy.Action {
		faults := []faultproxy.Action{faultproxy.DropRequest(), faultproxy.DropReply(), faultproxy.Answer(http.StatusServiceUnavailable, "")}
		if request.Method == http.MethodGet {
			if forReads.IntN(30) == 0 {
				return faults[forReads.IntN(len(faults))]
			}
			return faultproxy.Pass()
		}
		if request.Method == http.MethodPatch {
			faults = append(faults, faultproxy.Withhold(), faultproxy.Withhold())
		}
		switch writes++; {
		case writes == fatalWrite && random.IntN(2) == 0:
			return faultproxy.AfterReply(kill)
		case writes == fatalWrite:
			kill()
			return faultproxy.DropRequest()
		case random.IntN(4) == 0:
			return faults[random.IntN(len(faults))]
		}
		return faultproxy.Pass()
	}
}
