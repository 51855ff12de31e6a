package step

import (
	"cmp"
	"maps"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Observed is all that a decision may rest on. A nil field has not been asked for yet, except for Node.
type Observed struct {
	// Node is the node in focus, or nil if Ironic has none.
	Node       *node.Node
	Ports      *[]node.Port
	Registry   *spec.Registry
	Fleet      *Fleet
	Inventory  *Inventory
	BMC        *BMCCheck
	BIOS       *spec.BIOSConfig
	Firmware   spec.FirmwareVersions
	Drive      *Drive
	Driver     *Driver
	Twins      *Twins
	Image      *ImageCheck
	MACOwners  MACOwners
	PortGroups *[]node.PortGroup
	// AddressUses is about the node in focus.
	AddressUses *AddressUses
	// VIFs are the ids of the Neutron ports that are attached to the node.
	VIFs     *[]string
	Neutron  *NeutronCheck
	History  *History
	Identity *Identity
	// RescueCheck says whether Ironic could boot its rescue ramdisk.
	RescueCheck *RescueCheck
	// SearchedBinding is set once FindBinding has been answered.
	SearchedBinding bool

	Run Run
}

// Fleet is a listing of every node.
type Fleet struct {
	Nodes []*node.Node
	// Fresh is false for a listing that may be some seconds older than the question.
	Fresh bool
	// Partial says that a node which has a consumer may show only its name, its machine and its binding.
	Partial bool
}

// With is a listing of the same kind with other nodes.
func (f Fleet) With(nodes []*node.Node) *Fleet {
	f.Nodes = nodes
	return &f
}

// Inventory is the result of a node's last inspection. Hardware is nil if there is none.
type Inventory struct {
	Hardware *spec.Hardware
	// BMCLinks are the MAC addresses of interfaces that lead only to the machine's own BMC. Hardware leaves them out.
	BMCLinks []string
}

// BMCCheck is the result of contacting the BMC. Problem is empty if it answered.
type BMCCheck struct{ Problem string }

// Driver lists the implementations that Ironic has enabled for each kind of interface.
type Driver struct {
	Enabled map[string][]string
	// Assumed takes every interface to be enabled, where Ironic cannot be asked.
	Assumed bool
}

// Run is what this run has done to the node in focus. It bounds retries and waits, and is never needed to resume.
type Run struct {
	// Found is the node as the run first saw it.
	Found *node.Node
	// FoundFirmware has the versions as the run first read them.
	FoundFirmware spec.FirmwareVersions
	// Tried counts the writes that Ironic accepted, and the optional ones that it refused.
	Tried   map[Key]int
	Refused map[Key]bool
	// LastRefusal is Ironic's reason for the last optional write that it refused.
	LastRefusal string
	// Setbacks has the errors of the optional errands that failed. Tried counts those too.
	Setbacks map[Key]error
	// Unanswered has, for each write that may or may not have been carried out, the node as it was before.
	Unanswered map[Key]*node.Node
	// Witnessed has the operations that the run has seen Ironic doing since the last announcement.
	Witnessed   map[node.Operation]bool
	Waited      map[Key]time.Duration
	Cleaning    Cleaning
	InstallWipe InstallWipe
	// SiteHasCleaned is set once the site's automated cleaning has been seen to end well.
	SiteHasCleaned bool
	Vouched        Vouched
	// Past is the host's past as it was last seen, to be written back after an undeploy.
	Past node.Past
	// Wrote is set once a write may have reached Ironic.
	Wrote bool
	// WroteRecord is set once Ironic has accepted a write of the goal's record.
	WroteRecord bool
	// WroteUnderLock is set once the goal has written a record since it last added its lock.
	WroteUnderLock bool
	// Launched is set while the last write is one that Ironic carries out in the background.
	Launched bool
}

// Clone is a copy whose maps can be written.
func (r Run) Clone() Run {
	r.Tried, r.Refused, r.Unanswered = writable(r.Tried), writable(r.Refused), writable(r.Unanswered)
	r.Witnessed, r.Waited, r.Setbacks = writable(r.Witnessed), writable(r.Waited), writable(r.Setbacks)
	return r
}

func writable[K comparable, V any](m map[K]V) map[K]V { return maps.Collect(maps.All(m)) }

// Tried reports whether this run has had Ironic's answer to the write.
func (o Observed) Tried(key Key) bool { return o.Run.Tried[key] > 0 }

// Sent reports whether the write may have been carried out in this run.
func (o Observed) Sent(key Key) bool { return o.Tried(key) || o.Run.Unanswered[key] != nil }

// WaitUpTo waits, and is zero once this run has spent the given patience on it.
func (o Observed) WaitUpTo(patience time.Duration, key Key, name string) Step {
	if o.Run.Waited[key] >= patience {
		return Step{}
	}
	return Step{Name: name, Key: key, Action: Wait{}}
}

// NoRetry takes a step once in a run. If the step is needed again it has failed, and the run stops with Ironic's
// reason.
func (o Observed) NoRetry(next Step, advice string) Step {
	if o.Tried(next.Key) {
		return Fail(next.Name, o.Node.Cause(), advice)
	}
	return next
}

// WhenAtRest decides only on a node that Ironic is not working on. For a busy one it waits, unless there would be
// nothing to do afterwards: a host's apply should not sit through a tenant's install.
func (o Observed) WhenAtRest(next func(Observed) Step) Step {
	n := o.Node
	if !n.Busy() {
		return next(o)
	}
	if !o.Run.Launched && n.TargetPower == "" {
		o.Node = Finished(n)
		if afterwards := next(o); afterwards.Done() {
			return afterwards
		}
	}
	if n.State.AwaitsUnhold() {
		return Refuse("wait for Ironic", "a step has put the node on hold, in state \""+string(n.State)+"\"",
			"Whoever asked for the hold must lift it (openstack baremetal node unhold) or abort it. Then apply again.")
	}
	if n.Stalled() {
		return Step{Name: StalledWait(n) + ": " + n.HideBMC(n.Cause()) + " " + StalledAdvice, Action: Wait{}}
	}
	doing := string(n.State)
	if n.State.AtRest() {
		doing = cmp.Or(string(n.TargetPower), "node locked")
	}
	return Step{Name: "wait for Ironic (" + doing + ")", Action: Wait{}}
}

// StalledAdvice is the way out for a node that Ironic has stopped working on. Ironic accepts no verb in such a state,
// and has no time limit for it. A conductor that starts moves all such nodes to a failed state.
const StalledAdvice = "No conductor is working on the node, so waiting does not help. Have Ironic's operator restart the node's " +
	"conductor, which marks the operation as failed. Then apply again."

// StalledWait names the wait for such a node.
func StalledWait(n *node.Node) string { return "wait for Ironic (stuck in " + string(n.State) + ")" }
