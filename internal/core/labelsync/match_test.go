package labelsync

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// running gives a host a claim of the manager "web", whose system has this hostname. Empty is the default one.
func running(claim, hostname string) func(*node.Node) {
	return func(host *node.Node) {
		host.Claim = &node.ClaimRecord{
			ID: spec.ID{Namespace: "web", Name: claim}, Manager: "web", Installed: &node.Install{}, Rollout: spec.Rollout{Hostname: hostname},
		}
		host.InstanceUUID, host.State, host.Power = host.Claim.ID.Binding(), node.Active, node.PowerOn
	}
}

const (
	systemA, systemAInOtherOrder = "00112233-4455-6677-8899-aabbccddeeff", "33221100-5544-7766-8899-AABBCCDDEEFF"
	systemB                      = "00000000-0000-4000-8000-00000000000b"
)

func machine(system string) func(*node.Node) {
	return func(host *node.Node) { host.Host.System = system }
}

func labelled(name, host string) KubeNode {
	return KubeNode{Name: name, Labels: map[string]string{hostUUIDLabel: "uuid-" + host}}
}

func silent(kubeNode KubeNode, since int64) KubeNode {
	kubeNode.Silent, kubeNode.ReportedAt = true, time.Unix(since, 0)
	return kubeNode
}

func TestLabelSyncAndDrainsMatchTheSameNode(t *testing.T) {
	a, b := rackedHost("x/a", machine(systemA)), rackedHost("x/b", machine(systemB), running("one", "W1"))
	aRunning := func(hostname string) *node.Node { return rackedHost("x/a", machine(systemA), running("two", hostname)) }
	onB := func(name string) KubeNode { return KubeNode{Name: name, SystemUUID: systemB} }
	cordoned := labelled("w1", "x/a")
	cordoned.CordonedFor = "web/one"
	for name, c := range map[string]struct {
		other *node.Node
		nodes []KubeNode
		// want names the Nodes of host b.
		want string
	}{
		"the claim's hostname":       {a, []KubeNode{{Name: "w1"}}, "w1"},
		"with a domain":              {a, []KubeNode{{Name: "w1.example.com"}}, "w1.example.com"},
		"whole before short":         {a, []KubeNode{{Name: "w1.example.com"}, {Name: "w1"}}, "w1"},
		"the claim's before its own": {a, []KubeNode{{Name: "b"}, {Name: "w1"}}, "w1"},
		"before another host's own":  {rackedHost("x/w1"), []KubeNode{{Name: "w1"}}, "w1"},
		"any name, by the machine":   {a, []KubeNode{onB("from-user-data")}, "from-user-data"},
		"another machine's":          {a, []KubeNode{{Name: "w1", SystemUUID: systemAInOtherOrder}}, ""},
		"a UUID that Nodes share":    {a, []KubeNode{onB("m"), onB("n"), {Name: "w1"}}, "w1"},
		"a UUID that hosts share":    {rackedHost("x/a", machine(systemB)), []KubeNode{onB("m")}, ""},

		"moved from a free host":           {a, []KubeNode{labelled("w1", "x/a")}, "w1"},
		"moved, with a provider ID":        {a, []KubeNode{{Name: "w1", ProviderID: "metal3://x/a/m"}}, "w1"},
		"moved from a host that is gone":   {a, []KubeNode{labelled("w1", "x/gone")}, "w1"},
		"moved, and has yet to report":     {a, []KubeNode{silent(KubeNode{Name: "w1", SystemUUID: systemA}, 1)}, "w1"},
		"moved, and the host is w2 now":    {aRunning("w2"), []KubeNode{labelled("w1", "x/a")}, "w1"},
		"moved, and the host has its Node": {aRunning(""), []KubeNode{labelled("w1", "x/a"), {Name: "a"}}, "w1"},
		"moved, and still cordoned":        {aRunning(""), []KubeNode{cordoned}, "w1"},
		"another cluster's w1":             {aRunning("w1"), []KubeNode{labelled("w1", "x/a")}, ""},
		"perhaps another cluster's w1":     {aRunning(""), []KubeNode{labelled("w1", "x/a")}, ""},

		"an earlier system's Node":      {a, []KubeNode{silent(labelled("old", "x/b"), 1), {Name: "w1"}}, "w1"},
		"the same, during a reboot":     {a, []KubeNode{silent(labelled("old", "x/b"), 1), silent(KubeNode{Name: "w1"}, 2)}, "w1"},
		"of two, the one that reports":  {a, []KubeNode{silent(onB("old"), 1), onB("new")}, "new"},
		"of two, the last to report":    {a, []KubeNode{silent(onB("old"), 1), silent(onB("new"), 2)}, "new"},
		"surer, but silent, is a doubt": {a, []KubeNode{{Name: "b"}, silent(labelled("old", "x/b"), 1)}, "b old"},
	} {
		hosts := []*node.Node{c.other, b}
		var found, synced []string
		for _, kubeNode := range Find(b, "W1", hosts, c.nodes).Nodes {
			found = append(found, kubeNode.Name)
		}
		assert.Equal(t, c.want, strings.Join(found, " "), name)
		for _, change := range (Spec{}).Compare(hosts, c.nodes).Nodes {
			if change.Host == "x/b" {
				synced = append(synced, change.Node.Name)
			}
		}
		if len(found) > 1 {
			found = nil
		}
		assert.Equal(t, found, synced, name)
	}
}

