package node

import (
	"cmp"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// ProvisioningState says what is being done with a host. Errors sit beside it, never in it.
type ProvisioningState string

// Provisioning states. All but StateParked are Metal3's.
const (
	StateRegistering    ProvisioningState = "registering"
	StateInspecting     ProvisioningState = "inspecting"
	StatePreparing      ProvisioningState = "preparing"
	StateAvailable      ProvisioningState = "available"
	StateProvisioning   ProvisioningState = "provisioning"
	StateProvisioned    ProvisioningState = "provisioned"
	StateDeprovisioning ProvisioningState = "deprovisioning"
	StateExternal       ProvisioningState = "externally provisioned"
	StateParked         ProvisioningState = "parked"
)

// ProvisioningStates lists them all.
var ProvisioningStates = []ProvisioningState{
	StateRegistering, StateInspecting, StatePreparing, StateAvailable, StateProvisioning, StateProvisioned,
	StateDeprovisioning, StateExternal, StateParked,
}

// ErrorType says what a host failed at.
type ErrorType string

// Error types, as in Metal3.
const (
	RegistrationError            ErrorType = "registration error"
	ProvisionedRegistrationError ErrorType = "provisioned registration error"
	InspectionError              ErrorType = "inspection error"
	PreparationError             ErrorType = "preparation error"
	ProvisioningError            ErrorType = "provisioning error"
	PowerError                   ErrorType = "power management error"
	ServicingError               ErrorType = "servicing error"
	// RecordError is for a record that this version cannot read.
	RecordError ErrorType = "record error"
)

// OperationalStatus says whether a host can be worked with.
type OperationalStatus string

// Operational statuses.
const (
	StatusOK          OperationalStatus = "OK"
	StatusError       OperationalStatus = "error"
	StatusDetached    OperationalStatus = "detached"
	StatusMaintenance OperationalStatus = "maintenance"
	StatusServicing   OperationalStatus = "servicing"
)

// Condition is a Kubernetes-style condition.
type Condition struct {
	Type    string
	Status  string
	Reason  string
	Message string
}

// ConditionTrue is a condition with the status "True".
func ConditionTrue(kind, reason, message string) Condition {
	return Condition{kind, "True", reason, message}
}

// ConditionFalse is a condition with the status "False".
func ConditionFalse(kind, reason, message string) Condition {
	return Condition{kind, "False", reason, message}
}

// HostStatus is what a host reports.
type HostStatus struct {
	State       ProvisioningState
	Operational OperationalStatus
	// Error has a message and no type for somebody else's maintenance.
	Error      HostError
	Conditions []Condition
}

// Status follows from the node alone. installFailure is Ironic's reason for the last failed install, if known.
func (n *Node) Status(installFailure string) HostStatus {
	status := HostStatus{State: n.ProvisioningState(), Operational: StatusOK, Error: n.hostError(installFailure)}
	switch {
	case n.Detached():
		status.Operational = StatusDetached
	case n.ForeignMaintenance():
		status.Operational = StatusMaintenance
		status.Error.Message = cmp.Or(n.MaintenanceReason, "The node is in maintenance, with no reason given")
	case status.Error.Type != "":
		status.Operational = StatusError
	case n.State.In(Servicing, ServiceWait, ServiceHold):
		status.Operational = StatusServicing
	}
	status.Conditions = []Condition{
		n.registered(status.Error), n.ReadyCondition(status), n.ProvisionedCondition(), n.availableCondition(), n.synchronized(),
	}
	status.Conditions = append(status.Conditions, n.RepairConditions()...)
	status.Conditions = append(status.Conditions, n.macConditions()...)
	status.Conditions = append(status.Conditions, n.expectationConditions()...)
	status.Conditions = append(status.Conditions, n.burnInConditions()...)
	return status
}

// MissingStatus is the status of a host whose node Ironic has lost.
func MissingStatus(last ProvisioningState) HostStatus {
	const message = "Ironic has no node for this host. The next apply registers it again and parks it, without touching the machine."
	status := HostStatus{State: last, Operational: StatusError, Error: HostError{RegistrationError, message}}
	for _, kind := range []string{"Registered", "Ready", "Provisioned", "Available", "Synchronized"} {
		status.Conditions = append(status.Conditions, ConditionFalse(kind, "NodeMissing", message))
	}
	return status
}

// ProvisioningState is what is being done with the host. After a failure it still names the work that failed.
func (n *Node) ProvisioningState() ProvisioningState {
	host, claim := n.HostRecord(), n.BoundClaim()
	switch {
	case !host.Registered && n.State.In(Enroll, Verifying):
		return StateRegistering
	case host.External:
		return StateExternal
	case n.Custody().LeftWithData():
		return StateParked
	case n.State.In(Deleting, TeardownFailed) || (n.Custody().InRelease() || n.IsKept()) && !n.State.Running():
		return StateDeprovisioning
	case n.State.Running() || claim.Installed != nil && !n.State.Deployed():
		return StateProvisioned
	case n.State.In(Inspecting, InspectWait, InspectFailed) || host.ReservedFor == JobInspection || host.Inspection.Due && host.Unfinished:
		return StateInspecting
	case !n.Custody().InUse() && n.unprepared():
		return StatePreparing
	case n.State.Idle() && claim.Pending == nil || n.State.In(Enroll, Verifying):
		return StateAvailable
	case n.Custody().InUse():
		return StateProvisioning
	}
	return StatePreparing
}

// hostError is the host's current error, if any. It goes by the node's state, because Ironic leaves last_error set after a
// recovery.
func (n *Node) hostError(installFailure string) HostError {
	record := n.HostRecord()
	registration := RegistrationError
	if n.State.Running() {
		registration = ProvisionedRegistrationError
	}
	switch {
	case n.Unreadable != "":
		return HostError{RecordError, n.Unreadable}
	case record.Error.Type == RegistrationError:
		return HostError{registration, record.Error.Message}
	case n.State == Enroll && n.LastError != "":
		return HostError{registration, n.LastError}
	case n.Maintenance && n.Fault == PowerFault:
		return HostError{PowerError, cmp.Or(n.MaintenanceReason, n.Cause())}
	case n.State == InspectFailed:
		return HostError{InspectionError, n.Cause()}
	case n.State == AdoptFailed:
		return HostError{ProvisionedRegistrationError, n.Cause()}
	case n.State == ServiceFailed:
		return HostError{ServicingError, n.JobProblem()}
	case n.State == CleanFailed && !n.Custody().InUse():
		return HostError{PreparationError, n.Cause()}
	case n.State.Failed() || n.Maintenance && n.Fault != "":
		return HostError{ProvisioningError, n.Cause()}
	case n.LastInstallFailed() && !n.Custody().InUse():
		return HostError{ProvisioningError, "The last install on this host failed, so claims choose it last. An install that " +
			"succeeds, or a change of unpark_trigger, clears this. " + installFailure}
	case n.Custody().InUse():
		return HostError{}
	case record.Preparation.BurnInFailure() != "":
		return HostError{PreparationError, record.Preparation.BurnInFailure()}
	}
	return record.Error
}

func (n *Node) registered(problem HostError) Condition {
	const kind = "Registered"
	switch {
	case problem.Type == RegistrationError || n.HostRecord().Error.Type == RegistrationError:
		return ConditionFalse(kind, "BMCRefused", problem.Message)
	case n.State.In(Enroll, Verifying) || n.HostRecord().Unverified:
		return ConditionFalse(kind, "NotVerified", "The BMC has not accepted the current details yet. Apply, with the host attached, to try them.")
	}
	return ConditionTrue(kind, "Verified", "The BMC has accepted the current details.")
}

// ReadyCondition is true for a host with no error and no work under way.
func (n *Node) ReadyCondition(status HostStatus) Condition {
	const kind = "Ready"
	switch {
	case status.Operational == StatusDetached:
		return ConditionFalse(kind, "Detached", "The host is detached. Set detached = false to manage it again.")
	case status.Operational == StatusMaintenance:
		return ConditionFalse(kind, "Maintenance", "Somebody put the node into maintenance, and must end it: "+status.Error.Message)
	case status.Operational == StatusError:
		return ConditionFalse(kind, "Error", fmt.Sprintf("%s: %s", spec.Capitalise(string(status.Error.Type)), status.Error.Message))
	case n.InRescue():
		return ConditionFalse(kind, "InRescue", "The host is in rescue. Destroying its baremetal_rescue boots the installed system again.")
	case n.Custody().ReleaseHasStopped():
		return ConditionFalse(kind, "Parked", n.ReleaseProblem())
	case status.State == StateParked:
		return ConditionFalse(kind, "Parked", "The disks may hold somebody's data. Let the former claim apply, or change unpark_trigger.")
	case n.Progress() != "":
		return ConditionFalse(kind, "Busy", "The host is "+n.Progress()+". If no apply is running, apply again to wait for that or to stop it.")
	case status.State != StateAvailable && status.State != StateProvisioned && status.State != StateExternal:
		return ConditionFalse(kind, "Busy", "The host is "+string(status.State)+". Apply again if no apply is running.")
	}
	return ConditionTrue(kind, "Ready", "The host has no errors, and no work is under way.")
}

// ProvisionedCondition is true for a host with a claim's system on it.
func (n *Node) ProvisionedCondition() Condition {
	const kind = "Provisioned"
	switch state := n.ProvisioningState(); {
	case state == StateProvisioned || state == StateExternal:
		return ConditionTrue(kind, "Provisioned", "A system is installed.")
	case n.State.Failed() && n.Custody().InUse() && n.Custody() != Abandoned:
		return ConditionFalse(kind, "Failed", "Apply the claim again to retry: "+n.Cause())
	case state == StateProvisioning || state == StateDeprovisioning:
		return ConditionFalse(kind, "InProgress", "The host is "+string(state)+". Apply the claim again if no apply is running.")
	}
	return ConditionFalse(kind, "NotProvisioned", "No claim has a system on the host. A claim with an image installs one.")
}

func (n *Node) availableCondition() Condition {
	if reason := n.Availability().Reason; reason != "" {
		return ConditionFalse("Available", "Unavailable", "No claim can choose the host, which is "+reason+".")
	}
	return ConditionTrue("Available", "Available", "A claim can choose the host.")
}

func (n *Node) synchronized() Condition {
	const kind = "Synchronized"
	switch record := n.HostRecord(); {
	case n.Paused():
		return ConditionFalse(kind, "Paused", "Nothing is written to the host until paused = false is applied.")
	case record.Erase.Due != "":
		return ConditionFalse(kind, "ErasePending", n.Waiting())
	case n.Custody().ReleaseHasStopped():
		return ConditionFalse(kind, "ReleaseFailed", n.ReleaseProblem())
	case n.Waiting() != "":
		return ConditionFalse(kind, "PreparationPending", n.Waiting())
	case record.Inspection.Due:
		return ConditionFalse(kind, "InspectionPending", "An inspection is due. It runs at the first apply that finds the host free.")
	case record.Unfinished || n.Host == nil:
		return ConditionFalse(kind, "Unfinished", "Apply again to finish setting up the host.")
	}
	return ConditionTrue(kind, "Synchronized", "No work is waiting.")
}
