package acceptance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func TestASecondHostCannotHaveTheSameBMC(t *testing.T) {
	w := shared(t)
	server, other := w.inService("a"), w.server("other")
	w.workspace().apply(host("a", server, "externally_provisioned = true"))
	before := server.Record()
	// The wrong password would show any contact, as a failed login.
	copied := func(address string) string {
		return login{address: address, username: server.Username, password: "wrong", version: "2"}.String()
	}
	respelled := strings.NewReplacer("redfish-virtualmedia", "REDFISH", "127.0.0.1", "localhost").Replace(server.BMCAddress()) + "/"
	s := w.workspace(`manager = "other"`)
	blade := loginTo(other)
	blade.address += "2" // another system behind the same BMC

	output := s.applyFails(host("b", other, copied(respelled)), host("c", other), host("d", other, "boot_mac_address = null"),
		host("blade", other, blade.String(), "boot_mac_address = null"))
	assert.True(t, w.node("blade").exists())
	assert.Contains(t, output, "Warning: Host "+w.id("b")+" has the same BMC and system as host "+w.id("a"))
	assert.Contains(t, output, "Error: Host "+w.id("b")+" cannot use its BMC address")
	assert.False(t, w.node("b").exists())
	assert.NotEqual(t, w.node("c").exists(), w.node("d").exists(), "one of two new hosts is enrolled")

	enrolled := "c"
	if w.node("d").exists() {
		enrolled = "d"
	}
	assert.Contains(t, s.applyFails(host(enrolled, other, copied(server.BMCAddress()))), "Host "+w.id("a")+" has the same BMC and system, so")
	assert.Equal(t, other.RedfishURL(), w.node(enrolled).field("driver_info.redfish_address"))
	assert.Zero(t, server.FailedLogins())
	assert.Equal(t, before, server.Record())
}

func TestHostsThatAlreadyShareABMCLeaveTheMachineAlone_Long(t *testing.T) {
	w := shared(t)
	server, s, tenant := w.inService("a"), w.workspace(), w.workspace()
	second := func(at *sim.Server, lines ...string) string {
		return host("b", at, append(lines, "boot_mac_address = null", noCleaning)...)
	}
	running := host("a", server, "externally_provisioned = true")
	own := w.server("b")
	s.apply(running, second(own))
	tenant.apply(w.claim("web", onFirstDisk(own)))
	pointAt := func(at *sim.Server) { w.node("b").set("/driver_info/redfish_address", at.RedfishURL()) } // as version 0.1.0 allowed
	pointAt(server)
	before := server.Record()

	const refusal = "has the same BMC and system as host "
	assert.Contains(t, tenant.applyFails(w.claim("web", onFirstDisk(own), `reprovision_trigger = "1"`)), refusal+w.id("a"))
	assert.Contains(t, tenant.destroyFails(), refusal+w.id("a")+", whose system an erase would destroy")
	pointAt(own)
	tenant.destroy()
	pointAt(server)
	assert.Contains(t, tenant.applyFails(), "1 with the same BMC and system as host "+w.id("a"))

	assert.Contains(t, s.converge(running, second(server)), refusal)
	assert.Contains(t, s.applyFails(running, second(server, `inspection_mode = "agent"`, `inspect_trigger = "1"`)), refusal+w.id("a")+", which is in use")
	s.apply(running)
	assert.False(t, w.node("b").exists())
	assert.Equal(t, before, server.Record())
	assert.True(t, server.PoweredOn())
}
