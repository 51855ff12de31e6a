package site_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// Fast track keeps the agent running, so these cleanings cannot be told apart by their boots.
func TestRecordHasOneEraseForEachCleaning(t *testing.T) {
	t.Parallel()
	lab := start(t, site.Options{Config: site.Config{"deploy": {"fast_track": "true"}}})
	server, n := ironic{t: t, lab: lab}.enrol("erased", object{"deploy_interface": "direct"})
	clean := func(ending string, names ...string) {
		var steps []object
		for _, name := range names {
			steps = append(steps, object{"interface": "deploy", "step": name})
		}
		n.move("clean", ending, object{"clean_steps": steps})
	}
	clean("manageable", "erase_devices_metadata", "erase_devices")
	clean("manageable", "erase_devices_express")
	server.SetFaults(sim.Faults{FailNextErase: true})
	clean("clean failed", "erase_devices")
	n.set("/maintenance", false)
	n.move("manage", "manageable", nil)
	clean("manageable", "erase_devices", "erase_devices_metadata")

	record := server.Record()
	assert.Equal(t, 3, record.Erases)
	assert.Equal(t, []sim.EraseKind{sim.EraseFull, sim.EraseMetadata, sim.EraseFull}, record.EraseKinds)
}
