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
	// stretches says that the limit is a default, which a full erase may put off.
	stretches bool
	// stretchedFor is the receipt of the last cleaning that has put it off.
	stretchedFor node.Instant
}

type timeLimitKey struct{}

// WithTimeLimit is context.WithTimeout, except that a run does not count the time that it waits for its turn in a group.
func WithTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithValue(ctx, timeLimitKey{}, &timeLimit{unlimited: ctx, deadline: time.Now().Add(limit)}), limit)
}

// WithDefaultTimeLimit is WithTimeLimit for a limit that the user has not set. Each full erase adds its own time to it.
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

// allowForErase extends a default time limit, once for each cleaning that is seen to overwrite the disks.
func (x *run) allowForErase(n *node.Node) {
	limit := x.limit
	if limit != nil && limit.stretches && n.CleanWork.Running && n.CleanWork.Erase == spec.CleanFull && limit.stretchedFor != n.Receipts.Clean {
		limit.deadline, limit.stretchedFor = limit.deadline.Add(EraseLimit(n)), n.Receipts.Clean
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
