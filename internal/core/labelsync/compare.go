package labelsync

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Spec says which labels of which hosts belong on Kubernetes Nodes.
type Spec struct {
	Prefixes Prefixes
	// Namespace and Selector narrow the hosts. Their zero values take all.
	Namespace string
	Selector  labels.Selector
	// Withdraw wants no label under the prefixes, whatever the hosts have.
	Withdraw bool
}

// NodeSync is a Kubernetes Node, the host that it runs on, and how its labels must change.
type NodeSync struct {
	Node KubeNode
	Host string
	Diff
}

// Drift puts each difference into words.
func (s NodeSync) Drift() []string {
	var drift []string
	for _, key := range spec.SortedKeys(s.Set) {
		if found, present := s.Node.Labels[key]; present {
			drift = append(drift, fmt.Sprintf("%s=%s should be %s=%s", key, found, key, s.Set[key]))
		} else {
			drift = append(drift, fmt.Sprintf("%s=%s is missing", key, s.Set[key]))
		}
	}
	for _, key := range s.Remove {
		drift = append(drift, fmt.Sprintf("%s=%s is not on host %s", key, s.Node.Labels[key], s.Host))
	}
	return drift
}

// SkipReason says in one word why a Node or a host is left alone.
type SkipReason string

// Reasons for skipping.
const (
	SkipNoNode      SkipReason = "NoNode"
	SkipNoHost      SkipReason = "NoHost"
	SkipNotSelected SkipReason = "NotSelected"
	SkipPaused      SkipReason = "Paused"
	SkipHostMissing SkipReason = "HostMissing"
	SkipNoRecord    SkipReason = "NoRecord"
	SkipAmbiguous   SkipReason = "Ambiguous"
)

// NeedsAttention is false for what any healthy site has, such as free hosts and virtual Nodes.
func (r SkipReason) NeedsAttention() bool {
	return r == SkipHostMissing || r == SkipNoRecord || r == SkipAmbiguous
}

// Skip is a Node that is left as it is, or a host that has none. Node or Host may be empty.
type Skip struct {
	Node, Host string
	Reason     SkipReason
	Message    string
}

// Comparison has every Kubernetes Node once, in Nodes or in Skipped, by name. Hosts with no Node come last.
type Comparison struct {
	Nodes   []NodeSync
	Skipped []Skip
}

// Differing lists the Nodes that need a patch.
func (c Comparison) Differing() []NodeSync {
	return slices.DeleteFunc(slices.Clone(c.Nodes), NodeSync.Empty)
}

// Compare matches Kubernetes Nodes to all of Ironic's nodes. A Node gets a difference only from the readable record of
// the one host that is surely its own: what is not known is never taken for "no labels".
func (s Spec) Compare(hosts []*node.Node, nodes []KubeNode) Comparison {
	nodes = slices.SortedFunc(slices.Values(nodes), func(a, b KubeNode) int { return strings.Compare(a.Name, b.Name) })
	index, matches, hasNode := indexHosts(hosts, s.Namespace), make([]match, len(nodes)), map[string]bool{}
	for i, node := range nodes {
		matches[i] = index.find(node)
		for _, host := range matches[i].hosts {
			hasNode[host.UUID] = true
		}
	}
	nodesOf := surest(nodes, matches)

	var c Comparison
	for i, node := range nodes {
		if skip := s.skip(node, matches[i], nodesOf); skip.Reason != "" {
			c.Skipped = append(c.Skipped, skip)
			continue
		}
		host := matches[i].hosts[0]
		wanted := host.Host.Labels
		if s.Withdraw {
			wanted = nil
		}
		c.Nodes = append(c.Nodes, NodeSync{node, host.Label(), s.Prefixes.diff(node.Labels, wanted)})
	}
	for _, host := range hosts {
		if !hasNode[host.UUID] && host.Host != nil && s.inNamespace(host) && s.selects(host) {
			c.Skipped = append(c.Skipped, Skip{Host: host.Label(), Reason: SkipNoNode, Message: "No Node matches host " + host.Label() + "."})
		}
	}
	return c
}

// skip is zero for a Node whose labels may be changed.
func (s Spec) skip(node KubeNode, m match, nodesOf map[string][]string) Skip {
	if len(m.hosts) != 1 {
		return s.unmatched(node, m)
	}
	host := m.hosts[0]
	because := func(reason SkipReason, message string) Skip {
		return Skip{Node: node.Name, Host: host.Label(), Reason: reason, Message: "Host " + host.Label() + " " + message + "."}
	}
	switch rivals := nodesOf[host.UUID]; {
	case !s.inNamespace(host):
		return because(SkipNotSelected, "is not in namespace "+s.Namespace)
	case host.Unreadable != "":
		return because(SkipNoRecord, "cannot be read: "+host.Unreadable)
	case host.Host == nil:
		return because(SkipNoRecord, "has no record in Ironic, so its labels are unknown. Apply its baremetal_host")
	case !s.selects(host):
		return because(SkipNotSelected, "does not match "+s.Selector.String())
	case len(rivals) > 1:
		return because(SkipAmbiguous, "matches several Nodes: "+strings.Join(rivals, ", ")+". Delete those that are stale")
	case rivals[0] != node.Name:
		return because(SkipAmbiguous, "matches this Node by "+m.by.String()+", but Node "+rivals[0]+" more surely. Delete the one that is stale")
	case host.Host.Paused:
		return because(SkipPaused, "is paused")
	case host.Paused():
		return because(SkipPaused, "is paused by claim "+host.Consumer())
	}
	return Skip{}
}

func (s Spec) unmatched(node KubeNode, m match) Skip {
	because := func(reason SkipReason, message string) Skip {
		return Skip{Node: node.Name, Reason: reason, Message: message}
	}
	switch id, named := node.namedHost(); {
	case len(m.hosts) > 1:
		return because(SkipAmbiguous, fmt.Sprintf("Hostname %s fits several hosts: %s. Set namespace, or label the Node with %s.",
			m.sought, m.hostNames(), hostUUIDLabel))
	case m.by == byHostname:
		return because(SkipNoHost, "No host has the hostname "+m.sought+".")
	case named && s.Namespace != "" && id.Namespace != s.Namespace:
		return because(SkipNotSelected, "Host "+m.sought+" is not in namespace "+s.Namespace+".")
	}
	return because(SkipHostMissing, fmt.Sprintf("The Node's %s names host %s, which Ironic does not have. Apply its "+
		"baremetal_host, or delete the Node if it is stale.", m.by, m.sought))
}

func (s Spec) inNamespace(host *node.Node) bool {
	id, _ := host.ID()
	return s.Namespace == "" || id.Namespace == s.Namespace
}

func (s Spec) selects(host *node.Node) bool {
	return s.Selector == nil || s.Selector.Matches(labels.Set(host.Host.Labels))
}
