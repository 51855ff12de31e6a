package acceptance

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

func TestClaimRebootsOnceWhereverItIsKilled(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	w.workspace().apply(host("a", server, noCleaning))
	rebooting := func(round int) string { return w.claim("web", fmt.Sprintf(`reboot_trigger = "%d"`, round)) }
	s.apply(rebooting(0))
	assert.Nil(t, s.state("host_claim.web").at("last_reboot"))
	boots := len(server.Record().Boots)

	s.proxy.Reset()
	s.converge(rebooting(-1))
	for round := range len(s.proxy.Writes()) {
		began, runs, writes := time.Now().Truncate(time.Second), make(chan running, 1), 0
		s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
			if request.Method != "GET" {
				if writes++; writes == round+1 {
					return faultproxy.AfterReply(func() { (<-runs).kill() })
				}
			}
			return faultproxy.Pass()
		})
		run := s.startApply(rebooting(round + 1))
		runs <- run
		require.NotZero(t, run.wait().code)

		s.apply()
		require.Len(t, server.Record().Boots, boots+round+2, "killed after write %d", round+1)
		last, err := time.Parse(time.RFC3339, s.state("host_claim.web").text("last_reboot"))
		require.NoError(t, err)
		assert.WithinRange(t, last, began, time.Now())
	}
	s.planIsEmpty()
}

func TestPowerHoldsOfSeveralStates(t *testing.T) {
	w := shared(t)
	tenant, fencing, repair, node := w.workspace(), w.workspace(), w.workspace(), w.node("a")
	tenant.apply(fakeHost("a"), w.claim("web", after("a")))
	fencing.converge(hold("fencing", w.id("a")))
	repair.converge(hold("repair", w.id("a")))
	assert.Equal(t, "power off", node.field("power_state"))
	assert.Contains(t, w.workspace().applyFails(hold("repair", w.id("a"))), "already has a hold with that key")
	tenant.planIsEmpty()

	node.power("power on")
	fencing.converge()
	fencing.destroy()
	tenant.converge()
	assert.Equal(t, "power off", node.field("power_state"))
	assert.Equal(t, "True PowerHeld", tenant.state("host_claim.web").condition("Synchronized"))

	repair.destroy()
	assert.Equal(t, "power on", node.field("power_state"))
	tenant.planIsEmpty()

	tenant.converge(fakeHost("a"), w.claim("web", after("a"), "online = false"))
	repair.apply()
	repair.destroy()
	assert.Equal(t, "power off", node.field("power_state"), "the claim wants it off")
}

func TestClaimDetachesAndPauses(t *testing.T) {
	w := shared(t)
	operator, tenant := w.workspace(`manager = "ops"`), w.workspace(`namespace = "`+w.namespace+`-web"`)
	pool := func(allowed bool, lines ...string) []string {
		return []string{fakeHost("a", lines...), policy("all", "host_claim_namespaces = {}", fmt.Sprintf("allows_detached_mode = %t", allowed))}
	}
	detached := func() bool { return w.node("a").field("maintenance") == "true" }
	operator.apply(pool(false)...)
	tenant.apply(w.claim("web"))
	assert.Contains(t, tenant.applyFails(w.claim("web", "detached = true")), "set allows_detached_mode = true")
	assert.False(t, detached())

	operator.apply(pool(true)...)
	tenant.converge()
	operator.planIsEmpty()
	assert.True(t, detached())

	operator.converge(pool(true, "detached = true")...)
	tenant.converge(w.claim("web"))
	assert.True(t, detached(), "the operator's own detach stays")
	tenant.converge(w.claim("web", "paused = true"))
	operator.converge(pool(true, "detached = true", "paused = true")...)
	tenant.converge(w.claim("web"))
	assert.Equal(t, "False Paused", tenant.state("host_claim.web").condition("Synchronized"), "the operator's own pause stays")

	operator.converge(pool(true)...)
	assert.False(t, detached())
	tenant.apply(w.claim("web", "detached = true"))
	tenant.destroy()
	assert.False(t, detached())
	assert.Equal(t, "available", w.node("a").field("provision_state"))
}
