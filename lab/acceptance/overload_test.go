package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// stalledServer enrols a host that is not cleaned, and whose install waits until its faults are cleared.
func stalledServer(name string, server *sim.Server) string {
	server.SetFaults(sim.Faults{StallAgent: true})
	return host(name, server, `automated_cleaning_mode = "disabled"`)
}

func (w *world) claimOf(hostName string, lines ...string) string {
	return w.claim(hostName, append(lines, fmt.Sprintf("host_selector = { name = %q }", w.id(hostName)))...)
}

func (s *workspace) refusedAsOverloaded() int {
	return len(slices.DeleteFunc(s.proxy.Writes(), func(r faultproxy.Request) bool { return r.Status != http.StatusServiceUnavailable }))
}

func TestApplyOutlastsATroubledIronic_Long(t *testing.T) {
	const workers = 4
	// Later releases refuse to start with so few workers.
	base := private(t, site.Options{Release: site.Ironic29, Config: site.Config{
		"conductor": {"workers_pool_size": fmt.Sprint(workers), "max_concurrent_deploy": "1"},
		"fake":      {"inspect_delay": "3600"},
	}})

	t.Run("too many installs, then a restart", func(t *testing.T) {
		w := base.sub(t)
		server, first, second := w.server("a"), w.workspace(), w.workspace()
		w.workspace().apply(stalledServer("a", server), fakeHost("b"))
		underWay := first.startApply(w.claimOf("a"))
		w.node("a").await("wait call-back")
		refused := second.startApply(w.claimOf("b"))
		w.eventually("Ironic to refuse the second install", func() bool { return second.refusedAsOverloaded() >= 2 })

		w.StopIronic()
		require.NoError(t, w.StartIronic(t.Context()))
		server.SetFaults(sim.Faults{})
		for _, run := range []running{underWay, refused} {
			got := run.wait()
			require.Zero(t, got.code, got.raw)
		}
		assert.Equal(t, []string{"provide", "active"}, acceptedVerbs(first.proxy))
		assert.Equal(t, []string{"provide", "active", "power on"}, acceptedVerbs(second.proxy))
		assert.Len(t, server.Record().Writes, 1)
		first.planIsEmpty()
	})

	// Ironic steps into "deploying" and back for each refusal, which must neither pass for a rebuild nor use up the run.
	t.Run("a full worker pool", func(t *testing.T) {
		w := base.sub(t)
		a := coreApplierOf(w, "default")
		config := func(trigger string) sweptConfig {
			return sweptConfig{sweptHost{name: "a"}, reinstalledClaim("rebuild", trigger)}
		}
		require.NoError(t, a.apply(t.Context(), config("1"), false))
		var fillers []node
		for i := range workers {
			fillers = append(fillers, w.byHand(fmt.Sprint("filler", i), nil, nil))
			fillers[i].move("manage", "manageable")
		}
		// Ironic keeps one worker for itself and queues one job. Its own periodic tasks may take that place for good.
		refusals := 0
		w.eventually("the pool to be full", func() bool {
			fillers = slices.DeleteFunc(fillers, func(n node) bool {
				status, _ := n.request("PUT", n.path()+"/states/provision", document{"target": "inspect"})
				return status == http.StatusAccepted
			})
			if len(fillers) <= 1 {
				refusals++
			}
			return len(fillers) == 0 || refusals > 10
		})

		a.proxy().Reset()
		a.backoff.Factor = 1
		ended := make(chan error, 1)
		go func() { ended <- a.apply(t.Context(), config("2"), false) }()
		w.eventually("more refusals than a step is ever repeated", func() bool {
			return len(ended) > 0 || (&workspace{proxy: a.proxy()}).refusedAsOverloaded() > 30
		})
		// A kill in the middle of a refusal would leave the node in "deploying", which the restart takes for a failed deploy.
		betweenTries := (&workspace{t: t, proxy: a.proxy()}).gateAt(asksFor("rebuild"))
		w.eventually("the next try", func() bool { return len(ended) > 0 || betweenTries.reached() })
		w.StopIronic() // nothing else ends the inspections
		require.NoError(t, w.StartIronic(t.Context()))
		betweenTries.open()
		require.NoError(t, <-ended)
		assert.Equal(t, []string{"rebuild"}, acceptedVerbs(a.proxy()))
		assert.NoError(t, a.idle(config("2")))
	})
}

func TestApplyOutlastsAnOutage_Long(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	var down time.Time
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		switch {
		case down.IsZero() && strings.Contains(request.Body, `"target":"active"`):
			down = time.Now()
			return faultproxy.DropReply()
		case !down.IsZero() && time.Since(down) < 10*time.Second:
			return faultproxy.DropRequest()
		case !down.IsZero() && time.Since(down) < 20*time.Second:
			return faultproxy.Answer(http.StatusBadGateway, "<html>Bad Gateway</html>")
		}
		return faultproxy.Pass()
	})
	s.converge(fakeHost("a"), w.claim("web", after("a")))
	assert.Equal(t, []string{"manage", "provide", "active", "power on"}, acceptedVerbs(s.proxy))
}

func TestMaxConcurrentOperations_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace("max_concurrent_operations = 1")
	w.workspace().apply(stalledServer("a", server), fakeHost("b"), fakeHost("c"))
	killed := s.startApply(w.claimOf("a"))
	w.node("a").await("wait call-back")
	killed.kill()
	killed.wait()

	// The install that the killed apply began counts too. The others start only once this apply is waiting for it.
	s.proxy.Reset()
	resumed, path := make(chan struct{}), "/v1/nodes/"+w.node("a").field("uuid")
	polls := 0
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if request.Path == path {
			if polls++; polls == 2 {
				close(resumed)
			}
		} else if request.Method == http.MethodPatch {
			return faultproxy.AfterReply(func() { <-resumed })
		}
		return faultproxy.Pass()
	})
	run := s.startApply(w.claimOf("a"), w.claimOf("b"), w.claimOf("c"))
	w.eventually("both other claims to be ready to clean", func() bool { return len(acceptedWrites(s.proxy)) >= 4 })
	w.awaitReads(s, 4)
	assert.Empty(t, acceptedVerbs(s.proxy))

	server.SetFaults(sim.Faults{})
	got := run.wait()
	require.Zero(t, got.code, got.raw)
	assert.Equal(t, []string{"provide", "active", "power on", "provide", "active", "power on"}, acceptedVerbs(s.proxy), "one after the other")
}
