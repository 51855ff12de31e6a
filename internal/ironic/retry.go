package ironic

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// maxInternalErrors is small, because Ironic also answers 500 to requests that can never succeed.
const maxInternalErrors = 3

// retry repeats a request that is safe to repeat, until it has an answer or the context ends. It then returns the
// last real error, not the context's.
func retry(ctx context.Context, attempt func() error) error {
	backoff, internalErrors := core.DefaultBackoff(), 0
	var last error
	for {
		err := attempt()
		switch {
		case err != nil && ctx.Err() != nil:
			return cmp.Or(last, ctx.Err())
		case isKind(err, Internal):
			if internalErrors++; internalErrors == maxInternalErrors {
				return err
			}
		case !errors.Is(err, step.ErrBusy) && !errors.Is(err, step.ErrNoAnswer):
			return err
		}
		last = err
		if sleep(ctx, backoff.Step()) != nil {
			return last
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
