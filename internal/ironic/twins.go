package ironic

import (
	"context"
	"slices"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// twinFinder finds the nodes that control one machine. It needs one listing for all hosts of an apply.
type twinFinder struct {
	// gate makes a search and its reservation one step.
	gate gate
	// reserved has, by node name, the machine that this process is giving to a host.
	reserved map[string]spec.Machine
	// wanted has, by UUID, the spec.Machine that a node's host asks for in place of the one it has.
	wanted sync.Map
	names  nameCache
}

// StopAwaitingMachine forgets the new BMC address that a host has asked for, once its update has failed. Another host then
// no longer counts on swapping addresses with it.
func (c *Client) StopAwaitingMachine(uuid string) { c.twins.wanted.Delete(uuid) }

// Twins answers the question for the given node, which is nil for a host that is not registered.
func (c *Client) Twins(ctx context.Context, q step.FindTwins, self *node.Node) ([]*node.Node, error) {
	return c.twins.find(ctx, &c.fleet, q, self)
}

func (f *twinFinder) find(ctx context.Context, fleet *fleet, q step.FindTwins, self *node.Node) ([]*node.Node, error) {
	if err := fleet.updateOutlines(ctx); err != nil {
		return nil, err
	}
	if err := f.gate.enter(ctx); err != nil {
		return nil, err
	}
	defer f.gate.leave()
	if f.reserved == nil {
		f.reserved = map[string]spec.Machine{}
	}
	reserves := q.ReserveFor != ""
	if reserves && self != nil {
		f.wanted.Store(self.UUID, q.Machine)
	}

	var twins []*node.Node
	for _, listed := range f.names.sameMachine(ctx, q.Machine, f.candidates(fleet.known(), q, self)) {
		if listed.UUID == "" {
			twins = append(twins, listed)
			continue
		}
		if wanted, moves := f.wanted.Load(listed.UUID); moves && reserves && self != nil && wanted.(spec.Machine).Is(self.Machine) {
			continue // the two swap their addresses
		}
		// The listing may be a minute old, which is too old to refuse a host on.
		n, err := fleet.source.Node(ctx, listed.UUID)
		if err != nil {
			return nil, err
		}
		if n != nil && n.Machine == listed.Machine {
			twins = append(twins, n)
		}
	}
	if reserves && len(twins) == 0 {
		f.reserved[q.ReserveFor] = q.Machine
	}
	return twins, nil
}

// candidates are the other nodes, and then the reservations that no node shows yet, with the machine's port and system.
func (f *twinFinder) candidates(nodes []*node.Node, q step.FindTwins, self *node.Node) []*node.Node {
	nodes = slices.DeleteFunc(nodes, func(n *node.Node) bool {
		if f.reserved[n.Name] == n.Machine {
			delete(f.reserved, n.Name)
		}
		isSelf := self != nil && n.UUID == self.UUID || self == nil && n.Name == q.ReserveFor
		return isSelf || n.Machine.Host == "" || !q.Machine.IsIfHostIs(n.Machine)
	})
	for name, machine := range f.reserved {
		if q.ReserveFor != "" && name != q.ReserveFor && q.Machine.IsIfHostIs(machine) {
			nodes = append(nodes, &node.Node{Name: name, Machine: machine})
		}
	}
	return nodes
}

// Listed is the node of that name in a recent listing, or nil.
func (c *Client) Listed(ctx context.Context, name string) (*node.Node, error) {
	nodes, err := c.fleet.outlined(ctx)
	i := slices.IndexFunc(nodes, func(n *node.Node) bool { return n.Name == name })
	switch {
	case i < 0:
		return nil, err
	case nodes[i].State == "":
		return c.Node(ctx, nodes[i].UUID) // it is only an outline
	}
	return nodes[i], nil
}
