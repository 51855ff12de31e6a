package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// absentImage fails in Ironic, which has powered the machine off by then.
func (w *world) absentImage() (url, checksum string) {
	return w.ImageURL + ".absent", strings.Repeat("0", 64)
}

// Metal3's settings enable custom-agent, so there the undo boots no ramdisk.
func TestAReinstallThatWroteNothingIsUndone_Long(t *testing.T) {
	onEach(t, []setup{{}, {Release: site.Ironic29}, {Profile: site.Metal3}}, func(w *world, on setup) {
		server, s := w.server("a"), w.workspace()
		enrolled, old := host("a", server, noCleaning, onFirstDisk(server)), w.claim("web", after("a"))
		s.apply(enrolled, old)
		installID, before := s.state("host_claim.web").text("install_id"), server.Record()

		// The check lets this through, since Ironic may reach a server that the provider does not.
		unreachable := image(closedPort(w.t)+"/new.raw", strings.Repeat("0", 64))
		assert.Contains(w.t, s.applyFails(enrolled, w.claim("web", after("a"), unreachable)), "The old system is intact")
		require.False(w.t, server.PoweredOn())
		newerURL, newerChecksum := w.AddImage(w.namespace)
		newer := w.claim("web", after("a"), image(newerURL, newerChecksum))
		if on == (setup{}) {
			server.SetFaults(sim.Faults{FailMediaInsert: true})
			assert.Contains(w.t, s.applyFails(enrolled, newer), "The old system is intact", "the ramdisk never booted")
			server.SetFaults(sim.Faults{})
		}

		output := s.converge(enrolled, old)
		assert.Contains(w.t, output, "boot the old system")
		assert.NotRegexp(w.t, anyLoss+"|may reinstall|install_id +=", output)
		assert.Equal(w.t, installID, s.state("host_claim.web").text("install_id"))
		boots := []sim.Boot{{Source: sim.BootRamdisk}, {Source: sim.BootDisk, Image: w.ImageURL}}
		if on.Profile == site.Metal3 {
			boots = boots[1:]
		}
		record := server.Record()
		assert.Equal(w.t, boots, record.Boots[len(before.Boots):])
		assert.Equal(w.t, before.Writes, record.Writes)
		assert.Equal(w.t, before.Erases, record.Erases)
		assert.Equal(w.t, sim.MediaEject, record.Media[len(record.Media)-1].Action, "the ramdisk's medium is out")
		assert.True(w.t, server.PoweredOn())

		s.apply(enrolled, newer)
		assert.Equal(w.t, newerURL, server.Disks()[0].Content, "the next rebuild writes again")
	})
}

func TestNoUndoOnceAnAttemptHasReachedTheAgent(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	enrolled := host("a", server, noCleaning, onFirstDisk(server))
	s.apply(enrolled, w.claim("web", after("a")))

	server.SetFaults(sim.Faults{FailWrite: true})
	for _, attempt := range []string{image(w.AddImage(w.namespace)), uncheckedImage(w.absentImage())} {
		assert.Contains(t, s.applyFails(enrolled, w.claim("web", after("a"), attempt)), "Whether the old system is intact is not known")
	}
	assert.Contains(t, s.plan(enrolled, w.claim("web", after("a"))), "will erase")
}

func rebuildableHost(w *sweptWorld) sweptHost {
	return sweptHost{name: "a", server: w.machine, lines: []string{onFirstDisk(w.machine)}, set: func(h *corehost.Spec) {
		h.RootDeviceHints = spec.Hints{SerialNumber: w.machine.Disks()[0].Serial}
	}}
}

var sweptUndo = sweptOperation{
	name: "undo", repeatable: true, costly: true, verbs: []string{"active"}, machine: &machineCounts{boots: 2, media: 2},
	change: func(w *sweptWorld) (before, after sweptConfig) {
		// The core's applier skips a resource whose text is as it was last applied.
		claimIn := func(round int) sweptClaim {
			return sweptClaim{lines: []string{fmt.Sprintf(`user_data_wo_version = "%d"`, round)}}
		}
		a := rebuildableHost(w)
		return sweptConfig{a, claimIn(w.round)}, sweptConfig{a, claimIn(w.round + 1)}
	},
	mishap: func(w *sweptWorld) sweptConfig {
		url, checksum := w.absentImage()
		return sweptConfig{rebuildableHost(w), sweptClaim{
			lines: []string{uncheckedImage(url, checksum)},
			set:   func(c *coreclaim.Spec) { c.Workload.URL, c.Workload.Checksum, c.SkipImageCheck = url, checksum, true },
		}}
	},
}
