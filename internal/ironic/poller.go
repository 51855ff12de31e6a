package ironic

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
)

const (
	// Polls take Ironic's CPU from the work that is waited for, so they slow down as a wait goes on.
	firstPoll   = 100 * time.Millisecond
	slowestPoll = 3 * time.Second
	idlePoll    = time.Second
	// singlePolls is how many waits poll their own node. Any more share one listing.
	singlePolls = 4
	sharedPoll  = 500 * time.Millisecond
)

// poller lets all waits of a process share their polls.
type poller struct{ waiting atomic.Int64 }

// Await implements core.Ironic.
func (c *Client) Await(ctx context.Context, ref string) (*core.Node, time.Duration, error) {
	began := time.Now()
	c.poller.waiting.Add(1)
	defer c.poller.waiting.Add(-1)

	interval := idlePoll
	if written := c.fleet.lastWrite(ref); !written.IsZero() {
		interval = min(max(time.Since(written)/4, firstPoll), slowestPoll)
	}
	err := sleep(ctx, interval)
	if err != nil || ref == "" {
		return nil, time.Since(began), err
	}

	var node *core.Node
	if c.poller.waiting.Load() > singlePolls {
		if err = sleep(ctx, sharedPoll-interval); err == nil {
			err = c.updateFleet(ctx, time.Since(began)) // any listing that began during this wait will do
		}
		node = c.fleet.current(ref)
	}
	if node == nil && err == nil {
		node, err = c.Node(ctx, ref)
	}
	return node, time.Since(began), err
}
