package acceptance

import (
	"fmt"

	"github.com/stretchr/testify/assert"

	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// sweptOpenStack are the rows of the fault sweep for leases and ports. They need neither Keystone nor Neutron.
var sweptOpenStack = []sweptOperation{
	{
		name: "lend", repeatable: true,
		change: eachRound(func(project string) sweptConfig {
			return sweptConfig{sweptHost{name: "a", lines: []string{fmt.Sprintf("lessee = %q", project)}, set: func(h *corehost.Spec) { h.Lessee = project }}}
		}),
		check: func(w *sweptWorld) {
			assert.Equal(w.t, fmt.Sprint(w.round+1), w.node("a").field("lessee"))
			assert.Empty(w.t, w.node("a").field("instance_uuid"))
		},
	},
	{
		name: "move a bond", repeatable: true,
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{bondedHost(w, w.round)}, sweptConfig{bondedHost(w, w.round+1)}
		},
		check: func(w *sweptWorld) {
			assert.Equal(w.t, map[string]string{sweptMAC(w.world): fmt.Sprintf("net%d 802.3ad", w.round+1)}, w.node("a").wiring())
		},
	},
}

func bondedHost(w *sweptWorld, round int) sweptHost {
	mac, network := sweptMAC(w.world), fmt.Sprint("net", round)
	return sweptHost{
		name: "a",
		lines: []string{
			fmt.Sprintf(`ports = { %q = { physical_network = %q, group = "bond0" } }`, mac, network), `port_groups = { bond0 = { mode = "802.3ad" } }`,
		},
		set: func(h *corehost.Spec) {
			h.Wiring = spec.Wiring{
				Ports: map[string]spec.Port{mac: {PhysicalNetwork: network, Group: "bond0"}}, Groups: map[string]spec.PortGroup{"bond0": {Mode: "802.3ad"}},
			}
		},
	}
}
