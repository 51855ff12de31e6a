package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/mockup"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	inspectedByBMC   = `inspection_mode = "fast"`
	inspectedByAgent = `inspection_mode = "agent"`
)

// replaying adds a server whose BMC has the oddities.
func (w *world) replaying(name string, oddities ...mockup.Oddity) *sim.Server {
	recording, err := sim.LoadRecording(mockup.New(oddities...).Files())
	require.NoError(w.t, err)
	return w.AddServerWith(w.namespace+"-"+name, sim.Hardware{Recording: recording})
}

func TestALinkToTheBMCThatMachinesShareGetsNoPort_Long(t *testing.T) {
	w := shared(t)
	s, servers := w.workspace(), map[string]*sim.Server{}
	for _, name := range []string{"a", "b", "c"} {
		servers[name] = w.replaying(name, mockup.SharedLinkToBMC)
		servers[name].SetFaults(sim.Faults{StallAgent: true})
	}
	a := host("a", servers["a"], inspectedByBMC)
	s.apply(a)

	// Ironic makes ports before it boots the ramdisk, so two inspections at a time are in each other's way too.
	run := s.startApply(a, host("b", servers["b"], inspectedByAgent), host("c", servers["c"], inspectedByAgent))
	awaitOnePort := func(name, state string) {
		w.node(name).await(state)
		w.eventually("the loss of the shared port", func() bool { return len(w.node(name).macs()) == 1 })
	}
	awaitOnePort("b", "inspect wait")
	awaitOnePort("c", "inspect wait")
	for _, name := range []string{"b", "c"} {
		servers[name].SetFaults(sim.Faults{})
		awaitOnePort(name, "manageable")
	}
	result := run.wait()
	require.Zero(t, result.code, result.text)
	s.planIsEmpty()
	for name, server := range servers {
		assert.Equal(t, []string{server.MAC}, w.node(name).macs())
		assert.Len(t, s.state("host."+name).at("hardware.nics"), 1)
	}
}

func TestAGPUIsNotTakenForTheCPU_Long(t *testing.T) {
	w := shared(t)
	server, s := w.replaying("a", mockup.GPUListedFirst, mockup.GPUBehindLinks, mockup.NVMeCalledPCIe), w.workspace()
	assert.Contains(t, s.apply(host("a", server, inspectedByBMC)), "The architecture of host "+w.namespace+"/a is not known")
	assert.Subset(t, s.state("host.a").object("hardware.cpu"), document{"model": "", "arch": ""})
	assert.Equal(t, "NVME", s.state("host.a").text("hardware.storage.0.type"))
	assert.Nil(t, s.state("host.a").at("hardware.gpus"), "a BMC that shows Ironic no GPU does not prove that there is none")

	collectors := fmt.Sprintf(`ironic = { driver_info = { kernel_append_params = "%%default%% %s" } }`, sim.AllCollectors)
	assert.NotContains(t, s.converge(host("a", server, inspectedByAgent, collectors, `inspect_trigger = "1"`)), "is not known")
	assert.Len(t, s.state("host.a").at("hardware.gpus"), 1)
	assert.Equal(t, "10de:2331", s.state("host.a").text("hardware.gpus.0.pci_id"))
	assert.Subset(t, s.state("host.a").object("hardware.cpu"), document{"model": "Example CPU", "arch": "x86_64"})
}

func TestABMCThatListsNoCardsIsInspectedByTheAgent_Long(t *testing.T) {
	w := shared(t)
	server, s := w.replaying("a", mockup.NoCardsListed), w.workspace()
	bootMAC := fmt.Sprintf("boot_mac_address = %q", server.MAC)
	server.SetPower(true)
	assert.Contains(t, s.plan(host("a", server, bootMAC, inspectedByBMC)), "may be powered off")
	assert.Contains(t, s.applyFails(), `Set inspection_mode = "agent"`)

	s.converge(host("a", server, bootMAC, inspectedByAgent))
	assert.Equal(t, "x86_64", s.state("host.a").text("hardware.cpu.arch"))
}

