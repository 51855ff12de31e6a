package core

import (
	"fmt"
	"slices"
	"strings"
)

// A request is work that is asked for once, by an action, and that no state remembers.

// RebootRequest restarts a machine.
type RebootRequest struct {
	// Found is the node as it was when the request began.
	Found *Node
	// Claim is who asks. It is zero for the host's operator.
	Claim   ID
	Manager string
	Mode    RebootMode
}

// Goal is for Invoke.
func (r RebootRequest) Goal() Goal {
	goal := Goal{Object: "host " + r.Found.Label(), NodeRef: r.Found.UUID, Next: func(o Observed) Step { return NextRebootRequest(r, o) }}
	if r.Claim != (ID{}) {
		goal.Object, goal.Tenant = "claim "+r.Claim.String(), true
	}
	return goal
}

const rebootStep = "reboot"

// NextRebootRequest is the next step towards a machine that has restarted once. It writes no record.
func NextRebootRequest(want RebootRequest, seen Observed) Step {
	if seen.Node == nil {
		return vanished(rebootStep)
	}
	return seen.whenAtRest(func(o Observed) Step {
		n := o.Node
		sent := o.tried(string(Reboot)) || o.Run.Wrote && !want.Found.PowerChangedAt.Same(n.PowerChangedAt)
		worked := sent && !strings.HasPrefix(n.LastError, "Failed to change power state")
		if n.Power == PowerOn && (worked || o.tried(string(PowerOn))) {
			return Step{}
		}
		return firstOf(
			func() Step { return o.checkRequest(rebootStep) },
			func() Step { return want.checkAsker(n) },
			func() Step { return n.checkSettled(rebootStep) },
			func() Step { return want.cycle(o) },
		)
	})
}

// cycle avoids Ironic's soft reboot where it can: if the BMC refuses that, Ironic sees the power on and reports success.
func (r RebootRequest) cycle(o Observed) Step {
	switch n := o.Node; {
	case n.Power == PowerOff && o.Run.Wrote:
		return o.switchOn()
	case n.Power == PowerOff:
		return finish("The machine is off, so there is nothing to reboot. Set online = true to power it on.")
	case r.Mode == Hard || n.DisablePowerOff:
		return o.softThenHard(r.Mode, SoftReboot, Reboot).with(Reboots)
	}
	return o.switchOff(r.Mode).with(Reboots)
}

func (r RebootRequest) checkAsker(n *Node) Step {
	record := n.boundClaim()
	switch {
	case r.Claim == ID{} && record.UID != "":
		return refused(rebootStep, "claim "+n.Consumer()+" holds it, so its power is the claim's",
			fmt.Sprintf("In the claim's configuration, give the action claim = %q in place of host.", n.Consumer()))
	case r.Claim == ID{}:
		return n.checkFreeFor(r.Manager, rebootStep)
	case record.ID != r.Claim || record.UID != r.Found.boundClaim().UID || n.releasing():
		return refused(rebootStep, "it does not hold the host", "Apply the claim first.")
	case record.Manager != r.Manager:
		return notTheManager(rebootStep, record.Manager, r.Manager)
	case !n.State.Running():
		return refused(rebootStep, "it has no system installed", "Give the claim an image, and apply it first.")
	}
	return Step{}
}

// checkSettled keeps the power on after a failure, as Ironic does: firmware may be half written.
func (n *Node) checkSettled(step string) Step {
	if n.State.Failed() || n.workLocked() {
		return unfinished(step, n)
	}
	return Step{}
}

func unfinished(step string, n *Node) Step {
	return refused(step, fmt.Sprintf("work on it is unfinished, in Ironic's state %q", n.State), "Apply the host, or its claim, first.")
}

// InspectionRequest inspects a free host as its inspection_mode says, and leaves it as its configuration wants it.
type InspectionRequest struct {
	// Found is the node as it was when the request began.
	Found   *Node
	Manager string
	HasBMC  bool
}

// Goal is for Invoke.
func (r InspectionRequest) Goal() Goal { return r.goal(NextInspectionRequest) }

// WithdrawalGoal follows a failure. Without it, every later apply of the host would try the inspection again.
func (r InspectionRequest) WithdrawalGoal() Goal { return r.goal(nextWithdrawal) }

func (r InspectionRequest) goal(next func(InspectionRequest, Observed) Step) Goal {
	return Goal{Object: "host " + r.Found.Label(), NodeRef: r.Found.UUID, Next: func(o Observed) Step {
		if o.Node == nil {
			return vanished(inspectStep)
		}
		return o.whenAtRest(func(o Observed) Step { return next(r, o) })
	}}
}

