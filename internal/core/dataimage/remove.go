package dataimage

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	abandonStep  = "record that the medium is abandoned"
	removeAdvice = step.DriveAdvice + " To leave the medium where it is, set detached = true on the host or its claim, apply, then destroy."
)

// NextRemoval is the next step towards a drive without the image, and a node without its record.
func NextRemoval(want Spec, seen step.Observed) step.Step {
	if seen.Node == nil {
		return step.Step{}
	}
	d := decide(want, seen)
	return step.FirstOf(
		func() step.Step { return step.CheckReadable(seen.Node) },
		d.checkOursToEject,
		func() step.Step { return d.WhilePaused(step.RemoveStep) },
		d.abandon,
		func() step.Step { return d.HandsOff(step.RemoveStep) },
		func() step.Step {
			return seen.WhenAtRest(func(o step.Observed) step.Step { return decide(want, o).remove() })
		},
	)
}

// checkOursToEject ends the destroy with no eject if the medium in the drive is no longer this image's to remove, as when
// the host has another claim.
func (d decision) checkOursToEject() step.Step {
	n := d.Node
	// An undeploy by hand, or the loss of the node, takes the record and may leave the medium.
	leftBehind := n.DataImage == nil && !n.Custody().InUse() && !n.HostRecord().External && n.State.AtRest() && n.HasVirtualMedia()
	switch {
	case d.Sent(forget.Key) && !d.want.On(n), n.Custody().InRelease(), n.IsKept(): // the claim ejects the image itself
		return step.Done("")
	case d.stillOurs() || leftBehind:
		return step.Step{}
	case n.Consumer() != "" && n.Consumer() != d.record.Consumer:
		return step.Done(fmt.Sprintf("Host %s now belongs to %s, so the data image was only removed from this state.", n.Label(), n.Consumer()))
	}
	return step.Done("")
}

// abandon leaves the BMC of a detached host alone.
func (d decision) abandon() step.Step {
	n := d.Node
	if !n.Detached() {
		return step.Step{}
	}
	if d.want.On(n) && !d.record.Abandoned && n.State.AtRest() {
		d.record.Abandoned, d.record.Restart = true, false
		return d.save(abandonStep)
	}
	return step.Done(fmt.Sprintf("Host %s is detached, so its BMC was not contacted, and the medium may remain in its drive.", n.Label()))
}

var forget = step.Do("remove the record", step.UpdateNode{ClearDataImage: true})

func (d decision) remove() step.Step {
	n, r := d.Node, &d.record
	if rescue := n.CurrentRescue(); rescue != nil {
		return d.removeInRescue(rescue)
	}
	reboots := d.want.Reboot && d.stillOurs() && n.State == node.Active && n.Power != node.PowerOff && !n.DisablePowerOff
	return step.FirstOf(d.giveUp, func() step.Step {
		switch {
		case r.Phase == node.Removed:
			return step.Step{}
		case r.Restart && r.Failure == nil && r.Phase == node.Ejecting:
			d.want.Reboot = reboots
			return d.whileOff(func() step.Step { return d.Eject(removeAdvice) }, node.Removed, "record that the drive is empty")
		case !reboots && !r.Restart:
			return d.Eject(removeAdvice)
		case d.Drive == nil || d.Drive.Problem != "":
			return d.ReadDrive(removeAdvice)
		case !d.Drive.MayHaveData():
			return step.Step{}
		}
		r.UID, r.Phase, r.Restart, r.Failure = d.want.UID, node.Ejecting, true, nil
		return d.save(beginStep)
	}, func() step.Step {
		if r.Phase == node.Ejecting || r.Phase == node.Inserting {
			r.Phase = node.Removed
		}
		return d.restart()
	}, func() step.Step {
		if !d.want.On(n) {
			return step.Step{}
		}
		return forget
	})
}
