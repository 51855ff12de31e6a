package step

import (
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Write is an action that changes the node in focus. Each kind of write describes itself once, beside its type.
type Write interface {
	Action
	describe() description
}

type write struct{}

func (write) isAction() {}

// description is all that the loop, the model and a plan know of a write.
type description struct {
	// effect is what the write does to the machine of this node.
	effect func(*node.Node) Effect
	// actions says the same in the words of planned_actions. It is nil for a write that never touches the machine.
	actions func(*node.Node) MachineActions
	// refusal is the error with which Ironic refuses the write on this node. It is nil for a write that any node takes.
	refusal func(*node.Node) error
	// model changes the world as Ironic does when it accepts the write. The node in it is a copy, and may be changed.
	model func(*World)
	// outdates drops the answers that may no longer be true once the write has been sent.
	outdates func(*Observed)
	reply    Reply
	// words complete "Apply will ..." in a plan. They are empty for the provider's own book-keeping.
	words func(*node.Node) string
}

// Reply says how a run learns what a write has done to the node.
type Reply int

// Kinds of reply.
const (
	// InBackground writes are carried out after Ironic has answered, so the run waits for the node.
	InBackground Reply = iota + 1
	// InReply writes are answered with the node as it then is.
	InReply
	// ByReading writes are done when Ironic answers, and the run reads the node again.
	ByReading
	// NodeUnchanged writes change only the node's ports or networks.
	NodeUnchanged
)

// These fill the fields of a description that do not depend on the node.
func harmless(*node.Node) Effect               { return NoEffect }
func noAnswer(*Observed)                       {}
func unmodelled(*World)                        {}
func bookKeeping(*node.Node) string            { return "" }
func say(words string) func(*node.Node) string { return func(*node.Node) string { return words } }

// Effect is what a write does to the machine itself.
type Effect int

// Effects, from the mildest.
const (
	NoEffect Effect = iota
	ChangesPower
	Reboots
	// RemovesSystem takes a claim's system out of service for good, and leaves the disks as they are.
	RemovesSystem
	ErasesRootDisk
	ErasesAllDisks
)

// Erases reports whether data is lost.
func (e Effect) Erases() bool { return e >= RemovesSystem }

// EffectOf follows from the write and the node alone.
func EffectOf(w Write, n *node.Node) Effect { return w.describe().effect(n) }

// Words say what the write does to the node, after "Apply will". They are empty for the provider's own book-keeping.
func Words(w Write, n *node.Node) string { return w.describe().words(n) }

// ReplyTo says how a run learns the result of the write.
func ReplyTo(w Write) Reply { return w.describe().reply }

// Forget drops the answers that the write may have outdated.
func (o *Observed) Forget(w Write) { w.describe().outdates(o) }

// Refusal is the error with which Ironic refuses the write on this node, or nil.
func Refusal(n *node.Node, w Write) error {
	if refusal := w.describe().refusal; refusal != nil {
		return refusal(n)
	}
	return nil
}

// World is all that the model of Ironic knows of one node.
type World struct {
	Node       *node.Node
	Ports      []node.Port
	PortGroups []node.PortGroup
	VIFs       []string
	Drive      *Drive
	BIOS       *spec.BIOSConfig
	Firmware   spec.FirmwareVersions
}

// After is the world just after Ironic has accepted the write.
func (w World) After(accepted Write) World {
	if w.Node != nil {
		w.Node = new(*w.Node)
	}
	accepted.describe().model(&w)
	return w
}

// Accepted is the node just after Ironic has accepted the write.
func Accepted(n *node.Node, w Write) *node.Node { return World{Node: n}.After(w).Node }

// Do is the step that makes a write. Two equal writes have the same key.
func Do(name string, w Write) Step { return Step{Name: name, Action: w, Key: KeyOf(w)} }

// KeyOf is the key of a write that was given none. It leaves out a record's serial, which is new at every write.
func KeyOf(w Write) Key {
	if update, ok := w.(UpdateNode); ok {
		if update.Host != nil {
			update.Host = new(*update.Host)
			update.Host.Serial = 0
		}
		if update.Claim != nil {
			update.Claim = new(*update.Claim)
			update.Claim.Serial = 0
		}
		w = update
	}
	return Key(fmt.Sprintf("%T:%s", w, spec.ShortDigest(w)))
}

// Send is the step that sends a verb.
func Send(name string, verb node.Verb) Step { return Do(name, SetState{Verb: verb}) }
