package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// forgetRootDisk leaves an install with no hints as version 0.1.0 recorded it.
func (n node) forgetRootDisk() {
	const place = "/instance_info/baremetal_claim/data"
	encoded, err := base64.RawURLEncoding.DecodeString(n.field("instance_info.baremetal_claim.data"))
	require.NoError(n.t, err)
	var record document
	require.NoError(n.t, json.Unmarshal(encoded, &record))
	require.Contains(n.t, record.object("installed"), "root_device")
	delete(record.object("installed"), "root_device")
	encoded, err = json.Marshal(record)
	require.NoError(n.t, err)
	n.set(place, base64.RawURLEncoding.EncodeToString(encoded))
	n.unset("/instance_info/root_device")
}

func TestARebuildIsRefusedWhenItsDiskCannotBeTold_Long(t *testing.T) {
	t.Parallel()
	for name, inspected := range map[string]bool{"uninspected host": false, "record of 0.1.0": true} {
		t.Run(name, func(t *testing.T) {
			w := shared(t)
			server, s := w.twinDisks(), w.workspace()
			enrolled := host("a", server, noCleaning)
			if inspected {
				enrolled = host("a", server, noCleaning, byAgent)
			}
			s.apply(enrolled, w.claim("web", after("a"), reprovisionTrigger(1)))
			if inspected {
				w.node("a").forgetRootDisk()
				s.planIsEmpty()
			}
			server.SetDiskContent(1, tenantData)

			output := s.applyFails(enrolled, w.claim("web", after("a"), reprovisionTrigger(2)))
			assert.Contains(t, output, diskNotKnown)
			assert.NotContains(t, output, otherDisksKept)

			output = s.converge(enrolled, w.claim("web", after("a"), reprovisionTrigger(2), serialHint(server.Disks()[0].Serial)))
			assert.NotContains(t, output, diskNotKnown)
			assert.Equal(t, []int{0, 0}, writtenDisks(server))
			assert.Equal(t, []string{w.ImageURL, tenantData}, diskContents(server))
		})
	}
}