func TestADrainTakesAHostnameThatClaimsShareForItsOwn(t *testing.T) {
	a, b := rackedHost("x/a", running("one", "w1")), rackedHost("x/b", running("two", "w1"))
	nodes := []KubeNode{{Name: "w1"}}
	assert.Len(t, Find(b, "w1", []*node.Node{a, b}, nodes).Nodes, 1)
	assert.Equal(t, SkipAmbiguous, Spec{}.Compare([]*node.Node{a, b}, nodes).Skipped[0].Reason)
}

func TestANodeIsFoundByAListingFromBeforeItsClaimMoved(t *testing.T) {
	before := []*node.Node{rackedHost("x/a", running("one", "w1")), rackedHost("x/b")}
	assert.Len(t, Find(rackedHost("x/b", running("one", "w1")), "w1", before, []KubeNode{labelled("w1", "x/a")}).Nodes, 1)
}

func TestANodeThatHasMovedGetsItsNewHostsLabels(t *testing.T) {
	hosts, moved := []*node.Node{rackedHost("x/a"), rackedHost("x/b", running("one", "w1"))}, labelled("w1", "x/a")
	moved.Labels["example.com/rack"] = "x/a"
	changes := Spec{Prefixes: Prefixes{"example.com"}}.Compare(hosts, []KubeNode{moved}).Differing()
	require.Len(t, changes, 1)
	assert.Equal(t, map[string]string{"example.com/rack": "x/b", hostUUIDLabel: "uuid-x/b"}, changes[0].Set)
}

func TestOnlyARunningHostWithNoNodeIsAMiss(t *testing.T) {
	missed := map[string]bool{}
	for _, skip := range (Spec{}).Compare([]*node.Node{rackedHost("x/free"), rackedHost("x/b", running("one", ""))}, nil).Skipped {
		missed[skip.Host] = skip.Missed
	}
	assert.Equal(t, map[string]bool{"x/free": false, "x/b": true}, missed)
}

func TestAMachineHasNoNodeOnlyIfEveryNodeIsAccountedFor(t *testing.T) {
	own, foreign := rackedHost("x/own", running("one", "")), rackedHost("x/foreign", running("three", ""))
	foreign.Claim.Manager = "another"
	hosts := []*node.Node{own, rackedHost("x/peer", running("two", "")), foreign, rackedHost("x/free")}
	for name, c := range map[string]struct {
		nodes  []KubeNode
		absent bool
	}{
		"no Nodes":                     {nil, true},
		"only the others' Nodes":       {[]KubeNode{{Name: "peer"}, {Name: "foreign"}}, true},
		"a stray that has fallen idle": {[]KubeNode{{Name: "peer"}, silent(KubeNode{Name: "stray"}, 1)}, true},
		"a stray":                      {[]KubeNode{{Name: "peer"}, {Name: "stray"}}, false},
		"the name of a free host":      {[]KubeNode{{Name: "peer"}, {Name: "free"}}, false},
		"somebody else's cluster":      {[]KubeNode{{Name: "foreign"}}, false},
	} {
		assert.Equal(t, c.absent, Find(own, "", hosts, c.nodes).SurelyAbsent(), name)
	}
}
