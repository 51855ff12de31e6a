package step

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// PowerRecordOf is the record to store when the wanted power needs no more action. It marks the trigger as
// handled, and drops a reboot that is under way.
func PowerRecordOf(g spec.Power, r node.PowerRecord) node.PowerRecord {
	return node.PowerRecord{Online: g.Online, Trigger: g.RebootTrigger, LastReboot: r.LastReboot}
}

// AsksForPower reports whether the configuration has changed the power or asks for a reboot. Mere drift can wait while
// the machine may not be touched.
func AsksForPower(g spec.Power, r node.PowerRecord, n *node.Node) bool {
	return spec.Fires(g.RebootTrigger, r.Trigger) || g.Online != nil && !spec.Same(g.Online, r.Online) && n.Power != node.PowerFor(*g.Online)
}

// NextPower reboots and switches the machine. save writes the power record for its owner.
func (o Observed) NextPower(want spec.Power, r node.PowerRecord, save func(name string, r node.PowerRecord) Step) Step {
	n := o.Node
	held := len(n.PowerHolds()) > 0
	if stayOff := held || want.Online != nil && !*want.Online; !stayOff {
		if next := o.nextReboot(want, r, save); next.Action != nil {
			return next
		}
	}
	switch owed, isOwed := n.PowerOnMark(); {
	case isOwed && !held && n.Power != node.PowerOn && (want.Online == nil || *want.Online):
		return o.SwitchOn()
	case isOwed && !held:
		return Do("record the power-on", RemoveTrait{Trait: owed})
	case held || want.Online == nil || n.Power == node.PowerFor(*want.Online):
	case *want.Online && !AsksForPower(want, r, n):
		return offForDataImage(n).Or(o.SwitchOn())
	case *want.Online:
		return o.SwitchOn()
	default:
		return o.SwitchOff(want.RebootMode)
	}
	if settled := PowerRecordOf(want, r); !spec.Same(settled, r) {
		return save("record the power setting", settled)
	}
	return Step{}
}

func (o Observed) nextReboot(want spec.Power, r node.PowerRecord, save func(string, node.PowerRecord) Step) Step {
	n := o.Node
	switch r.Phase {
	case "":
		if !spec.Fires(want.RebootTrigger, r.Trigger) || n.Power == node.PowerOff && want.Online == nil {
			return Step{}
		}
		r.Trigger, r.Phase = want.RebootTrigger, node.Stopping
		if n.DisablePowerOff && n.Power != node.PowerOff {
			r.Phase, r.Intent = node.Resetting, n.Intend(node.OpReset)
		}
		return save("begin the reboot", r)
	case node.Stopping:
		if n.Power != node.PowerOff {
			return o.SwitchOff(want.RebootMode)
		}
		r.Trigger, r.Phase = want.RebootTrigger, node.Starting
		return save("record that the machine is off", r)
	case node.Starting:
		if n.Power != node.PowerOn {
			return o.SwitchOn()
		}
	case node.Resetting:
		if n.Trouble.Kind == node.PowerChangeFailed && n.Shows(r.Intent) {
			// The failed request has left a receipt, and the next error would hide that it failed.
			r.Intent = n.Intend(node.OpReset)
			return save("record that the reboot failed", r)
		}
		if !o.WasReset(r.Intent) {
			return o.SoftThenHard(want.RebootMode, node.SoftReboot, node.Reboot)
		}
	}
	r.Phase, r.Intent, r.LastReboot = "", node.Intent{}, n.PowerChangedAt
	return save("record the reboot", r)
}

// ForgetPowerOn is zero once the node has no mark of a power-on that is owed. A host that passes to the pool must lose
// that mark, or its operator's next apply would boot whatever the disks hold.
func (o Observed) ForgetPowerOn() Step {
	if owed, isOwed := o.Node.PowerOnMark(); isOwed {
		return Do("forget a power-on that is no longer wanted", RemoveTrait{Trait: owed})
	}
	return Step{}
}

// WasReset reports whether a reboot in one request has been begun since the intent, and has not failed.
func (o Observed) WasReset(intent node.Intent) bool {
	return o.Begun(Once{node.OpReset, PowerKey(node.Reboot), intent}) && o.Node.Trouble.Kind != node.PowerChangeFailed
}

// PowerKey is the key of a request for that power.
func PowerKey(target node.PowerState) Key { return KeyOf(SetPower{Target: target}) }

// PowerAdvice follows a power request that failed.
const PowerAdvice = "Check that the BMC is reachable and accepts power commands, then apply again."

// SwitchOn asks for power once, and then reports why it failed.
func (o Observed) SwitchOn() Step { return o.RequestPower(node.PowerOn) }

// SwitchOff is zero once the machine is off.
func (o Observed) SwitchOff(mode spec.RebootMode) Step {
	if o.Node.DisablePowerOff {
		return Stop(Invalid, "power off", "the host has disable_power_off set",
			"Leave the host powered on, or have its operator remove disable_power_off.")
	}
	return o.SoftThenHard(mode, node.SoftPowerOff, node.PowerOff)
}

// SoftThenHard falls back when Ironic refuses the soft request, or the machine ignores it.
func (o Observed) SoftThenHard(mode spec.RebootMode, soft, hard node.PowerState) Step {
	if mode == spec.Hard || o.Tried(PowerKey(soft)) {
		return o.RequestPower(hard)
	}
	return o.RequestPower(soft).IfAllowed()
}

// RequestPower is the step that asks for the power state.
func (o Observed) RequestPower(target node.PowerState) Step {
	return o.NoRetry(Do(string(target), SetPower{Target: target}), PowerAdvice).RecordedAs(node.PowerError)
}

// offForDataImage keeps a host or claim from powering on a machine in the middle of a data image's reboot, which
// would then have to be done again. A former claim's data image, which a backup can bring back, does not count.
func offForDataImage(n *node.Node) Step {
	r := n.DataImage
	if r == nil || !r.IsCurrent(n) || !r.Restart || r.Failure != nil || r.Phase != node.Ejecting && r.Phase != node.Inserting {
		return Step{}
	}
	return Done(fmt.Sprintf("Host %s is off because manager %q has begun to change its data image, and applying that "+
		"baremetal_data_image powers it on. To power it on regardless, change reboot_trigger.", n.Label(), r.Manager))
}
