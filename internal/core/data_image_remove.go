package core

import "fmt"

const (
	abandonStep  = "record that the medium is abandoned"
	removeAdvice = driveAdvice + " To leave the medium where it is, set detached = true on the host or its claim, apply, then destroy."
)

// NextDataImageRemoval is the next step towards a drive without the image, and a node without its record.
func NextDataImageRemoval(want DataImage, seen Observed) Step {
	if seen.Node == nil {
		return Step{}
	}
	t := newImageTurn(want, seen)
	return firstOf(
		func() Step { return unreadable(seen.Node) },
		t.checkOursToEject,
		func() Step { return t.whilePaused(removeStep) },
		t.abandon,
		func() Step { return t.handsOff(removeStep) },
		func() Step { return seen.whenAtRest(func(o Observed) Step { return newImageTurn(want, o).remove() }) },
	)
}

// checkOursToEject only forgets an image whose host has gone on to other things.
func (t imageTurn) checkOursToEject() Step {
	n := t.Node
	// An undeploy by hand, or the loss of the node, takes the record and may leave the medium.
	leftBehind := n.DataImage == nil && !n.inUse() && !n.HostRecord().External && n.State.AtRest() && n.hasVirtualMedia()
	switch {
	case t.tried(forgetStep), n.releasing(), n.kept(): // the claim ejects the image itself
		return finish("")
	case t.stillOurs() || leftBehind:
		return Step{}
	case n.Consumer() != "" && n.Consumer() != t.record.Consumer:
		return finish(fmt.Sprintf("Host %s now belongs to %s, so the data image was only removed from this state.", n.Label(), n.Consumer()))
	}
	return finish("")
}

// abandon leaves the BMC of a detached host alone.
func (t imageTurn) abandon() Step {
	n := t.Node
	if !n.Detached() {
		return Step{}
	}
	if t.want.On(n) && !t.record.Abandoned && n.State.AtRest() {
		t.record.Abandoned, t.record.Restart = true, false
		return t.save(abandonStep)
	}
	return finish(fmt.Sprintf("Host %s is detached, so its BMC was not contacted, and the medium may remain in its drive.", n.Label()))
}

const forgetStep = "remove the record"

func (t imageTurn) remove() Step {
	n, r := t.Node, &t.record
	reboots := t.want.Reboot && t.stillOurs() && n.State == Active && n.Power != PowerOff && !n.DisablePowerOff
	return firstOf(t.giveUp, func() Step {
		switch {
		case r.Phase == removed:
			return Step{}
		case r.Restart && r.Failure == nil && r.Phase == ejecting:
			t.want.Reboot = reboots
			return t.whileOff(func() Step { return t.eject(removeAdvice) }, removed, "record that the drive is empty")
		case !reboots && !r.Restart:
			return t.eject(removeAdvice)
		case t.Drive == nil || t.Drive.Problem != "":
			return t.readDrive(removeAdvice)
		case !t.Drive.mayHoldData():
			return Step{}
		}
		r.UID, r.Phase, r.Restart, r.Failure = t.want.UID, ejecting, true, nil
		return t.save(beginStep)
	}, func() Step {
		if r.Phase == ejecting || r.Phase == inserting {
			r.Phase = removed
		}
		return t.restart()
	}, func() Step {
		if !t.want.On(n) {
			return Step{}
		}
		return do(forgetStep, UpdateNode{ClearDataImage: true})
	})
}
