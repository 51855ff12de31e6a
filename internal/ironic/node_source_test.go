package ironic

import (
	"context"
	"fmt"
	"slices"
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
}

type requestCount struct{ reads, listings, polls int }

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
		return nodes[i], nil
	}
	return nil, err
}

func (s *listSource) allNodes(ctx context.Context) ([]*node.Node, error) {
	return s.reply(ctx, &s.count.listings)
}

func (s *listSource) lastChanged(ctx context.Context, limit int) ([]*node.Node, error) {
	nodes, err := s.reply(ctx, &s.count.polls)
	return nodes[max(0, len(nodes)-limit):], err
}
