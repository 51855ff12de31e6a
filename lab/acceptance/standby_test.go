package acceptance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

const standby = "standby = true"

// bootLog tells what a server has booted since it was last asked.
type bootLog struct {
	server *sim.Server
	told   int
}

func (l *bootLog) next() (sources []sim.BootSource) {
	boots := l.server.Record().Boots
	for _, boot := range boots[l.told:] {
		sources = append(sources, boot.Source)
	}
	l.told = len(boots)
	return sources
}

var (
	oneRamdisk      = []sim.BootSource{sim.BootRamdisk}
	onlyTheSystem   = []sim.BootSource{sim.BootDisk}
	ramdiskThenDisk = []sim.BootSource{sim.BootRamdisk, sim.BootDisk}
)

func TestAHostOnStandbyIsClaimedInOneBoot(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.server("a"), w.workspace(), w.workspace()
	defer server.SetPower(false)
	disks, boots := w.ledger(server), &bootLog{server: server}

	operator.converge(host("a", server, byAgent, standby))
	assert.Equal(t, oneRamdisk, boots.next(), "the inspection's ramdisk stays")
	assert.Equal(t, "true", operator.state("host.a").text("powered_on"))
	disks.kept("standby", "")

	tenant.apply(w.claim("web"))
	assert.Equal(t, onlyTheSystem, boots.next())
	disks.erased("first claim", w.ImageURL, sim.EraseMetadata)

	tenant.destroy()
	assert.Equal(t, oneRamdisk, boots.next(), "the release boots a new ramdisk")
	disks.erased("release", "", sim.EraseMetadata)
	require.True(t, server.PoweredOn())
	operator.planIsEmpty()

	operator.converge(host("a", server, byAgent))
	assert.False(t, server.PoweredOn())
	assert.Empty(t, boots.next())
	for _, key := range []string{"fast_track", "force_persistent_boot_device", "baremetal_fast_track"} {
		assert.Empty(t, w.node("a").field("driver_info."+key))
	}
	assert.Equal(t, sim.MediaEject, server.Record().Media[len(server.Record().Media)-1].Action)

	tenant.apply()
	assert.Equal(t, ramdiskThenDisk, boots.next())
	disks.kept("a claim that finds the release's proof", w.ImageURL)
}

func TestStandbyNeverBootsAFreeHostsDisk_Long(t *testing.T) {
	w := shared(t)
	byCD, byNetwork, s := w.server("a"), w.server("b"), w.workspace()
	defer byCD.SetPower(false)
	defer byNetwork.SetPower(false)
	byCD.SetDiskContent(0, tenantData)
	byNetwork.SetDiskContent(0, tenantData)
	a := host("a", byCD, standby)
	s.converge(a, host("b", byNetwork, standby, byAgent, networkBoot(byNetwork)))
	assert.False(t, byNetwork.PoweredOn(), "after a loss of power it would boot its disk")

	byCD.SetPower(false)
	byCD.SetPower(true)
	assert.Equal(t, []sim.BootSource{sim.BootRamdisk, sim.BootRamdisk}, (&bootLog{server: byCD}).next())
	assert.Zero(t, byCD.Record().Erases)

	s.converge(a, host("b", byNetwork, standby, byAgent, networkBoot(byNetwork), `erase_trigger = "1"`, `erase_mode = "metadata"`))
	assert.True(t, byNetwork.PoweredOn())
	assert.NotContains(t, (&bootLog{server: byNetwork}).next(), sim.BootDisk)
}

// ramdiskWrites names, in order, the accepted writes that decide how long a ramdisk runs.
func ramdiskWrites(proxy *faultproxy.Proxy) (names []string) {
	for _, write := range proxy.Writes() {
		switch {
		case write.Status >= http.StatusBadRequest:
		case strings.Contains(write.Body, "/driver_info/fast_track"):
			names = append(names, "fast track")
		case strings.Contains(write.Body, "clean_steps"):
			names = append(names, "clean")
		case strings.Contains(write.Body, "power off"):
			names = append(names, "power off")
		}
	}
	return names
}

func TestPreparationSharesOneRamdiskAndInspectsOnce_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	defer server.SetPower(false)
	server.SetDiskContent(0, tenantData)
	lines := []string{byAgent, mirror, components("bios", w.AddFirmware("bios", "2.0")), `firmware_settings = { Hyperthreading = "Disabled" }`}

	server.SetFaults(sim.Faults{IgnoreRAID: true})
	assert.Contains(t, s.applyFails(host("a", server, lines...)), "found 0 of the 1 volumes")
	assert.False(t, server.PoweredOn(), "a failure leaves no ramdisk running")
	// Ironic powers the machine off if a cleaning ends before the agent is back from a restart, as it may on a busy lab.
	boots := len(server.Record().Boots)
	assert.Contains(t, []int{3, 4, 5}, boots, "the ramdisk, and a restart or two each for the flash and the setting")
	assert.Equal(t, []string{"fast track", "clean", "clean", "clean", "power off", "fast track"}, ramdiskWrites(s.proxy), describeWrites(s.proxy))

	server.SetFaults(sim.Faults{})
	s.converge()
	record := server.Record()
	assert.Equal(t, []string{"bios 2.0"}, record.Flashes)
	assert.Len(t, record.Boots, boots+2, "the RAID change again, and the one inspection\n%s", describeWrites(s.proxy))
	assert.NotContains(t, (&bootLog{server: server}).next(), sim.BootDisk)
	assert.Equal(t, 1, s.state("host.a").count("hardware.storage"))
	assert.False(t, server.PoweredOn())
	assert.Empty(t, w.node("a").field("driver_info.fast_track"))
}
