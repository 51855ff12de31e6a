package node

import "reflect"

// Ironic explains failures and maintenance only in English. Package ironic reads those texts once, before it hides
// secrets in them, and the core decides by the types in this file.

// Trouble is what last_error says.
type Trouble struct {
	Kind TroubleKind `json:"kind,omitempty"`
	// Component names the firmware component whose step failed. InSettings says that the step for BIOS settings did.
	Component  string `json:"component,omitempty"`
	InSettings bool   `json:"in_settings,omitempty"`
	// WrongTypes names the BIOS settings whose values the BMC has refused for their type.
	WrongTypes []string `json:"wrong_types,omitempty"`
}

// IsZero reports whether last_error says nothing that the core decides by.
func (t Trouble) IsZero() bool { return reflect.ValueOf(t).IsZero() }

// TroubleKind is empty for no error, and for any error that is not listed here.
type TroubleKind string

// Kinds of trouble.
const (
	NoFreeWorker      TroubleKind = "no_free_worker"
	PowerChangeFailed TroubleKind = "power_change_failed"
	PowerSyncFailed   TroubleKind = "power_sync_failed"
	ServicingTimedOut TroubleKind = "servicing_timed_out"
	// ConductorLost is work that Ironic gave up because the conductor at it had stopped.
	ConductorLost TroubleKind = "conductor_lost"
	// SecureEraseFailed is a disk that would not erase itself, and that the agent was not allowed to overwrite instead.
	SecureEraseFailed TroubleKind = "secure_erase_failed"
	// BurnInFailed is a test that the agent has failed, or during which the machine stopped answering.
	BurnInFailed TroubleKind = "burn_in_failed"
	// BurnInToolMissing is a test that the ramdisk could not begin.
	BurnInToolMissing TroubleKind = "burn_in_tool_missing"
	// HandlerFailed is an error that Ironic met while it handled another.
	HandlerFailed TroubleKind = "handler_failed"
)

// Maintainer says who has put a node into maintenance, and what for.
type Maintainer string

// Maintainers.
const (
	// BySomebody is a person or another tool.
	BySomebody Maintainer = ""
	// ByIronic follows a fault.
	ByIronic Maintainer = "ironic"
	// ForDetachment follows the detached flag of the host or its claim.
	ForDetachment Maintainer = "detachment"
	// ForOneWrite only lifts a restriction of Ironic's for the next write.
	ForOneWrite Maintainer = "one_write"
	// ForErase keeps other tools off a host between its undeploy and its erase.
	ForErase Maintainer = "erase"
)

// MaintainedBy reports whether the node is in that maintenance.
func (n *Node) MaintainedBy(maintainer Maintainer) bool {
	return n.Maintenance && n.Maintainer == maintainer
}

// OwnMaintenance reports whether the maintenance is ours to end as soon as the host is not detached.
func (n *Node) OwnMaintenance() bool {
	return n.MaintainedBy(ForDetachment) || n.MaintainedBy(ForOneWrite)
}

// ForeignMaintenance reports whether a person or another tool put the node into maintenance.
func (n *Node) ForeignMaintenance() bool { return n.MaintainedBy(BySomebody) }
