package node

import (
	"slices"
	"strings"
)

// State is an Ironic provision state. Values that are not listed here count as transitional.
type State string

// Ironic's provision states.
const (
	Enroll         State = "enroll"
	Verifying      State = "verifying"
	Manageable     State = "manageable"
	Inspecting     State = "inspecting"
	InspectWait    State = "inspect wait"
	InspectFailed  State = "inspect failed"
	Cleaning       State = "cleaning"
	CleanWait      State = "clean wait"
	CleanHold      State = "clean hold"
	CleanFailed    State = "clean failed"
	Available      State = "available"
	Deploying      State = "deploying"
	DeployWait     State = "wait call-back"
	DeployHold     State = "deploy hold"
	DeployFailed   State = "deploy failed"
	Active         State = "active"
	Deleting       State = "deleting"
	TeardownFailed State = "error"
	Adopting       State = "adopting"
	AdoptFailed    State = "adopt failed"
	Rescuing       State = "rescuing"
	RescueWait     State = "rescue wait"
	Rescue         State = "rescue"
	RescueFailed   State = "rescue failed"
	Unrescuing     State = "unrescuing"
	UnrescueFailed State = "unrescue failed"
	Servicing      State = "servicing"
	ServiceWait    State = "service wait"
	ServiceHold    State = "service hold"
	ServiceFailed  State = "service failed"
)

// Verb asks Ironic for a change of provision state.
type Verb string

// The verbs that the core sends.
const (
	Manage   Verb = "manage"
	Inspect  Verb = "inspect"
	Provide  Verb = "provide"
	Deploy   Verb = "active"
	Rebuild  Verb = "rebuild"
	Undeploy Verb = "deleted"
	Adopt    Verb = "adopt"
	Abort    Verb = "abort"
	Clean    Verb = "clean"
	Service  Verb = "service"
	// BootRescue boots the rescue ramdisk, and Unrescue the installed system.
	BootRescue Verb = "rescue"
	Unrescue   Verb = "unrescue"
)

// BootsRamdisk tells the verbs that load a conductor for minutes from those that return at once.
func (v Verb) BootsRamdisk() bool { return v != Manage && v != Adopt && v != Abort && v != Unrescue }

// In reports whether s is one of the given states.
func (s State) In(states ...State) bool { return slices.Contains(states, s) }

// Failed reports whether an operation ended here without success.
func (s State) Failed() bool { return s == TeardownFailed || strings.HasSuffix(string(s), " failed") }

// AwaitsUnhold reports whether Ironic waits for a person to let it go on.
func (s State) AwaitsUnhold() bool { return s.In(CleanHold, DeployHold, ServiceHold) }

// AtRest reports whether the state lasts until somebody sends a verb.
func (s State) AtRest() bool {
	return s.Failed() || s.In(Enroll, Manageable, Available, Active, Rescue)
}

// Idle reports whether nothing is deployed and nothing is wrong.
func (s State) Idle() bool { return s.In(Manageable, Available) }

// Running reports whether an installed system is on the machine, as far as Ironic knows.
func (s State) Running() bool {
	return s.In(Active, Rescuing, RescueWait, Rescue, RescueFailed, Unrescuing, UnrescueFailed,
		Servicing, ServiceWait, ServiceHold, ServiceFailed)
}

// Deployed reports whether only Undeploy leads back to the pool.
func (s State) Deployed() bool {
	return s.Running() || s.In(Deploying, DeployWait, DeployHold, DeployFailed, TeardownFailed)
}

// PowerState is a power state, or a request for one.
type PowerState string

// Power states and requests. Ironic reports only PowerOn, PowerOff or nothing.
const (
	PowerOn      PowerState = "power on"
	PowerOff     PowerState = "power off"
	SoftPowerOff PowerState = "soft power off"
	Reboot       PowerState = "rebooting"
	SoftReboot   PowerState = "soft rebooting"
)

// Fault is why Ironic itself put a node into maintenance.
type Fault string

// The faults that the core recovers from.
const (
	PowerFault   Fault = "power failure"
	CleanFault   Fault = "clean failure"
	ServiceFault Fault = "service failure"
)

// PowerFor is the power state that an online flag asks for.
func PowerFor(online bool) PowerState {
	if online {
		return PowerOn
	}
	return PowerOff
}
