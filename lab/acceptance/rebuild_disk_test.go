package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

const (
	otherDisksKept = "Its other disks are kept"
	diskNotKnown   = "cannot tell which disk its system is on"
)

// twinDisks is a server whose two disks differ only in their identifiers. Their names swap at every boot of the ramdisk.
func (w *world) twinDisks() *sim.Server {
	return w.AddServerWith(w.namespace+"-a", sim.Hardware{EqualDisks: true})
}

func serialHint(serial string) string {
	return fmt.Sprintf("root_device_hints = { serial_number = %q }", serial)
}

func writtenDisks(server *sim.Server) (disks []int) {
	for _, write := range server.Record().Writes {
		disks = append(disks, write.Disk)
	}
	return disks
}

func TestARebuildWritesTheDiskThatTheInstallWrote_Long(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		hints string
		root  int
	}{
		"no hints":    {hints: "root_device_hints = null", root: 0},
		"device name": {hints: `root_device_hints = { device_name = "/dev/sdb" }`, root: 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := shared(t)
			server, s := w.twinDisks(), w.workspace()
			enrolled := host("a", server, byAgent, noCleaning)
			s.apply(enrolled, w.claim("web", after("a"), test.hints))
			server.SetDiskContent(1-test.root, tenantData)

			newerURL, newerChecksum := w.AddImage(w.namespace)
			output := s.converge(enrolled, w.claim("web", after("a"), test.hints, image(newerURL, newerChecksum)))
			assert.Contains(t, output, otherDisksKept)
			assert.NotContains(t, output, diskNotKnown)
			assert.Equal(t, []int{test.root, test.root}, writtenDisks(server), "a name means the disk that had it at the inspection")
			assert.Equal(t, newerURL, server.Disks()[test.root].Content)
			assert.Equal(t, tenantData, server.Disks()[1-test.root].Content)
		})
	}
}
