package contend

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// BlockingTwins has, by UUID, the twin that keeps a node from being claimed: one that is not free, or else a host whose
// name sorts first. Of several free twins only one is ever chosen, so two claims cannot race for the machine.
func BlockingTwins(nodes []*node.Node) map[string]*node.Node {
	byMachine := map[spec.Machine][]*node.Node{}
	for _, n := range nodes {
		if n.Machine.Host != "" {
			byMachine[n.Machine] = append(byMachine[n.Machine], n)
		}
	}
	blocking := map[string]*node.Node{}
	block := func(n, twin *node.Node) {
		if twin != n && (twin.Custody() != node.Free || twin.Host != nil && Precedes(twin.Name, n.Name)) {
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
