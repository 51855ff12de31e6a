package labelsync

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// This file says which host a Kubernetes Node runs on. Label sync, drains and readiness checks all go by it.

// evidence is what ties a Kubernetes Node to a host. The lower, the surer.
type evidence int

const (
	bySystemUUID evidence = iota
	byProviderID
	byUUID
	byClaimsHostname
	byClaimsShortHostname
	byHostname
	byShortHostname
)

func (e evidence) String() string {
	return [...]string{
		"system UUID", "provider ID", "label " + hostUUIDLabel, "its claim's hostname", "its claim's hostname but for the domain",
		"hostname", "hostname but for the domain",
	}[e]
}

// match is the hosts that a Kubernetes Node may be running on.
type match struct {
	hosts []*node.Node
	by    evidence
	// sought is the id, UUID or hostname that was looked up.
	sought string
}

func (m match) hostNames() string {
	var names []string
	for _, host := range m.hosts {
		names = append(names, host.Label())
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// matcher holds nodes with no usable record too: left out, their Kubernetes Nodes could match a namesake.
type matcher struct {
	ids     map[spec.ID][]*node.Node
	uuids   map[string][]*node.Node
	systems map[uuid.UUID][]*node.Node
	// claimNames has the hostnames that claims have given their systems, and ownNames those that hosts have by themselves.
	claimNames, ownNames hostnames
	// givenNames has the hostname that each host's claim has given, by the host's UUID.
	givenNames map[string]string
	// withOwnNode has the UUID of each host whose own name is a Kubernetes Node's.
	withOwnNode map[string]bool
}

// newMatcher takes hostnames from one namespace only, if one is given, since names repeat between namespaces.
func newMatcher(hosts []*node.Node, nodes []KubeNode, namespace string) *matcher {
	x := &matcher{
		ids: map[spec.ID][]*node.Node{}, uuids: map[string][]*node.Node{}, systems: map[uuid.UUID][]*node.Node{},
		claimNames: hostnames{}, ownNames: hostnames{}, givenNames: map[string]string{}, withOwnNode: map[string]bool{},
	}
	for _, host := range hosts {
		x.addHost(host, namespace)
	}
	reporters := map[uuid.UUID]int{}
	for _, kubeNode := range nodes {
		exact, loose := x.ownNames.find(kubeNode.hostname())
		for _, host := range slices.Concat(exact, loose) {
			x.withOwnNode[host.UUID] = true
		}
		if system, err := uuid.Parse(kubeNode.SystemUUID); err == nil && !kubeNode.Silent {
			if reporters[system]++; reporters[system] > 1 {
				delete(x.systems, system) // some boards all leave the factory with one UUID
			}
		}
	}
	return x
}

func (x *matcher) addHost(host *node.Node, namespace string) {
	x.uuids[host.UUID] = []*node.Node{host}
	if system, err := uuid.Parse(host.HostRecord().System); err == nil && system != uuid.Nil && system != uuid.Max {
		for _, spelling := range slices.Compact([]uuid.UUID{system, otherByteOrder(system)}) {
			x.systems[spelling] = append(x.systems[spelling], host)
		}
	}
	x.givenNames[host.UUID] = foldHostname(host.BoundClaim().Rollout.Hostname)
	id, named := host.ID()
	if !named {
		return
	}
	x.ids[id] = []*node.Node{host}
	if namespace != "" && id.Namespace != namespace {
		return
	}
	if host.Installed() != nil {
		x.claimNames.add(x.givenNames[host.UUID], host)
	}
	x.ownNames.add(id.Name, host) // it is the hostname in the default meta data
	if hardware := host.HostRecord().Hardware; hardware != nil {
		x.ownNames.add(foldHostname(hardware.Hostname), host)
	}
}

// otherByteOrder reverses each of a UUID's first three fields. The firmware stores them little-endian, and a BMC and
// Linux do not always agree on that.
func otherByteOrder(id uuid.UUID) uuid.UUID {
	slices.Reverse(id[0:4])
	slices.Reverse(id[4:6])
	slices.Reverse(id[6:8])
	return id
}

// find goes by what the Node says of its machine, and else by its hostname. A Node that names a host never goes by
// another host's own name: if the host that it names is missing, a namesake is another machine.
func (x *matcher) find(kubeNode KubeNode) match {
	named, names := x.findNamed(kubeNode)
	if names && named.by == bySystemUUID && !kubeNode.Silent {
		return named
	}
	claimed := findIn(x.claimNames, kubeNode, byClaimsHostname, byClaimsShortHostname)
	switch {
	case names && len(claimed.hosts) == 1 && x.hasMoved(kubeNode, named, claimed.hosts[0]):
		return claimed
	case names:
		return named
	case len(claimed.hosts) > 0:
		return claimed
	}
	return findIn(x.ownNames, kubeNode, byHostname, byShortHostname)
}

// findNamed finds the host that the Node itself names, if it names one. It goes on from a provider ID to the label,
// because a host can be renamed and a provider ID cannot.
func (x *matcher) findNamed(kubeNode KubeNode) (m match, names bool) {
	if system, err := uuid.Parse(kubeNode.SystemUUID); err == nil && len(x.systems[system]) == 1 {
		return match{x.systems[system], bySystemUUID, kubeNode.SystemUUID}, true
	}
	id, hasID := kubeNode.namedHost()
	label := strings.ToLower(kubeNode.Labels[hostUUIDLabel])
	if hasID && (x.ids[id] != nil || x.uuids[label] == nil) {
		return match{x.ids[id], byProviderID, id.String()}, true
	}
	return match{x.uuids[label], byUUID, label}, label != ""
}

func findIn(names hostnames, kubeNode KubeNode, exactly, loosely evidence) match {
	exact, loose := names.find(kubeNode.hostname())
	if len(exact) > 0 {
		return match{exact, exactly, kubeNode.hostname()}
	}
	return match{loose, loosely, kubeNode.hostname()}
}

// hasMoved reports whether a Node has left the host that it names, for the host whose claim has given its hostname. A
// Node keeps its provider ID and its labels when a kubelet on another machine takes over its name.
//
// A claim of another cluster may give the same hostname, so it takes a sign that the named host no longer runs the Node.
func (x *matcher) hasMoved(kubeNode KubeNode, named match, to *node.Node) bool {
	if len(named.hosts) == 0 {
		return true
	}
	switch from := named.hosts[0]; {
	case from.UUID == to.UUID, from.Unreadable != "":
		return false
	case from.Consumer() == to.Consumer():
		return true // a claim has one host, so the listing is from before the move
	case x.givenNames[from.UUID] != "":
		return !sameHostname(x.givenNames[from.UUID], kubeNode.hostname())
	case from.Consumer() == "" && !from.State.Deployed(), kubeNode.CordonedFor == to.Consumer():
		return true
	default:
		exact, loose := x.ownNames.find(kubeNode.hostname())
		return x.withOwnNode[from.UUID] && !slices.Contains(slices.Concat(exact, loose), from)
	}
}

// candidate is a Kubernetes Node that matches one host alone.
type candidate struct {
	KubeNode
	by evidence
}

// matchAll matches each Node. It also gives, for each host's UUID, the Nodes that the host most likely runs.
func (x *matcher) matchAll(nodes []KubeNode) (matches []match, nodesOf map[string][]KubeNode) {
	candidates := map[string][]candidate{}
	for _, kubeNode := range nodes {
		m := x.find(kubeNode)
		if matches = append(matches, m); len(m.hosts) == 1 {
			candidates[m.hosts[0].UUID] = append(candidates[m.hosts[0].UUID], candidate{kubeNode, m.by})
		}
	}
	nodesOf = map[string][]KubeNode{}
	for host, all := range candidates {
		for _, c := range likeliest(all, x.givenNames[host]) {
			nodesOf[host] = append(nodesOf[host], c.KubeNode)
		}
	}
	return matches, nodesOf
}

// likeliest chooses among the Nodes of one host, of which all but one are left over from earlier systems. It leaves
// several if it cannot tell. givenName is the hostname that the host's claim has given, if any.
func likeliest(all []candidate, givenName string) []candidate {
	current := without(all, func(c, other candidate) bool {
		hasGivenName := sameHostname(other.hostname(), givenName) && !sameHostname(c.hostname(), givenName)
		outlives := other.by <= c.by && (!other.Silent || other.ReportedAt.After(c.ReportedAt))
		return c.Silent && (hasGivenName || outlives && (!other.Silent || !sameHostname(c.hostname(), givenName)))
	})
	// Surer evidence does not let a silent Node rule out one that reports, whose pods would then go down with no drain.
	return without(current, func(c, other candidate) bool { return other.by < c.by && (c.Silent || !other.Silent) })
}

// without leaves out each candidate that yields to another, unless that would leave none.
func without(all []candidate, yields func(c, other candidate) bool) []candidate {
	kept := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool {
		return slices.ContainsFunc(all, func(other candidate) bool { return yields(c, other) })
	})
	if len(kept) == 0 {
		return all
	}
	return kept
}
