package core

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// timeLimit has a deadline that can be put off, which that of a context cannot.
type timeLimit struct {
	unlimited context.Context
	deadline  time.Time
	// stretches says that the limit is a default, which a full erase or a burn-in may put off.
	stretches bool
	// stretchedFor is the receipt of the last cleaning that has put it off.
	stretchedFor node.Instant
}

type timeLimitKey struct{}

// WithTimeLimit is context.WithTimeout, except that a run does not count the time that it waits for its turn in a group.
func WithTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithValue(ctx, timeLimitKey{}, &timeLimit{unlimited: ctx, deadline: time.Now().Add(limit)}), limit)
}

// WithDefaultTimeLimit is WithTimeLimit for a limit that the user has not set. Each full erase, and each test of a burn-in, adds its own time to it.
func WithDefaultTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := WithTimeLimit(ctx, limit)
	ctx.Value(timeLimitKey{}).(*timeLimit).stretches = true
	return ctx, cancel
}

// leastEraseLimit covers two passes over a 20 TB disk, for a host whose disks are not known.
const leastEraseLimit = 72 * time.Hour

// EraseLimit is how long a run waits for a full erase of the node: twice the estimate, for disks that are slow.
func EraseLimit(n *node.Node) time.Duration {
	return max(leastEraseLimit, 2*spec.ShredTime(n.ErasedDisks()))
}

// testOverhead covers the boot of the ramdisk for one test of a burn-in, and the time that its tool takes to stop.
const testOverhead = 30 * time.Minute

// cleaningLimit is the time that the cleaning under way adds to a default limit. It is zero for all but the long ones.
func cleaningLimit(n *node.Node) time.Duration {
	switch job := n.HostRecord().Preparation.Job; {
	case n.CleanWork.Erase == spec.CleanFull:
		return EraseLimit(n)
	case n.CleanWork.BurnIn != "" && job != nil:
		return job.BurnIn.Duration() + testOverhead
	}
	return 0
}

// allowForCleaning extends a default time limit, once for each cleaning that is seen to overwrite the disks or to run a test.
func (x *run) allowForCleaning(n *node.Node) {
	limit := x.limit
	if limit == nil || !limit.stretches || !n.CleanWork.Running || limit.stretchedFor == n.Receipts.Clean {
		return
	}
	if more := cleaningLimit(n); more > 0 {
		limit.deadline, limit.stretchedFor = limit.deadline.Add(more), n.Receipts.Clean
	}
}

// within gives a step what is left of the time.
func (x *run) within(ctx context.Context, next step.Step) (context.Context, context.CancelFunc) {
	if x.limit == nil {
		return ctx, func() {}
	} else if _, queues := next.Action.(step.AwaitTurn); queues {
		return x.limit.unlimited, func() {}
	}
	return context.WithDeadline(x.limit.unlimited, x.limit.deadline)
}
