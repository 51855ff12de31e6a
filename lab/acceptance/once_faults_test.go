package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

// This file forces a run of the CLI into a chosen order of events. The once_ tests use it to show that work is done
// exactly once.

var autoApply = []string{"apply", "-auto-approve"}

// requestMatch picks the request at which something happens.
type requestMatch func(faultproxy.Request) bool

func anyWrite(request faultproxy.Request) bool { return request.Method != http.MethodGet }

// asksFor matches a provision or power request.
func asksFor(target string) requestMatch {
	return func(request faultproxy.Request) bool {
		return strings.Contains(request.Body, fmt.Sprintf(`"target":%q`, target))
	}
}

// atFirst gives the first matching request to decide, and passes all others. It reports whether that has happened.
func (s *workspace) atFirst(match requestMatch, decide func() faultproxy.Action) (met func() bool) {
	var done atomic.Bool
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if !match(request) || done.Swap(true) {
			return faultproxy.Pass()
		}
		return decide()
	})
	return done.Load
}

// killBefore kills a run at a request, which never reaches Ironic.
func (s *workspace) killBefore(match requestMatch, arguments ...string) {
	s.t.Helper()
	s.killAt(match, arguments, func(kill func()) faultproxy.Action { kill(); return faultproxy.DropRequest() })
}

// killAfter kills a run once Ironic has answered a request, and before the provider hears of it.
func (s *workspace) killAfter(match requestMatch, arguments ...string) {
	s.t.Helper()
	s.killAt(match, arguments, faultproxy.AfterReply)
}

func (s *workspace) killAt(match requestMatch, arguments []string, action func(kill func()) faultproxy.Action) {
	s.t.Helper()
	runs := make(chan running, 1)
	met := s.atFirst(match, func() faultproxy.Action { return action(func() { (<-runs).kill() }) })
	run := s.start(arguments...)
	runs <- run
	got := run.wait()
	require.True(s.t, met(), "the run never made the request\n%s\n%s", got.raw, describeWrites(s.proxy))
}

// gate holds up a request, or its reply, until it is opened.
type gate struct {
	reached func() bool
	opened  chan struct{}
}

func (g gate) open() { close(g.opened) }

// gateAt puts a gate before the first matching request.
func (s *workspace) gateAt(match requestMatch) gate { return s.gate(match, faultproxy.BeforeRequest) }

// gateAfter puts a gate before Ironic's reply to the first matching request.
func (s *workspace) gateAfter(match requestMatch) gate { return s.gate(match, faultproxy.AfterReply) }

func (s *workspace) gate(match requestMatch, place func(wait func()) faultproxy.Action) gate {
	var reached atomic.Bool
	opened := make(chan struct{})
	s.atFirst(match, func() faultproxy.Action {
		return place(func() {
			reached.Store(true)
			select {
			case <-opened:
			case <-s.t.Context().Done():
			}
		})
	})
	return gate{opened: opened, reached: reached.Load}
}

// applyTogether applies each workspace's configuration. None writes before all have read Ironic and decided to.
func (w *world) applyTogether(rivals ...*workspace) []result {
	w.t.Helper()
	var gates []gate
	var runs []running
	for _, s := range rivals {
		gates, runs = append(gates, s.gateAt(anyWrite)), append(runs, s.startApply())
	}
	for _, g := range gates {
		w.eventually("each apply's first write", g.reached)
	}
	for _, g := range gates {
		g.open()
	}
	return waitForAll(runs)
}

func waitForAll(runs []running) (results []result) {
	for _, run := range runs {
		results = append(results, run.wait())
	}
	return results
}

// logSteps has the provider log each step of the workspace's later runs. It returns whether one has been logged so far.
func (s *workspace) logSteps() (logged func(step string) bool) {
	path := filepath.Join(s.t.TempDir(), "steps.log")
	s.env = append(s.env, "TF_LOG_PROVIDER=INFO", "TF_LOG_PATH="+path)
	return func(step string) bool {
		log, _ := os.ReadFile(path) // the CLI may not have made it yet
		return strings.Contains(string(log), ": "+step)
	}
}

// awaitReads waits until a run has read Ironic that many more times. It has then decided anew on all but the last answer.
func (w *world) awaitReads(s *workspace, count int) {
	w.t.Helper()
	reads := func() int { return len(slices.DeleteFunc(s.proxy.Requests(), anyWrite)) }
	before := reads()
	w.eventually("the run to poll", func() bool { return reads() >= before+count })
}

// timesAccepted counts the provision or power requests for a target that Ironic has acted on.
func (s *workspace) timesAccepted(target string) int {
	return len(slices.DeleteFunc(acceptedVerbs(s.proxy), func(verb string) bool { return verb != target }))
}

// awaitRest waits until Ironic is doing nothing to the node.
func (n node) awaitRest() {
	n.t.Helper()
	n.eventually(n.ref+" to be at rest", func() bool {
		found := n.get()
		moving := found.text("target_provision_state") != "" && !strings.HasSuffix(found.text("provision_state"), "failed")
		return !moving && found.text("target_power_state") == "" && found.text("reservation") == ""
	})
}
