package rescue

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const endAdvice = "Correct the cause, then destroy again. To leave the machine as it is, set detached = true on the host or its " +
	"claim, apply, then destroy."

var forget = step.Do("remove the record", step.UpdateNode{ClearRescue: true})

// NextEnd is the next step towards a machine that runs its installed system, and a node without the rescue's record.
func NextEnd(want Spec, seen step.Observed) step.Step {
	d := decide(want, seen)
	if seen.Node == nil {
		return d.warnIfForgotten()
	}
	if d.Sent(forget.Key) && !want.On(seen.Node) && !seen.Node.Detached() {
		return step.Step{}
	}
	if refusal := step.CheckReadable(seen.Node); refusal.Failed() {
		return refusal
	}
	if d.inForce() && !d.CheckAccess(step.RemoveStep).Failed() {
		if abort := d.abortRamdisk(); abort.Action != nil {
			return abort
		}
	}
	return seen.WhenAtRest(func(o step.Observed) step.Step { return decide(want, o).end() })
}

func (d decision) end() step.Step {
	n := d.Node
	if !d.want.On(n) {
		// With no record, only the drive can tell whether the machine still runs the ISO.
		if next := d.readDrive(); next.Action != nil {
			return next
		}
	}
	switch {
	case n.Detached() && d.sameSystem():
		return d.abandon()
	case !d.inForce():
		return d.tidyUp()
	}
	return d.CheckAccess(step.RemoveStep).OrElse(d.checkMayUnrescue, d.clearFault, d.beginToLeave, d.leave, d.restoreDataImage, d.restorePower).Or(forget)
}

// abandon leaves the BMC of a detached host alone. That is the way out of a rescue on a server that has died.
func (d decision) abandon() step.Step {
	if d.want.Undoing {
		return d.HandsOff(step.RemoveStep)
	}
	if d.want.On(d.Node) {
		return d.WhilePaused(step.RemoveStep).Or(forget)
	}
	return step.Done(fmt.Sprintf("Host %s is detached, so its BMC was not contacted, and it may still boot the rescue system.", d.Node.Label()))
}

// tidyUp ends a rescue that is no longer in force, without touching the power. It ejects an ISO that an undeploy or a
// rebuild has left behind, or that a backup knows nothing of, unless the host has another user by now.
func (d decision) tidyUp() step.Step {
	n := d.Node
	free := !n.Custody().InUse() && !n.HostRecord().External
	// Ironic's backup may be older than the rescued system. The node then names an earlier system, but the same consumer.
	forgotten := d.record.UID != "" && d.ironicIsBehind() && n.Consumer() != "" && n.Consumer() == d.record.Consumer
	if d.want.Kind == node.RescueByISO && (d.want.On(n) || (free || forgotten) && n.Rescue == nil) && n.DataImage == nil && n.DriveReadable() {
		if next := d.eject(); next.Action != nil {
			return next
		}
	}
	switch {
	case d.want.On(n):
		return d.WhilePaused(step.RemoveStep).Or(forget)
	case d.sameSystem():
		return d.warnIfForgotten()
	}
	return d.warnIfForgotten().Or(step.Done(d.whyOver() + " It was only removed from this state."))
}

// MayStillRun is in the warning about a rescue that Ironic has forgotten.
const MayStillRun = "the machine may still run the rescue system"

// warnIfForgotten ends a destroy with a warning if Ironic's database has lost the rescue. Nothing then shows whose system
// is on the machine, so the destroy must not restart it.
func (d decision) warnIfForgotten() step.Step {
	n := d.Node
	forgotten := n == nil || n.HostRecord().Parked == node.ParkedAfterLoss || n.BoundClaim().RestoredTo != "" || d.ironicIsBehind()
	if d.record.UID == "" || !forgotten {
		return step.Step{}
	}
	return step.Done("Ironic's database has been lost or restored, so " + MayStillRun + ". Once its claim has the host " +
		"back, change the claim's reboot_trigger to boot the installed system.")
}

func (d decision) beginToLeave() step.Step {
	switch r := d.record; {
	case r.Ending() && d.want.On(d.Node):
		return step.Step{}
	case r.Phase == node.RescueEjecting && !r.Armed && d.Node.DataImage != nil:
		return d.enter(node.RescueReturning, "announce the end of the rescue") // the drive may still hold the data image
	}
	d.record.Unfinished = false
	return d.enter(node.RescueLeaving, "announce the end of the rescue")
}

func (d decision) leave() step.Step {
	if d.record.Phase != node.RescueLeaving {
		return step.Step{}
	}
	next := d.leaveRamdisk
	if d.record.Kind == node.RescueByISO {
		next = d.leaveISO
	}
	d.record.Armed = false
	return next().Or(d.enter(node.RescueReturning, "record that the rescue system is gone"))
}

// restoreDataImage puts back the medium that the rescue took out. A failure must not keep the system down, and the
// data image's own next plan shows it.
func (d decision) restoreDataImage() step.Step {
	n, image := d.Node, d.Node.DataImage
	if !CanRestore(image) {
		return step.Step{}
	}
	next := d.Insert(image.URL)
	_, inserts := next.Action.(step.InsertMedium)
	switch mustBeOff := inserts && image.Reboot && n.Power != node.PowerOff; {
	case next.Action == nil || next.Failed():
		return step.Step{}
	case !mustBeOff:
		return next.IfAllowed()
	case d.Drive.Medium == step.NoMedium && !n.DisablePowerOff && !d.Tried(step.PowerKey(node.PowerOn)):
		return d.SwitchOff(d.want.Mode) // Ironic has ejected the image and started the system, which must see it at boot
	}
	return step.Step{}
}

// restorePower gives the machine the power that its claim, or else its host, asks for.
func (d decision) restorePower() step.Step {
	n := d.Node
	switch online := n.WithoutRescue().WantedOnline(); {
	case online && n.Power != node.PowerOn && len(n.PowerHolds()) == 0:
		return d.SwitchOn()
	case !online && n.Power == node.PowerOn && n.Installed() != nil && !n.Custody().InRelease() && !n.DisablePowerOff:
		return d.SwitchOff(d.want.Mode)
	}
	return step.Step{}
}
