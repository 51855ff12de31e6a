package ironic

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

const (
	// Polls take Ironic's CPU from the work that is waited for, so they slow down as a wait goes on.
	firstPoll   = 100 * time.Millisecond
	slowestPoll = 3 * time.Second
	idlePoll    = time.Second
	// singlePolls is how many waits poll their own node. Any more share their polls.
	singlePolls = 2
	// crowdLinger keeps polls shared while the runs of a large apply happen to be writing and not waiting.
	crowdLinger = 3 * time.Second

	// A shared poll costs Ironic more for each wait that it serves, so the gap between two grows with their number.
	gapPerWait      = 30 * time.Millisecond
	shortestGap     = 400 * time.Millisecond
	longestGap      = time.Second
	shortestAbsence = 10 * time.Second
	// pollTimeout keeps one dead connection from stalling every wait.
	pollTimeout = 30 * time.Second
)

// poller lets all waits of a process share their polls. A shared poll lists the nodes that have changed last, so its
// cost follows the number of waits and not the size of the fleet.
type poller struct {
	// fleet gives the poller its source, and takes in what the polls show.
	fleet *fleet

	mu      sync.Mutex
	waiting int
	// crowdedAt is the last time that there were more waits than singlePolls.
	crowdedAt time.Time
	// next is the poll that new waits join. It has not begun yet, so it will show every change from before those waits.
	next *poll
	// returned has, by ref, what the last wait returned and when that wait began.
	returned map[string]sighting
	// polling is held through the gap before a poll and the poll itself. It guards what follows.
	polling gate
	endedAt time.Time
	took    time.Duration
}

// poll is one request. Its results are set once done is closed.
type poll struct {
	done chan struct{}
	// refs are those of its waits.
	refs  []string
	nodes map[string]*node.Node
	// stirred has the refs of the nodes that may have changed, according to a light poll. Their waits read them singly.
	stirred map[string]bool
	err     error
}

// count changes the number of waits, and returns it.
func (p *poller) count(change int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if max(p.waiting, p.waiting+change) > singlePolls {
		p.crowdedAt = time.Now()
	}
	p.waiting += change
	return p.waiting
}

func (p *poller) crowded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.waiting > singlePolls || time.Since(p.crowdedAt) < crowdLinger
}

func (p *poller) join(ref string) *poll {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == nil {
		p.next = &poll{done: make(chan struct{})}
	}
	p.next.refs = append(p.next.refs, ref)
	return p.next
}

// closeToJoiners makes later waits join the poll after this one.
func (p *poller) closeToJoiners() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = nil
}

// Await implements core.Ironic.
func (c *Client) Await(ctx context.Context, ref string) (*node.Node, time.Duration, error) {
	return c.poller.await(ctx, ref)
}

func (p *poller) await(ctx context.Context, ref string) (*node.Node, time.Duration, error) {
	began := time.Now()
	if ref == "" {
		err := sleep(ctx, idlePoll)
		return nil, time.Since(began), err
	}
	p.count(1)
	defer p.count(-1)

	var (
		node           *node.Node
		unchangedUntil time.Time
	)
	err := retry(ctx, func() (err error) {
		node, err = p.awaitShared(ctx, ref, began, &unchangedUntil)
		return err
	})
	if node != nil {
		node = p.fleet.source.withLastError(ctx, node)
	} else if err == nil || ctx.Err() == nil {
		// Whatever is wrong with the listing need not be wrong with this node.
		node, err = p.fleet.source.Node(ctx, ref)
	}
	p.remember(ref, node, began)
	if node != nil && !unchangedUntil.IsZero() {
		node = new(*node)
		node.UnchangedUntil = unchangedUntil
	}
	return node, time.Since(began), err
}

// readBack reads a node. One that this process has only just written to is in the next shared poll, if there is one.
func (c *Client) readBack(ctx context.Context, ref string) (*node.Node, error) {
	if time.Since(c.fleet.lastWrite(ref)) < firstPoll && c.poller.crowded() {
		node, _, err := c.Await(ctx, ref)
		return node, err
	}
	return c.Node(ctx, ref)
}

// awaitShared returns nil when it is time to ask for the node singly. It notes the time of each poll that shows no change.
func (p *poller) awaitShared(ctx context.Context, ref string, began time.Time, unchangedUntil *time.Time) (*node.Node, error) {
	for {
		next := p.join(ref)
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-next.done:
		case <-time.After(p.interval(ref)):
			if !p.crowded() {
				return nil, nil
			}
			if err := p.makePoll(ctx, next); err != nil {
				return nil, err
			}
		}
		if node := next.nodes[ref]; node != nil || next.err != nil || next.stirred[ref] {
			return node, next.err
		}
		*unchangedUntil = time.Now()
		// A node that is left out has probably not changed, but it may be gone, or have been crowded out by others.
		// Waiting a second for each wait keeps such reads to one a second in all.
		if time.Since(began) > max(shortestAbsence, time.Duration(p.count(0))*time.Second) {
			return nil, nil
		}
	}
}

func (p *poller) interval(ref string) time.Duration {
	written := p.fleet.lastWrite(ref)
	if written.IsZero() {
		return idlePoll
	}
	return min(max(time.Since(written)/4, firstPoll), slowestPoll)
}

// makePoll returns once the poll has been made, by this wait or by another. It fails only if the context ends.
func (p *poller) makePoll(ctx context.Context, next *poll) error {
	if entered, err := p.polling.enterUnless(ctx, next.done); !entered {
		return err
	}
	defer p.polling.leave()
	gap := min(max(time.Duration(p.count(0))*gapPerWait, shortestGap), longestGap)
	gap = max(gap, min(p.took, slowestPoll)) // an Ironic that is slow to answer is asked less often
	if err := sleep(ctx, time.Until(p.endedAt.Add(gap))); err != nil {
		return err
	}

	p.closeToJoiners()
	defer close(next.done)
	began := time.Now()
	polling, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	var (
		limit  = 2*p.count(0) + 10
		enough bool
		nodes  []*node.Node
		err    error
	)
	if next.stirred, enough = p.pollLightly(polling, next.refs, limit); !enough {
		next.stirred = nil
		nodes, err = p.fleet.source.lastChanged(polling, limit)
	}
	p.endedAt, p.took = time.Now(), time.Since(began)
	if ctx.Err() != nil {
		return ctx.Err() // the other waits have time left, and go on to the next poll
	}
	next.nodes, next.err = map[string]*node.Node{}, err
	for _, found := range nodes {
		found.AskedAt, next.nodes[found.UUID] = began, found
		p.fleet.note(found.UUID, found, began)
	}
	return nil
}

// lastChanged makes one attempt to list the nodes that have changed last.
func (c *Client) lastChanged(ctx context.Context, limit int) ([]*node.Node, error) {
	s, err := c.negotiate(ctx)
	if err != nil {
		return nil, err
	}
	replies, err := pollOnce[nodeJSON](ctx, c, nodeQuery(s.version, url.Values{}), limit)
	nodes := make([]*node.Node, len(replies))
	for i, found := range replies {
		nodes[i] = c.decodeNode(found)
	}
	return nodes, err
}

func pollOnce[T any](ctx context.Context, c *Client, query url.Values, limit int) ([]T, error) {
	maps.Copy(query, url.Values{"sort_key": {"updated_at"}, "sort_dir": {"desc"}, "limit": {strconv.Itoa(limit)}})
	var reply struct {
		Nodes []T `json:"nodes"`
	}
	err := c.send(ctx, request{method: http.MethodGet, path: []string{"nodes"}, query: query, reply: &reply})
	return reply.Nodes, err
}
