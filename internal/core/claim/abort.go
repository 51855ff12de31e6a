package claim

import (
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file ends an install that the configuration no longer asks for, so that a corrected apply need not wait for it. The
// install may never end by itself: Ironic has no time limit for a step whose agent still sends heartbeats.
//
// Ironic aborts no deploy step while it runs. It only notes the request, and aborts when the step has ended. A new agent
// ends the step that an earlier one was given, so a write that hangs is ended by booting the ramdisk again. That must never
// happen without the note, because Ironic would then go on as if the image had been written.

const (
	abortStep = "abort the install"

	abortKey       step.Key = "abort"
	restartKey     step.Key = "restart the ramdisk"
	bootRamdiskKey step.Key = "boot from the ramdisk"
	cutPowerKey    step.Key = "cut the install's power"
	// abortAtBootKey counts the time that the run has seen the abort noted on the step that only boots the ramdisk.
	abortAtBootKey step.Key = "abort at boot"

	// maxAborts allows for a note that Ironic loses because the step ends at that moment.
	maxAborts = 3
	// writePatience is how long an install that cannot be aborted gets to finish, before its power is cut.
	writePatience = 10 * time.Minute
)

// hasOutdatedInstall reports whether Ironic is at an install of the claim's that the configuration no longer asks for.
func (d decision) hasOutdatedInstall() bool {
	return d.Node.State == node.DeployWait && d.record.Pending != nil && !d.isWanted(d.record.Pending) && !d.undoAnnounced()
}

// Aborts reports whether an update would abort the install that Ironic is at.
func (c Spec) Aborts(n *node.Node) bool {
	return c.Owns(n) && decide(c, step.Observed{Node: n}).hasOutdatedInstall()
}

func (d decision) abortOutdatedInstall() step.Step {
	n := d.Node
	if !d.hasOutdatedInstall() || n.Locked || n.TargetPower != "" || n.Maintenance || n.Paused() || len(n.PowerHolds()) > 0 {
		return step.Step{}
	}
	if d.relation == Namesake {
		// Ironic takes no update during an install, so the create cannot be resumed first.
		if _, question := d.meetNamesake(); question.Action != nil {
			return question
		}
	}
	if d.record.Installed != nil && d.isWanted(d.record.Installed) && d.record.Intact.Shows(n) {
		return d.abortInstall() // the old system will be booted again, which needs no image
	}
	return d.erasing(d.abortInstall) // a change that cannot be installed stops nothing
}

func (d decision) abortInstall() step.Step {
	switch current := d.Node.Step; {
	case !current.AbortAsked && !d.Run.Refused[abortKey] && d.Run.Tried[abortKey] < maxAborts:
		return step.Send(abortStep, node.Abort).As(abortKey).IfAllowed()
	case current.AbortAsked && current.Name == node.BootAgentStep:
		return step.Step{Name: "wait for the ramdisk, whose first call aborts the install", Key: abortAtBootKey, Action: step.Wait{}}
	case current.Name != node.WriteImageStep:
		return step.Step{}
	case current.AbortAsked && !d.Run.Refused[bootRamdiskKey] && !d.Tried(restartKey):
		return d.WaitUpTo(contend.Patience, abortKey, "wait for the write to end").OrElse(d.restartRamdisk)
	}
	return d.WaitUpTo(writePatience, cutPowerKey, "wait for the write to end").OrElse(d.cutPower)
}

// restartRamdisk sets the boot device first, because Ironic has set it for one boot only.
func (d decision) restartRamdisk() step.Step {
	device := step.BootFromNetwork
	if strings.Contains(d.Node.Interfaces["boot"], "virtual-media") {
		device = step.BootFromCD
	}
	if !d.Tried(bootRamdiskKey) {
		return step.Do("have the ramdisk booted again", step.SetBootDevice{Device: device}).As(bootRamdiskKey).IfAllowed()
	}
	return step.Do("restart the ramdisk to end the write", step.SetPower{Target: node.Reboot}).As(restartKey).IfAllowed()
}

// cutPower stops the agent's heartbeats, after which Ironic fails the install within its deploy_callback_timeout. It is for
// an Ironic before API 1.110, which takes no abort, and for credentials that may not set the boot device.
func (d decision) cutPower() step.Step {
	if d.Node.Power != node.PowerOn || d.Node.DisablePowerOff || d.Tried(cutPowerKey) {
		return step.Step{}
	}
	return step.Do("cut the power, so that Ironic gives the install up", step.SetPower{Target: node.PowerOff}).As(cutPowerKey).IfAllowed()
}

// abortedBeforeWrite reports whether this run has seen a reinstall aborted before any step that writes. The agent's first
// call has moved the deploy receipt all the same, which would hide that the old system is intact.
func (d decision) abortedBeforeWrite() bool {
	return d.Node.State == node.DeployFailed && d.Run.Waited[abortAtBootKey] > 0 && !d.Sent(installKey) && d.record.Installed != nil &&
		d.record.Intact.Shows(d.Run.Found) && d.Node.IntactNow().Shows(d.Node)
}
