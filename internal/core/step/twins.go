package step

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// FindTwins fills Twins with the nodes that control a machine, other than the one in focus.
type FindTwins struct {
	question
	Machine spec.Machine
	// ReserveFor is the node name of a host that is about to be given the machine. If there is no twin, it counts as
	// one from now on for the other runs of this process.
	ReserveFor string
}

// Twins answers FindTwins. A host that has only reserved the machine is a node with nothing but a name.
type Twins struct {
	Of    FindTwins
	Nodes []*node.Node
}

// WithTwins decides once the twins are known.
func (o Observed) WithTwins(q FindTwins, decide func(twins []*node.Node) Step) Step {
	switch {
	case q.Machine.Host == "":
		return Step{}
	case o.Twins == nil || o.Twins.Of != q:
		return Ask("look for other hosts with its BMC", q)
	}
	return decide(o.Twins.Nodes)
}

// IfTwinIsOccupied decides for each other node through which the machine in focus is in use, and is the first step
// that is not zero.
func (o Observed) IfTwinIsOccupied(decide func(twin *node.Node) Step) Step {
	return o.WithTwins(FindTwins{Machine: o.Node.Machine}, func(twins []*node.Node) Step {
		var next Step
		for _, twin := range twins {
			if twin.Custody() != node.Free {
				next = next.Or(decide(twin))
			}
		}
		return next
	})
}

// CheckNoOccupiedTwin refuses work on a machine that is in use through another node.
func (o Observed) CheckNoOccupiedTwin(name string) Step {
	return o.IfTwinIsOccupied(func(twin *node.Node) Step {
		return Refuse(name, "host "+o.Node.Label()+" has the same BMC and system as host "+twin.Label()+", which is in use by "+
			cmp.Or(twin.Consumer(), "a system that no claim holds"),
			"The machine was not touched. One of the two hosts has the wrong bmc.address, which its operator must correct.")
	})
}
