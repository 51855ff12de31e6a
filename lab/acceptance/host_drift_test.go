package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestDriftShowsAndIsRepaired(t *testing.T) {
	w := shared(t)
	server, s, node := w.server("a"), w.workspace(), w.node("a")
	s.apply(host("a", server, `labels = { rack = "r1" }`, "online = false", `ironic = { properties = { slot = "4" } }`))
	for _, path := range []string{"/extra/theirs", "/properties/theirs", "/driver_info/theirs"} {
		node.set(path, "kept")
	}
	s.planIsEmpty()

	node.power("power on")
	node.set("/extra/baremetal/labels/rack", "r9")
	node.set("/properties/slot", "5")
	node.set("/driver_info/redfish_username", "intruder")
	w.call("DELETE", "/ports/"+w.call("GET", "/ports?address="+server.MAC, nil).text("ports.0.uuid"), nil)
	plan := s.plan()
	for _, shown := range []string{`"r9" -> "r1"`, `"5" -> "4"`, `"intruder" -> "admin"`, server.MAC, "will be powered off"} {
		assert.Contains(t, plan, shown)
	}

	s.converge(host("a", server, `labels = { rack = "r1" }`, "online = false"))
	repaired := node.get()
	assert.Equal(t, "r1", repaired.text("extra.baremetal.labels.rack"))
	assert.Equal(t, "admin", repaired.text("driver_info.redfish_username"))
	assert.Nil(t, repaired.at("properties.slot"), "what the configuration no longer sets is removed")
	assert.Equal(t, []string{server.MAC}, node.macs())
	assert.False(t, server.PoweredOn())
	for _, path := range []string{"extra.theirs", "properties.theirs", "driver_info.theirs"} {
		assert.Equal(t, "kept", repaired.text(path), path)
	}
}

func TestRemovedRecordsComeBackFromState(t *testing.T) {
	w := shared(t)
	s, node := w.workspace(), w.node("a")
	config := func(trigger string) []string {
		return []string{fakeHost("a", `labels = { rack = "r1" }`), w.claim("web", after("a"), `reprovision_trigger = "`+trigger+`"`)}
	}
	s.apply(config("1")...)
	install := s.state("host_claim.web").text("install_id")
	node.unset("/extra/baremetal")
	node.unset("/instance_info/baremetal_claim")

	s.proxy.Reset()
	assert.NotRegexp(t, anyLoss, s.converge())
	assert.Empty(t, s.verbs())
	assert.Equal(t, install, s.state("host_claim.web").text("install_id"))
	assert.Equal(t, "r1", node.field("extra.baremetal.labels.rack"))
}

func TestAddingAHostWritesNoOther_Long(t *testing.T) {
	w := private(t, site.Options{})
	s := w.workspace()
	fleet := func(size int) string {
		return fakeHost("all", fmt.Sprintf("count = %d", size), `name = "n${count.index}"`, `labels = { slot = "s${count.index}" }`)
	}
	s.apply(fleet(30))
	s.proxy.Reset()
	s.apply(fleet(31))

	added := w.node("n30").field("uuid")
	for _, write := range s.proxy.Writes()[1:] {
		assert.Contains(t, write.Path, added)
	}
	assert.Equal(t, "s7", w.node("n7").field("extra.baremetal.labels.slot"))
}

func TestTwoHostsSwapTheirBootMACAddresses(t *testing.T) {
	w := shared(t)
	first, second, s := w.server("a").MAC, w.server("b").MAC, w.workspace()
	booting := func(name, mac string) string { return fakeHost(name, fmt.Sprintf("boot_mac_address = %q", mac)) }
	s.apply(booting("a", first), booting("b", second))

	s.startApply(booting("a", second), booting("b", first)).wait() // the faster host may find its new address still taken
	s.converge()
	assert.Equal(t, []string{second}, w.node("a").macs())
	assert.Equal(t, []string{first}, w.node("b").macs())
}
