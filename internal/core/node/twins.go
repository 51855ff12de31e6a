package node

import (
	"slices"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Twins are nodes with the same BMC and system. Ironic allows them, and whatever is done to one happens to the other.

// Occupied reports whether the node's machine runs, or is about to run, a system that somebody needs.
func (n *Node) Occupied() bool { return n.InUse() || n.Parked() || n.HostRecord().External }

// BlockingTwins has, by UUID, the twin that keeps a node from being claimed: one that is occupied, or else a host whose
// name sorts first. Of several free twins only one is ever chosen, so two claims cannot race for the machine.
func BlockingTwins(nodes []*Node) map[string]*Node {
	byMachine := map[spec.Machine][]*Node{}
	for _, n := range nodes {
		if n.Machine.Host != "" {
			byMachine[n.Machine] = append(byMachine[n.Machine], n)
		}
	}
	blocking := map[string]*Node{}
	block := func(n, twin *Node) {
		if twin != n && (twin.Occupied() || twin.Host != nil && twin.Name < n.Name) {
			blocking[n.UUID] = twin
		}
	}
	for machine, group := range byMachine {
		machine.System = "" // a node that names no system may have any of its BMC's
		for _, twin := range slices.Concat(group, byMachine[machine]) {
			for _, n := range group {
				block(n, twin)
				block(twin, n)
			}
		}
	}
	return blocking
}

// Machines finds twins among nodes that are met one at a time. It is safe for concurrent use.
type Machines struct {
	mu    sync.Mutex
	byBMC map[spec.Machine][]*Node
}

// Add returns a twin of the node among those added before, or nil.
func (m *Machines) Add(n *Node) *Node {
	if n.Machine.Host == "" {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byBMC == nil {
		m.byBMC = map[spec.Machine][]*Node{}
	}
	bmc := spec.Machine{Host: n.Machine.Host, Port: n.Machine.Port}
	earlier := m.byBMC[bmc]
	m.byBMC[bmc] = append(earlier, n)
	if i := slices.IndexFunc(earlier, func(other *Node) bool { return other.UUID != n.UUID && other.Machine.Is(n.Machine) }); i >= 0 {
		return earlier[i]
	}
	return nil
}
