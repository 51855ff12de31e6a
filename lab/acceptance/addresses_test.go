package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func clusterAddress(ip string) string {
	return fmt.Sprintf("addresses = { cluster = { address = \"%s/24\" } }", ip)
}

func TestAChangedAddressWaitsForTheNextInstall_Long(t *testing.T) {
	w, subnet := shared(t), loopbackSubnet()
	server, s := w.server("a"), w.workspace()
	first, second := subnet+".11", subnet+".12"
	hostAt := func(ip string) string { return host("a", server, noCleaning, onFirstDisk(server), clusterAddress(ip)) }
	claim := func(name string, lines ...string) string {
		return w.claim("web", append(lines, after("a"), fmt.Sprintf(`ready_when = { tcp = "{cluster}:%d", timeout = "1m" }`, sim.SystemPort), fmt.Sprintf(
			`network_data = provider::baremetal::network_data({ links = [{ name = "a", host_interface = "boot", host_address = %q }] })`, name))...)
	}
	assert.Contains(t, s.planFails(hostAt(first), claim("clutser")), `names the address "clutser", which no host has`)
	s.apply(hostAt(first), claim("cluster"))
	assert.Equal(t, first, s.state("host_claim.web").text("addresses.cluster"))

	// The reboot's check can pass only at the address that is installed.
	assert.Contains(t, s.apply(hostAt(second), claim("cluster", `reboot_trigger = "1"`)), "keeps its addresses until its next install")
	refusal := s.applyFails(hostAt(second), claim("cluster", `reboot_trigger = "1"`), fakeHost("b", clusterAddress(first)))
	assert.Contains(t, refusal, "The system on host "+w.namespace+"/a has the address "+first)
	assert.Equal(t, first, s.state("host_claim.web").text("addresses.cluster"))
	assert.Equal(t, "False AddressChanged", s.state("host_claim.web").condition("UpToDate"))

	third := subnet + ".13"
	s.converge(hostAt(third), claim("cluster", `reboot_trigger = "1"`, `reprovision_trigger = "1"`))
	assert.Equal(t, third, s.state("host_claim.web").text("addresses.cluster"), "the same apply has changed it")
	assert.Equal(t, "True UpToDate", s.state("host_claim.web").condition("UpToDate"))
}

func TestNoTwoHostsGetOneAddress_Long(t *testing.T) {
	w, subnet := shared(t), loopbackSubnet()
	s, one, two := w.workspace(), clusterAddress(subnet+".1"), clusterAddress(subnet+".2")
	assert.Regexp(t, "Host "+w.namespace+"/[ab] has the address "+subnet+".1", s.applyFails(fakeHost("a", one), fakeHost("b", one)))
	s.destroy()
	s.converge(fakeHost("a", one), fakeHost("b", two))
	s.converge(fakeHost("a", two), fakeHost("b", one))

	w.node("a").lose()
	s.apply()
	assert.Equal(t, "parked", s.state("host.a").text("provisioning_state"))
	assert.Contains(t, w.workspace(`manager = "other"`).applyFails(fakeHost("c", two)), "Host "+w.namespace+"/a has the address "+subnet+".2")
}

func TestAWrittenOutAddressOfAnotherHostIsRefused(t *testing.T) {
	w, subnet := shared(t), loopbackSubnet()
	s := w.workspace()
	s.apply(fakeHost("a", clusterAddress(subnet+".1")), fakeHost("b", fmt.Sprintf("boot_mac_address = %q", sweptMAC(w))))
	writingOut := func(ip string) string {
		return w.claim("web", w.onHost("b"), fmt.Sprintf(
			`network_data = provider::baremetal::network_data({ links = [{ name = "a", host_interface = "boot", addresses = ["%s/24"] }] })`, ip))
	}
	tenant := w.workspace()
	assert.Contains(t, tenant.applyFails(writingOut(subnet+".1")), "host "+w.id("a")+" has the address "+subnet+".1")
	assert.NotEqual(t, "active", w.node("b").field("provision_state"))
	tenant.converge(writingOut(subnet + ".2"))
}
