package ironic

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

const (
	// Recent is how old a listing may be for a refresh, or for ranking hosts. Neither decides on a write.
	Recent = time.Minute
	// singleReads is how many objects a process refreshes one by one before it reads ahead.
	singleReads = 10
	// listingGap lets the claims that wait for a host share their listings, and keeps them from listing without pause.
	listingGap = 500 * time.Millisecond
)

// nodeSource is what the fleet and the poller ask of Ironic. Client implements it.
type nodeSource interface {
	// Node reads one node, and returns nil if there is none.
	Node(ctx context.Context, ref string) (*node.Node, error)
	// withLastError gives a node from a listing what Node would have added.
	withLastError(ctx context.Context, n *node.Node) *node.Node
	allNodes(ctx context.Context) ([]*node.Node, error)
	allOutlines(ctx context.Context) ([]*node.Node, error)
	lastChanged(ctx context.Context, limit int) ([]*node.Node, error)
	pulses(ctx context.Context, limit int) ([]pulse, error)
	ports(ctx context.Context, nodeUUID string) (*[]node.Port, error)
	// nodePage and portPage also return the marker of the next page, if there is one.
	nodePage(ctx context.Context, query url.Values) ([]*node.Node, string, error)
	portPage(ctx context.Context, query url.Values) ([]portJSON, string, error)
}

// fleet is this process's snapshot of all nodes: the last listing, corrected by every later reply.
type fleet struct {
	source     nodeSource
	listing    cached[struct{}]
	ports      cached[map[string][]node.Port]
	portGroups cached[map[string][]node.PortGroup]
	refreshes  atomic.Int64
	creates    atomic.Int64

	// large is Config.LargeFleet.
	large int
	// In a large fleet, all callers share one listing in outline, and one full listing of the unbound nodes.
	outlining, unbound cached[struct{}]

	nodesAhead readAhead
	portsAhead portsAhead

	mu    sync.Mutex
	nodes map[string]sighting
	// writes has the time of this process's last write to each node.
	writes map[string]time.Time
	// listedAt is when the last listing began, and nextListing the earliest that another should.
	listedAt, nextListing time.Time
	// outlines is the last listing in outline, which began at outlinedAt.
	outlines   []*node.Node
	outlinedAt time.Time
}

// sighting has a nil node for one that Ironic has said is gone.
type sighting struct {
	node *node.Node
	at   time.Time
}

// note keeps the later of two sightings.
func (f *fleet) note(uuid string, node *node.Node, at time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.nodes == nil {
		f.nodes = map[string]sighting{}
	}
	if !f.nodes[uuid].at.After(at) {
		f.nodes[uuid] = sighting{node, at}
	}
}

func (f *fleet) saw(node *node.Node) *node.Node {
	f.note(node.UUID, node, time.Now())
	return node
}

func (f *fleet) lost(uuid string) { f.note(uuid, nil, time.Now()) }

func (f *fleet) wrote(uuid string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.writes == nil {
		f.writes = map[string]time.Time{}
	}
	f.writes[uuid] = time.Now()
}

func (f *fleet) lastWrite(uuid string) time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.writes[uuid]
}

// replace takes in a listing, keeping whatever was seen after it began.
func (f *fleet) replace(nodes []*node.Node, began time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.listedAt, f.nextListing = began, time.Now().Add(max(listingGap, time.Since(began)))
	maps.DeleteFunc(f.nodes, func(_ string, s sighting) bool { return s.at.Before(began) })
	if f.nodes == nil {
		f.nodes = map[string]sighting{}
	}
	for _, node := range nodes {
		if _, newer := f.nodes[node.UUID]; !newer {
			f.nodes[node.UUID] = sighting{node, began}
		}
	}
}

func (f *fleet) all() []*node.Node {
	f.mu.Lock()
	defer f.mu.Unlock()
	nodes := make([]*node.Node, 0, len(f.nodes))
	for _, s := range f.nodes {
		if s.node != nil {
			nodes = append(nodes, s.node)
		}
	}
	return nodes
}

func (f *fleet) listingTimes() (listedAt, nextListing time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.listedAt, f.nextListing
}

// update lists the nodes again, unless a listing began at most maxAge ago.
func (f *fleet) update(ctx context.Context, maxAge time.Duration) error {
	oldest := time.Now().Add(-maxAge)
	listedAt, nextListing := f.listingTimes()
	if listedAt.After(oldest) {
		return nil
	}
	if err := sleep(ctx, time.Until(nextListing)); err != nil {
		return err
	}
	_, err := f.listing.get(ctx, time.Since(oldest), func() (struct{}, error) {
		began := time.Now()
		nodes, err := f.source.allNodes(ctx)
		if err == nil {
			f.replace(nodes, began)
		}
		return struct{}{}, err
	})
	return err
}

func (c *Client) allNodes(ctx context.Context) ([]*node.Node, error) {
	return c.listNodes(ctx, url.Values{})
}

// Nodes lists every node, by name, from a listing that began at most maxAge ago.
func (c *Client) Nodes(ctx context.Context, maxAge time.Duration) ([]*node.Node, error) {
	if err := c.fleet.update(ctx, maxAge); err != nil {
		return nil, err
	}
	return c.fleet.byName(), nil
}

func (f *fleet) byName() []*node.Node { return sortedByName(f.all()) }

func sortedByName(nodes []*node.Node) []*node.Node {
	slices.SortFunc(nodes, func(a, b *node.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes
}

// probablyAbsent reports whether a recent listing lacks the name, which saves a request for each new host. A wrong answer
// does no harm, because Ironic refuses a name that is taken.
func (c *Client) probablyAbsent(ctx context.Context, name string) (bool, error) {
	if c.fleet.creates.Add(1) <= singleReads {
		return false, nil
	}
	nodes, err := c.fleet.outlined(ctx)
	return err == nil && !slices.ContainsFunc(nodes, func(n *node.Node) bool { return n.Name == name }), err
}

// probablyUnbound does the same for claims, if there is a recent listing. Ironic refuses a second node for one binding.
func (c *Client) probablyUnbound(instanceUUID string) bool {
	return c.fleet.isRecent() && !slices.ContainsFunc(c.fleet.all(), func(n *node.Node) bool { return n.HasBinding(instanceUUID) })
}
