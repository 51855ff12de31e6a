package claim

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestWhereAReplacementWouldGo(t *testing.T) {
	inRack := func(name, rack string) *node.Node {
		return &node.Node{
			UUID: name, Name: "infra~" + name, State: node.Available, Power: node.PowerOff, Interfaces: spec.Settings{"deploy": "fake"},
			Host: &node.HostRecord{Registered: true, Labels: map[string]string{"rack": rack}},
		}
	}
	rollout := spec.Rollout{Group: spec.Group{Name: "g", MaxUnavailable: 1, SpreadBy: "rack", MaxPerDomain: 1}}
	member := func(n *node.Node) *node.Node {
		id := spec.ID{Namespace: "infra", Name: "on-" + n.UUID}
		n.State, n.InstanceUUID = node.Active, id.Binding()
		n.Claim = &node.ClaimRecord{ID: id, UID: "uid-" + n.UUID, Rollout: rollout, Installed: &node.Install{ID: "1"}}
		return n
	}
	own, peer, spare := member(inRack("own", "r1")), member(inRack("peer", "r2")), inRack("spare", "r2")
	own.Host.Cordoned = true
	planned := func(name, rack string, free bool) Outlook {
		return Outlook{Hosts: map[string]PlannedHost{"infra~" + name: {Record: inRack(name, rack).Host, Free: free}}}
	}

	for name, test := range map[string]struct {
		outlook Outlook
		hosts   []string
	}{
		"the only spare is in a full rack": {},
		"a new host in the full rack":      {outlook: planned("new", "r2", true)},
		"a new host in another rack":       {planned("new", "r3", true), []string{"infra~new"}},
		"the spare moves to another rack":  {planned("spare", "r3", true), []string{"infra~spare"}},
		"its own host loses its cordon":    {planned("own", "r1", false), []string{"infra~own"}},
		"the other member is destroyed":    {Outlook{Released: []string{"peer"}}, []string{"infra~peer", "infra~spare"}},
		"the host that it frees is destroyed": {
			Outlook{Released: []string{"peer"}, Hosts: map[string]PlannedHost{"infra~peer": {}}}, []string{"infra~spare"},
		},
	} {
		r := Replacement{Old: Spec{ID: own.Claim.ID, UID: own.Claim.UID, HostUUID: own.UUID}, New: Spec{ID: own.Claim.ID, Rollout: rollout}}
		require.NoError(t, json.Unmarshal(spec.Encode(test.outlook), &r.Outlook))
		to := r.Destination([]*node.Node{own, peer, spare}, &spec.Registry{})
		assert.Same(t, own, to.AtStake, name)
		assert.Equal(t, test.hosts, to.Hosts, name)
		assert.Equal(t, test.hosts == nil, to.Refusal != nil, name)
	}
}
