package labelsync

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const (
	providerIDScheme = "metal3://"
	// hostUUIDLabel is where a kubelet is told to put the "uuid" of its meta data.
	hostUUIDLabel = "metal3.io/uuid"
	hostnameLabel = "kubernetes.io/hostname"
)

// KubeNode is a Kubernetes Node. A plain Node is Ironic's.
type KubeNode struct {
	Name, UID, ProviderID string
	Labels                map[string]string

	// The rest serves drains and readiness checks. ReportedAt is when the kubelet last said that it is Ready, or not.
	Ready, Cordoned, CordonedByUs bool
	ReportedAt                    time.Time
	BootID                        string
}

// namedHost is the host in a provider ID of the form metal3://namespace/host/machine.
func (k KubeNode) namedHost() (spec.ID, bool) {
	rest, ours := strings.CutPrefix(k.ProviderID, providerIDScheme)
	parts := strings.Split(rest, "/")
	if !ours || len(parts) < 2 {
		return spec.ID{}, false
	}
	return spec.ID{Namespace: parts[0], Name: parts[1]}, true
}

// evidence is what ties a Kubernetes Node to a host. The lower, the surer.
type evidence int

const (
	byProviderID evidence = iota
	byUUID
	byHostname
)

func (e evidence) String() string {
	return [...]string{"provider ID", "label " + hostUUIDLabel, "hostname"}[e]
}

// hostIndex holds nodes with no usable record too: left out, their Kubernetes Nodes could match a namesake.
type hostIndex struct {
	ids       map[spec.ID][]*node.Node
	uuids     map[string][]*node.Node
	hostnames map[string][]*node.Node
}

// indexHosts takes hostnames from one namespace only, if one is given, since names repeat between namespaces.
func indexHosts(hosts []*node.Node, namespace string) hostIndex {
	index := hostIndex{map[spec.ID][]*node.Node{}, map[string][]*node.Node{}, map[string][]*node.Node{}}
	for _, host := range hosts {
		index.uuids[host.UUID] = []*node.Node{host}
		id, named := host.ID()
		if !named {
			continue
		}
		index.ids[id] = []*node.Node{host}
		if namespace != "" && id.Namespace != namespace {
			continue
		}
		// The name is the hostname in the default meta data.
		index.hostnames[id.Name] = append(index.hostnames[id.Name], host)
		if hardware := host.HostRecord().Hardware; hardware != nil {
			if inspected := foldHostname(hardware.Hostname); inspected != "" && inspected != id.Name {
				index.hostnames[inspected] = append(index.hostnames[inspected], host)
			}
		}
	}
	return index
}

func foldHostname(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".") }

// match is the hosts that a Kubernetes Node may be running on.
type match struct {
	hosts []*node.Node
	by    evidence
	// sought is the id, UUID or hostname that was looked up.
	sought string
}

// find never goes by hostname for a Node that names its host: if that host is missing, a namesake is another machine.
// It does go from provider ID to UUID, because a host can be renamed and a provider ID cannot.
func (x hostIndex) find(node KubeNode) match {
	id, named := node.namedHost()
	uuid := strings.ToLower(node.Labels[hostUUIDLabel])
	switch {
	case named && (x.ids[id] != nil || x.uuids[uuid] == nil):
		return match{x.ids[id], byProviderID, id.String()}
	case uuid != "":
		return match{x.uuids[uuid], byUUID, uuid}
	}
	hostname := foldHostname(cmp.Or(node.Labels[hostnameLabel], node.Name))
	return match{x.hostnames[hostname], byHostname, hostname}
}

func (m match) hostNames() string {
	var names []string
	for _, host := range m.hosts {
		names = append(names, host.Label())
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// surest keeps, for each host's UUID, the names of the Nodes that match it alone and on the best evidence.
func surest(nodes []KubeNode, matches []match) map[string][]string {
	names, best := map[string][]string{}, map[string]evidence{}
	for i, m := range matches {
		if len(m.hosts) != 1 {
			continue
		}
		uuid := m.hosts[0].UUID
		if by, seen := best[uuid]; !seen || m.by < by {
			best[uuid], names[uuid] = m.by, nil
		}
		if m.by == best[uuid] {
			names[uuid] = append(names[uuid], nodes[i].Name)
		}
	}
	return names
}
