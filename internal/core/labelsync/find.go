package labelsync

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// Finding is what a cluster shows of one claim's machine.
type Finding struct {
	// Nodes are those that the machine may run. Of several, all but one are stale.
	Nodes []KubeNode
	// Strays names the Nodes that report, and run on no host that Ironic shows as deployed. Any may be the machine's own.
	Strays []string
	// Foreign says that Nodes report, and that none runs on a host of the claim's manager. It may be the wrong cluster.
	Foreign bool
}

// SurelyAbsent reports whether the machine is known to run no Node.
func (f Finding) SurelyAbsent() bool { return len(f.Nodes) == 0 && len(f.Strays) == 0 && !f.Foreign }

// Find looks for the Kubernetes Node that a claim's host runs. hostname is the one that the claim has given its system,
// if any. The other hosts may come from an older listing.
//
// The claim has said that this is its cluster, so a hostname that other claims give too counts as this claim's.
func Find(host *node.Node, hostname string, hosts []*node.Node, nodes []KubeNode) Finding {
	id, _ := host.ID()
	others := slices.DeleteFunc(slices.Clone(hosts), func(other *node.Node) bool { return other.UUID == host.UUID })
	x := newMatcher(append(others, host), nodes, id.Namespace)
	if hostname = foldHostname(hostname); hostname != "" {
		key := withoutDomain(hostname)
		x.claimNames[key] = slices.DeleteFunc(x.claimNames[key], func(entry hostnameEntry) bool { return entry.hostname == hostname })
		x.claimNames.add(hostname, host)
		x.givenNames[host.UUID] = hostname
	}
	matches, nodesOf := x.matchAll(nodes)

	found := Finding{Nodes: nodesOf[host.UUID]}
	var reports, sharesManager bool
	for i, m := range matches {
		if nodes[i].Silent {
			continue
		}
		reports = true
		if len(m.hosts) != 1 || !m.hosts[0].State.Deployed() {
			found.Strays = append(found.Strays, nodes[i].Name)
		} else if m.hosts[0].BoundClaim().Manager == host.BoundClaim().Manager {
			sharesManager = true
		}
	}
	found.Foreign = reports && !sharesManager
	slices.Sort(found.Strays)
	return found
}
