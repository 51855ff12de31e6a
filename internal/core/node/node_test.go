package node

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// An id that is accepted must survive each of the forms in which it is stored.
func FuzzID(f *testing.F) {
	for _, seed := range []string{"infra/r1n1", " r1n1.example\r\n", "a/b/c", "a~b", "/", "A/b", "a/b c", "é/x", "", strings.Repeat("a", spec.MaxNameLength)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if named, ok := spec.ParseNodeName(text); ok {
			require.Equal(t, text, named.NodeName())
		}
		id, err := spec.ParseID(text, "default")
		if err != nil {
			return
		}
		again, err := spec.ParseID(id.String(), "other")
		require.NoError(t, err)
		require.Equal(t, id, again)

		named, ok := spec.ParseNodeName(id.NodeName())
		require.True(t, ok && named == id && len(id.NodeName()) <= 255)

		kept, uid, ok := (&Node{Retired: true, RetiredReason: KeptReason(id, "some-uid")}).KeptFor()
		require.True(t, ok && kept == id && uid == "some-uid")
	})
}

func TestTheRecordsOfFormat1BecomeIntents(t *testing.T) {
	const then, since = Instant("2026-01-01T10:00:00+00:00"), Instant("2026-01-01T10:05:00+00:00")
	var record ClaimRecord
	require.NoError(t, json.Unmarshal([]byte(`{"installed": {}, "pending": {}, "pending_since": "`+then+`"}`), &record))
	require.Equal(t, Intent{Operation: OpInstall, Since: then}, record.Intent)

	rebuilt := Node{State: Active, StateChangedAt: since, InstanceUUID: record.ID.Binding(), Claim: &record, Receipts: Receipts{Deploy: since}}
	assert.True(t, rebuilt.Shows(record.Intent))
	refused := rebuilt
	refused.Receipts.Deploy = "2026-01-01T09:00:00Z"
	assert.False(t, refused.Shows(record.Intent), "no agent has been asked since")
}
func TestAMovedTimestampIsNoEvidenceOfWork(t *testing.T) {
	for op, state := range map[Operation]State{OpInstall: Active, OpService: Active, OpClean: Manageable, OpInspect: Manageable} {
		n := Node{State: state, StateChangedAt: "2026-01-01T10:00:00+00:00", Interfaces: spec.Settings{"inspect": "agent"}}
		intent := n.Intend(op)
		n.StateChangedAt, n.InspectedAt = "2026-01-01T10:05:00+00:00", "2026-01-01T10:05:00+00:00"
		assert.False(t, n.Shows(intent), op)
	}
}
func TestTenantViewHidesTheBMC(t *testing.T) {
	node := &Node{
		DriverInfo: spec.Settings{"redfish_address": "https://10.0.0.1:8443", "redfish_username": "root"},
		LastError:  "Unable to connect to https://10.0.0.1:8443/redfish/v1/Systems/1 Pool(host='10.0.0.1', port=8443)",
	}
	view := node.TenantView()
	assert.Equal(t, "Unable to connect to [BMC] Pool([BMC])", view.LastError)
	assert.Nil(t, view.DriverInfo)
}
