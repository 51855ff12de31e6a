package simulate

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// This file judges the addresses that systems get from their hosts.

// addressOf is the one in a system's network data, or empty.
func addressOf(system *datacenter.System) string {
	if system == nil {
		return ""
	}
	networks, _ := system.NetworkData["networks"].([]any)
	if len(networks) == 0 {
		return ""
	}
	network, _ := networks[0].(map[string]any)
	address, _ := network["ip_address"].(string)
	return address
}

// checkAddress fails a system that boots with the address of another that runs.
func (j *judge) checkAddress(m *machineFacts, op *operation, event datacenter.Event) {
	address := addressOf(event.System)
	for _, other := range j.machines {
		if other == m || address == "" || address != addressOf(other.running) {
			continue
		}
		pair := [2]*datacenter.System{event.System, other.running}
		if !j.clashing[pair] && !j.excuses(cmp.Or(j.hiddenAddress(m), j.hiddenAddress(other))) {
			j.broken(op, OneHostOneClaim, "two running systems have one address", "%s and %s have %s", m.Name, other.Name, address)
		}
		j.clashing[pair], j.clashing[[2]*datacenter.System{other.running, event.System}] = true, true
	}
}

// hiddenAddress is the exception that holds if nothing in Ironic could tell of the system that runs on the machine.
func (j *judge) hiddenAddress(m *machineFacts) Exception {
	switch t := m.tenure; {
	case t == nil || t.meddledWith || t.givenUp || m.misaddressed || m.buttonPressed && t.leaving:
		return byHand
	case j.rewound && (t.unbound || m.behind || t.erasedUnseen):
		return addressForgotten
	}
	return ""
}

// checkAddressReport holds the address that a claim reports to the one that its system has.
func (j *judge) checkAddressReport(op *operation, m *machineFacts, n *node.Node) {
	if address := addressOf(m.tenure.system); address != "" && n.SystemAddresses()["cluster"].String() != address {
		j.broken(op, ReportsAreTrue, "a claim reports another address than its system has", "%s has %s, not %v", m.Name, address, n.SystemAddresses())
	}
}
