package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func biosOfVersion(url, version string) string {
	return fmt.Sprintf(`firmware_components = [{ component = "bios", url = %q, version = %q }]`, url, version)
}

func TestFirmwareIsKnownByItsVersion_Long(t *testing.T) {
	onEach(t, []setup{{}, {Release: site.Ironic29}}, func(w *world, _ setup) {
		t, server, s := w.t, w.server("a"), w.workspace()
		url := w.AddFirmware("bios", "2.2")
		s.apply(host("a", server))
		assert.NotContains(t, s.converge(host("a", server, biosOfVersion(url, sim.FirmwareVersion))), "to flash")
		assert.Empty(t, server.Record().Boots, "the machine has that version")

		assert.Contains(t, s.applyFails(host("a", server, biosOfVersion(url, "2.2.0"))), `the bios firmware has version "2.2", and not "2.2.0"`)
		s.converge(host("a", server, biosOfVersion(url, "2.2")))
		s.converge(host("a", server, biosOfVersion(url+"?mirror=2", "2.2")))
		assert.Equal(t, []string{"bios 2.2"}, server.Record().Flashes)
		assert.Equal(t, "True Available", s.state("host.a").condition("Available"))

		s.converge(host("a", server, biosOfVersion(w.AddFirmware("bios", "2.3"), "2.3")))
		assert.Equal(t, []string{"bios 2.2", "bios 2.3"}, server.Record().Flashes)
	})
}

func TestTheListOfHostsShowsWhichAreBehind_Long(t *testing.T) {
	w := private(t, site.Options{})
	a, b, s, tenant := w.server("a"), w.server("b"), w.workspace(), w.workspace(`namespace = "web"`)
	b.SetFaults(sim.Faults{Health: "Critical"})
	hosts := []string{host("a", a, biosOfVersion(w.AddFirmware("bios", "2.2"), "2.2")), host("b", b)}
	s.apply(hosts...)
	w.eventually("Ironic has read the health", func() bool { return w.node("b").field("health") == "Critical" })
	const query = `data "baremetal_hosts" "all" { with_firmware_versions = true }
		output "behind" {
		  value = { for h in data.baremetal_hosts.all.hosts : h.name => [h.health, h.bmc_address, h.unclaimable_reason] if h.firmware_versions.bios != "2.2" }
		}`
	s.converge(append(hosts, query)...)
	assert.JSONEq(t, fmt.Sprintf(`{"b": ["Critical", %q, "in critical health"]}`, b.BMCAddress()), s.expect(0, "output", "-json", "behind"))
	assert.Equal(t, "Critical", s.state("host.b").text("health"))
	tenant.apply(query)
	assert.NotContains(t, tenant.readFile("terraform.tfstate"), "redfish")
}
