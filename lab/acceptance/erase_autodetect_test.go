package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// ironic38 has the deploy interface autodetect that runs no clean step. It is the Ironic of TestEveryAnnouncedEraseHappens.
var ironic38 = setup{Release: site.Ironic38, CustomDeploy: true}

func TestASystemInstalledByAutodetectIsErasedAtItsRelease(t *testing.T) {
	t.Parallel()
	for name, lines := range map[string][]string{
		"by default": nil,
		"configured": {`ironic = { interfaces = { deploy = "autodetect" } }`},
	} {
		t.Run(name, func(t *testing.T) {
			w := sharedOn(t, ironic38)
			server, s, n := w.server("a"), w.workspace(), w.node("a")
			disks := w.ledger(server)
			// With cleaning disabled for the install, the node gets none of the marks that version 0.1.0 did not know.
			s.apply(host("a", server, append(lines, noCleaning)...), w.claim("web", after("a")))
			installed := n.get()
			require.Equal(t, "autodetect", installed.text("driver_internal_info.original_deploy_interface"))
			require.Nil(t, installed.at("instance_info.deploy_interface"))
			require.Zero(t, installed.count("traits"))
			before := server.Record()

			enrolled := host("a", server, lines...)
			s.converge(enrolled, w.claim("web", after("a")))
			assert.Equal(t, before, server.Record(), "the running system is left alone")

			s.converge(enrolled)
			disks.erased("release", "", sim.EraseMetadata)
			assert.Equal(t, "autodetect", n.field("deploy_interface"))
			assert.Empty(t, n.instanceInfoBesidePast())
		})
	}
}

func TestSoftwareRAIDWithAutodetect(t *testing.T) {
	w := sharedOn(t, ironic38)
	server, s, n := w.server("a"), w.workspace(), w.node("a")
	disks := w.ledger(server)
	s.converge(host("a", server, softMirror))
	disks.erased("new RAID", "", sim.EraseMetadata)
	assert.Equal(t, []string{"create software RAID 1", "create software RAID 0"}, server.Record().RAID)
	assert.Equal(t, "autodetect", n.field("deploy_interface"))
	assert.Empty(t, n.instanceInfoBesidePast())

	s.apply(host("a", server, softMirror), w.claim("web", after("a"), `root_device_hints = { device_name = "/dev/md0" }`))
	disks.erased("first claim", w.ImageURL, sim.EraseMetadata)
	assert.Len(t, server.Volumes(), 2)
}
