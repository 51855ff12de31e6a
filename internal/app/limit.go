package app

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Limit bounds one operation.
type Limit struct {
	Total time.Duration
	// FirstAnswer is shorter by default, so that a mistyped endpoint does not cost the whole limit.
	FirstAnswer time.Duration
	// configured says that the user has set the limit. Any other grows by the time of each full erase and each test of a burn-in.
	configured bool
}

func (l Limit) apply(ctx context.Context) (context.Context, context.CancelFunc) {
	if l.configured {
		return core.WithTimeLimit(ctx, l.Total)
	}
	return core.WithDefaultTimeLimit(ctx, l.Total)
}

// planReadTime bounds a read that only refines a plan.
const planReadTime = 20 * time.Second

// ReadLimit is the default for a refresh or an import.
func ReadLimit() Limit { return Limit{Total: 2 * time.Minute, FirstAnswer: 30 * time.Second} }

// QuickLimit is the default for work that waits for no machine.
func QuickLimit() Limit { return Limit{Total: 10 * time.Minute, FirstAnswer: time.Minute} }

// MachineLimit covers a cleaning and an install on a server that takes ten minutes over each boot.
func MachineLimit() Limit { return Limit{Total: 90 * time.Minute, FirstAnswer: time.Minute} }

// Unless replaces a default limit with the user's timeout, if that is not zero.
func (l Limit) Unless(timeout time.Duration) Limit {
	if timeout != 0 {
		return Limit{Total: timeout, FirstAnswer: timeout, configured: true}
	}
	return l
}

// plus makes room in a default limit for the drain and the wait for readiness, which have limits of their own.
func (l Limit) plus(r spec.Rollout) Limit {
	l.Total += r.Patience()
	return l
}
