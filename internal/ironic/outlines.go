package ironic

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// Listing a large fleet in full takes Ironic many seconds, and most questions need little of most nodes. So such a fleet is
// listed in outline: a node then has only its UUID, its name, its machine and its binding.

const (
	// largeFleet is the default of Config.LargeFleet.
	largeFleet = 200
	// mostLocked is how many hosts that are locked for a job or a release are read singly. With more, the whole fleet is listed.
	mostLocked = 20

	// outlineFields has owner and lessee because Ironic 29 and earlier otherwise hide driver_info from the node's own project.
	outlineFields = "uuid,name,driver,driver_info,instance_uuid,owner,lessee"
)

// isRecent reports whether the fleet has been listed in full within the time that Recent allows.
func (f *fleet) isRecent() bool {
	listedAt, _ := f.listingTimes()
	return time.Since(listedAt) < Recent
}

// outlined returns every node from a recent listing. A node is whole if this process has read it since, and else an outline.
func (f *fleet) outlined(ctx context.Context) ([]*node.Node, error) {
	if err := f.updateOutlines(ctx); err != nil {
		return nil, err
	}
	return f.known(), nil
}

// updateOutlines lists the nodes, at least in outline, unless there is a recent listing.
func (f *fleet) updateOutlines(ctx context.Context) error {
	if f.isRecent() {
		return nil
	}
	_, err := f.outlining.get(ctx, Recent, func() (struct{}, error) { return struct{}{}, f.listOutlines(ctx) })
	return err
}

// listOutlines begins with the nodes that have changed last, in full. In a small fleet those are all.
func (f *fleet) listOutlines(ctx context.Context) error {
	began, query := time.Now(), pageQuery("", true, cmp.Or(f.large, largeFleet))
	query.Set("sort_key", "updated_at")
	latest, next, err := f.source.nodePage(ctx, query)
	if err != nil {
		return err
	}
	if next == "" {
		f.replace(latest, began)
		return nil
	}
	for _, n := range latest {
		f.note(n.UUID, n, began)
	}
	nodes, err := f.source.allOutlines(ctx)
	if err != nil {
		return err
	}
	f.unbound.expire()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outlines, f.outlinedAt = nodes, began
	return nil
}

// known is the last listing of either kind, corrected by every later reply.
func (f *fleet) known() []*node.Node {
	f.mu.Lock()
	defer f.mu.Unlock()
	since := f.listedAt
	var nodes []*node.Node
	if f.outlinedAt.After(since) {
		since = f.outlinedAt
		nodes = slices.DeleteFunc(slices.Clone(f.outlines), func(n *node.Node) bool { return !f.nodes[n.UUID].at.Before(since) })
	}
	for _, s := range f.nodes {
		if s.node != nil && !s.at.Before(since) {
			nodes = append(nodes, s.node)
		}
	}
	return nodes
}

// Pool returns every node, by name, from a recent listing. If partial is set, a node that has a consumer may be only an outline.
func (c *Client) Pool(ctx context.Context) (nodes []*node.Node, partial bool, err error) {
	f := &c.fleet
	if err = f.updateOutlines(ctx); err != nil || f.isRecent() {
		return f.byName(), false, err
	}
	nodes = f.known()
	locked := slices.DeleteFunc(slices.Clone(nodes), func(n *node.Node) bool { return !n.HostLocked() && !n.ReleaseLocked() })
	unbound := slices.DeleteFunc(slices.Clone(nodes), func(n *node.Node) bool { return n.InstanceUUID != "" })
	// If most nodes must be read in full anyway, one whole listing is cheaper.
	if len(locked) > mostLocked || 2*len(unbound) > len(nodes) {
		nodes, err = c.Nodes(ctx, Recent)
		return nodes, false, err
	}
	_, err = f.unbound.get(ctx, Recent, func() (struct{}, error) { return struct{}{}, c.readUnbound(ctx, locked) })
	return sortedByName(f.known()), true, err
}

// readUnbound reads in full the nodes with no instance_uuid, and the given ones, whose instance_uuid is only a lock.
func (c *Client) readUnbound(ctx context.Context, locked []*node.Node) error {
	began := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		nodes, err := c.listNodes(ctx, url.Values{"associated": {"false"}})
		for _, n := range nodes {
			c.fleet.note(n.UUID, n, began)
		}
		return err
	})
	group.Go(func() error {
		for _, n := range locked {
			if _, err := c.Node(ctx, n.UUID); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (c *Client) allOutlines(ctx context.Context) ([]*node.Node, error) {
	version, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	query := nodeQuery(version, url.Values{})
	query.Set("fields", outlineFields)
	return listAs(ctx, c, "nodes", query, func(j nodeJSON) *node.Node {
		n := c.decodeNode(j)
		return &node.Node{UUID: n.UUID, Name: n.Name, Machine: n.Machine, InstanceUUID: n.InstanceUUID, SeenBy: n.SeenBy}
	})
}
