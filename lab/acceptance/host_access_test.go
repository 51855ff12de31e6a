package acceptance

import (
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// deadBMC is an address at which a BMC of this test's never answers.
func (w *world) deadBMC() login {
	dead := w.server("dead")
	dead.SetFaults(sim.Faults{BMCDown: true})
	return loginTo(dead)
}

// otherPort is a second way to the same BMC.
func otherPort(t *testing.T, server *sim.Server) string {
	target, err := url.Parse(server.RedfishURL())
	require.NoError(t, err)
	relay := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(relay.Close)
	return strings.Replace(server.BMCAddress(), target.Host, relay.Listener.Addr().String(), 1)
}

func TestBMCDetailsChangeUnderARunningSystem_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	bmc := loginTo(server)
	config := func() []string {
		return []string{host("a", server, bmc.String(), `automated_cleaning_mode = "disabled"`), w.claim("web", after("a"))}
	}
	s.apply(config()...)
	before := server.Record()
	s.proxy.Reset()

	bmc.password, bmc.version = "MARKER-not-yet", "2"
	output := s.applyFails(config()...)
	assert.Contains(t, output, "Host "+w.id("a")+" failed to contact the BMC")
	assert.Contains(t, output, "Ironic keeps trying these details")
	assert.Contains(t, s.plan(), "baremetal_host.a will be updated in-place", "a host in error plans a retry")
	failing := s.state("host.a")
	assert.Equal(t, "provisioned", failing.text("provisioning_state"))
	assert.Equal(t, "provisioned registration error", failing.text("error_type"))
	assert.Equal(t, "False BMCRefused", failing.condition("Registered"))

	for _, change := range []func(){
		func() { bmc.username = "root"; server.SetCredentials(bmc.username, bmc.password) },
		func() { bmc.address = otherPort(t, server) },
		func() { bmc.address, bmc.extra = server.TLSBMCAddress(), "disable_certificate_verification = true" },
	} {
		change()
		output += s.converge(config()...)
		assert.Equal(t, "OK", s.state("host.a").text("operational_status"))
		assert.Equal(t, "provisioned", s.state("host.a").text("provisioning_state"))
		assert.Empty(t, s.state("host.a").text("error_message"))
	}

	good := bmc
	bmc.extra = ""
	assert.Contains(t, s.applyFails(config()...), "certificate verify failed")
	bmc = good
	bmc.address += "-none"
	assert.Contains(t, s.applyFails(config()...), "failed to contact the BMC")
	bmc = good
	s.converge(config()...)

	assert.Equal(t, before, server.Record())
	assert.Empty(t, s.verbs())
	assert.NotContains(t, output+s.readFile("terraform.tfstate")+s.privateState("host.a"), "MARKER")
	for _, write := range s.proxy.Writes() {
		assert.NotContains(t, write.Body, "******")
	}
}

func TestWrongAddressCanBeCorrectedOrDestroyed_Long(t *testing.T) {
	w := shared(t)
	a, b, s := w.server("a"), w.server("b"), w.workspace()
	dead := w.deadBMC().String()
	assert.Contains(t, s.applyFails(host("a", a, dead), host("b", b, dead)), "Unable to connect")

	s.converge(host("a", a))
	assert.Equal(t, []string{a.MAC}, w.node("a").macs())
	assert.False(t, w.node("b").exists())
	assert.Zero(t, w.call("GET", "/ports?address="+b.MAC, nil).count("ports"))

	w.node("a").power("power on")
	a.SetFaults(sim.Faults{BMCDown: true})
	s.destroy()
	assert.False(t, w.node("a").exists())
}

func TestHostRecoversFromAnOutageOfItsBMC_Long(t *testing.T) {
	recoverFromBMCOutage(t, site.IronicNewest)
}

func TestHostRecoversFromAnOutageOfItsBMCOn29_Long(t *testing.T) {
	recoverFromBMCOutage(t, site.Ironic29)
}

func recoverFromBMCOutage(t *testing.T, release site.Release) {
	w := private(t, site.Options{Release: release, Config: site.Config{"conductor": {
		"sync_power_state_interval": "1", "power_state_sync_max_retries": "1", "power_failure_recovery_interval": "0",
	}}})
	server, s := w.server("a"), w.workspace()
	s.apply(host("a", server))

	server.SetFaults(sim.Faults{BMCDown: true})
	w.eventually("a power fault", func() bool { return w.node("a").field("fault") == "power failure" })
	assert.Contains(t, s.applyFails(), "failed to contact the BMC")
	assert.Equal(t, "error", s.state("host.a").text("operational_status"))
	assert.Equal(t, "available", s.state("host.a").text("provisioning_state"))

	server.SetFaults(sim.Faults{})
	s.converge()
	assert.Equal(t, "OK", s.state("host.a").text("operational_status"))
	assert.Equal(t, "True Ready", s.state("host.a").condition("Ready"))
	assert.Empty(t, s.state("host.a").text("error_message"))
	if release == site.Ironic29 {
		// Later releases clear it at each power sync.
		assert.NotEmpty(t, w.node("a").field("last_error"), "Ironic's own note is stale")
	}

	server.SetFaults(sim.Faults{BMCDown: true})
	w.eventually("a power fault", func() bool { return w.node("a").field("fault") == "power failure" })
	w.node("a").maintain("technician inside")
	server.SetFaults(sim.Faults{})
	assert.Contains(t, s.applyFails(host("a", server, "online = true")), "technician inside")
	assert.False(t, server.PoweredOn())
}

func TestIPMI(t *testing.T) {
	w := shared(t)
	server, err := w.AddIPMIServer(t.Context(), w.namespace)
	require.NoError(t, err)
	s := w.workspace()
	config := func(password string, lines ...string) string {
		bmc := login{address: server.Address, username: server.Username, password: password}
		return block("host", "a", append(lines, bmc.String(), fmt.Sprintf("boot_mac_address = %q", server.MAC), `inspection_mode = "disabled"`)...)
	}

	assert.Contains(t, s.applyFails(config("wrong")), "failed to contact the BMC")
	s.converge(config(server.Password, "online = true"))
	assert.Equal(t, "ipmi", w.node("a").field("driver"))
	assert.True(t, server.PoweredOn())
	s.converge(config(server.Password, "online = false"))
	assert.False(t, server.PoweredOn())
	s.destroy()
}

func TestRefusedInterfaceLeavesNoMaintenance(t *testing.T) {
	w := shared(t)
	server, s := w.inService("a"), w.workspace()
	using := func(kind, name string) string {
		return host("a", server, "externally_provisioned = true", fmt.Sprintf(`ironic = { interfaces = { %s = %q } }`, kind, name))
	}
	s.apply(using("raid", "redfish"))
	assert.Contains(t, s.applyFails(using("boot", "pxe")), `Ironic has no boot interface "pxe"`)
	assert.Equal(t, "false", w.node("a").field("maintenance"))

	s.converge(using("raid", "no-raid"))
	assert.Equal(t, "no-raid", w.node("a").field("raid_interface"))
	assert.Equal(t, "false", w.node("a").field("maintenance"))
}
