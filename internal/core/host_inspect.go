package core

import (
	"fmt"
	"slices"
)

const inspectStep = "inspect the hardware"

// Ironic's inspect interfaces for each mode, best first. Releases before "agent" have only "inspector".
var (
	agentInspectors = []string{"agent", "inspector"}
	fastInspectors  = []string{"redfish", "idrac-redfish"}
)

// inspect takes the node's instance_uuid while it works, so that no claim can slip in.
func (t hostTurn) inspect() Step {
	n, progress := t.Node, t.record.Inspection
	switch {
	case !progress.Due && (progress.Begun || n.workLocked() && !t.record.Preparation.Begun):
		return t.endInspection("give up the inspection")
	case !progress.Due || n.inUse() || n.Parked() || len(n.Holds()) > 0:
		return Step{}
	case progress.Begun && n.State == Manageable && n.InspectedAt != "" && !progress.Before.Same(n.InspectedAt):
		return t.recordInventory()
	case t.Driver == nil:
		return ask("look up the driver", ReadDriver{Name: n.Driver})
	}

	inspector, ok := t.inspector()
	switch {
	case !ok:
		return refused(inspectStep, fmt.Sprintf("Ironic has no inspect interface enabled for inspection_mode %q", t.want.Inspection),
			fmt.Sprintf("For driver %s it has %q. Choose another inspection_mode, or enable the interface in Ironic.",
				n.Driver, t.Driver.Enabled["inspect"]))
	case !progress.Begun || !n.workLocked():
		t.record.Inspection.Begun, t.record.Inspection.Before = true, n.InspectedAt
		return do("reserve the host for inspection", UpdateNode{Host: &t.record, InstanceUUID: new(n.workLock())})
	case n.State == Available:
		return send("take the host out of the pool", Manage)
	case inspector != "" && n.Interfaces["inspect"] != inspector:
		if n.State != Manageable {
			return t.leaveFailure()
		}
		return do("choose how to inspect", UpdateNode{Interfaces: Edits{Set: Settings{"inspect": inspector}}})
	}
	step := send(inspectStep, Inspect)
	if progress.AfterRAID {
		step.Name = "inspect the new volumes"
	}
	if t.want.Inspection == InspectAgent {
		step.Effect = Reboots
	}
	return t.once(step, "Check that the machine can boot the deploy ramdisk and reach Ironic from it, or choose another "+
		"inspection_mode. Then apply again.")
}

// inspector is the interface for the wanted mode, or empty where the node's own is to be used.
func (t hostTurn) inspector() (string, bool) {
	if !t.want.Access.HasBMC || t.want.Access.Interfaces["inspect"] != "" || t.want.Inspection == InspectDisabled {
		return "", true
	}
	choices := agentInspectors
	if t.want.Inspection == InspectFast {
		choices = fastInspectors
	}
	for _, name := range choices {
		if slices.Contains(t.Driver.Enabled["inspect"], name) {
			return name, true
		}
	}
	return "", false
}

func (t hostTurn) recordInventory() Step {
	switch {
	case t.Inventory == nil:
		return ask("read the inventory", ReadInventory{})
	case t.Ports == nil:
		return ask("list the ports", ListPorts{})
	}
	var nics []NIC
	if t.Inventory.Hardware != nil {
		nics = t.Inventory.Hardware.NICs
	}
	earlier := t.record.Ports
	t.record.Hardware, t.record.Ports = t.Inventory.Hardware, nil
	for _, port := range *t.Ports {
		found := slices.ContainsFunc(nics, func(nic NIC) bool { return nic.MAC == port.MAC })
		switch {
		case !found && port.MAC == t.record.BootMAC:
		case !found && len(nics) > 0 && slices.Contains(earlier, port.MAC):
			return do("delete port "+port.MAC, DeletePort{Port: port}) // its card was taken out, perhaps for another host
		default:
			t.record.Ports = append(t.record.Ports, port.MAC)
		}
	}
	slices.Sort(t.record.Ports)
	return t.endInspection("record the hardware")
}

func (t hostTurn) endInspection(name string) Step {
	t.record.Inspection = InspectionRecord{Mode: t.record.Inspection.Mode, Trigger: t.record.Inspection.Trigger}
	update := UpdateNode{Host: &t.record}
	if t.Node.workLocked() {
		update.InstanceUUID = new("")
	}
	return do(name, update)
}

// abortOutdatedInspection spares the user Ironic's half-hour timeout after correcting what made the ramdisk hang.
func (t hostTurn) abortOutdatedInspection() Step {
	n := t.Node
	if n.State != InspectWait || n.Locked || !n.workLocked() || n.Paused() {
		return Step{}
	}
	update := t.settingsUpdate()
	if t.want.Inspection == t.record.Inspection.Mode && !t.want.External && !t.want.Detached && !t.accessDiffers() &&
		update.NetworkData == nil && update.Interfaces.empty() && t.want.BootMAC == t.record.BootMAC {
		return Step{}
	}
	return send("abort the inspection", Abort)
}
