package acceptance

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestABootMACAddressThatNoCardHas(t *testing.T) {
	w := shared(t)
	server, other, s := w.server("a"), w.server("other"), w.workspace()
	const warning, fast = "has no interface with its boot MAC address", `inspection_mode = "fast"`

	assert.Contains(t, s.apply(host("a", server, fast, fmt.Sprintf("boot_mac_address = %q", other.MAC))), warning)
	assert.Equal(t, "False NotInInventory", s.state("host.a").condition("BootMACFound"))
	assert.Contains(t, s.planIsEmpty(), "but inspection found "+server.MAC)

	assert.NotContains(t, s.apply(host("a", server, fast)), warning)
	assert.NotContains(t, fmt.Sprint(s.state("host.a").at("conditions")), "BootMACFound")
	assert.Subset(t, s.state("host.a").object("hardware.nics.0"), document{"mac": server.MAC, "pxe": true})
}

func TestSettingsForABMCWithNoBIOSBootNothing(t *testing.T) {
	w := shared(t)
	server := w.AddServerWith(w.namespace+"-a", sim.Hardware{NoBIOS: true})
	output := w.workspace().applyFails(host("a", server, `inspection_mode = "agent"`, `firmware_settings = { PasswordStatus = "Locked" }`))
	assert.Contains(t, output, "seems to have no BIOS resource")
	assert.Equal(t, sim.Record{}, server.Record())
}

func TestAFailedFastInspectionAdvisesOnTheBMC(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.apply(host("a", server))
	server.SetCredentials(server.Username, "changed at the BMC")
	output := s.applyFails(host("a", server, `inspection_mode = "fast"`))
	assert.Contains(t, output, `Set inspection_mode = "agent"`)
	assert.NotContains(t, output, "can boot the deploy ramdisk")
}

func TestFourByteCharactersOnMariaDB(t *testing.T) {
	w := sharedOn(t, setup{Database: site.MariaDB})
	s := w.workspace()
	const cause = `The likely cause is "🚀" in `
	assert.Contains(t, s.applyFails(fakeHost("a", `ironic = { driver = "fake-hardware", resource_class = "gpu🚀" }`)), cause+"resource_class")
	s.apply(fakeHost("a", `description = "Zürich €"`))
	assert.Contains(t, s.applyFails(fakeHost("a", `description = "Zürich 🚀"`)), cause+"description")
	assert.Equal(t, "Zürich €", w.node("a").field("description"))
}

func TestDataSourcesShowAFlashedBIOS_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.apply(
		host("a", server, `inspection_mode = "agent"`, components("bios", w.AddFirmware("bios", "2.0"))),
		`data "baremetal_host" "a" { id = baremetal_host.a.id }`,
		fmt.Sprintf("data \"baremetal_hosts\" \"all\" {\nnamespace = %q\n%s\n}", w.namespace, after("a")),
	)
	const version = "hardware.firmware.bios.version"
	assert.Equal(t, sim.FirmwareVersion, s.state("host.a").text(version), "what inspection found")
	assert.Equal(t, "2.0", s.state("data.host.a").text(version))
	assert.Equal(t, "2.0", s.state("data.hosts.all").text("hosts.0."+version))
}

func TestTheExampleOfHostsListsNoReservedHost(t *testing.T) {
	w := shared(t)
	const rack = `labels = { "example.com/rack" = "r1" }`
	example, err := os.ReadFile(examplesFolder + "/data-sources/baremetal_hosts/data-source.tf")
	require.NoError(t, err)
	s := w.workspace()
	config := []string{
		fakeHost("free", rack), fakeHost("reserved", rack),
		w.claim("web", "image = null", "host_selector = { name = baremetal_host.reserved.id }"),
	}
	s.apply(config...)
	s.apply(append(config, strings.ReplaceAll(string(example), `"infra"`, strconv.Quote(w.namespace)))...)
	assert.Equal(t, "available", s.state("host.reserved").text("provisioning_state"))
	assert.Equal(t, 1, s.state("data.hosts.free").count("hosts"))
	assert.Equal(t, w.id("free"), s.state("data.hosts.free").text("hosts.0.id"))
}
