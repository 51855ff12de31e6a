package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

const byBMC = `inspection_mode = "fast"`

func TestACustomDeployThatIronicLacksErasesNothing(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	w.workspace().apply(host("a", server))
	assert.Regexp(t, `needs the deploy interface "custom-agent".* Nothing was erased.* enabled_deploy_interfaces`, s.applyFails(w.customDeployClaim()))
	assert.Equal(t, sim.Record{}, server.Record())

	s.apply(w.claim("web", cleanReinstall))
	before := server.Record()
	s.configure(w.claim("web", cleanReinstall, "image = null", fmt.Sprintf("custom_deploy = { method = %q }", sim.CustomStep)))
	assert.Contains(t, s.applyFails(), "Nothing was erased")
	assert.Equal(t, before, server.Record(), "a running system is not given up for it")
}

func TestBIOSSettingsNeverBootAFreeHostsDisk(t *testing.T) {
	onEach(t, []setup{{}, ironic38}, func(w *world, _ setup) {
		server := w.server("a")
		server.SetDiskContent(0, "their system")
		w.workspace().converge(host("a", server, `firmware_settings = { AssetTag = "r1" }`))
		record := server.Record()
		assert.Equal(w.t, []string{`AssetTag="r1"`}, record.BIOSChanges)
		require.NotEmpty(w.t, record.Boots)
		for _, boot := range record.Boots {
			assert.Equal(w.t, sim.BootRamdisk, boot.Source)
		}
		assert.Equal(w.t, "their system", server.Disks()[0].Content)
	})
}

// The BMC lists two drives of 240 GiB, and the agent sees one volume of 450.
func TestASizeHintThatOnlyARAIDVolumeMeets_Long(t *testing.T) {
	w := shared(t)
	server, s := w.twinDisks(), w.workspace()
	const bothDrives = `raid = { hardware_volumes = [{ level = 0, size_gibibytes = 450, controller = 1, physical_disks = [0, 1] }] }`
	w.workspace().apply(host("a", server, byBMC, noCleaning, bothDrives))
	assert.Contains(t, s.applyFails(w.claim("web", "root_device_hints = { min_size_gigabytes = 500 }")), "match none of the host's disks")
	s.apply(w.claim("web", "root_device_hints = { min_size_gigabytes = 400 }"))
	assert.Equal(t, w.ImageURL, server.Disks()[0].Content)
}

// The agent matches these, though its inventory has other forms.
func TestHintsInUdevsForms_Long(t *testing.T) {
	t.Parallel()
	for name, hint := range map[string]func(sim.Disk) string{
		"serial": func(disk sim.Disk) string { return serialHint(disk.UdevSerial) },
		"wwn":    func(disk sim.Disk) string { return fmt.Sprintf("root_device_hints = { wwn = %q }", disk.UdevWWN) },
	} {
		t.Run(name, func(t *testing.T) {
			w := shared(t)
			server := w.server("a")
			w.workspace().apply(host("a", server, byAgent, noCleaning), w.claim("web", after("a"), hint(server.Disks()[1])))
			assert.Equal(t, []int{1}, writtenDisks(server))
		})
	}
}
