package acceptance

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// networkBoot is a bmc attribute with which the server boots by iPXE.
func networkBoot(server *sim.Server) string {
	bmc := loginTo(server)
	bmc.address = "redfish+" + server.RedfishURL() + server.SystemPath()
	return bmc.String()
}

// With fast track, Ironic takes a machine that is on and was inspected minutes ago for a live agent, and skips the reboot.
func TestFastTrackOnAMachineThatRunsAnotherSystem_Long(t *testing.T) {
	w := sharedOn(t, setup{Profile: site.Metal3})
	server, s := w.server("a"), w.workspace()
	disks := w.ledger(server)
	server.SetDiskContent(0, "their system")
	server.SetPower(true)
	enrolled := host("a", server, byBMC, networkBoot(server), onFirstDisk(server))
	s.apply(enrolled)
	require.True(t, server.PoweredOn())

	s.apply(enrolled, w.claim("web", after("a"), reprovisionTrigger(1)))
	disks.erased("first claim", w.ImageURL, sim.EraseMetadata)
	s.apply(enrolled, w.claim("web", after("a"), reprovisionTrigger(2)))
	disks.kept("rebuild", w.ImageURL)
	assert.Len(t, server.Record().Writes, 2)
	s.apply(enrolled)
	disks.erased("release", "", sim.EraseMetadata)
}

func TestFastTrackRebuildsSoonAfterAnInspection_Long(t *testing.T) {
	w := sharedOn(t, setup{Profile: site.Metal3})
	server, s := w.server("a"), w.workspace()
	enrolled := host("a", server, byAgent)
	// Ironic refuses an agent's first heartbeat while the provider writes to the node. This agent is later still.
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		switch {
		case strings.HasSuffix(request.Path, "/inventory"):
			server.SetFaults(sim.Faults{StallAgent: true})
		case patchesInstanceInfo(request):
			time.AfterFunc(3*time.Second, func() { server.SetFaults(sim.Faults{}) })
		}
		return faultproxy.Pass()
	})
	s.apply(enrolled, w.claim("web", after("a"), reprovisionTrigger(1)))
	assert.Equal(t, []sim.Boot{{Source: sim.BootRamdisk}, {Source: sim.BootDisk, Image: w.ImageURL}}, server.Record().Boots,
		"one agent inspects, erases and installs")
	s.proxy.SetRule(nil)
	s.converge(enrolled, w.claim("web", after("a"), reprovisionTrigger(2)))
	assert.Len(t, server.Record().Writes, 2)
}
