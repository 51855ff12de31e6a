package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

const (
	// parallelReasons is how many failed hosts have their history read at once.
	parallelReasons = 8
	// historiesPerPoll keeps a watch under two requests a second, which is what an apply's polls may cost.
	historiesPerPoll = 2
	// WatchGap is the time to leave between two polls of a Watch.
	WatchGap = ironic.FollowGap
)

// Status says how the chosen hosts stand. It lists the nodes once, and reads a history only for a host that has failed.
func (r Reader) Status(ctx context.Context, filter overview.Filter) (overview.Fleet, error) {
	ctx, cancel, err := r.begin(ctx)
	defer cancel()
	if err != nil {
		return overview.Fleet{}, err
	}
	client := r.app.client
	nodes, err := client.Glance(ctx)
	if err != nil {
		return overview.Fleet{}, err
	}
	withUnmanaged := filter
	withUnmanaged.Unmanaged = true
	nodes = slices.DeleteFunc(nodes, func(n *node.Node) bool { return !withUnmanaged.Chooses(n) })
	matching := len(nodes)
	nodes = slices.DeleteFunc(nodes, func(n *node.Node) bool { return !filter.Chooses(n) })

	fleet := overview.Fleet{Hosts: make([]overview.Host, len(nodes)), Unmanaged: matching - len(nodes)}
	var reads errgroup.Group
	reads.SetLimit(parallelReasons)
	for i, n := range nodes {
		reads.Go(func() error {
			fleet.Hosts[i] = overview.Describe(client.WithReason(ctx, n), client.InstallFailure(ctx, n), time.Now())
			return ctx.Err()
		})
	}
	err = reads.Wait()
	slices.SortFunc(fleet.Hosts, func(a, b overview.Host) int { return overview.CompareNames(a.Host, b.Host) })
	return fleet, err
}

// Watch follows what is happening to the chosen hosts. It is not safe for concurrent use.
type Watch struct {
	client   *ironic.Client
	follower *ironic.Follower
	tracker  overview.Tracker
}

// Watch connects. The result has yet to poll.
func (r Reader) Watch(ctx context.Context, filter overview.Filter) (*Watch, error) {
	_, cancel, err := r.begin(ctx)
	cancel()
	return &Watch{client: r.app.client, follower: r.app.client.Follow(), tracker: overview.Tracker{Filter: filter}}, err
}

// Poll asks Ironic what has changed. With manyHistories it reads every history that an estimate needs, where it would else
// leave most to later polls.
func (w *Watch) Poll(ctx context.Context, manyHistories bool) (overview.Frame, error) {
	ctx, cancel := context.WithTimeout(ctx, ReadLimit().Total)
	defer cancel()
	nodes, err := w.follower.Poll(ctx)
	if err != nil {
		return overview.Frame{}, err
	}
	w.tracker.Observe(nodes, time.Now())
	for i, n := range w.tracker.WantsHistory() {
		if i == historiesPerPoll && !manyHistories {
			break
		}
		jobs, _ := w.client.Jobs(ctx, n) // without them there is only no estimate
		w.tracker.Learn(n, jobs)
	}
	return w.tracker.Frame(time.Now()), nil
}

// MayPass reports whether an error of a poll can end by itself, as when Ironic restarts.
func MayPass(err error) bool {
	return errors.Is(err, step.ErrNoAnswer) || errors.Is(err, step.ErrBusy) || errors.Is(err, step.ErrInternal) ||
		errors.Is(err, context.DeadlineExceeded)
}
