package rescue

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Ironic knows nothing of a rescue by ISO, and the node stays active. The ISO goes into the virtual CD drive, which
// becomes the boot device for every boot, so that a restart does not land in the broken system.

// readDrive asks the BMC what the drive holds, unless the machine may not be touched now.
func (d decision) readDrive() step.Step {
	if n := d.Node; d.want.Kind != node.RescueByISO || !n.DriveReadable() || !d.want.creating() && !d.sameSystem() {
		return step.Step{}
	}
	// With no record on the node, only the boot device tells the rescue's ISO from a data image.
	ambiguous := !d.want.creating() && !d.want.On(d.Node) && d.Node.DataImage != nil
	return d.AskOfDrive(step.ReadDrive{WithBootDevice: ambiguous}, step.DriveAdvice)
}

func (d decision) checkISO() step.Step {
	const advice = "An ISO needs a Redfish BMC with a virtual CD drive. Use password_wo, for Ironic's rescue ramdisk, instead."
	switch n := d.Node; {
	case n.State != node.Active:
		return step.Refuse(beginStep, fmt.Sprintf("the node is in Ironic's state %q", n.State), "Have that operation finished or undone, then apply again.")
	case !n.HasVirtualMedia():
		return step.Refuse(beginStep, fmt.Sprintf("the host has no virtual media: its management interface is %q", n.Interfaces["management"]), advice)
	case n.DisablePowerOff:
		return step.Refuse(beginStep, "booting an ISO powers the host off, and the host has disable_power_off set",
			"Have its operator remove disable_power_off, or use password_wo, for Ironic's rescue ramdisk.")
	}
	return d.ReadDrive(step.DriveAdvice).OrElse(func() step.Step {
		switch {
		case d.Drive.Medium == step.NoDrive:
			return step.Refuse(beginStep, "the host has no virtual media: its BMC lists no CD drive", advice)
		case d.Tried(step.InsertKey):
		case d.Drive.Medium == step.OtherMedium,
			d.Drive.Medium == step.DataMedium && d.record.UID == "" && d.Node.DataImage == nil:
			return step.Refuse(beginStep, "the host's virtual CD drive holds a medium that no baremetal_data_image has put there",
				"The system may be using it. Have it ejected, then apply again.")
		}
		return step.Step{}
	})
}

func (d decision) firstISOPhase() node.RescuePhase {
	switch r := d.record; {
	case d.Drive.Medium == step.NoMedium:
		return node.RescueInserting
	case r.UID != "" && r.Phase == "" && d.isWanted(r):
		return node.RescueStopping // the ISO is still in, and somebody has only powered the machine off
	}
	return node.RescueEjecting
}

// bootISO inserts the ISO before it powers anything off where it can, so that a bad URL costs no reboot.
func (d decision) bootISO() step.Step {
	switch n := d.Node; d.record.Phase {
	case node.RescueEjecting:
		needsOff := d.record.Armed || n.DataImage != nil && n.DataImage.Reboot
		return step.FirstOf(d.tryBootDevice, d.switchOffIf(needsOff), d.eject).Or(d.enter(node.RescueInserting, "record that the drive is empty"))
	case node.RescueInserting:
		next := d.tryBootDevice().Or(d.Insert(d.want.ISOURL))
		d.record.Armed = true
		return next.Or(d.enter(node.RescueStopping, "record that the ISO is in"))
	case node.RescueStopping:
		return d.bootFrom(step.BootFromCD).OrElse(d.switchOffIf(true)).Or(d.enter(node.RescueStarting, "record that the machine is off"))
	case node.RescueStarting:
		if n.Power != node.PowerOn {
			return d.SwitchOn()
		}
		return d.recordBoot()
	default:
		return step.Step{}
	}
}

// tryBootDevice sets the device that an installed host has already. That shows, before anything has changed, whether
// the credentials and the BMC allow it. Ironic's default policy lets a lessee attach media, but not choose the device.
func (d decision) tryBootDevice() step.Step {
	if d.record.Armed {
		return step.Step{}
	}
	return d.bootFrom(step.BootFromDisk)
}

// bootFrom is sent once in each run that needs it. Sending it again changes nothing.
func (d decision) bootFrom(device step.BootDevice) step.Step {
	next := step.Do("set the boot device to "+string(device), step.SetBootDevice{Device: device})
	if d.Tried(next.Key) {
		return step.Step{}
	}
	return next
}

func (d decision) switchOffIf(needed bool) func() step.Step {
	return func() step.Step {
		if !needed || d.Node.Power == node.PowerOff {
			return step.Step{}
		}
		return d.SwitchOff(d.want.Mode)
	}
}

func (d decision) eject() step.Step {
	const name = "empty the virtual CD drive"
	next := d.Eject(step.DriveAdvice)
	if failure, failed := next.Action.(*step.Failure); failed {
		failure.Step = name
	}
	if next.Action != nil {
		next.Name = name
	}
	return next
}

// leaveISO is zero once the machine can boot nothing but its disk.
func (d decision) leaveISO() step.Step {
	if !d.record.Armed {
		return d.eject()
	}
	return step.FirstOf(d.switchOffIf(true), d.eject).Or(d.bootFrom(step.BootFromDisk))
}
