package node

import (
	"slices"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Twins are nodes with the same BMC and system. Ironic allows them, and whatever is done to one happens to the other.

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
