package contend

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// BlockingTwins maps the UUID of each node that must not be claimed to the twin that is in its way. A twin is in the way if
// it is not free, or if it is a host whose name sorts first. So only one of several free twins is ever chosen, and two
// claims cannot race for the machine.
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