// turn stands in for the host's configuration, with what its record and its node say of it.
func (r InspectionRequest) turn(seen Observed) hostTurn {
	record := seen.Node.HostRecord()
	want := Host{
		Inspection: record.Inspection.Mode, BootMode: r.Found.BootMode(), Properties: Settings{},
		Access: Access{HasBMC: r.HasBMC && !slices.Contains(record.Owned.Interfaces, "inspect")},
		Power:  PowerGoal{Online: record.Power.Online, RebootTrigger: record.Power.Trigger, RebootMode: Soft},
	}
	for _, key := range record.Owned.Properties {
		want.Properties[key] = r.Found.Properties[key]
	}
	return newHostTurn(want, seen)
}

// NextInspectionRequest is the next step, for a node at rest. The host's own apply finishes what an interrupted run leaves.
func NextInspectionRequest(want InspectionRequest, seen Observed) Step {
	t, n := want.turn(seen), seen.Node
	if seen.Run.Wrote && !t.record.Inspection.Due && !want.Found.InspectedAt.Same(n.InspectedAt) {
		return t.restorePower()
	}
	t.record.Inspection.Due = true
	return firstOf(
		func() Step { return seen.checkRequest(inspectStep) },
		func() Step { return n.checkFreeFor(want.Manager, inspectStep) },
		t.checkInspectable, t.restoreProperties, t.inspect,
	)
}

func nextWithdrawal(want InspectionRequest, seen Observed) Step {
	t := want.turn(seen)
	switch n := seen.Node; {
	case want.Found.HostRecord().Inspection.Due || seen.checkRequest(inspectStep).Action != nil:
		return Step{}
	case !n.workLocked() || !t.record.Inspection.Begun:
		return t.restorePower()
	case n.State == InspectFailed:
		return t.leaveFailure()
	}
	return t.endInspection("give up the inspection")
}

func (t hostTurn) checkInspectable() Step {
	switch n := t.Node; {
	case t.record.External:
		return refused(inspectStep, "it is externally provisioned", "Inspection would stop the system that runs on it, so it is never inspected.")
	case t.want.Inspection == InspectDisabled:
		return refused(inspectStep, `its inspection_mode is "disabled"`, "Choose another inspection_mode on the host.")
	case !n.State.In(Manageable, Available, InspectFailed) || n.workLocked() && !t.record.Inspection.Begun:
		return unfinished(inspectStep, n)
	}
	return t.clearFault(registrationAdvice)
}

// restoreProperties undoes what an inspection writes over the configuration, while the host is still reserved.
func (t hostTurn) restoreProperties() Step {
	if edits := difference(t.Node.Properties, t.wantedProperties(), nil); t.Run.Wrote && !edits.empty() {
		return do("restore the configured properties", UpdateNode{Properties: edits})
	}
	return Step{}
}

func (t hostTurn) restorePower() Step {
	if t.checkRequest("change power").Action != nil {
		return Step{}
	}
	return t.power()
}

// checkRequest applies the marks that stop every request.
func (o Observed) checkRequest(step string) Step {
	return firstOf(
		func() Step { return unreadable(o.Node) },
		func() Step { return o.whilePaused(step) },
		func() Step { return o.handsOff(step) },
		func() Step {
			if holds := o.Node.Holds(); len(holds) > 0 {
				return refused(step, "these power holds keep it off: "+strings.Join(holds, ", "), "Destroy them first.")
			}
			return Step{}
		},
	)
}

// checkFreeFor is zero if the host is this manager's, and nobody else's system is on it.
func (n *Node) checkFreeFor(manager, step string) Step {
	switch {
	case n.Host == nil || n.Host.Unfinished || n.State == Enroll:
		return refused(step, "no baremetal_host has finished registering it", "Import or create the host, and apply that first.")
	case n.Host.Manager != manager:
		return notTheManager(step, n.Host.Manager, manager)
	case n.releasing():
		return refused(step, "a claim has not finished releasing it", "Try again when that claim is destroyed.")
	case n.inUse():
		return refused(step, "it is held by "+n.Consumer(), "Try again when the host is free.")
	case n.Parked():
		return refused(step, "it is parked, and may run somebody's system", unparkAdvice)
	}
	return Step{}
}

func notTheManager(step, owner, manager string) Step {
	return refused(step, fmt.Sprintf("it belongs to manager %q, and this provider's is %q", owner, manager),
		"Invoke the action from that manager's configuration.")
}

func vanished(step string) Step {
	return refused(step, "its node is gone from Ironic", "Have the host's operator apply first.")
}
