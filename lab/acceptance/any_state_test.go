package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func steps(kind string, list ...document) document { return document{kind + "_steps": list} }

var unknownStep = document{"interface": "deploy", "step": "no_such_step"}

// legal fails the test if Ironic refused any verb.
func (s *workspace) legal() {
	s.t.Helper()
	for _, write := range s.proxy.Writes() {
		assert.NotEqual(s.t, 400, write.Status, "%s %s", write.Path, write.Body)
	}
}

func TestFreeHostFromCleanFailed(t *testing.T) {
	recoverFreeHost(t, func(n node, _ *sim.Server) { n.move("clean", "clean failed", steps("clean", unknownStep)) })
}

func TestFreeHostFromInspectFailed_Long(t *testing.T) {
	recoverFreeHost(t, func(n node, server *sim.Server) {
		server.SetFaults(sim.Faults{BMCDown: true})
		n.move("inspect", "inspect failed")
		server.SetFaults(sim.Faults{})
	})
}

func TestFreeHostFromAdoptFailed(t *testing.T) {
	recoverFreeHost(t, func(n node, _ *sim.Server) {
		n.set("/deploy_interface", "ramdisk")
		n.move("adopt", "adopt failed")
	})
}

func recoverFreeHost(t *testing.T, fail func(node, *sim.Server)) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.apply(host("a", server, `ironic = { interfaces = { inspect = "redfish" } }`))
	fail(w.node("a"), server)
	s.converge()
	assert.Equal(t, "OK", s.state("host.a").text("operational_status"))

	fail(w.node("a"), server)
	s.destroy()
	assert.False(t, w.node("a").exists())
	assert.Zero(t, server.Record().Erases)
	s.legal()
}

func TestClaimedHostFromOtherStates_Long(t *testing.T) {
	t.Parallel()
	forced := func(state, target string) func(node) {
		return func(n node) {
			require.NoError(n.t, n.ForceState(n.t.Context(), n.ref, state, target, "the original cause"))
		}
	}
	for state, test := range map[string]struct {
		reach func(node)
		// apply and destroy are what each stops with, or empty if it succeeds.
		apply, destroy string
	}{
		"rescue": {reach: func(n node) { n.move("rescue", "rescue", document{"rescue_password": "open"}) }},
		"service failed": {
			reach: func(n node) { n.move("service", "service failed", steps("service", unknownStep)) }, apply: "no_such_step",
		},
		"rescue failed":   {reach: forced("rescue failed", "rescue"), apply: "The original cause"},
		"unrescue failed": {reach: forced("unrescue failed", "active"), apply: "The original cause"},
		"rescue wait":     {reach: forced("rescue wait", "rescue")},
		"service wait":    {reach: forced("service wait", "active")},
		"service hold":    {reach: forced("service hold", "active"), destroy: "has put the node on hold"},
		"deploy hold":     {reach: forced("deploy hold", "active"), destroy: "has put the node on hold"},
		"maintenance":     {reach: func(n node) { n.maintain("changing a fan") }, destroy: "changing a fan"},
	} {
		t.Run(state, func(t *testing.T) {
			w := shared(t)
			s := w.workspace()
			s.apply(fakeHost("a"), w.claim("web", after("a")))
			test.reach(w.node("a"))
			s.proxy.Reset()

			if test.apply == "" {
				s.converge()
			} else {
				assert.Contains(t, s.applyFails(), test.apply)
			}
			assert.Empty(t, s.verbs())
			if test.destroy == "" {
				s.destroy()
			} else {
				assert.Contains(t, s.destroyFails(), test.destroy)
			}
			assert.Equal(t, test.destroy != "", w.node("a").exists())
			s.legal()
		})
	}
}

func TestSomebodysMaintenanceIsReportedAndKept(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.apply(fakeHost("a"))
	w.node("a").maintain("changing a fan")

	assert.Contains(t, s.converge(fakeHost("a", `labels = { rack = "r2" }`)), "Host "+w.id("a")+" is in maintenance")
	assert.Equal(t, "maintenance", s.state("host.a").text("operational_status"))
	assert.Contains(t, s.applyFails(fakeHost("a", "online = true")), "changing a fan")
	s.converge(fakeHost("a", "detached = true"))
	s.converge(fakeHost("a"))
	assert.Contains(t, s.destroyFails(), "changing a fan")
	assert.Equal(t, "changing a fan", w.node("a").field("maintenance_reason"))
}

func TestFailedReleaseKeepsTheClaimUntilTheHostIsClean(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.workspace()
	operator.apply(host("a", server))
	tenant.apply(w.claim("web"))

	server.SetFaults(sim.Faults{BMCDown: true})
	assert.Contains(t, tenant.destroyFails(), "Unable to connect")
	assert.Equal(t, "error", w.node("a").field("provision_state"))
	operator.apply()

	server.SetFaults(sim.Faults{FailErase: true})
	assert.Contains(t, tenant.destroyFails(), "The claim stays in state until its data is erased")
	assert.Equal(t, "clean failed", w.node("a").field("provision_state"))
	assert.Contains(t, w.workspace().applyFails(w.claim("other")), "1 parked")
	assert.NotEmpty(t, server.Disks()[0].Content)

	server.SetFaults(sim.Faults{})
	tenant.destroy()
	assert.Empty(t, server.Disks()[0].Content)
	operator.refresh()
	assert.Equal(t, "True Available", operator.state("host.a").condition("Available"))
	tenant.legal()
}

func TestReleaseWaitsThroughAStateThatIsNewToIt(t *testing.T) {
	w := shared(t)
	s, node := w.workspace(), w.node("a")
	w.workspace().apply(fakeHost("a"))
	s.apply(w.claim("web"))

	undeployed := s.gateAfter(asksFor("deleted"))
	run := s.start("destroy", "-auto-approve")
	w.eventually("the request to undeploy", undeployed.reached)
	node.await("available")
	require.NoError(t, w.ForceState(t.Context(), node.ref, "polishing", "available", ""))
	s.proxy.Reset()
	undeployed.open()
	w.eventually("two polls", func() bool { return len(s.proxy.Requests()) >= 2 })
	require.Empty(t, s.proxy.Writes())

	require.NoError(t, w.ForceState(t.Context(), node.ref, "available", "", ""))
	assert.Zero(t, run.wait().code)
	assert.Zero(t, node.get().count("traits"))
}
