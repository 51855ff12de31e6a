package claim

import (
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file ends an install that the configuration no longer asks for, so that a corrected apply need not wait for it. The
// install may never end by itself: Ironic has no time limit for a step whose agent still sends heartbeats.
//
// From API 1.110 Ironic aborts its own deploy steps at once. It aborts a custom step only when that has ended, and an older
// Ironic takes no abort at all. There the power is cut, so that the heartbeats stop and Ironic's own time limit applies.

const (
	abortStep = "abort the install"

	abortKey    step.Key = "abort"
	cutPowerKey step.Key = "cut the install's power"

	// writePatience is how long a write that cannot be aborted gets to finish, before its power is cut.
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
	if !d.hasOutdatedInstall() || d.Sent(d.attempt(installKey)) || n.Locked || n.TargetPower != "" || n.Maintenance || n.Paused() || len(n.PowerHolds()) > 0 {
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
	n := d.Node
	if !n.Step.AbortAsked && !d.Tried(abortKey) {
		return step.Send(abortStep, node.Abort).As(abortKey).IfAllowed()
	}
	// Any other step may be one of a deploy template's, such as a flash, which a power cut could ruin.
	writes := slices.Contains([]string{node.WipeDisksStep, node.WriteImageStep, "deploy." + d.record.Pending.Workload.CustomMethod}, n.Step.Name)
	if !writes || n.Power != node.PowerOn || n.DisablePowerOff || d.Tried(cutPowerKey) {
		return step.Step{}
	}
	return d.WaitUpTo(writePatience, cutPowerKey, "wait for a write that Ironic cannot abort").
		Or(step.Do("cut the power, so that Ironic gives the install up", step.SetPower{Target: node.PowerOff}).As(cutPowerKey).IfAllowed())
}
