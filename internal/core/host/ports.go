package host

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// syncPorts gives the node its boot port, and the ports that inspection has found. It runs before any contact with the
// machine: if another node has one of the MAC addresses, the machine is enrolled already, perhaps with a system on it.
func (d decision) syncPorts() step.Step {
	bootMAC, formerMAC := d.want.BootMAC, d.record.BootMAC
	if bootMAC == "" && formerMAC == "" && len(d.record.Ports) == 0 {
		return step.Step{}
	}
	if d.Ports == nil {
		return step.Ask("list the ports", step.ListPorts{})
	}

	if next := d.dropSharedPort(); next.Action != nil {
		return next
	}
	// The old port goes first, or two hosts could never swap their addresses.
	if port, found := d.port(formerMAC); found && bootMAC != "" && formerMAC != bootMAC {
		return deletePort(port)
	}
	if port, found := d.port(bootMAC); bootMAC != "" && !found {
		return d.createPort(node.Port{MAC: bootMAC, PXE: true})
	} else if found && !port.PXE {
		return step.Do("let port "+bootMAC+" boot", step.EnablePXE{Port: port})
	}
	if formerMAC != bootMAC {
		if bootMAC != "" {
			d.record.Ports = spec.Without(d.record.Ports, formerMAC)
		}
		d.record.BootMAC, d.record.Hardware = bootMAC, d.record.Hardware.BootingFrom(bootMAC)
		return d.save("record the boot MAC address")
	}
	if d.record.Inspection.Due && d.Node.Custody().In(node.Free, node.External) {
		return step.Step{} // a card may have been replaced, and the inspection will tell
	}
	for _, mac := range d.record.Ports {
		// The record of an earlier release can list a shared address.
		if _, found := d.port(mac); !found && !d.isUnwanted(mac) {
			return d.createPort(node.Port{MAC: mac, PXE: bootMAC == ""})
		}
	}
	return step.Step{}
}

// createPort chooses the UUID, so that the run can go on to change the port with no new listing.
func (d decision) createPort(port node.Port) step.Step {
	port.UUID = spec.DerivedUUID("known port", d.Node.UUID+"/"+port.MAC)
	return step.Do("create port "+port.MAC, step.CreatePort{Port: port})
}

func (d decision) port(mac string) (node.Port, bool) {
	i := slices.IndexFunc(*d.Ports, func(port node.Port) bool { return port.MAC == mac })
	if i < 0 {
		return node.Port{}, false
	}
	return (*d.Ports)[i], true
}
