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
	// Missed marks a host that runs a claim's system and has no Node. Its Node may be there, under an unknown name.
	Missed bool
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
	matches, nodesOf := newMatcher(hosts, nodes, s.Namespace).matchAll(nodes)
	hasNode := map[string]bool{}
	for _, m := range matches {
		for _, host := range m.hosts {
			hasNode[host.UUID] = true
		}
	}

	var c Comparison
	for i, node := range nodes {
		if skip := s.skip(node, matches[i], nodesOf); skip.Reason != "" {
			c.Skipped = append(c.Skipped, skip)
			continue
		}
		c.Nodes = append(c.Nodes, NodeSync{node, matches[i].hosts[0].Label(), s.diff(node, matches[i])})
	}
	for _, host := range hosts {
		if !hasNode[host.UUID] && host.Host != nil && s.inNamespace(host) && s.selects(host) {
			c.Skipped = append(c.Skipped, withoutNode(host))
		}
	}
	return c
}

// diff also corrects the label metal3.io/uuid of a Node that has moved to another host, since no kubelet does.
func (s Spec) diff(node KubeNode, m match) Diff {
	if s.Withdraw {
		return s.Prefixes.diff(node.Labels, nil)
	}
	host := m.hosts[0]
	diff := s.Prefixes.diff(node.Labels, host.Host.Labels)
	if label := node.Labels[hostUUIDLabel]; label != "" && !strings.EqualFold(label, host.UUID) && m.by != byProviderID {
		diff.Set[hostUUIDLabel] = host.UUID
	}
	return diff
}

func withoutNode(host *node.Node) Skip {
	skip := Skip{Host: host.Label(), Reason: SkipNoNode, Message: "No Node matches host " + host.Label() + "."}
	if skip.Missed = host.RunsClaimsSystem() && !host.Paused(); skip.Missed {
		skip.Message = fmt.Sprintf("No Node matches host %s, which runs claim %s.", host.Label(), host.Consumer())
	}
	return skip
}

// skip is zero for a Node whose labels may be changed.
func (s Spec) skip(node KubeNode, m match, nodesOf map[string][]KubeNode) Skip {
	if len(m.hosts) != 1 {
		return s.unmatched(node, m)
	}
	host := m.hosts[0]
	because := func(reason SkipReason, message string) Skip {
		return Skip{Node: node.Name, Host: host.Label(), Reason: reason, Message: "Host " + host.Label() + " " + message + "."}
	}
	var rivals []string
	for _, rival := range nodesOf[host.UUID] {
		rivals = append(rivals, rival.Name)
	}
	switch {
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
	case m.by >= byHostname:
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
