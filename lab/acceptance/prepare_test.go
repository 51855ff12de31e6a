package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const (
	mirror     = `raid = { hardware_volumes = [{ level = 1, name = "system", controller = 1, physical_disks = [0, 1] }] }`
	stripe     = `raid = { hardware_volumes = [{ level = 0, size_gibibytes = 100, rotational = true }] }`
	noVolumes  = `raid = { hardware_volumes = [] }`
	softMirror = `raid = { software_volumes = [{ level = 1, size_gibibytes = 50, root_volume = true },
		{ level = 0, physical_disks = [{ rotational = true }, { device_name = "/dev/disk/by-path/pci-0000:00:05.0-scsi-0:0:0:0" }] }] }`
	erasesAll = " will have all its disks erased"
)

// components takes pairs of a name and a URL.
func components(pairs ...string) string {
	var entries []string
	for i := 0; i < len(pairs); i += 2 {
		entries = append(entries, fmt.Sprintf("{ component = %q, url = %q }", pairs[i], pairs[i+1]))
	}
	return "firmware_components = [" + strings.Join(entries, ", ") + "]"
}

// bmcOnly is fake hardware with the real RAID and firmware drivers, which reach the server's BMC. It boots nothing, and
// so costs Ironic far less. Without redfish_verify_ca, Ironic looks for one in a section named after the driver, and fails.
func bmcOnly(server *sim.Server) string {
	return fmt.Sprintf(`ironic = {
		driver = "fake-hardware", interfaces = { raid = "redfish", firmware = "redfish" }
		driver_info = { redfish_address = %q, redfish_system_id = %q, redfish_username = %q, redfish_verify_ca = "false" }
		driver_info_wo = { redfish_password = %q }
	}`, server.RedfishURL(), server.SystemPath(), server.Username, server.Password)
}

func TestRAIDUnsetEmptyAndOneVolume_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspaceWith("terraform")
	a := func(lines ...string) string { return fakeHost("a", append(lines, bmcOnly(server))...) }
	server.SetFaults(sim.Faults{FailRAID: true})
	assert.Contains(t, s.applyFails(a(mirror)), "Simulated RAID failure")
	server.SetFaults(sim.Faults{})
	assert.Contains(t, s.converge(), "Host "+w.id("a")+erasesAll)
	assert.Equal(t, []sim.Volume{{Level: "1", Name: "system", Gibibytes: 240, Disks: []int{0, 1}}}, server.Volumes())
	first := s.state("host.a").text("raid_id")
	require.NotEmpty(t, first)

	server.SetDiskContent(0, "data")
	s.proxy.Reset()
	assert.NotContains(t, s.apply(a()), "erased")
	assert.NotContains(t, s.apply(a(strings.Replace(mirror, `"system"`, `" system "`, 1))), "erased")
	assert.Empty(t, s.verbs())
	assert.Equal(t, "data", server.Disks()[0].Content)
	assert.Equal(t, first, s.state("host.a").text("raid_id"))
	for _, request := range s.proxy.Requests() {
		assert.NotContains(t, request.Path, "/bios", "a host with no settings reads none")
	}

	plan := s.plan(a(stripe))
	assert.Contains(t, plan, `raid_id = "`+first+`" -> (known after apply)`)
	assert.NotContains(t, plan, "No disk is erased")
	require.Zero(t, s.applySaved().code)
	assert.Equal(t, []sim.Volume{{Level: "0", Gibibytes: 100, Disks: []int{1}}}, server.Volumes())
	assert.NotEqual(t, first, s.state("host.a").text("raid_id"))

	assert.Contains(t, s.converge(a(noVolumes)), "Apply deletes its RAID volumes")
	assert.Equal(t, []string{"create hardware RAID 1", "delete hardware RAID 1", "create hardware RAID 0", "delete hardware RAID 0"}, server.Record().RAID)
	assert.Equal(t, "True Available", s.state("host.a").condition("Available"))
}

