package acceptance

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func eraseTrigger(round int) string { return fmt.Sprintf("erase_trigger = %d", round) }

// Left to itself, Ironic 38 would report a cleaning that erased nothing.
func TestEraseTrigger(t *testing.T) {
	w := sharedOn(t, ironic38)
	server, s := w.server("a"), w.workspace()
	disks := w.ledger(server)
	s.apply(host("a", server, eraseTrigger(1)))
	disks.kept("a trigger at create", "")

	server.SetFaults(sim.Faults{FailNextErase: true})
	assert.Contains(t, s.applyFails(host("a", server, eraseTrigger(2))), "simulated erase failure")
	disks.kept("a failed erase", "")
	assert.Nil(t, s.state("host.a").at("last_erase"))

	began := time.Now().Add(-time.Second)
	output := s.converge()
	assert.Contains(t, output, "Host "+w.id("a")+" will have all its disks erased in full")
	assert.Contains(t, output, "last_erase = (known after apply)")
	disks.erased("the second try", "", sim.EraseFull)
	assert.Equal(t, "full", s.state("host.a").text("last_erase.mode"))
	ended, err := time.Parse(time.RFC3339, s.state("host.a").text("last_erase.time"))
	require.NoError(t, err)
	assert.True(t, ended.After(began), ended)
	assert.Empty(t, w.node("a").instanceInfoBesidePast())
}

func TestAnEraseWaitsForTheClaimAndForAPlanThatShowsIt(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	disks := w.ledger(server)
	const fully, ofMetadata = `automated_cleaning_mode = "full"`, `erase_mode = "metadata"`
	s.apply(host("a", server, fully), w.claim("web", after("a")))
	disks.erased("first claim", w.ImageURL, sim.EraseFull)

	assert.Contains(t, s.apply(host("a", server, fully, ofMetadata, cordoned, eraseTrigger(1))), "Host "+w.id("a")+" is not erased yet")
	disks.erased("the release in the same apply", "", sim.EraseFull)

	assert.Contains(t, s.plan(), "Host "+w.id("a")+" will have the metadata of all its disks wiped")
	assert.Contains(t, s.reportOnSavedPlan(1), "update `baremetal_host.a` | **wipe the metadata of all disks**")
	require.Zero(t, s.applySaved().code)
	disks.erased("the next apply", "", sim.EraseMetadata)
	assert.Equal(t, "metadata", s.state("host.a").text("last_erase.mode"))

	s.plan(host("a", server, fully, eraseTrigger(1)))
	s.reportOnSavedPlan(0)
	s.destroy()
	disks.kept("decommissioning", "")
}
