package rescue

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	ramdiskStep          = "boot the rescue ramdisk"
	ramdiskKey  step.Key = "rescue"

	ramdiskAdvice = "Ask the operator to check rescue_kernel and rescue_ramdisk, in Ironic's configuration or the host's " +
		"driver_info, and that the host's boot interface supports rescue, as ipxe does. Or use iso_url instead."
)

func (d decision) checkRamdisk() step.Step {
	switch n := d.Node; {
	case n.Interfaces["rescue"] == "no-rescue":
		return step.Refuse(beginStep, "the host's rescue interface is \"no-rescue\"",
			"Use iso_url instead. Or have the operator add agent to enabled_rescue_interfaces in Ironic's configuration, and set "+
				"ironic = { interfaces = { rescue = \"agent\" } } on the baremetal_host.")
	case d.record.Phase == node.RescueStarting:
	case d.RescueCheck == nil:
		return step.Ask("validate the node for rescue", step.CheckRescue{})
	case d.RescueCheck.Problem != "":
		return step.Refuse(beginStep, d.RescueCheck.Problem, ramdiskAdvice)
	}
	return step.Step{}
}

// clearFault also ends the maintenance in which Ironic leaves a rescue that it could not abort cleanly.
func (d decision) clearFault() step.Step {
	if n := d.Node; n.State.Rescued() && n.MaintainedBy(node.ByIronic) && n.Fault != node.PowerFault {
		return step.Do("clear the fault", step.EndMaintenance{})
	}
	return d.ClearFault(step.PowerAdvice)
}

// shutDown lets the running system unmount its disks, where Ironic would cut the power.
func (d decision) shutDown() step.Step {
	return d.switchOffIf(d.Node.HasRescueRamdisk() && !d.Node.DisablePowerOff)()
}

func (d decision) bootRamdisk() step.Step {
	switch n := d.Node; d.record.Phase {
	case node.RescueStopping:
		d.record.From, d.record.Power = n.State, n.PowerChangedAt
		return d.shutDown().Or(d.enter(node.RescueStarting, "record that the machine is off"))
	case node.RescueStarting:
		return d.requestRamdisk()
	default:
		return step.Step{}
	}
}

func (d decision) requestRamdisk() step.Step {
	n, r := d.Node, d.record
	requested := d.Begun(step.Once{Operation: node.OpRescue, Key: ramdiskKey, Intent: node.Intent{Operation: node.OpRescue, From: r.From, Power: r.Power}})
	switch {
	case requested && n.State == node.Rescue && (n.Power == node.PowerOn || !n.HasRescueRamdisk()):
		return d.recordBoot()
	case requested && n.State == node.Rescue && d.Sent(ramdiskKey):
		return step.Fail(ramdiskStep, "Ironic reports the rescue as done, but has powered the machine off",
			"Recent Ironic does that to a host that boots by virtual media, unless it has fast track on. Use iso_url instead.")
	case d.Tried(ramdiskKey), requested && d.Sent(ramdiskKey):
		return step.Fail(ramdiskStep, n.Cause(), ramdiskAdvice)
	}
	return step.Do(ramdiskStep, step.SetState{Verb: node.BootRescue, RescuePassword: d.want.Password}).As(ramdiskKey)
}

// abortRamdisk aborts a rescue that still waits for its ramdisk, which may never call back.
func (d decision) abortRamdisk() step.Step {
	abort := step.Send("abort the rescue", node.Abort).IfAllowed()
	if n := d.Node; n.State != node.RescueWait || n.Locked || d.Tried(abort.Key) {
		return step.Step{}
	}
	return abort
}

// checkMayUnrescue waits for the host's power holds to go, and refuses if they stay. Ironic always powers a machine on to
// end its rescue.
func (d decision) checkMayUnrescue() step.Step {
	refusal := d.WhileHeld(step.RemoveStep)
	if !d.Node.State.Rescued() || !refusal.Failed() {
		return step.Step{}
	}
	return contend.Outwait(d.Observed, "power holds", "wait for the power holds to go").Or(refusal)
}

// leaveRamdisk is zero once Ironic has the node active again.
func (d decision) leaveRamdisk() step.Step {
	request := step.Send("boot the installed system", node.Unrescue)
	switch {
	case !d.Node.State.Rescued():
		return step.Step{}
	case d.Tried(request.Key):
		return d.NoRetry(request, endAdvice)
	}
	return d.shutDown().Or(request)
}