func TestRAIDWaitsForAFreeHostAndAPlan(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.workspace()
	a := func(lines ...string) string { return fakeHost("a", append(lines, bmcOnly(server))...) }
	operator.apply(a())
	tenant.apply(w.claim("web"))
	output := operator.converge(a(mirror))
	assert.Contains(t, output, "Host "+w.id("a")+" is not changed yet")
	assert.NotContains(t, output, erasesAll)
	assert.Equal(t, "False PreparationPending", operator.state("host.a").condition("Synchronized"))

	operator.plan(a(mirror, `description = "planned while claimed"`))
	tenant.destroy()
	assert.Contains(t, operator.applySaved().text, "That erases data, and the plan did not say so")
	assert.Empty(t, server.Record().RAID)
	assert.Equal(t, "False Unavailable", operator.state("host.a").condition("Available"))

	server.SetFaults(sim.Faults{IgnoreRAID: true})
	output = operator.applyFails()
	assert.Contains(t, output, "Host "+w.id("a")+erasesAll)
	assert.Contains(t, output, "found 0 of the 1 volumes")
	assert.Equal(t, "preparing", operator.state("host.a").text("provisioning_state"))
	assert.Equal(t, "preparation error", operator.state("host.a").text("error_type"))
	assert.Empty(t, operator.state("host.a").text("raid_id"))
	assert.Contains(t, tenant.applyFails(), "1 in error")

	server.SetFaults(sim.Faults{})
	operator.apply()
	tenant.apply()
	assert.Equal(t, []string{"create hardware RAID 1"}, server.Record().RAID)
}

func TestRAIDSurvivesImportAndLoss(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	flash := components("bios", w.AddFirmware("bios", "2.0"))
	server.SetDiskContent(0, "data")
	w.byHand(w.namespace+"~a", server, nil).move("manage", "manageable")
	output := s.converge(host("a", server, mirror, flash), importing("host.a", w.id("a")))
	assert.Contains(t, output, "keeps its RAID and firmware as they are")
	assert.NotContains(t, output, erasesAll)

	w.node("a").unset("/extra/baremetal")
	s.apply(host("a", server, mirror, flash))
	w.node("a").lose()
	s.converge(host("a", server, mirror, flash, `unpark_trigger = "1"`))
	assert.Equal(t, "True Available", s.state("host.a").condition("Available"))
	assert.Equal(t, sim.Record{}, server.Record())
	assert.Equal(t, "data", server.Disks()[0].Content)
}

func TestSoftwareRAIDReplacesHardwareRAID_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.apply(host("a", server, mirror))
	soft := host("a", server, softMirror, `inspection_mode = "agent"`, `automated_cleaning_mode = "disabled"`)
	s.converge(soft, w.claim("web", after("a"), `root_device_hints = { device_name = "/dev/md0" }`))
	assert.Equal(t, []string{"create hardware RAID 1", "delete hardware RAID 1", "create software RAID 1", "create software RAID 0"}, server.Record().RAID)
	assert.Equal(t, []sim.Volume{
		{Software: true, Level: "1", Gibibytes: 50, Disks: []int{0, 1}}, {Software: true, Level: "0", Gibibytes: 190, Disks: []int{1, 0}},
	}, server.Volumes())
	assert.Equal(t, "/dev/md0", s.state("host.a").text("hardware.storage.1.name"), "the host is inspected again")
	assert.Len(t, server.Record().Writes, 1)

	before := server.Record()
	w.node("a").lose()
	s.converge()
	assert.Equal(t, "software", w.node("a").field("target_raid_config.logical_disks.0.controller"))
	assert.Equal(t, before, server.Record())
}

