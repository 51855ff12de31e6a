package ironic

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// listSource is a nodeSource over a list. A reply shows the list as it was when the request began.
type listSource struct {
	mu sync.Mutex
	// nodes has the one that changed last at its end.
	nodes   []*node.Node
	latency time.Duration
	// listErrors are the results of the next listings and polls.
	listErrors []error
	count      requestCount
	pollTimes  []time.Time
	// portsOf is by the UUID of the node.
	portsOf map[string][]portJSON
	// clearedError is in the history of every node, and in no listing.
	clearedError string
}

type requestCount struct{ reads, listings, outlineListings, polls, lightPolls, pages, listed int }

func nodeID(i int) string { return fmt.Sprintf("node-%03d", i) }

// clientOf has no connection: only its fleet and its poller work.
func clientOf(nodes int) (*Client, *listSource) {
	source := &listSource{latency: 10 * time.Millisecond}
	for i := range nodes {
		source.put(nodeID(i), node.Available)
	}
	c := &Client{}
	c.fleet.source, c.poller.fleet = source, &c.fleet
	return c, source
}

func (s *listSource) put(id string, state node.State) {
	s.remove(id)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.nodes = append(s.nodes, &node.Node{UUID: id, Name: id, State: state})
}

func (s *listSource) remove(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.nodes = slices.DeleteFunc(s.nodes, func(n *node.Node) bool { return n.UUID == id })
}

func (s *listSource) requests() requestCount {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count
}

func (s *listSource) reply(ctx context.Context, counter *int) ([]*node.Node, error) {
	s.mu.Lock()
	*counter++
	nodes := slices.Clone(s.nodes)
	var err error
	if counter != &s.count.reads && len(s.listErrors) > 0 {
		nodes, err, s.listErrors = nil, s.listErrors[0], s.listErrors[1:]
	}
	if counter == &s.count.polls {
		s.pollTimes = append(s.pollTimes, time.Now())
	}
	s.mu.Unlock()
	if err := sleep(ctx, s.latency); err != nil {
		return nil, err
	}
	return nodes, err
}

func (s *listSource) Node(ctx context.Context, ref string) (*node.Node, error) {
	nodes, err := s.reply(ctx, &s.count.reads)
	if i := slices.IndexFunc(nodes, func(n *node.Node) bool { return n.UUID == ref }); i >= 0 {
		return s.withLastError(ctx, nodes[i]), nil
	}
	return nil, err
}

func (s *listSource) withLastError(_ context.Context, n *node.Node) *node.Node {
	if s.clearedError != "" {
		n = new(*n)
		n.LastError = s.clearedError
	}
	return n
}

func (s *listSource) allNodes(ctx context.Context) ([]*node.Node, error) {
	return s.reply(ctx, &s.count.listings)
}

func (s *listSource) allOutlines(ctx context.Context) (outlines []*node.Node, err error) {
	nodes, err := s.reply(ctx, &s.count.outlineListings)
	for _, n := range nodes {
		outlines = append(outlines, &node.Node{UUID: n.UUID, Name: n.Name, Machine: n.Machine, InstanceUUID: n.InstanceUUID})
	}
	return outlines, err
}

func (s *listSource) lastChanged(ctx context.Context, limit int) ([]*node.Node, error) {
	nodes, err := s.reply(ctx, &s.count.polls)
	return nodes[max(0, len(nodes)-limit):], err
}

func (s *listSource) pulses(ctx context.Context, limit int) (pulses []pulse, err error) {
	nodes, err := s.reply(ctx, &s.count.lightPolls)
	for _, n := range nodes[max(0, len(nodes)-limit):] {
		pulses = append(pulses, pulse{UUID: n.UUID, State: n.State})
	}
	return pulses, err
}

func (s *listSource) ports(ctx context.Context, nodeUUID string) (*[]node.Port, error) {
	_, err := s.reply(ctx, &s.count.reads)
	return new(portsOf(s.portsOf[nodeUUID], false)), err
}

func (s *listSource) nodePage(ctx context.Context, query url.Values) ([]*node.Node, string, error) {
	nodes, err := s.reply(ctx, &s.count.pages)
	nodes, next := pageOf(nodes, query, func(n *node.Node) string { return n.UUID })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count.listed += len(nodes)
	return nodes, next, err
}

func (s *listSource) portPage(ctx context.Context, query url.Values) (ports []portJSON, next string, err error) {
	nodes, err := s.reply(ctx, &s.count.pages)
	for _, n := range nodes {
		ports = append(ports, s.portsOf[n.UUID]...)
	}
	ports, next = pageOf(ports, query, func(p portJSON) string { return p.UUID })
	return ports, next, err
}

func pageOf[T any](all []T, query url.Values, idOf func(T) string) (items []T, next string) {
	if query.Has("sort_dir") {
		slices.Reverse(all)
	}
	items = all[slices.IndexFunc(all, func(item T) bool { return idOf(item) == query.Get("marker") })+1:]
	if limit, _ := strconv.Atoi(query.Get("limit")); len(items) >= limit {
		return items[:limit], idOf(items[limit-1])
	}
	return items, ""
}
