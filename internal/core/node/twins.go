package node

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

// Twins are nodes with the same BMC and system. Ironic allows them, and whatever is done to one happens to the other.

// Occupied reports whether the node's machine runs, or is about to run, a system that somebody needs.
func (n *Node) Occupied() bool { return n.InUse() || n.Parked() || n.HostRecord().External }

// BlockingTwins has, by UUID, the twin that keeps a node from being claimed: one that is occupied, or else one whose
// name sorts first. Of several free twins only one is ever chosen, so two claims cannot race for the machine.
func BlockingTwins(nodes []*Node) map[string]*Node {
	byBMC := map[spec.Machine][]*Node{}
	for _, n := range nodes {
		if bmc := (spec.Machine{Host: n.Machine.Host, Port: n.Machine.Port}); bmc.Host != "" {
			byBMC[bmc] = append(byBMC[bmc], n)
		}
	}
	blocking := map[string]*Node{}
	for _, group := range byBMC {
		for _, n := range group {
			for _, other := range group {
				if other != n && n.Machine.Is(other.Machine) && (other.Occupied() || other.Host != nil && other.Name < n.Name) {
					blocking[n.UUID] = other
				}
			}
		}
	}
	return blocking
}
