package app

import (
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Limit bounds one operation.
type Limit struct {
	Total time.Duration
	// FirstAnswer is shorter by default, so that a mistyped endpoint does not cost the whole limit.
	FirstAnswer time.Duration
}

// planReadTime bounds a read that only refines a plan.
const planReadTime = 20 * time.Second

// ReadLimit is the default for a refresh or an import.
func ReadLimit() Limit { return Limit{Total: 2 * time.Minute, FirstAnswer: 30 * time.Second} }

// QuickLimit is the default for work that waits for no machine.
func QuickLimit() Limit { return Limit{Total: 10 * time.Minute, FirstAnswer: time.Minute} }

// MachineLimit covers a cleaning and an install on a server that takes ten minutes over each boot.
func MachineLimit() Limit { return Limit{Total: 90 * time.Minute, FirstAnswer: time.Minute} }

// eraseLimit allows for a full erase, also for one that an earlier run began. It then covers two passes over a 20 TB
// disk that cannot erase itself.
func eraseLimit(permit step.Permit, n *node.Node) Limit {
	if permit.Erase == spec.CleanFull || permit.Requested == spec.CleanFull || n != nil && n.OwesFullErase() {
		return Limit{Total: 72 * time.Hour, FirstAnswer: time.Minute}
	}
	return MachineLimit()
}

// Unless replaces a default limit with the user's timeout, if that is not zero.
func (l Limit) Unless(timeout time.Duration) Limit {
	if timeout != 0 {
		return Limit{Total: timeout, FirstAnswer: timeout}
	}
	return l
}

// plus makes room in a default limit for the drain and the wait for readiness, which have limits of their own.
func (l Limit) plus(r spec.Rollout) Limit {
	l.Total += r.Patience()
	return l
}
