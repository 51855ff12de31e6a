package core

import "strings"

// PowerGoal is the power that a host or claim asks for.
type PowerGoal struct {
	// Online is nil to leave the power as it is.
	Online        *bool
	RebootTrigger string
	RebootMode    RebootMode
}

// recorded is the record of a goal that needs no action, or whose action is skipped.
func (g PowerGoal) recorded(r PowerRecord) PowerRecord {
	return PowerRecord{Online: g.Online, Trigger: g.RebootTrigger, LastReboot: r.LastReboot}
}

// asks tells a change of the configuration from drift, which can wait while the machine is not ours to touch.
func (g PowerGoal) asks(r PowerRecord, n *Node) bool {
	return fires(g.RebootTrigger, r.Trigger) || g.Online != nil && !same(g.Online, r.Online) && n.Power != powerFor(*g.Online)
}

func powerFor(online bool) PowerState {
	if online {
		return PowerOn
	}
	return PowerOff
}

// nextPower reboots and switches the machine. save writes the power record for its owner.
func (o Observed) nextPower(want PowerGoal, r PowerRecord, save func(name string, r PowerRecord) Step) Step {
	n := o.Node
	held := len(n.Holds()) > 0
	if stayOff := held || want.Online != nil && !*want.Online; !stayOff {
		if step := o.nextReboot(want, r, save); step.Action != nil {
			return step
		}
	}
	switch {
	case held || want.Online == nil || n.Power == powerFor(*want.Online):
	case *want.Online && !want.asks(r, n):
		return firstOf(n.offForDataImage, o.switchOn)
	case *want.Online:
		return o.switchOn()
	default:
		return o.switchOff(want.RebootMode)
	}
	if settled := want.recorded(r); !same(settled, r) {
		return save("record the power setting", settled)
	}
	return Step{}
}

func (o Observed) nextReboot(want PowerGoal, r PowerRecord, save func(string, PowerRecord) Step) Step {
	n := o.Node
	switch r.Phase {
	case "":
		if !fires(want.RebootTrigger, r.Trigger) || n.Power == PowerOff && want.Online == nil {
			return Step{}
		}
		r.Trigger, r.Phase, r.Before = want.RebootTrigger, stopping, n.PowerChangedAt
		if n.DisablePowerOff && n.Power != PowerOff {
			r.Phase = resetting
		}
		return save("begin the reboot", r).with(Reboots)
	case stopping:
		if n.Power != PowerOff {
			return o.switchOff(want.RebootMode).with(Reboots)
		}
		r.Trigger, r.Phase = want.RebootTrigger, starting
		return save("record that the machine is off", r)
	case starting:
		if n.Power != PowerOn {
			return o.switchOn()
		}
	case resetting:
		sent := !r.Before.Same(n.PowerChangedAt) || o.tried(string(Reboot))
		if !sent || strings.HasPrefix(n.LastError, "Failed to change power state") {
			return o.softThenHard(want.RebootMode, SoftReboot, Reboot).with(Reboots)
		}
	}
	r.Phase, r.Before, r.LastReboot = "", "", n.PowerChangedAt
	return save("record the reboot", r)
}

const powerAdvice = "Check that the BMC is reachable and accepts power commands, then apply again."

func (o Observed) switchOn() Step { return o.request(PowerOn) }

func (o Observed) switchOff(mode RebootMode) Step {
	if o.Node.DisablePowerOff {
		return stop(Invalid, "power off", "the host has disable_power_off set",
			"Leave the host powered on, or have its operator remove disable_power_off.")
	}
	return o.softThenHard(mode, SoftPowerOff, PowerOff)
}

// softThenHard falls back when Ironic refuses the soft request, or the machine ignores it.
func (o Observed) softThenHard(mode RebootMode, soft, hard PowerState) Step {
	if mode == Hard || o.tried(string(soft)) {
		return o.request(hard)
	}
	step := o.request(soft)
	step.Optional = true
	return step
}

func (o Observed) request(target PowerState) Step {
	return o.once(do(string(target), SetPower{Target: target}).with(ChangesPower), powerAdvice).recordedAs(PowerError)
}
