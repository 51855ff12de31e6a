package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// inService is a server that runs a system which somebody else installed.
func (w *world) inService(name string) *sim.Server {
	server := w.server(name)
	server.SetDiskContent(0, "their system")
	server.SetPower(true)
	return server
}

func TestExternallyProvisioned(t *testing.T) {
	w := shared(t)
	server, s, tenant := w.inService("a"), w.workspace(), w.workspace()
	before := server.Record()
	external := host("a", server, "externally_provisioned = true", `inspection_mode = "agent"`)
	s.converge(external)
	assert.Equal(t, "externally provisioned", s.state("host.a").text("provisioning_state"))
	assert.Equal(t, "active", w.node("a").field("provision_state"))
	assert.Contains(t, tenant.applyFails(w.claim("web")), "1 externally provisioned")

	s.destroy()
	assert.False(t, w.node("a").exists())
	s.apply(external)
	s.converge(host("a", server, `unpark_trigger = "1"`))
	assert.Equal(t, "parked", s.state("host.a").text("provisioning_state"), "the trigger came before the parking")
	assert.Contains(t, tenant.applyFails(), "1 parked")
	assert.Contains(t, s.destroyFails(), "It is parked")
	assert.Equal(t, before, server.Record())

	assert.Contains(t, s.converge(host("a", server, `unpark_trigger = "2"`)), "Host "+w.id("a")+" will return to the pool")
	assert.Equal(t, "available", s.state("host.a").text("provisioning_state"))
	assert.Equal(t, "their system", server.Disks()[0].Content)
	assert.Equal(t, "true", w.node("a").field("automated_clean"))
	assert.Equal(t, "manageable", w.node("a").field("provision_state"), "so that the next claim cleans")
}

func TestDetachedHostKeepsRunning(t *testing.T) {
	w := shared(t)
	s, tenant := w.workspace(`manager = "ops"`), w.workspace(`manager = "web"`)
	s.apply(fakeHost("a"))
	tenant.apply(w.claim("web", `reboot_trigger = "1"`))
	assert.Contains(t, s.destroyFails(), "It is held by "+w.id("web"))

	s.proxy.Reset()
	tenant.proxy.Reset()
	s.converge(fakeHost("a", "detached = true"))
	assert.Equal(t, "detached", s.state("host.a").text("operational_status"))
	assert.Equal(t, "true", w.node("a").field("maintenance"))
	tenant.planIsEmpty()
	assert.Contains(t, tenant.applyFails(w.claim("web", `reboot_trigger = "2"`)), "The operator has detached host "+w.id("a"))
	assert.Contains(t, tenant.destroyFails(), "The operator has detached host "+w.id("a"))

	s.destroy()
	assert.False(t, w.node("a").exists())
	assert.Contains(t, tenant.destroy(), "nothing was erased")
	assert.Empty(t, append(s.verbs(), tenant.verbs()...))
}

func TestDetachThenDestroyInOneState(t *testing.T) {
	w := shared(t)
	s, claim := w.workspace(), w.claim("web", after("a"))
	s.apply(fakeHost("a"), claim)
	s.configure(fakeHost("a", "detached = true"), claim)
	assert.Contains(t, s.planExpecting(2, "-destroy"), "will release host "+w.id("a")+" and wipe the metadata of all its disks", "a destroy sees only state")

	s.proxy.Reset()
	s.apply()
	assert.NotContains(t, s.destroy(), "all its disks")
	assert.False(t, w.node("a").exists())
	assert.Empty(t, s.verbs())
}

func TestPausedHostTakesNoWrite_Long(t *testing.T) {
	w := shared(t)
	s, tenant := w.workspace(), w.workspace()
	s.apply(fakeHost("a"))
	tenant.apply(w.claim("web"))
	s.converge(fakeHost("a", "paused = true"))
	w.node("a").power("power off")
	w.node("a").set("/description", "drift")

	s.proxy.Reset()
	tenant.proxy.Reset()
	s.planIsEmpty()
	tenant.planIsEmpty()
	for _, output := range []string{
		s.applyFails(fakeHost("a", "paused = true", `labels = { rack = "r2" }`)), s.destroyFails(),
		tenant.applyFails(w.claim("web", "protected = true")), tenant.destroyFails(),
		w.workspace().applyFails(hold("fence", w.id("a"))),
	} {
		assert.Contains(t, output, "Host "+w.id("a")+" is paused")
	}
	assert.Empty(t, append(s.proxy.Writes(), tenant.proxy.Writes()...))

	s.converge(fakeHost("a", `labels = { rack = "r2" }`))
	tenant.converge(w.claim("web"))
	assert.Equal(t, "power on", w.node("a").field("power_state"))
}

func TestRenamesAreInPlace(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.apply(fakeHost("a"), w.claim("web", after("a")))
	uuid, install := s.state("host.a").text("uuid"), s.state("host_claim.web").text("install_id")

	s.proxy.Reset()
	s.converge(fakeHost("a", `name = "b"`, `namespace = "`+w.namespace+`-moved"`), w.claim("web", after("a"), `name = "shop"`))
	s.refresh()
	assert.Equal(t, w.namespace+"-moved~b", node{w, uuid}.field("name"))
	assert.Equal(t, w.namespace+"-moved/b", s.state("host_claim.web").text("host"))
	assert.Equal(t, w.id("shop"), s.state("host.a").text("consumer"))
	assert.Equal(t, install, s.state("host_claim.web").text("install_id"))
	assert.Empty(t, s.verbs())
}

func TestNewPasswordIsTestedBeforeAPause(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.apply(host("a", server))
	bmc := loginTo(server)
	bmc.password, bmc.version = "the next one", "2"
	assert.Contains(t, s.applyFails(host("a", server, bmc.String(), "paused = true")), "failed to contact the BMC")

	s.converge()
	assert.Equal(t, "error", s.state("host.a").text("operational_status"))
	assert.Equal(t, "False Paused", s.state("host.a").condition("Synchronized"), "a host in error can be paused")
}

func TestStartingOverLeavesARunningMachineOn(t *testing.T) {
	w := shared(t)
	server, s := w.inService("a"), w.workspace()
	before := server.Record()
	s.applyFails(host("a", server, `inspection_mode = "fast"`, `ironic = { interfaces = { inspect = "no-inspect" } }`))
	assert.True(t, s.tainted("host.a"))

	s.converge(host("a", server, "externally_provisioned = true"))
	assert.Equal(t, before, server.Record())
}
