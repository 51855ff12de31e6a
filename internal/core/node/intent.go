package node

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

// Operation is a kind of work that must not be done twice. The values are part of the stored format.
type Operation string

// Operations.
const (
	OpInstall Operation = "install"
	OpClean   Operation = "clean"
	OpService Operation = "service"
	OpInspect Operation = "inspect"
	OpRescue  Operation = "rescue"
	// OpReset is a reboot in one request.
	OpReset Operation = "reset"
)

// Receipts are traces that Ironic leaves only when it really does a piece of work. A request that it refuses leaves
// none, although that moves the node's own timestamps. They are kept in JSON, so no database rounds them.
type Receipts struct {
	// Clean, Deploy and Service are when an agent was last asked for its steps of that kind.
	Clean   Instant `json:"clean,omitempty"`
	Deploy  Instant `json:"deploy,omitempty"`
	Service Instant `json:"service,omitempty"`
	// RAID is when Ironic last noted the volumes that it had built.
	RAID Instant `json:"raid,omitempty"`
	// CleaningCutShort says that the last cleaning did not reach its end.
	CleaningCutShort bool `json:"cleaning_cut_short,omitempty"`
	// ConfigDrive says that instance_info has one. Announcing an install removes it, and only a deploy stores one.
	ConfigDrive bool `json:"config_drive,omitempty"`
}

// Intent is stored before an operation is requested, so that any later run can tell whether Ironic has begun it.
type Intent struct {
	Operation Operation `json:"operation"`
	// From, Receipt and Power are the node's state, the operation's receipt and the last power change at that time.
	From    State   `json:"from,omitempty"`
	Receipt string  `json:"receipt,omitempty"`
	Power   Instant `json:"power,omitempty"`
	// Since is all that version 0.1.0 noted of an install, cleaning or servicing: when the state had last changed.
	Since Instant `json:"since,omitempty"`
}

// Intend is the intent to do the operation on the node as it is now.
func (n *Node) Intend(op Operation) Intent {
	switch op {
	case OpInstall:
		return Intent{Operation: op, From: n.State}
	case OpClean:
		return Intent{Operation: op, Receipt: spec.ShortDigest([]Instant{n.Receipts.Clean, n.Receipts.RAID})}
	case OpService:
		return Intent{Operation: op, From: n.State, Receipt: string(n.Receipts.Service)}
	case OpInspect:
		return Intent{Operation: op, Receipt: n.InspectedAt.Seconds(), Power: n.PowerChangedAt}
	}
	return Intent{Operation: op, Power: n.PowerChangedAt}
}

// Shows reports whether the node, at rest, bears positive evidence that the operation was begun.
func (n *Node) Shows(intent Intent) bool {
	now := n.Intend(intent.Operation)
	if intent.Since != "" {
		return n.showsByTime(intent)
	}
	switch intent.Operation {
	case OpInstall:
		return n.State.Running() && (!intent.From.Running() || n.Receipts.ConfigDrive)
	case OpClean:
		// A cleaning that ends in available was somebody's provide.
		return n.State == CleanFailed || n.State != Available && now.Receipt != intent.Receipt
	case OpService:
		return n.State != intent.From && n.State.In(Active, ServiceFailed) || now.Receipt != "" && now.Receipt != intent.Receipt
	case OpInspect:
		// Ironic notes the end of an inspection also when it had no worker for it. An agent's inspection boots the machine.
		return n.LeavesReceipt(OpInspect) && now.Receipt != "" && now.Receipt != intent.Receipt && (now.Power != intent.Power || !n.InspectsByAgent())
	case OpRescue:
		// A second rescue ends in the state that it began in. Its receipt is that the machine has been powered on.
		return n.State != intent.From || !n.PowerChangedAt.Same(intent.Power)
	case OpReset:
		return now.Power != intent.Power
	}
	return false
}

// LeavesReceipt is false where an operation that succeeds looks afterwards like one that was refused.
func (n *Node) LeavesReceipt(op Operation) bool {
	switch op {
	case OpClean, OpService:
		return n.HasAgent()
	case OpInspect:
		return !n.InspectsByBMC()
	}
	return true
}

// Doing is the cleaning, servicing or inspection that Ironic is at now.
func (n *Node) Doing() (Operation, bool) {
	op, busy := operationOf[n.State]
	return op, busy
}

var operationOf = map[State]Operation{
	Cleaning: OpClean, CleanWait: OpClean, Servicing: OpService, ServiceWait: OpService, Inspecting: OpInspect, InspectWait: OpInspect,
}
