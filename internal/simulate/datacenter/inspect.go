package datacenter

import (
	"fmt"
	"slices"
	"strings"
)

// What every machine has.
const (
	cpuCount     = 16
	ramMebibytes = 64 << 10
	architecture = "x86_64"
	// GPUCount is how many GPUs the agent finds. The BMC lists none.
	GPUCount = 2
)

func (t *task) inspect() error {
	t.n.forget(agentURL)
	if t.n.uses("inspect") == "agent" {
		return explain("unable to start inspection", inOrder(t.switchOff, func() error { return t.bootAgent(t.inspectByAgent) }))
	}
	m, err := t.reach(t.n)
	if err != nil {
		return err
	} else if m.takeMishap(Inspection) == fails {
		return failure("Failed to inspect hardware. Reason: simulated inspection failure")
	}
	t.storeInventory(m, false)
	t.n.properties["cpus"] = cpuCount
	t.end(manageable)
	return nil
}

func (t *task) inspectByAgent() error {
	m := t.booted.machine
	switch m.takeMishap(Inspection) {
	case fails:
		return failure("Failed to finish inspection: simulated inspection failure")
	case stalls:
		t.awaitTimeout()
		return nil
	}
	t.storeInventory(m, true)
	if err := t.tearDownInspection(); err != nil {
		return explain("Inspection clean up failed", err)
	}
	t.cacheHardware()
	t.end(manageable)
	return nil
}

func (t *task) tearDownInspection() error {
	switch {
	case t.n.uses("inspect") != "agent":
		return nil
	case t.hasFastTrack(t.n):
		return t.cleanUpRamdisk()
	case t.n.disablePowerOff:
		return inOrder(t.cleanUpRamdisk, t.switchOn)
	}
	return inOrder(t.cleanUpRamdisk, t.switchOff)
}

// storeInventory also makes a port for each network card that has none. A BMC tells much less than the agent does.
func (t *task) storeInventory(m *Machine, byAgent bool) {
	n := t.n
	var cards, disks []any
	seen := object{}
	for i, mac := range m.MACs {
		card := object{"mac_address": mac}
		if byAgent {
			name := fmt.Sprintf("eth%d", i)
			card["name"], card["has_carrier"], card["speed_mbps"] = name, true, 25000
			seen[name] = object{"name": name, "mac_address": mac, "pxe_enabled": i == 0}
		}
		cards = append(cards, card)
		if find(t.db.ports, func(p *port) bool { return p.address == mac }) == nil {
			t.db.ports = append(t.db.ports, &port{uuid: t.newUUID(), node: n.uuid, address: mac, pxe: i == 0 || !byAgent})
		}
	}
	for bay, disk := range m.disks {
		if byAgent {
			disks = append(disks, describe(disk, bay))
		} else {
			disks = append(disks, object{"name": fmt.Sprintf("Drive %d", bay), "size": disk.GiB << 30})
		}
	}
	slices.SortFunc(disks, func(a, b any) int { return strings.Compare(text(a.(object)["name"]), text(b.(object)["name"])) })
	n.inventory = object{"plugin_data": object{"all_interfaces": seen}, "inventory": object{
		"interfaces": cards, "disks": disks, "memory": object{"physical_mb": ramMebibytes},
		"cpu": object{"architecture": architecture, "count": cpuCount, "model_name": "Model CPU", "frequency": "2400"},
		"system_vendor": object{
			"manufacturer": "Model Systems", "product_name": "Model Server", "serial_number": m.Name + "-serial", "system_uuid": m.UUID,
			"firmware": object{"version": m.firmware["bios"]},
		},
	}}
	if byAgent {
		gpu := object{"class": "030200", "vendor_id": "10de", "product_id": "2330"}
		n.inventory["plugin_data"].(object)["pci_devices"] = slices.Repeat([]any{gpu}, GPUCount)
	}
	n.properties["cpu_arch"] = architecture
	if !byAgent {
		n.properties["memory_mb"] = ramMebibytes
	}
}
