package step

import (
	"fmt"
	"maps"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// SetState sends a verb.
type SetState struct {
	write
	Verb         node.Verb
	ConfigDrive  *spec.ConfigDrive
	CustomMethod string
	// KeepDisks leaves the steps that write out of a Deploy.
	KeepDisks bool
	// Steps are for Clean and Service. A Deploy may have an erase of the metadata, which it makes first.
	Steps spec.DriverSteps
	// RescuePassword is for BootRescue. It stays out of the write's key.
	RescuePassword string `json:"-"`
}

// transition is a verb's path through Ironic's state machine.
type transition struct {
	// from are the states that take the verb. It leads into via, and ends in to.
	from    []node.State
	via, to node.State
}

var transitions = map[node.Verb]transition{
	node.Manage:  {[]node.State{node.Enroll, node.Available, node.CleanFailed, node.InspectFailed, node.AdoptFailed}, node.Verifying, node.Manageable},
	node.Inspect: {[]node.State{node.Manageable, node.InspectFailed}, node.Inspecting, node.Manageable},
	node.Provide: {[]node.State{node.Manageable}, node.Cleaning, node.Available},
	node.Deploy:  {[]node.State{node.Available, node.DeployFailed}, node.Deploying, node.Active},
	node.Rebuild: {[]node.State{node.Active, node.DeployFailed, node.TeardownFailed}, node.Deploying, node.Active},
	node.Undeploy: {[]node.State{
		node.Active, node.DeployWait, node.DeployFailed, node.TeardownFailed, node.Rescue, node.RescueWait, node.RescueFailed,
		node.UnrescueFailed, node.ServiceWait, node.ServiceFailed,
	}, node.Deleting, node.Available},
	node.Adopt:      {[]node.State{node.Manageable, node.AdoptFailed}, node.Adopting, node.Active},
	node.Clean:      {[]node.State{node.Manageable}, node.Cleaning, node.Manageable},
	node.Service:    {[]node.State{node.Active, node.ServiceFailed, node.ServiceHold}, node.Servicing, node.Active},
	node.BootRescue: {[]node.State{node.Active, node.Rescue, node.RescueFailed, node.UnrescueFailed}, node.Rescuing, node.Rescue},
	node.Unrescue:   {[]node.State{node.Rescue, node.RescueFailed, node.UnrescueFailed}, node.Unrescuing, node.Active},
	node.Abort:      {from: slices.Collect(maps.Keys(abortedStates))},
}

// abortedStates has the state in which an abort leaves each state that takes one.
var abortedStates = map[node.State]node.State{
	node.InspectWait: node.InspectFailed, node.CleanWait: node.CleanFailed, node.CleanHold: node.CleanFailed,
	node.DeployWait: node.DeployFailed, node.DeployHold: node.DeployFailed,
	node.ServiceWait: node.ServiceFailed, node.ServiceHold: node.ServiceFailed, node.RescueWait: node.RescueFailed,
}

func (s SetState) describe() description {
	return description{
		effect: s.effect, actions: s.actions, refusal: s.refusal, model: s.model, outdates: s.outdates, reply: InBackground, words: s.words,
	}
}

// effect is what the verb does to the machine. Only the listed cases do less than erase all disks, so a verb that nobody has
// listed counts as the worst.
func (s SetState) effect(n *node.Node) Effect {
	switch verb := s.Verb; {
	case verb == node.Manage, verb == node.Adopt, verb == node.Provide && (!n.CleansByItself() || n.Disks() >= node.DisksWiped):
		return NoEffect
	case verb == node.Abort && n.State.In(node.InspectWait, node.DeployWait):
		return NoEffect
	case verb == node.Abort && (n.State == node.RescueWait || n.RunsBurnIn()):
		return ChangesPower
	case verb == node.Inspect && !n.InspectsByAgent() && (n.InspectsByBMC() || n.HostRecord().Inspection.Mode == spec.InspectFast):
		return NoEffect
	case verb == node.Inspect, verb == node.BootRescue, verb == node.Unrescue, (verb == node.Clean || verb == node.Service) && !s.Steps.LosesData():
		return Reboots
	case verb == node.Undeploy && !n.CleansByItself() && n.Custody().InUse():
		return RemovesSystem
	case verb == node.Undeploy && !n.CleansByItself():
		return ChangesPower // the operator shuts down a parked system
	case sparesDisks(s, n):
		return Reboots
	case (verb == node.Deploy || verb == node.Rebuild) && s.Steps.Empty():
		return ErasesRootDisk
	}
	return ErasesAllDisks
}

// sparesDisks reports whether a deploy runs no step that writes. That is known only for the two interfaces whose
// writing steps the request turns off, and only if instance_info names the interface and selects no deploy template.
func sparesDisks(request SetState, n *node.Node) bool {
	if request.Verb != node.Deploy || !request.KeepDisks || !request.Steps.Empty() || request.CustomMethod != "" || n.DeployTemplates {
		return false
	}
	return n.DeployOverride == node.CustomAgentDeploy || n.DeployOverride == node.DirectDeploy && !n.HasSoftwareRAID
}

func (s SetState) refusal(n *node.Node) error {
	if !n.State.In(transitions[s.Verb].from...) {
		return fmt.Errorf("%w: a node in state %q does not take %q", ErrConflict, n.State, s.Verb)
	}
	return nil
}

func (s SetState) model(w *World) {
	n, path := w.Node, transitions[s.Verb]
	n.StateChangedAt, n.LastError, n.Trouble = later(n.LastKnownChange()), "", node.Trouble{}
	if s.Verb == node.Abort {
		path.via = abortedStates[n.State]
		if n.RunsBurnIn() {
			n.Power = node.PowerOff
		}
	}
	n.State, n.TargetState, n.Step = path.via, path.to, node.CurrentStep{}
	if n.CleanWork = node.WorkOf(s.Steps); s.Steps.RAID != nil {
		n.CleanWork.Rebuilds = s.Steps.RAID.BuildsSoftwareRAID()
	}
	if s.Verb == node.Deploy {
		n.CleanWork = node.CleanWork{} // the wipe in an install is no cleaning
	}
	if s.Verb == node.Undeploy {
		w.VIFs = nil
	}
	w.Firmware = w.Firmware.After(s.Steps.Flash)
	if w.BIOS != nil && len(s.Steps.Settings) > 0 {
		w.BIOS = biosAfter(w.BIOS, s.Steps.Settings)
	}
}

func biosAfter(before *spec.BIOSConfig, changes []spec.BIOSChange) *spec.BIOSConfig {
	after := &spec.BIOSConfig{Settings: map[string]spec.BIOSSetting{}, HasRegistry: before.HasRegistry, PassesReadOnly: before.PassesReadOnly}
	maps.Copy(after.Settings, before.Settings)
	for _, change := range changes {
		setting := after.Settings[change.Name]
		setting.Value = change.Value
		after.Settings[change.Name] = setting
	}
	return after
}

func (s SetState) outdates(o *Observed) {
	if o.BIOS, o.Firmware = nil, nil; s.Verb.BootsRamdisk() {
		o.Identity = nil // hours may pass until the next write
	}
	if s.Verb == node.Inspect {
		o.Ports, o.Inventory = nil, nil
	}
}

var verbWords = map[node.Verb]string{
	node.Inspect: "read its hardware from the BMC", node.Adopt: "tell Ironic of the system that runs on it", node.Undeploy: "shut its system down",
	node.Abort: "stop what Ironic is doing to it",
}

func (s SetState) words(n *node.Node) string {
	switch {
	case s.Verb == node.Clean || s.Verb == node.Service:
		return "boot the deploy ramdisk to " + s.Steps.Name()
	case s.KeepDisks:
		return "boot the old system, which the failed reinstall has left intact"
	case s.Verb == node.Inspect && n != nil && s.effect(n) == Reboots:
		return "boot the deploy ramdisk to inspect its hardware"
	}
	return verbWords[s.Verb]
}

// SetPower asks for a power change.
type SetPower struct {
	write
	Target node.PowerState
}

var powerWords = map[node.PowerState]string{
	node.PowerOn: "power it on", node.PowerOff: "cut its power", node.SoftPowerOff: "shut its system down",
	node.Reboot: "reset it", node.SoftReboot: "have its system restart",
}

func (s SetPower) describe() description {
	return description{
		reply: InBackground, words: say(powerWords[s.Target]), outdates: noAnswer,
		actions: func(*node.Node) MachineActions { return powerActions[s.Target] },
		effect: func(*node.Node) Effect {
			if s.Target == node.Reboot || s.Target == node.SoftReboot {
				return Reboots
			}
			return ChangesPower
		},
		model: func(w *World) {
			n := w.Node
			n.TargetPower, n.PowerChangedAt, n.LastError, n.Trouble = s.Target, later(n.PowerChangedAt), "", node.Trouble{}
			n.AgentRuns = n.AgentRuns && s.Target == node.PowerOn
		},
	}
}
