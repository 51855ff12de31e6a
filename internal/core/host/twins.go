package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// NewMachine is the search for twins that must come before the host gets a new BMC address. n is nil for a host with no
// node. If the address is not new, the result is zero, so that hosts which already share a machine go on working.
func (h Spec) NewMachine(n *node.Node) step.FindTwins {
	q := step.FindTwins{Machine: spec.MachineOf(h.Access.Driver, h.Access.DriverInfo), ReserveFor: h.ID.NodeName()}
	if n == nil {
		if h.Prior != nil && h.Prior.AccessDigest == spec.Digest(h.Access.DriverInfo) {
			return step.FindTwins{} // Ironic has lost the node, which comes back as it was
		}
		return q
	}
	q.Machine = spec.MachineOf(h.Access.Driver, n.DriverInfo.Edited(decide(h, step.Observed{Node: n}).driverInfoEdits()))
	if q.Machine == spec.MachineOf(n.Driver, n.DriverInfo) {
		return step.FindTwins{}
	}
	return q
}

// checkMachineIsFree refuses a BMC address that another host has. It runs before the address is written, because Ironic then
// contacts the BMC by itself.
func (d decision) checkMachineIsFree() step.Step {
	return d.WithTwins(d.want.NewMachine(d.Node), func(twins []*node.Node) step.Step {
		if len(twins) == 0 {
			return step.Step{}
		}
		twin := twins[0]
		refusal := step.Refuse("use its BMC address", "host "+twin.Label()+" has the same BMC and system, so that BMC was not contacted", TwinAdvice(twin))
		name := "wait for host " + twin.Label() + " to give up the BMC"
		switch {
		case twin.HostRecord().Manager != d.want.Manager:
			return refusal
		case twin.TargetPower == node.PowerOff || twin.Custody().InRelease() && twin.Busy():
			return step.Step{Name: name, Action: step.Wait{}} // a destroy begins that way
		}
		return contend.Outwait(d.Observed, "twin", name).Or(refusal)
	})
}

// TwinAdvice is for a host that asks for the machine of another.
func TwinAdvice(twin *node.Node) string {
	const check = "Check bmc.address on both: each machine behind a shared BMC needs its own system's path. "
	switch {
	case twin.UUID == "":
		return check + "If both describe one machine, remove one."
	case twin.Host == nil:
		return check + "If that node is this machine, import it instead of enrolling it again."
	}
	return check + "To rename a host, change its name in place, with a moved block for a new address in the configuration."
}

// sparingTwins keeps a free host from switching or erasing a machine that is in use through another node.
func (d decision) sparingTwins(next step.Step) step.Step {
	if w, ok := next.Action.(step.Write); ok && step.EffectOf(w, d.Node) != step.NoEffect && !d.Node.Custody().InUse() && !d.record.External {
		return d.CheckNoOccupiedTwin(next.Name).Or(next)
	}
	return next
}

// checkTwins is sparingTwins for the reboot action.
func (r RebootRequest) checkTwins(o step.Observed) step.Step {
	if o.Node.Custody() != node.Free {
		return step.Step{}
	}
	return o.CheckNoOccupiedTwin(rebootStep)
}
