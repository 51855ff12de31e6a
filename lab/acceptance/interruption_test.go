package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func TestCtrlCDuringInspectionThenDestroy(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	server.SetFaults(sim.Faults{StallAgent: true})
	run := s.startApply(host("a", server, `inspection_mode = "agent"`))
	w.node("a").await("inspect wait")
	run.interrupt()
	assert.Contains(t, run.wait().text, "Host "+w.id("a")+" was interrupted")
	assert.Equal(t, "inspecting", s.state("host.a").text("provisioning_state"))
	assert.False(t, s.tainted("host.a"))
	assert.Contains(t, s.plan(), "baremetal_host.a will be updated in-place")

	s.proxy.Reset()
	s.destroy()
	assert.Equal(t, []string{"abort", "manage"}, s.verbs()[:2])
	assert.False(t, w.node("a").exists())
}

func TestHostCreateThatRunsOutOfTimeIsResumed_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	server.SetFaults(sim.Faults{StallAgent: true})
	run := s.startApply(host("a", server, `inspection_mode = "agent"`))
	w.node("a").await("inspect wait")
	run.kill()
	run.wait()

	output := s.applyFails(host("a", server, `inspection_mode = "agent"`, `timeouts = { create = "10s" }`))
	assert.Contains(t, output, "Host "+w.id("a")+" ran out of time")
	assert.Contains(t, output, "Apply again to continue")
	assert.Nil(t, s.instance("host.a"))
	assert.Contains(t, w.workspace(`manager = "other"`).applyFails(host("a", server)), `It belongs to manager "default"`)

	server.SetFaults(sim.Faults{})
	s.converge(host("a", server, `inspection_mode = "agent"`))
	assert.Len(t, server.Record().Boots, 1)
	assert.Equal(t, 2, s.state("host.a").count("hardware.storage"))
}

func TestInstallSurvivesCtrlCAndAnOutage_Long(t *testing.T) {
	t.Parallel()
	for name, cutShort := range map[string]func(*world, *workspace, running){
		"Ctrl-C": func(w *world, s *workspace, run running) {
			run.interrupt()
			assert.Contains(w.t, run.wait().text, "was interrupted")
			assert.False(w.t, s.tainted("host_claim.web"))
			assert.Equal(w.t, w.id("a"), s.state("host_claim.web").text("host"))
		},
		"outage": func(w *world, s *workspace, run running) {
			run.kill()
			run.wait()
			down := false
			s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
				if down {
					return faultproxy.DropRequest()
				}
				down = request.Query.Has("instance_uuid")
				return faultproxy.Pass()
			})
			assert.Contains(w.t, s.applyFails(w.claim("web", `timeouts = { create = "10s" }`)), "the next apply resumes it")
			assert.Nil(w.t, s.instance("host_claim.web"))
			s.proxy.SetRule(nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := shared(t)
			server, s := w.server("a"), w.workspace()
			w.workspace().apply(host("a", server, `automated_cleaning_mode = "disabled"`))
			server.SetFaults(sim.Faults{StallAgent: true})
			run := s.startApply(w.claim("web"))
			w.node("a").await("wait call-back")
			cutShort(w, s, run)

			server.SetFaults(sim.Faults{})
			w.node("a").await("active")
			s.converge(w.claim("web"))
			assert.Equal(t, []string{"provide", "active"}, s.verbs())
			assert.Len(t, server.Record().Writes, 1)
		})
	}
}

func TestAdoptExisting(t *testing.T) {
	w := shared(t)
	config := []string{fakeHost("a", `labels = { rack = "r1" }`), w.claim("web", after("a"))}
	lost := w.workspace()
	lost.apply(config...)

	assert.Contains(t, w.workspace().applyFails(w.claim("web")), "import { to = baremetal_host_claim.web")
	assert.Contains(t, w.workspace("adopt_existing = true").applyFails(fakeHost("a")), "adopt_existing does not apply")
	s := w.workspace("adopt_existing = true")
	s.converge(config...)
	assert.Empty(t, s.verbs())
	assert.Equal(t, lost.state("host_claim.web").text("install_id"), s.state("host_claim.web").text("install_id"))

	lost.expect(0, "destroy", "-auto-approve", "-target=baremetal_host_claim.web")
	assert.Equal(t, "active", w.node("a").field("provision_state"), "a claim with a stale uid only forgets")
}
