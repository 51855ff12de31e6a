package contend

import (
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Patience is how long another run may show no progress before it counts as ended. That is several times the longest gap
// between two requests of a live run. It also gives Terraform time to begin a change that the same apply has planned.
const Patience = 20 * time.Second

// Outwait waits for another run, and is zero once this run has waited for Patience with the same key. Put the other run's
// progress into the key, and the wait begins anew with each sign of life.
func Outwait(o step.Observed, key step.Key, name string) step.Step {
	return o.WaitUpTo(Patience, key, name)
}

// Precedes reports whether the first of two rivals wins: the one with the lower id does. Each rival announces itself
// before it looks for others, so at least one sees both. The loser withdraws. The winner waits until it has seen that,
// because the loser may have looked too early to know of it.
func Precedes(id, rival string) bool { return id < rival }
