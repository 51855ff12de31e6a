package core

import "slices"

// syncPorts comes before any contact with the machine: a MAC address that another node has shows that the machine
// is enrolled already, perhaps with a system on it.
func (t hostTurn) syncPorts() Step {
	bootMAC, formerMAC := t.want.BootMAC, t.record.BootMAC
	if bootMAC == "" && formerMAC == "" && len(t.record.Ports) == 0 {
		return Step{}
	}
	if t.Ports == nil {
		return ask("list the ports", ListPorts{})
	}

	// The old port goes first, or two hosts could never swap their addresses.
	if port, found := t.port(formerMAC); found && bootMAC != "" && formerMAC != bootMAC {
		return do("delete port "+formerMAC, DeletePort{Port: port})
	}
	if port, found := t.port(bootMAC); bootMAC != "" && !found {
		return do("create port "+bootMAC, CreatePort{Port: Port{MAC: bootMAC, PXE: true}})
	} else if found && !port.PXE {
		return do("let port "+bootMAC+" boot", EnablePXE{Port: port})
	}
	if formerMAC != bootMAC {
		if bootMAC != "" {
			t.record.Ports = without(t.record.Ports, formerMAC)
		}
		t.record.BootMAC = bootMAC
		return t.save("record the boot MAC address")
	}
	if t.record.Inspection.Due && !t.Node.inUse() && !t.Node.Parked() {
		return Step{} // a card may have been replaced, and the inspection will tell
	}
	for _, mac := range t.record.Ports {
		if _, found := t.port(mac); !found {
			return do("create port "+mac, CreatePort{Port: Port{MAC: mac, PXE: bootMAC == ""}})
		}
	}
	return Step{}
}

func (o Observed) port(mac string) (Port, bool) {
	i := slices.IndexFunc(*o.Ports, func(port Port) bool { return port.MAC == mac })
	if i < 0 {
		return Port{}, false
	}
	return (*o.Ports)[i], true
}
