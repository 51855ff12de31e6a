package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const earlier, later Instant = "2026-01-01T10:00:00+00:00", "2026-01-01T11:00:00+00:00"

func erasedNode() *Node {
	n := &Node{State: Manageable, StateChangedAt: earlier, Host: &HostRecord{}, Properties: spec.Settings{}}
	n.Receipts.Deploy = earlier
	n.Traits = []string{n.NoteOfErase(spec.CleanFull).Trait()}
	return n
}

func TestNothingIsKnownOfTheDisksOfANewNode(t *testing.T) {
	assert.Equal(t, DisksUnknown, (&Node{State: Available}).Disks())
	assert.Zero(t, DisksUnknown)
}

func TestAProofLapsesWhenTheMachineMayHaveBeenUsed(t *testing.T) {
	require.Equal(t, DisksErased, erasedNode().Disks())
	for name, change := range map[string]func(*Node){
		"installed":       func(n *Node) { n.Receipts.Deploy = later },
		"powered on":      func(n *Node) { n.PowerChangedAt = later },
		"found running":   func(n *Node) { n.Power = PowerOn },
		"adopted":         func(n *Node) { n.State = Active },
		"detached":        func(n *Node) { n.Host.Detached = true },
		"another machine": func(n *Node) { n.Host.Unidentified = "digest" },
		"another RAID":    func(n *Node) { n.Host.Preparation.RAIDID = "new" },
		"another disk": func(n *Node) {
			n.Host.Hardware = &spec.Hardware{Storage: []spec.Disk{{SerialNumber: "new", SizeBytes: 1}}}
		},
		"other disks spared": func(n *Node) { n.Properties[spec.SkipDisksProperty] = `[{"serial":"s== A"}]` },
		"traits replaced":    func(n *Node) { n.Traits = nil },
	} {
		n := erasedNode()
		change(n)
		assert.Equal(t, DisksHoldData, n.Disks(), name)
	}
}

func TestAnEraseThatVersion020NotedIsShownAndProvesNothing(t *testing.T) {
	n := erasedNode()
	n.Traits = []string{"CUSTOM_BAREMETAL_ERASE_FULL_0123456789AB", "CUSTOM_BAREMETAL_LAST_ERASE_20260101T100000Z_FULL_0123456789AB"}

	assert.Equal(t, DisksHoldData, n.Disks())
	require.NotNil(t, n.LastErase())
	assert.Equal(t, spec.CleanFull, n.LastErase().Mode)
	_, known := n.SkippedBy(*n.LastErase())
	assert.False(t, known)
}

func TestANodeIsBehindAStateThatHasSeenMore(t *testing.T) {
	n := erasedNode()
	n.Host.Serial = 5

	assert.False(t, n.BehindHost(n.HostWitness()))
	assert.False(t, n.BehindHost(Witness{}), "a state of an earlier version has seen nothing")
	assert.True(t, n.BehindHost(Witness{AsOf: later, Serial: 5}))
	assert.True(t, n.BehindHost(Witness{AsOf: earlier, Serial: 6}))
}
