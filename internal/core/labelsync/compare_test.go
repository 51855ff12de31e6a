package labelsync

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// rackedHost has its id as the value of its rack label, and "uuid-" and its id as its UUID.
func rackedHost(id string, changes ...func(*node.Node)) *node.Node {
	host := &node.Node{
		UUID: "uuid-" + id, Name: strings.Replace(id, "/", "~", 1),
		Host: &node.HostRecord{Labels: map[string]string{"example.com/rack": id}},
	}
	for _, change := range changes {
		change(host)
	}
	return host
}

func pausedByClaim(host *node.Node) {
	host.Claim = &node.ClaimRecord{ID: spec.ID{Namespace: "web", Name: "one"}, Paused: true}
	host.InstanceUUID = host.Claim.ID.Binding()
}

func TestKubeNodeMatching(t *testing.T) {
	hosts := []*node.Node{
		rackedHost("x/a"), rackedHost("x/b"), rackedHost("x/twin"), rackedHost("y/twin"),
		rackedHost("x/seen", func(n *node.Node) { n.Host.Hardware = &spec.Hardware{Hostname: "Seen.Example."} }),
		rackedHost("x/c", func(n *node.Node) { n.Host.Hardware = &spec.Hardware{Hostname: "leased.example"} }),
		rackedHost("x/paused", func(n *node.Node) { n.Host.Paused = true }), rackedHost("x/claimed", pausedByClaim),
		rackedHost("x/bare", func(n *node.Node) { n.Host = nil }), rackedHost("y/bare"),
		rackedHost("x/damaged", func(n *node.Node) { n.Unreadable = "the claim's record is damaged" }),
	}
	node := func(name, providerID, uuid string) KubeNode {
		return KubeNode{Name: name, ProviderID: providerID, Labels: map[string]string{hostUUIDLabel: uuid}}
	}
	named := func(name string) KubeNode { return KubeNode{Name: name} }
	for name, c := range map[string]struct {
		sync  Spec
		nodes []KubeNode
		want  string
	}{
		"provider ID first":           {nodes: []KubeNode{node("seen", "metal3://x/a/m", "uuid-x/b")}, want: "seen:x/a"},
		"UUID second":                 {nodes: []KubeNode{node("a", "k3s://a", "UUID-x/b")}, want: "a:x/b"},
		"renamed host":                {nodes: []KubeNode{node("n", "metal3://x/old/m", "uuid-x/b")}, want: "n:x/b"},
		"name":                        {nodes: []KubeNode{node("a", "k3s://a", "")}, want: "a:x/a"},
		"hostname label":              {nodes: []KubeNode{{Name: "a", Labels: map[string]string{hostnameLabel: "B"}}}, want: "a:x/b"},
		"inspected hostname":          {nodes: []KubeNode{named("seen.example")}, want: "seen.example:x/seen"},
		"a domain on one side":        {nodes: []KubeNode{named("a.example"), named("leased")}, want: "a.example:x/a leased:x/c"},
		"another domain":              {nodes: []KubeNode{named("leased.example.org")}, want: "leased.example.org:NoHost"},
		"missing host has a namesake": {nodes: []KubeNode{node("a", "metal3://y/a/m", ""), node("b", "", "lost")}, want: "a:HostMissing b:HostMissing"},
		"two hosts":                   {nodes: []KubeNode{named("twin"), named("a")}, want: "a:x/a twin:Ambiguous"},
		"two hosts, one namespace":    {sync: Spec{Namespace: "y"}, nodes: []KubeNode{named("twin")}, want: "twin:y/twin"},
		"two hosts, one record":       {nodes: []KubeNode{named("bare")}, want: "bare:Ambiguous"},
		"two Nodes":                   {nodes: []KubeNode{node("m", "", "uuid-x/a"), node("n", "", "uuid-x/a")}, want: "m:Ambiguous n:Ambiguous"},
		"two Nodes, one surer":        {nodes: []KubeNode{named("a"), node("n", "metal3://x/a/m", "")}, want: "n:x/a a:Ambiguous"},
		"paused":                      {nodes: []KubeNode{named("paused"), named("claimed")}, want: "claimed:Paused paused:Paused"},
		"labels unknown":              {nodes: []KubeNode{node("m", "metal3://x/bare/m", ""), named("damaged")}, want: "damaged:NoRecord m:NoRecord"},
		"other namespace": {
			sync: Spec{Namespace: "y"}, nodes: []KubeNode{node("m", "metal3://x/a/m", ""), node("n", "metal3://x/lost/m", "")},
			want: "m:NotSelected n:NotSelected",
		},
		"a selector settles no doubt": {
			sync:  Spec{Selector: labels.SelectorFromSet(labels.Set{"example.com/rack": "y/twin"})},
			nodes: []KubeNode{named("a"), named("twin")}, want: "a:NotSelected twin:Ambiguous",
		},
	} {
		comparison := c.sync.Compare(hosts, c.nodes)
		var got []string
		for _, matched := range comparison.Nodes {
			got = append(got, matched.Node.Name+":"+matched.Host)
		}
		for _, skip := range comparison.Skipped {
			if skip.Reason != SkipNoNode {
				got = append(got, skip.Node+":"+string(skip.Reason))
			}
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestCheckPrefix(t *testing.T) {
	for _, prefix := range []string{"example.com", "rack", "topology.kubernetes.io", "node-restriction.kubernetes.io", "metal3.io"} {
		assert.NoError(t, CheckPrefix(prefix))
	}
	for prefix, cause := range map[string]string{
		"kubernetes.io": "own labels", "k8s.io": "own labels", "node.kubernetes.io": "own labels", " Kubernetes.io/": "own labels",
		"Example.com": `write "example.com"`, "example.com\r\n": `write "example.com"`, "example.com/": `write "example.com"`,
		"example.com/rack": `write "example.com"`, "*.example.com": "wildcard", "a.example,b.example": "comma",
		"": "not a valid name", "/": "not a valid name", "a_b": "not a valid name", strings.Repeat("a.", 127) + "a": "the limit is 253",
	} {
		assert.ErrorContains(t, CheckPrefix(prefix), cause, "%q", prefix)
	}
}

// The pools are small, so that names, prefixes and keys collide often.
var (
	drawHostID = rapid.SampledFrom([]string{"x/a", "x/b", "x/c", "y/a", "y/d"})
	drawLabels = rapid.MapOf(rapid.SampledFrom([]string{
		"foo.example/x", "foo.example/y", "sub.foo.example/x", "foo.example.org/x", "foo.example", "bar/x", "metal3.io/x",
	}), rapid.SampledFrom([]string{"", "1", "2"}))
)

func drawHosts(t *rapid.T) []*node.Node {
	var hosts []*node.Node
	for _, id := range rapid.SliceOfDistinct(drawHostID, rapid.ID).Draw(t, "hosts") {
		host := rackedHost(id)
		host.Host.Labels = drawLabels.Draw(t, "host labels")
		switch rapid.IntRange(0, 11).Draw(t, "trouble") {
		case 8:
			host.Host = nil
		case 9:
			host.Unreadable = "damaged"
		case 10:
			host.Host.Paused = true
		case 11:
			pausedByClaim(host)
		}
		hosts = append(hosts, host)
	}
	return hosts
}

func drawKubeNodes(t *rapid.T) []KubeNode {
	var nodes []KubeNode
	for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}), rapid.ID).Draw(t, "Nodes") {
		node := KubeNode{Name: name, Labels: drawLabels.Draw(t, "Node labels")}
		if rapid.Bool().Draw(t, "has a provider ID") {
			node.ProviderID = fmt.Sprintf("metal3://%s/machine", drawHostID.Draw(t, "provider ID"))
		}
		if rapid.Bool().Draw(t, "has a UUID") {
			node.Labels[hostUUIDLabel] = "uuid-" + drawHostID.Draw(t, "UUID")
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func TestLabelSyncProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			checkLabelSync(t)
		}
	})
}

