package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const repairAdvice = " If the machine is out for repair, set cordoned = true, and apply leaves its BMC alone."

// outForRepair reports whether a BMC that Ironic has lost is expected to be down, and nothing is asked that needs it.
// Failing on it would hold up every resource that depends on the host, such as the claim that wants to leave it.
func (d decision) outForRepair() bool {
	n := d.Node
	if !n.BMCLost() || !d.want.Cordoned && !n.Custody().ReleaseHasStopped() || d.record.Unverified {
		return false
	}
	askedOfFree := n.OpenForJobs() && (d.record.Inspection.Due || n.Waiting() != "" || step.AsksForPower(d.want.Power, d.record.Power, n))
	return !askedOfFree && !d.unparking() && !d.erasing() && !d.inspectsUnderClaim()
}

// inspectsUnderClaim reports whether a due inspection need not wait for the claim to leave. Ironic inspects only a node
// with no system on it, and only the BMC can be asked without booting the machine.
func (d decision) inspectsUnderClaim() bool {
	byBMC := d.want.Inspection == spec.InspectFast && d.want.Access.HasBMC && d.want.Access.Interfaces["inspect"] == ""
	return d.record.Inspection.Due && byBMC && d.Node.OnlyReserved()
}

// stopAbandoned powers off a machine that its claim has abandoned. Its system may have the name and the addresses of the
// claim's successor. A failure does not stop the run, since the machine is known to be broken. A system that another tool has
// deployed during the release stays on.
func (d decision) stopAbandoned() step.Step {
	n := d.Node
	if n.Power != node.PowerOn || n.DisablePowerOff || n.Maintenance || n.DeployedWithNoClaim() || d.Tried(step.PowerKey(node.PowerOff)) {
		return step.Step{}
	}
	return d.SwitchOff(spec.Soft).IfAllowed()
}
