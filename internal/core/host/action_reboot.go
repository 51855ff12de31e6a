package host

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// RebootRequest restarts a machine.
type RebootRequest struct {
	// Found is the node as it was when the request began.
	Found *node.Node
	// Claim is who asks. It is zero for the host's operator.
	Claim   spec.ID
	Manager string
	Mode    spec.RebootMode
}

// Goal is for Invoke.
func (r RebootRequest) Goal() step.Goal {
	goal := step.Goal{Object: "host " + r.Found.Label(), NodeRef: r.Found.UUID, Next: func(o step.Observed) step.Step { return NextRebootRequest(r, o) }}
	if r.Claim != (spec.ID{}) {
		goal.Object, goal.Tenant, goal.OnHost = "claim "+r.Claim.String(), true, true
	}
	return group.TakingTurns(goal, r.Manager, true)
}

const rebootStep = "reboot"

// NextRebootRequest is the next step towards a machine that has restarted once. It writes no record.
func NextRebootRequest(want RebootRequest, seen step.Observed) step.Step {
	if seen.Node == nil {
		return vanished(rebootStep)
	}
	return seen.WhenAtRest(func(o step.Observed) step.Step {
		n := o.Node
		resets := o.Sent(step.PowerKey(node.Reboot)) || o.Sent(step.PowerKey(node.SoftReboot))
		if n.Trouble.Kind == node.NoFreeWorker && !o.Tried(step.PowerKey(node.Reboot)) {
			resets = false // the refusal of the hard request has replaced the error of the soft one
		}
		if n.Power == node.PowerOn && (o.Sent(step.PowerKey(node.PowerOn)) || resets && o.WasReset(want.Found.Intend(node.OpReset))) {
			if n.HasTrait(rebootMark) {
				return step.Do("record the power-on", step.RemoveTrait{Trait: rebootMark})
			}
			return step.Step{}
		}
		return checkRequest(o, rebootStep).Or(want.checkAsker(n)).Or(checkNotFailed(n, rebootStep)).Or(want.checkTwins(o)).Or(want.cycle(o))
	})
}

// rebootMark lets any later run power on a machine that an action was killed in the middle of rebooting.
var rebootMark = node.PowerOnTrait("reboot action")

// cycle is the next step of the reboot. A soft reboot is done as a shutdown and a power-on where possible, because Ironic
// reports its own soft reboot as a success even if the BMC has refused it.
func (r RebootRequest) cycle(o step.Observed) step.Step {
	switch n, mark := o.Node, step.Do("begin the reboot", step.AddTrait{Trait: rebootMark}).IfPermitted(); {
	case n.Power == node.PowerOff && (o.Run.Wrote || n.HasTrait(rebootMark)):
		return o.SwitchOn()
	case n.Power == node.PowerOff:
		return step.Done("The machine is off, so there is nothing to reboot. Set online = true to power it on.")
	case r.Mode == spec.Hard || n.DisablePowerOff:
		return o.SoftThenHard(r.Mode, node.SoftReboot, node.Reboot)
	case !n.HasTrait(rebootMark) && !o.Tried(mark.Key):
		return mark
	}
	return o.SwitchOff(r.Mode)
}

func (r RebootRequest) checkAsker(n *node.Node) step.Step {
	record := n.BoundClaim()
	switch {
	case r.Claim == spec.ID{} && record.UID != "":
		return step.Refuse(rebootStep, "claim "+n.Consumer()+" holds it, so its power is the claim's",
			fmt.Sprintf("In the claim's configuration, give the action claim = %q in place of host.", n.Consumer()))
	case r.Claim == spec.ID{}:
		return checkFreeFor(n, r.Manager, rebootStep)
	case record.ID != r.Claim || record.UID != r.Found.BoundClaim().UID || n.Custody().InRelease():
		return step.Refuse(rebootStep, "it does not hold the host", "Apply the claim first.")
	case record.Manager != r.Manager:
		return notTheManager(rebootStep, record.Manager, r.Manager)
	case !n.State.Running():
		return step.Refuse(rebootStep, "it has no system installed", "Give the claim an image, and apply it first.")
	}
	return step.Step{}
}
