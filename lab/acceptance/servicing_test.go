package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

const onReboot = `update_policy = { firmware_settings = "on_reboot", firmware_updates = "on_reboot" }`

func rebootTrigger(round int) string { return fmt.Sprintf("reboot_trigger = %d", round) }

func systemBoots(server *sim.Server) (count int) {
	for _, boot := range server.Record().Boots {
		if boot.Source == sim.BootDisk {
			count++
		}
	}
	return count
}

func TestAClaimsRebootServicesItsHost_Long(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.workspace()
	a := func(lines ...string) string {
		return host("a", server, append(lines, onReboot, `automated_cleaning_mode = "disabled"`)...)
	}
	flash := components("bios", w.AddFirmware("bios", "2.0")+"?token=hush-hush")
	operator.apply(a())
	tenant.apply(w.claim("web", rebootTrigger(1)))
	installID, before := tenant.state("host_claim.web").text("install_id"), server.Record()

	assert.Contains(t, operator.converge(a(flash, `firmware_settings = { AssetTag = "r1" }`)), "waits for the next reboot")
	tenant.planIsEmpty()
	assert.Equal(t, before, server.Record(), "the host is never rebooted for it")

	output := tenant.converge(w.claim("web", rebootTrigger(2)))
	assert.Contains(t, output, "flash the bios firmware and apply the BIOS settings")
	assert.NotContains(t, output+tenant.privateState("host_claim.web"), "hush-hush")
	assert.Equal(t, []string{`AssetTag="r1"`}, server.Record().BIOSChanges)
	assert.Equal(t, sim.SoftPowerOff, server.Record().PowerOffs[len(before.PowerOffs)], "the system shuts down first")
	assert.Equal(t, 3, systemBoots(server), "the install, Ironic's own reboot after a BIOS flash, and the end of the servicing")
	operator.planIsEmpty()

	server.SetFaults(sim.Faults{IgnoreBIOSSettings: true})
	operator.apply(a(flash, `firmware_settings = { AssetTag = "r2" }`))
	output = tenant.applyFails(w.claim("web", rebootTrigger(3)))
	assert.Contains(t, output, "failed to apply the BIOS settings")
	assert.Contains(t, output, "are not updated")
	assert.Equal(t, "service failed", w.node("a").field("provision_state"))

	operator.converge(a(flash))
	assert.Equal(t, "active", w.node("a").field("provision_state"), "the operator's withdrawal is enough")
	assert.Equal(t, "OK", operator.state("host.a").text("operational_status"))
	tenant.converge()
	assert.Equal(t, 4, systemBoots(server))
	assert.Equal(t, installID, tenant.state("host_claim.web").text("install_id"))
	assert.Len(t, server.Record().Writes, 1)

	tenant.destroy()
	operator.planIsEmpty()
	assert.Equal(t, []string{"bios 2.0"}, server.Record().Flashes, "what a claim has flashed outlasts it")
}

func TestAnExternalHostIsServicedAtItsOwnReboot_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	server.SetDiskContent(0, "their system")
	server.SetPower(true)
	a := func(round int, lines ...string) string {
		return host("a", server, append(lines, onReboot, "externally_provisioned = true", rebootTrigger(round), mirror)...)
	}
	bios, bmc := w.AddFirmware("bios", "2.0"), w.AddFirmware("bmc", "3.0")
	assert.NotContains(t, s.converge(a(1, components("bmc", bmc, "bios", bios+".missing"))), erasesAll)
	assert.Len(t, server.Record().Boots, 1)

	assert.Contains(t, s.applyFails(a(2, components("bmc", bmc, "bios", bios+".missing"))), "404")
	assert.Equal(t, "servicing error", s.state("host.a").text("error_type"))

	w.node("a").maintain("looking into it")
	assert.Contains(t, s.applyFails(a(2, components("bmc", bmc, "bios", bios))), "looking into it")
	w.call("DELETE", w.node("a").path()+"/maintenance", nil)
	s.converge()
	assert.Equal(t, "OK", s.state("host.a").text("operational_status"))
	assert.Equal(t, []string{"bmc 3.0", "bios 2.0"}, server.Record().Flashes)
	assert.Equal(t, 3, systemBoots(server), "Ironic reboots after a BIOS flash too")
	assert.Equal(t, "their system", server.Disks()[0].Content)
	assert.Empty(t, server.Record().RAID)
}
