package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func TestASANVolumeIsSafeUntilSkipDisksIsSet(t *testing.T) {
	w := shared(t)
	server, operator, tenant := w.AddServerWith(w.namespace, sim.Hardware{SANVolume: sim.FibreChannel}), w.workspace(), w.tenantWorkspace()
	volume := server.Disks()[2]
	server.WriteData("shared data")
	operator.apply(host("a", server, byAgent), w.admittingWeb())
	assert.Contains(t, tenant.applyFails(w.claim("web")), "skip_disks")
	assert.Zero(t, server.Record().Erases)

	operator.converge(host("a", server, byAgent, fmt.Sprintf("skip_disks = [{ serial_number = %q }]", volume.Serial)), w.admittingWeb())
	assert.Contains(t, tenant.converge(w.claim("web")), volume.Serial, "the plan names the disk that it leaves out")
	assert.Equal(t, 0, server.Record().Writes[0].Disk, "the volume is the smallest disk")
	assert.Contains(t, tenant.destroy(), volume.Serial)

	assert.Equal(t, []string{"shared data"}, server.Disks()[2].Data)
	assert.Empty(t, append(server.Disks()[0].Data, server.Disks()[1].Data...))
	operator.refresh()
	assert.Contains(t, operator.state("host.a").text("last_erase.skipped"), volume.Serial)
}

func TestADiskThatIsNoLongerSkippedIsErasedBeforeTheNextClaim_Long(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	operator, owner := w.withData(server, alwaysInFull, fmt.Sprintf("skip_disks = [{ serial_number = %q }]", server.Disks()[1].Serial))
	owner.destroy()
	require.Equal(t, []string{tenantData}, server.Data())

	operator.converge(host("a", server, alwaysInFull))
	owner.apply(w.claim("next"))
	assert.NotContains(t, server.Data(), tenantData)
}

func TestTheRootDiskIsChosenFromAllDisks_Long(t *testing.T) {
	w := shared(t)
	server := w.AddServerWith(w.namespace, sim.Hardware{ManyDisks: true})
	w.workspace().converge(host("a", server, byAgent), w.claim("web", after("a")))

	assert.Equal(t, 90, server.Record().Writes[0].Disk, "the NVMe disk comes after 90 larger ones")
}

func TestARebuildTellsVolumesWithOneWWNApart_Long(t *testing.T) {
	w := shared(t)
	server, s := w.AddServerWith(w.namespace, sim.Hardware{VolumesShareWWN: true}), w.workspace()
	server.BuildHardwareRAID("0", 500, 1)
	machine := host("a", server, byAgent, `root_device_hints = { min_size_gigabytes = 490 }`)
	s.apply(machine, w.claim("web", after("a"), reprovisionTrigger(1)))
	require.Equal(t, 1, server.Record().Writes[0].Disk)
	server.BuildHardwareRAID("0", 100, 0)
	server.SetDiskContent(0, tenantData)

	s.apply(machine, w.claim("web", after("a"), reprovisionTrigger(2)))
	assert.Equal(t, []string{tenantData, w.ImageURL}, diskContents(server))
}

func TestAPlanShowsARootDeviceThatWasSetInIronic(t *testing.T) {
	w := shared(t)
	server, operator := w.server("a"), w.workspace()
	operator.apply(host("a", server))
	w.node("a").set("/properties/root_device", document{"serial": server.Disks()[1].Serial})

	assert.Contains(t, operator.planIsEmpty(), server.Disks()[1].Serial)
	assert.Contains(t, w.workspace().plan(w.claim("web")), server.Disks()[1].Serial)
}

func TestAnEmptyBayDoesNotTurnTheCheckOfHintsOff(t *testing.T) {
	w := shared(t)
	server, s := w.AddServerWith(w.namespace, sim.Hardware{EmptyBay: true}), w.workspace()
	s.apply(host("a", server, `inspection_mode = "fast"`))

	assert.Contains(t, w.workspace().applyFails(w.claim("web", `root_device_hints = { min_size_gigabytes = 100000 }`)), "root_device_hints")
	assert.Zero(t, server.Record().Erases)
}

func TestARAIDChangeSparesASANVolume(t *testing.T) {
	w := shared(t)
	server, operator := w.AddServerWith(w.namespace, sim.Hardware{SANVolume: sim.ISCSI, EqualDisks: true}), w.workspace()
	server.SetDiskContent(2, "shared data")

	assert.Contains(t, operator.applyFails(host("a", server, byAgent, `raid = { software_volumes = [{ level = "1" }] }`)), "skip_disks")
	assert.Equal(t, "shared data", server.Disks()[2].Content)
}

func TestAReleaseLeavesOutOnlyTheDisksThatItsPlanNamed(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	operator, owner := w.withData(server)
	owner.expect(0, "plan", "-destroy", "-out=saved.plan")
	operator.apply(host("a", server, fmt.Sprintf(`ironic = { properties = { skip_block_devices = jsonencode([{ serial = %q }]) } }`, server.Disks()[1].Serial)))

	assert.Contains(t, owner.applySaved().text, "Plan again")
	assert.True(t, server.PoweredOn())
	server.SetDiskContent(1, tenantData)
	owner.destroy()
	assert.Equal(t, []string{"", tenantData}, diskContents(server))
}

func TestAClaimThatCannotBeRebuiltCanBeReplaced_Long(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	_, owner := w.withData(server)

	assert.Contains(t, owner.applyFails(w.claim("web", reprovisionTrigger(1))), diskNotKnown)
	require.Len(t, server.Record().Writes, 1)
	owner.expect(0, "apply", "-auto-approve", "-replace=baremetal_host_claim.web")
	assert.Len(t, server.Record().Writes, 2)
}
