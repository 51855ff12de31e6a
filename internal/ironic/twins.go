package ironic

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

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
	// wanted has, by UUID, the machine that a node's host asks for in place of the one it has.
	wanted map[string]spec.Machine
	names  nameCache
}

// Twins answers the question for the given node, which is nil for a host that is not registered.
func (c *Client) Twins(ctx context.Context, q step.FindTwins, self *node.Node) ([]*node.Node, error) {
	return c.twins.find(ctx, &c.fleet, q, self)
}

func (f *twinFinder) find(ctx context.Context, fleet *fleet, q step.FindTwins, self *node.Node) ([]*node.Node, error) {
	if err := fleet.update(ctx, Recent); err != nil {
		return nil, err
	}
	if err := f.gate.enter(ctx); err != nil {
		return nil, err
	}
	defer f.gate.leave()
	if f.reserved == nil {
		f.reserved, f.wanted = map[string]spec.Machine{}, map[string]spec.Machine{}
	}
	reserves := q.ReserveFor != ""
	if reserves && self != nil {
		f.wanted[self.UUID] = q.Machine
	}

	var twins []*node.Node
	for _, listed := range f.names.sameMachine(ctx, q.Machine, f.candidates(fleet.all(), q, self)) {
		if listed.UUID == "" {
			twins = append(twins, listed)
			continue
		}
		if swaps := reserves && self != nil && f.wanted[listed.UUID].Is(self.Machine); swaps {
			continue
		}
		// The listing may be a minute old, and must not refuse a host on that.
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

const (
	// lookUpLimit bounds all the lookups of one search, since Terraform may run where no BMC's name resolves.
	lookUpLimit   = 5 * time.Second
	lookUpsAtOnce = 32
)

// nameCache resolves each BMC's name once. A name that does not resolve has no addresses.
type nameCache struct {
	mu        sync.Mutex
	addresses map[string][]netip.Addr
	// timedOut ends the lookups, or a resolver that does not answer would hold up every host in turn.
	timedOut bool
	// lookUp is nil for the system's resolver.
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// sameMachine keeps the candidates whose host is the machine's, as text or by its address.
func (c *nameCache) sameMachine(ctx context.Context, machine spec.Machine, candidates []*node.Node) []*node.Node {
	var same, aliases []*node.Node
	for _, n := range candidates {
		if n.Machine.Host == machine.Host {
			same = append(same, n)
		} else if mayBeAliases(n.Machine.Host, machine.Host) {
			aliases = append(aliases, n)
		}
	}
	if len(aliases) == 0 {
		return same
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpLimit)
	defer cancel()
	own, found := c.resolve(ctx, machine.Host), make([][]netip.Addr, len(aliases))
	var group errgroup.Group
	group.SetLimit(lookUpsAtOnce)
	for i, n := range aliases {
		group.Go(func() error { found[i] = c.resolve(ctx, n.Machine.Host); return nil })
	}
	_ = group.Wait() // no lookup returns an error
	for i, n := range aliases {
		if slices.ContainsFunc(found[i], func(address netip.Addr) bool { return slices.Contains(own, address) }) {
			same = append(same, n)
		}
	}
	return same
}

// mayBeAliases is true of a name and an address, and of a short name and its long form. Other names that share an
// address may be different BMCs behind one proxy.
func mayBeAliases(a, b string) bool {
	if isIP(a) || isIP(b) {
		return isIP(a) != isIP(b)
	}
	return strings.HasPrefix(a, b+".") || strings.HasPrefix(b, a+".")
}

// isIP is for the host of a spec.Machine, and cheaper than parsing it.
func isIP(host string) bool {
	return strings.Contains(host, ":") || strings.TrimLeft(host, "0123456789.") == ""
}

func (c *nameCache) resolve(ctx context.Context, host string) []netip.Addr {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}
	}
	c.mu.Lock()
	addresses, known := c.addresses[host]
	timedOut := c.timedOut
	c.mu.Unlock()
	if known || timedOut {
		return addresses
	}
	lookUp := c.lookUp
	if lookUp == nil {
		lookUp = net.DefaultResolver.LookupNetIP
	}
	addresses, err := lookUp(ctx, "ip", host)
	for i := range addresses {
		addresses[i] = addresses[i].Unmap()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.addresses == nil {
		c.addresses = map[string][]netip.Addr{}
	}
	var failure net.Error
	c.addresses[host], c.timedOut = addresses, c.timedOut || errors.As(err, &failure) && failure.Timeout()
	return addresses
}

// Listed is the node of that name in a recent listing, or nil.
func (c *Client) Listed(ctx context.Context, name string) (*node.Node, error) {
	if err := c.fleet.update(ctx, Recent); err != nil {
		return nil, err
	}
	nodes := c.fleet.all()
	if i := slices.IndexFunc(nodes, func(n *node.Node) bool { return n.Name == name }); i >= 0 {
		return nodes[i], nil
	}
	return nil, nil
}