func TestOddBMCsInstallAndRelease_Long(t *testing.T) {
	w := shared(t)
	server, s := w.replaying("a", mockup.CDWithoutActions, mockup.NoLastingBootOverride, mockup.LinksInAnotherCase), w.workspace()
	a := host("a", server, inspectedByAgent, `firmware_settings = { AssetTag = "r1" }`)
	s.converge(a, w.claim("web", after("a")))
	assert.Equal(t, w.ImageURL, server.Disks()[0].Content)
	assert.Equal(t, `"r1"`, server.BIOSSetting("AssetTag"))
	s.converge(a)
	assert.Empty(t, server.Disks()[0].Content)
}

func TestASettingThatAnotherUnlocks_Long(t *testing.T) {
	const settings = `firmware_settings = { Profile = "Custom", CStates = "On" }`
	onEach(t, []setup{{}, {Release: site.Ironic29}}, func(w *world, on setup) {
		server, s := w.replaying("a", mockup.SettingLockedByProfile), w.workspace()
		s.apply(host("a", server))
		if on.Release == site.Ironic29 {
			s.converge(host("a", server, settings))
			assert.Equal(w.t, `"On"`, server.BIOSSetting("CStates"))
			return
		}
		assert.Contains(w.t, s.planFails(host("a", server, settings)), "change it at the BMC")
		assert.Empty(w.t, server.Record().Boots)
	})
}

const untypedSettings = `firmware_settings = { QuietBoot_0001 = "0", Retries_0002 = "0", StopBits_0003 = "2", PasswordCheck_0004 = "Always" }`

func assertTypedSettings(t *testing.T, server *sim.Server) {
	assert.Equal(t, []string{`PasswordCheck_0004="Always" QuietBoot_0001=false Retries_0002=0 StopBits_0003="2"`}, server.Record().BIOSChanges)
}

func TestSettingsWithNoRegistryFindTheirTypes_Long(t *testing.T) {
	w := shared(t)
	server, s := w.replaying("a", mockup.UntypedSettings), w.workspace()
	s.converge(host("a", server, untypedSettings))
	assertTypedSettings(t, server)
	assert.Contains(t, s.applyFails(host("a", server, `firmware_settings = { Retries_0002 = "many" }`)), "of a different type")
}

func TestSettingsWithNoRegistryFindTheirTypesInAReboot_Long(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.replaying("a", mockup.UntypedSettings), w.workspace(), w.workspace()
	operator.apply(host("a", server, onReboot))
	tenant.apply(w.claim("web", rebootTrigger(1)))
	operator.apply(host("a", server, onReboot, untypedSettings))
	tenant.converge(w.claim("web", rebootTrigger(2)))
	assertTypedSettings(t, server)
	assert.Equal(t, "active", w.node("a").field("provision_state"))
	assert.Equal(t, 2, systemBoots(server), "the install, and the end of the servicing")
	operator.planIsEmpty()
}

func TestAPortThatNoCardHas_Long(t *testing.T) {
	w := shared(t)
	server, other, s := w.server("a"), w.server("other"), w.workspace()
	const warning = "has no interface for one of its ports"
	withPort := func(mac string) string {
		return host("a", server, inspectedByAgent, fmt.Sprintf(`ports = { %q = { physical_network = "data" } }`, mac))
	}
	assert.Contains(t, s.apply(withPort(other.MAC)), warning)
	assert.Equal(t, "False NotInInventory", s.state("host.a").condition("PortsFound"))
	assert.Contains(t, s.planIsEmpty(), "ports names "+other.MAC)

	assert.NotContains(t, s.converge(withPort(server.MAC)), warning)
	assert.NotContains(t, fmt.Sprint(s.state("host.a").at("conditions")), "PortsFound")
}
