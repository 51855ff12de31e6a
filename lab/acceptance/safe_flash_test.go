package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// The host is inspected first, so that with fast track its ramdisk runs already when the flash is asked for.
func TestAChangeOfFirmwareNeverBootsAFreeHostsDisk_Long(t *testing.T) {
	onEach(t, []setup{{}, {Profile: site.Metal3}, {Release: site.Ironic29}}, func(w *world, _ setup) {
		t, server, s := w.t, w.server("a"), w.workspace()
		server.SetDiskContent(0, tenantData)
		prepared := host("a", server, `inspection_mode = "agent"`, components("bios", w.AddFirmware("bios", "2.0")),
			`firmware_settings = { Hyperthreading = "Disabled" }`)
		s.converge(prepared)

		record := server.Record()
		assert.Equal(t, []string{"bios 2.0"}, record.Flashes)
		assert.Len(t, record.BIOSChanges, 1)
		for _, boot := range record.Boots {
			assert.Equal(t, sim.BootRamdisk, boot.Source, "%v", record.Boots)
		}
		assert.Empty(t, w.node("a").field("driver_info.force_persistent_boot_device"))

		s.apply(prepared, w.claim("web", after("a")))
		boots := server.Record().Boots
		assert.Equal(t, sim.Boot{Source: sim.BootDisk, Image: w.ImageURL}, boots[len(boots)-1], "an install still ends on the disk")
	})
}
