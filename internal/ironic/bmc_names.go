package ironic

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const (
	lookUpLimit   = 5 * time.Second
	lookUpsAtOnce = 32
	// Terraform may run where no resolver answers for BMCs, so the lookups end after this many have timed out. Other
	// nodes' names count apart, or one of them could end the check of every host.
	ownTimeoutLimit    = 3
	othersTimeoutLimit = 2 * lookUpsAtOnce
)

// nameCache resolves each BMC's name once. A name that does not resolve has no addresses.
type nameCache struct {
	mu        sync.Mutex
	addresses map[string][]netip.Addr

	ownTimeouts, othersTimeouts atomic.Int64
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
	own, found := c.resolve(ctx, machine.Host, &c.ownTimeouts, ownTimeoutLimit), make([][]netip.Addr, len(aliases))
	if len(own) == 0 {
		return same
	}
	var group errgroup.Group
	group.SetLimit(lookUpsAtOnce)
	for i, n := range aliases {
		group.Go(func() error {
			found[i] = c.resolve(ctx, n.Machine.Host, &c.othersTimeouts, othersTimeoutLimit)
			return nil
		})
	}
	_ = group.Wait() // no lookup returns an error
	for i, n := range aliases {
		if slices.ContainsFunc(found[i], func(address netip.Addr) bool { return slices.Contains(own, address) }) {
			same = append(same, n)
		}
	}
	return same
}

// mayBeAliases reports whether two hosts with one IP address may be the same BMC: a name and an address, or a short name and
// its long form. Other names that share an address may be different BMCs behind one proxy.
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

func (c *nameCache) resolve(ctx context.Context, host string, timeouts *atomic.Int64, limit int64) []netip.Addr {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}
	}
	c.mu.Lock()
	addresses, known := c.addresses[host]
	c.mu.Unlock()
	if known || timeouts.Load() >= limit {
		return addresses
	}
	lookUp := c.lookUp
	if lookUp == nil {
		lookUp = net.DefaultResolver.LookupNetIP
	}
	limited, cancel := context.WithTimeout(ctx, lookUpLimit)
	defer cancel()
	addresses, err := lookUp(limited, "ip", host)
	if ctx.Err() != nil {
		return nil // the caller has run out of time, which says nothing of the name
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		timeouts.Add(1)
	}
	for i := range addresses {
		addresses[i] = addresses[i].Unmap()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.addresses == nil {
		c.addresses = map[string][]netip.Addr{}
	}
	c.addresses[host] = addresses
	return addresses
}
