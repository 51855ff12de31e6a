package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestLossOfIronicsDatabase_Long(t *testing.T) {
	w := private(t, site.Options{})
	servers := map[string]*sim.Server{"own": w.server("own"), "lent": w.server("lent"), "spare": w.server("spare")}
	selecting := func(name string) string { return `host_selector = { name = "` + name + `" }` }
	hosts := []string{
		host("lent", servers["lent"], `inspection_mode = "fast"`), host("spare", servers["spare"], `unpark_trigger = "1"`),
		policy("web", `host_claim_namespaces = { names = ["web"] }`),
	}
	single, operator, tenant := w.workspace(), w.workspace(), w.workspace(`namespace = "web"`)
	single.apply(host("own", servers["own"]), w.claim("db", after("own"), selecting("own")))
	operator.apply(hosts...)
	tenant.apply(w.claim("web", selecting("lent")))

	type facts struct {
		uuid   string
		macs   []string
		record sim.Record
	}
	survey := func() map[string]facts {
		found := map[string]facts{}
		for name, server := range servers {
			found[name] = facts{w.node(name).field("uuid"), w.node(name).macs(), server.Record()}
		}
		return found
	}
	before, install := survey(), tenant.state("host_claim.web").text("install_id")
	require.NoError(t, w.EmptyDatabase(t.Context()))

	assert.Contains(t, single.converge(), "Host "+w.id("own")+" is missing from Ironic")
	assert.Contains(t, tenant.plan(), "has lost host "+w.id("lent"))
	operator.converge()
	assert.Equal(t, "parked", operator.state("host.lent").text("provisioning_state"))
	assert.Contains(t, w.workspace().applyFails(w.claim("newcomer")), "3 hosts: 2 parked, 1 claimed")
	assert.NotRegexp(t, `\b(erase|wipe)`, tenant.converge())

	for name, now := range survey() {
		assert.Equal(t, before[name].uuid, now.uuid, name)
		assert.ElementsMatch(t, before[name].macs, now.macs, name)
		assert.Equal(t, before[name].record, now.record, name)
	}
	assert.Equal(t, w.id("own"), single.state("host_claim.db").text("host"))
	assert.Equal(t, "provisioned", single.state("host_claim.db").text("provisioning_state"))
	assert.Equal(t, w.id("lent"), tenant.state("host_claim.web").text("host"))
	assert.Equal(t, install, tenant.state("host_claim.web").text("install_id"))

	tenant.destroy()
	hosts[1] = host("spare", servers["spare"], `unpark_trigger = "2"`)
	operator.converge(hosts...)
	assert.Equal(t, "True Available", operator.state("host.spare").condition("Available"))
	operator.refresh()
	assert.Equal(t, "True Available", operator.state("host.lent").condition("Available"))
	assert.Empty(t, servers["lent"].Disks()[0].Content)
}

func TestClaimWaitsForItsLostHostRatherThanGuess_Long(t *testing.T) {
	w := shared(t)
	operator, tenant := w.workspace(), w.workspace()
	operator.apply(fakeHost("a"))
	tenant.apply(w.claim("web"))
	w.node("a").lose()

	assert.Contains(t, tenant.applyFails(), "Once its operator has applied, the claim takes it back untouched")
	assert.Equal(t, "False HostMissing", tenant.state("host_claim.web").condition("Associated"))
	operator.apply()
	tenant.proxy.Reset()
	tenant.converge()
	assert.Equal(t, []string{"adopt", "power on"}, tenant.verbs(), "fake hardware forgets its power with its node")
}

func TestLostHostsKeepTheirFlags(t *testing.T) {
	w := shared(t)
	server, s := w.inService("external"), w.workspace()
	before := server.Record()
	others := []string{fakeHost("detached", "detached = true"), fakeHost("paused", "paused = true")}
	s.apply(append(others, host("external", server, "externally_provisioned = true", "online = true"))...)
	for _, name := range []string{"external", "detached", "paused"} {
		w.node(name).lose()
	}

	assert.Contains(t, s.converge(), "Host "+w.id("external")+" may be powered on")
	assert.Equal(t, "active", w.node("external").field("provision_state"))
	assert.Equal(t, "true", w.node("detached").field("maintenance"))
	assert.False(t, w.node("paused").exists(), "a pause stops that write too")

	s.converge(append(others, host("external", server, `unpark_trigger = "1"`))...)
	assert.Equal(t, "parked", s.state("host.external").text("provisioning_state"))
	assert.Equal(t, before, server.Record())
}
