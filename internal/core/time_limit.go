package core

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// timeLimit has a deadline that can be put off, which that of a context cannot.
type timeLimit struct {
	unlimited context.Context
	deadline  time.Time
}

type timeLimitKey struct{}

// WithTimeLimit is context.WithTimeout, except that a run does not count the time that it waits for its turn in a group.
func WithTimeLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithValue(ctx, timeLimitKey{}, &timeLimit{ctx, time.Now().Add(limit)}), limit)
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
