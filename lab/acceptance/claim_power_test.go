package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func TestClaimRebootsOnceWhereverItIsKilled_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	w.workspace().apply(host("a", server, noCleaning))
	rebooting := func(round int) string { return w.claim("web", fmt.Sprintf(`reboot_trigger = "%d"`, round)) }
	s.apply(rebooting(0))
	assert.Nil(t, s.state("host_claim.web").at("last_reboot"))
	boots := len(server.Record().Boots)

	s.proxy.Reset()
	s.converge(rebooting(-1))
	// A lock on the node or the database may refuse any write, so only the accepted ones count.
	for round := range len(acceptedWrites(s.proxy)) {
		began := time.Now().Truncate(time.Second)
		s.proxy.Reset()
		s.configure(rebooting(round+1)).killAfter(func(request faultproxy.Request) bool {
			return anyWrite(request) && len(acceptedWrites(s.proxy)) == round
		}, autoApply...)

		s.apply()
		require.Len(t, server.Record().Boots, boots+round+2, "killed after write %d", round+1)
		last, err := time.Parse(time.RFC3339, s.state("host_claim.web").text("last_reboot"))
		require.NoError(t, err)
		assert.WithinRange(t, last, began, time.Now())
	}
	s.planIsEmpty()

	server.SetFaults(sim.Faults{BMCDown: true})
	shown := s.applyFails(rebooting(-2))
	assert.Contains(t, shown, "failed to power off")
	shown += s.readFile("terraform.tfstate") + s.privateState("host_claim.web")
	port := server.RedfishURL()[strings.LastIndex(server.RedfishURL(), ":")+1:]
	assert.NotRegexp(t, `\b`+port+`\b`, shown, "a claim shows no BMC details")
}

func TestAKilledHoldIsResumed_Long(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	w.workspace().apply(fakeHost("a", "online = true"))
	s.configure(hold("fence", w.id("a"))).killAfter(asksFor("soft power off"), autoApply...)

	s.converge()
	assert.Equal(t, []any{"CUSTOM_BAREMETAL_HOLD_FENCE"}, w.node("a").get().at("traits"))
}

func TestAClaimsOwnFlagsComeLast_Long(t *testing.T) {
	w := shared(t)
	s, node := w.workspace(), w.node("a")
	w.workspace().apply(fakeHost("a"))
	s.converge(w.claim("web", "paused = true", "detached = true", "protected = true"))
	found := node.get()
	assert.Equal(t, []string{"active", "true", "true"}, []string{found.text("provision_state"), found.text("maintenance"), found.text("protected")})

	s.apply(w.claim("web"))
	s.converge(w.claim("web", "paused = true", "online = false"))
	assert.Equal(t, "power off", node.field("power_state"))

	node.move("deleted", "available")
	s.converge()
	assert.Equal(t, "active", node.field("provision_state"))
	assert.Equal(t, "False Paused", s.state("host_claim.web").condition("Synchronized"))
}

func TestPowerHoldsOfSeveralStates(t *testing.T) {
	w := shared(t)
	tenant, fencing, repair, node := w.workspace(), w.workspace(), w.workspace(), w.node("a")
	tenant.apply(fakeHost("a"), w.claim("web", after("a")))
	fencing.converge(hold("fencing", w.id("a")))
	repair.converge(hold("repair", w.id("a")))
	assert.Equal(t, "power off", node.field("power_state"))
	tenant.planIsEmpty()

	node.power("power on")
	assert.Contains(t, w.workspace().applyFails(hold("repair", w.id("a"))), "already has a hold with that key")
	fencing.converge()
	fencing.destroy()
	tenant.converge()
	assert.Equal(t, "power off", node.field("power_state"))
	assert.Equal(t, "True PowerHeld", tenant.state("host_claim.web").condition("Synchronized"))

	repair.converge(strings.Replace(hold("repair", w.id("a")), `key = "repair"`, `key = "fan"`, 1))
	assert.Empty(t, repair.verbs(), "a new key does not let the machine boot")
	assert.Equal(t, 1, node.get().count("traits"))
	repair.destroy()
	assert.Equal(t, "power on", node.field("power_state"))
	tenant.planIsEmpty()

	tenant.converge(fakeHost("a"), w.claim("web", after("a"), "online = false"))
	repair.apply()
	repair.destroy()
	assert.Equal(t, "power off", node.field("power_state"), "the claim wants it off")
}

func TestClaimDetachesAndPauses_Long(t *testing.T) {
	w := shared(t)
	operator, tenant := w.workspace(`manager = "ops"`), w.workspace(`namespace = "`+w.namespace+`-web"`)
	pool := func(allowed bool, lines ...string) []string {
		return []string{fakeHost("a", lines...), w.admittingWeb(fmt.Sprintf("allows_detached_mode = %t", allowed))}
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
