package host

import (
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	inspectStep = "inspect the hardware"

	inspectKey          step.Key = "inspect"
	inspectAfterRAIDKey step.Key = "inspect after RAID"
)

// inspect runs an inspection that is due, on a free host or on one that a claim has only reserved.
func (d decision) inspect() step.Step {
	n, progress := d.Node, d.record.Inspection
	work := job.Job{Kind: node.JobInspection, Name: inspectStep, Key: inspectKey, Intent: progress.Intent}
	if progress.AfterRAID {
		work.Name, work.Key = "inspect the new volumes", inspectAfterRAIDKey
	}

	switch custody := n.Custody(); {
	case !progress.Due && d.record.ReservedFor == node.JobInspection:
		return d.endInspection("give up the inspection")
	case !progress.Due || custody.InUse() && !d.inspectsUnderClaim() || custody == node.Parked || len(n.PowerHolds()) > 0:
		return step.Step{}
	case n.State == node.Manageable && d.jobs().HasBegun(work):
		return d.recordInventory()
	case d.inspectsAfterRAID(), d.want.takingOver(): // the plan of a take-over has not seen the node, and so shows no work
		return step.Step{}
	case d.Driver == nil:
		return step.Ask("look up the driver", step.ReadDriver{Name: n.Driver})
	case !custody.InUse():
		work.Host = &d.record // under a claim, its binding keeps others off
	}

	inspector, ok := d.inspector()
	switch {
	case !ok:
		return step.Refuse(inspectStep, fmt.Sprintf("Ironic has no inspect interface enabled for inspection_mode %q", d.want.Inspection),
			fmt.Sprintf("For driver %s it has %q. Choose another inspection_mode, or enable the interface in Ironic.",
				n.Driver, d.Driver.Enabled["inspect"]))
	case d.Tried(work.Key):
		return step.Fail(work.Name, n.Cause(), d.inspectionAdvice())
	}
	work.SetUp = func() step.Step { return d.endSharedRamdisk().Or(d.chooseInspector(inspector)) }
	work.Announce = func(name string, intent node.Intent) step.Step {
		d.record.Inspection.Intent = intent
		return d.save(name)
	}
	return d.jobs().Next(work)
}

// inspectsAfterRAID reports whether an agent's inspection waits for a RAID change, after which it would have to be repeated.
// It does not wait if the next job could need its result: the ports by which the ramdisk boots and finds its node, or the
// SAN volumes that a step of the agent's would erase. A BMC changes only the volumes of its own controllers.
func (d decision) inspectsAfterRAID() bool {
	n := d.Node
	willBuild := d.record.Preparation.RAIDDue() && d.want.Permit.Loss.Erases() && !d.want.takingOver() && n.OpenForJobs() && n.State.Idle()
	canBoot := d.record.BootMAC != "" && !n.UsesNeutron()
	if !willBuild || !canBoot || d.want.Inspection != spec.InspectAgent || d.record.ReservedFor == node.JobInspection {
		return false
	}
	kind, steps := d.jobs().Due()
	_, sparesSAN := n.Properties[spec.SkipDisksProperty]
	byBMC := kind == node.JobRAID && d.raidInterface(steps.RAID.Kind) != spec.AgentRAID
	return !steps.LosesData() || byBMC || sparesSAN
}

// chooseInspector is zero once the node has this inspect interface. Ironic changes no interface in a failed state.
func (d decision) chooseInspector(inspector string) step.Step {
	switch {
	case inspector == "" || d.Node.Interfaces["inspect"] == inspector:
		return step.Step{}
	case d.Node.State != node.Manageable:
		return d.LeaveFailure()
	}
	return step.Do("choose how to inspect", step.UpdateNode{Interfaces: spec.Edits{Set: spec.Settings{"inspect": inspector}}})
}

func (d decision) inspectionAdvice() string {
	if d.Node.InspectsByBMC() {
		return `Set inspection_mode = "agent", and apply again. Mode "fast" needs a BMC that Ironic can log in to, and that describes ` +
			"the system's processors, network interfaces and storage over Redfish. Ironic may have powered the machine off."
	}
	return "Check that the machine can boot the deploy ramdisk and reach Ironic from it, or choose another inspection_mode. " +
		"Ironic also turns the ramdisk away if another node has a port with one of this machine's MAC addresses. Then apply again."
}

// inspector is the interface for the wanted mode, or empty where the node's own is to be used.
func (d decision) inspector() (string, bool) {
	if !d.want.Access.HasBMC || d.want.Access.Interfaces["inspect"] != "" || d.want.Inspection == spec.InspectDisabled {
		return "", true
	}
	choices := node.AgentInspectors
	if d.want.Inspection == spec.InspectFast {
		choices = node.FastInspectors
	}
	for _, name := range choices {
		if slices.Contains(d.Driver.Enabled["inspect"], name) {
			return name, true
		}
	}
	return "", false
}

func (d decision) recordInventory() step.Step {
	switch {
	case d.Inventory == nil:
		return step.Ask("read the inventory", step.ReadInventory{})
	case d.Ports == nil:
		return step.Ask("list the ports", step.ListPorts{})
	}
	var nics []spec.NIC
	if d.Inventory.Hardware != nil {
		nics = d.Inventory.Hardware.NICs
	}
	earlier := d.record.Ports
	d.record.Hardware, d.record.Ports = d.Inventory.Hardware.BootingFrom(d.record.BootMAC), nil
	for _, port := range *d.Ports {
		found := slices.ContainsFunc(nics, func(nic spec.NIC) bool { return nic.MAC == port.MAC })
		switch {
		case !found && (port.MAC == d.record.BootMAC || slices.Contains(d.record.Wiring.Declared.MACs(), port.MAC)):
		case !found && slices.Contains(d.Inventory.BMCLinks, port.MAC), d.isUnwanted(port.MAC):
			return deletePort(port)
		case !found && len(nics) > 0 && slices.Contains(earlier, port.MAC):
			return deletePort(port) // its card was taken out, perhaps for another host
		default:
			d.record.Ports = append(d.record.Ports, port.MAC)
		}
	}
	slices.Sort(d.record.Ports)
	return d.endInspection("record the hardware")
}

func (d decision) endInspection(name string) step.Step {
	d.record.Inspection = node.InspectionRecord{Mode: d.record.Inspection.Mode, Trigger: d.record.Inspection.Trigger}
	return d.jobs().LetGo(d.record, name)
}

// abortOutdatedInspection aborts an inspection that is still waiting for its ramdisk, if the configuration has changed since
// it began. A user who has corrected the cause of a hang then need not wait for Ironic's half-hour timeout.
func (d decision) abortOutdatedInspection() step.Step {
	n := d.Node
	if n.State != node.InspectWait || n.Locked || !n.HostLocked() || n.Paused() {
		return step.Step{}
	}
	update := d.settingsUpdate()
	if d.want.Inspection == d.record.Inspection.Mode && !d.want.External && !d.want.Detached && !d.accessDiffers() &&
		update.NetworkData == nil && update.Interfaces.Empty() && d.want.BootMAC == d.record.BootMAC {
		return step.Step{}
	}
	return step.Send("abort the inspection", node.Abort)
}