func TestBIOSSettings(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	defer server.SetPower(false) // a failed cleaning leaves the agent calling Ironic
	with := func(settings string) string { return host("a", server, "firmware_settings = { "+settings+" }") }
	s.apply(host("a", server))
	output := s.planFails(with(`BootDelaySeconds = "soon", hyperthreading = "Disabled", BoardRevision = "B", SetupKey = "x"`))
	for _, problem := range []string{
		`Invalid firmware_settings["BootDelaySeconds"]`, `"soon" is not a whole number`, `spells this setting "Hyperthreading"`,
		"read-only", "a BIOS password cannot be set",
	} {
		assert.Contains(t, output, problem)
	}

	wanted := with(`BootDelaySeconds = 9, Hyperthreading = " disabled", SriovEnabled = true, AssetTag = "", BoardRevision = "A1"`)
	view := `data "baremetal_host" "a" { id = baremetal_host.a.id }`
	output = s.converge(wanted, view)
	assert.Contains(t, output, "Host "+w.id("a")+" will be rebooted")
	assert.Contains(t, output, "No disk is erased")
	assert.Equal(t, []string{`BootDelaySeconds=9 Hyperthreading="Disabled" SriovEnabled=true`}, server.Record().BIOSChanges)
	assert.Equal(t, document{
		"BootDelaySeconds": "9", "Hyperthreading": "Disabled", "SriovEnabled": "true", "AssetTag": "", "BoardRevision": "A1",
	}, s.state("data.host.a").object("firmware_settings"))
	assert.Equal(t, document{"bios": sim.FirmwareVersion, "bmc": sim.BMCVersion}, s.state("data.host.a").object("firmware_versions"))

	// Ironic looks at the BIOS again when a cleaning starts, even one that fails at once.
	server.SetBIOSSetting("BootDelaySeconds", "30")
	w.node("a").move("clean", "clean failed", document{"clean_steps": []document{unknownStep}, "disable_ramdisk": true})
	assert.Contains(t, s.plan(wanted), `"BootDelaySeconds" = "30" -> "9"`)
	server.SetFaults(sim.Faults{IgnoreBIOSSettings: true})
	assert.Contains(t, s.applyFails(), "failed to apply the BIOS settings")
	assert.Equal(t, "30", s.state("host.a").text("firmware_settings.BootDelaySeconds"), "the wanted value is not stored as fact")
	assert.Equal(t, "preparation error", s.state("host.a").text("error_type"))

	s.converge(host("a", server))
	assert.Equal(t, "True Available", s.state("host.a").condition("Available"))
	assert.Zero(t, server.Record().Erases)
}

func TestFirmwareIsFlashedOnce_Long(t *testing.T) {
	onEach(t, []setup{{}, {Release: site.Ironic29}}, func(w *world, on setup) {
		t, server, s := w.t, w.server("a"), w.workspace()
		bios, bmc := w.AddFirmware("bios", "2.0"), w.AddFirmware("bmc", "3.0")
		server.SetFaults(sim.Faults{StallFlash: true})
		run := s.startApply(host("a", server, components("bios", bios, "bmc", bmc+".missing?token=hush-hush")))
		w.eventually("the flash", func() bool { return len(server.Record().Flashes) > 0 })
		run.kill()
		run.wait()

		server.SetFaults(sim.Faults{})
		if on.Release == site.Ironic29 {
			_, failure, _ := strings.Cut(s.applyFails(), "Error: ")
			assert.Contains(t, failure, "failed to flash the bmc firmware")
			assert.Contains(t, failure, "404")
			assert.NotContains(t, failure, "hush-hush")
		} else {
			// This Ironic does not notice that a BMC's flash has failed.
			assert.Contains(t, s.apply(), "the flash of the BMC may have failed")
		}

		assert.NotContains(t, s.apply(host("a", server, components("BMC", bmc, "bios", " "+bios))), "may have failed")
		s.planIsEmpty()
		s.apply(host("a", server))
		s.apply(host("a", server, components("bios", bios)))
		assert.Equal(t, []string{"bios 2.0", "bmc 3.0"}, server.Record().Flashes)
		assert.Zero(t, server.Record().Erases)
	})
}
