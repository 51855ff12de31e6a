package host

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A BMC's address can come to lead to another machine, by a mistake in the configuration or on the network. The host
// therefore notes the UUID that its BMC gives for the machine, and nothing is done to a machine that gives another. Where
// the BMC gives none, a new address needs the operator's word.

// addressDigest stands for the machine's address in the record, which tenants can read.
func addressDigest(machine spec.Machine) string { return spec.ShortDigest(machine) }

// movesTo is the new address that the configuration gives a registered host, if that may be another machine's.
func (d decision) movesTo() (from, to spec.Machine, moves bool) {
	n := d.Node
	from, to = spec.MachineOf(n.Driver, n.DriverInfo), d.want.NewMachine(n).Machine
	// An address that somebody has changed in Ironic is only put back.
	asConfigured := d.record.AccessDigest == spec.Digest(d.want.Access.DriverInfo)
	return from, to, d.record.Registered && n.Name != "" && !asConfigured && from.Host != "" && to.Host != "" && !from.Is(to)
}

// wantedUnidentified is the record's Unidentified once the configured address is written.
func (d decision) wantedUnidentified() string {
	switch from, to, moves := d.movesTo(); {
	case !moves:
		return d.record.Unidentified
	case d.record.Unidentified == addressDigest(to):
		return "" // the address is put back
	default:
		return cmp.Or(d.record.Unidentified, addressDigest(from))
	}
}

// rememberMachine asks the BMC at the old address for the machine's UUID, if the record lacks that.
func (d decision) rememberMachine() step.Step {
	_, _, moves := d.movesTo()
	switch {
	case !moves || d.record.System != "" || d.record.Unidentified != "" || d.record.Unverified || d.Node.Detached() || d.Node.BMCLost():
		return step.Step{}
	case d.Identity == nil:
		return step.AskIdentity()
	case d.Identity.System == "":
		return step.Step{}
	}
	d.record.System = d.Identity.System
	return d.save("record which machine it is")
}

// vouches reports whether a change of unpark_trigger may be the operator's confirmation that the machine behind the BMC
// address is this host's. It is false if the apply will not ask the BMC, or parks the host. The trigger is then only
// recorded, so that it unparks nothing later.
func (d decision) vouches() bool {
	outOfReach := d.want.Detached || d.Node.BoundClaim().Detached || d.outForRepair()
	parks := d.record.External && !d.want.External
	return spec.Fires(d.want.UnparkTrigger, d.record.UnparkTrigger) && !outOfReach && !parks &&
		(d.wantedUnidentified() != "" || d.record.System != "")
}

// identify is zero once the machine behind the BMC's address is known to be the host's, or only the operator can say.
func (d decision) identify() step.Step {
	const name = "use its BMC address"
	doubted, vouched := d.record.Unidentified != "", d.vouches()
	switch {
	case !vouched && (!doubted || d.record.System == ""):
		return step.Step{}
	case d.Identity == nil:
		return step.AskIdentity()
	}

	found := d.Identity.System
	same := found != "" && found == d.record.System
	changed := found != "" && !same || d.Identity.GivesNone() && d.Node.HasVirtualMedia()
	switch {
	case same && doubted:
		d.record.Unidentified = ""
		return d.save("record that it is the same machine")
	case !vouched && found != "":
		return d.OtherMachine(name)
	case !vouched:
		return step.Refuse(name, node.UnidentifiedReason, node.UnidentifiedAdvice)
	case !doubted && !changed && d.unparking():
		return step.Step{} // the trigger means what it usually does
	case !doubted && !changed:
		d.record.UnparkTrigger = d.want.UnparkTrigger
		return d.save("record its unpark_trigger")
	}
	return d.checkNobodysMachine(name).OrElse(d.acceptMachine)
}

// checkNobodysMachine refuses a machine that another host has recorded as its own, as after a swap of two addresses.
func (d decision) checkNobodysMachine(name string) step.Step {
	switch {
	case d.Identity.System == "":
		return step.Step{}
	case d.Fleet == nil:
		return step.Ask("list the hosts", step.ListFleet{Fresh: true})
	}
	for _, other := range d.Fleet.Nodes {
		if other.UUID != d.Node.UUID && other.HostRecord().System == d.Identity.System {
			return step.Refuse(name, "it leads to the machine of host "+other.Label(), "That machine was not touched. Correct bmc.address on both hosts.")
		}
	}
	return step.Step{}
}

// acceptMachine records the machine behind the BMC address as the host's, because the operator has confirmed it. It drops
// the proof of an erase and a free host's hardware, which may describe the old machine.
func (d decision) acceptMachine() step.Step {
	d.record.System, d.record.Unidentified, d.record.UnparkTrigger = d.Identity.System, "", d.want.UnparkTrigger
	d.record.MachineSince = d.Node.LastKnownChange()
	if d.Node.Custody() == node.Free {
		d.record.Hardware, d.record.Inspection.Due = nil, d.want.Inspection != spec.InspectDisabled
	}
	return d.DropProof().Or(d.save("accept the machine behind its BMC address"))
}
