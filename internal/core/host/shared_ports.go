package host

import (
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// The link between a machine and its BMC can have the same MAC address on every machine of a model. Ironic makes a port
// for it, and then turns away the agent of every other such machine, because that reports an address of another node.

// declares reports whether the configuration names the address. Its port is then the operator's wish.
func (d decision) declares(mac string) bool {
	_, wired := d.want.Wiring.Ports[mac]
	return wired || mac == d.want.BootMAC
}

func (d decision) isUnwanted(mac string) bool { return spec.IsSharedMAC(mac) && !d.declares(mac) }

// dropSharedPort deletes a port with an address that many machines have. It needs the list of ports.
func (d decision) dropSharedPort() step.Step {
	i := slices.IndexFunc(*d.Ports, func(port node.Port) bool { return d.isUnwanted(port.MAC) })
	if i < 0 {
		return step.Step{}
	}
	return deletePort((*d.Ports)[i])
}

// dropSharedPortEarly does not wait for the end of an inspection by the agent. Ironic makes ports from the BMC's list before
// it boots the ramdisk, so this one would spoil the inspection of every other machine that is enrolled at the same time.
func (d decision) dropSharedPortEarly() step.Step {
	n := d.Node
	switch {
	case n.State != node.InspectWait || n.Locked || !n.HostLocked() || n.Paused():
		return step.Step{}
	case !strings.EqualFold(n.Properties["vendor"], "Supermicro"):
		return step.Step{} // no other BMC is known to list such an address
	case d.Ports == nil:
		return step.Ask("list the ports", step.ListPorts{})
	}
	return d.dropSharedPort()
}

func deletePort(port node.Port) step.Step {
	return step.Do("delete port "+port.MAC, step.DeletePort{Port: port})
}