func checkLabelSync(t *rapid.T) {
	hosts, nodes := drawHosts(t), drawKubeNodes(t)
	sync := Spec{
		Prefixes:  rapid.SliceOfN(rapid.SampledFrom([]string{"foo.example", "bar", "metal3.io"}), 1, 3).Draw(t, "prefixes"),
		Namespace: rapid.SampledFrom([]string{"", "x"}).Draw(t, "namespace"), Withdraw: rapid.Bool().Draw(t, "withdraw"),
	}
	owned := func(key string) bool {
		return key != hostUUIDLabel && slices.ContainsFunc(sync.Prefixes, func(p string) bool { return strings.HasPrefix(key, p+"/") })
	}
	comparison := sync.Compare(hosts, nodes)
	shuffled := sync.Compare(rapid.Permutation(hosts).Draw(t, "order"), rapid.Permutation(nodes).Draw(t, "order"))
	require.Equal(t, comparison.Nodes, shuffled.Nodes, "the order of a listing does not matter")
	require.ElementsMatch(t, comparison.Skipped, shuffled.Skipped)

	var after []KubeNode
	taken := map[string]bool{}
	for _, change := range comparison.Nodes {
		host := hosts[slices.IndexFunc(hosts, func(n *node.Node) bool { return n.Label() == change.Host })]
		require.False(t, host.Host == nil || host.Unreadable != "" || host.Paused(), "only a readable, unpaused host is synced")
		require.False(t, taken[change.Host], "one host, one Node")
		taken[change.Host] = true
		if uuid := change.Node.Labels[hostUUIDLabel]; uuid != "" || change.Node.ProviderID != "" {
			require.True(t, uuid == host.UUID || strings.Contains(change.Node.ProviderID, change.Host), "a Node that names a host gets no other")
		}

		want := maps.Clone(change.Node.Labels)
		maps.DeleteFunc(want, func(key, _ string) bool { return owned(key) })
		for key, value := range host.Host.Labels {
			if owned(key) && !sync.Withdraw {
				want[key] = value
			}
		}
		patched := change.Node
		patched.Labels = maps.Clone(patched.Labels)
		maps.Copy(patched.Labels, change.Set)
		maps.DeleteFunc(patched.Labels, func(key, _ string) bool { return slices.Contains(change.Remove, key) })
		require.Equal(t, want, patched.Labels, "the host's labels under the prefixes, and the Node's own outside them")
		require.Equal(t, maps.Equal(want, change.Node.Labels), change.Empty(), "a patch only where something differs")
		after = append(after, patched)
	}
	for _, skip := range comparison.Skipped {
		if i := slices.IndexFunc(nodes, func(n KubeNode) bool { return n.Name == skip.Node }); i >= 0 {
			after = append(after, nodes[i])
		}
	}
	require.Len(t, after, len(nodes), "every Node is accounted for once")
	again := sync.Compare(hosts, after)
	require.Empty(t, again.Differing(), "one pass is enough")
	require.Equal(t, comparison.Skipped, again.Skipped, "a sync changes no match")
}
