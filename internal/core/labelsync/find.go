package labelsync

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// NodesOn lists the Kubernetes Nodes that the host runs, by the surest evidence there is. A hostname that the host's claim
// has given it takes the place of the host's own names.
func NodesOn(host *node.Node, hostname string, hosts []*node.Node, nodes []KubeNode) []KubeNode {
	id, _ := host.ID()
	index := indexHosts(hosts, id.Namespace)
	if hostname = foldHostname(hostname); hostname != "" {
		index.hostnames = map[string][]*node.Node{hostname: {host}}
	}
	matches := make([]match, len(nodes))
	for i, kubeNode := range nodes {
		matches[i] = index.find(kubeNode)
	}
	names := surest(nodes, matches)[host.UUID]
	return slices.DeleteFunc(slices.Clone(nodes), func(kubeNode KubeNode) bool { return !slices.Contains(names, kubeNode.Name) })
}
