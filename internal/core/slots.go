package core

import (
	"context"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

func (x *run) enterSlot(ctx context.Context) (queued bool, err error) {
	if x.Slots == nil || x.inSlot {
		return false, nil
	}
	select {
	case x.Slots <- struct{}{}:
	default:
		queued = true
		defer x.answerRivals(ctx)()
		select {
		case x.Slots <- struct{}{}:
		case <-ctx.Done():
			return true, fmt.Errorf("all %d of max_concurrent_operations were under way: %w", cap(x.Slots), ctx.Err())
		}
	}
	x.inSlot = true
	return queued, nil
}

// adjustSlot takes or frees the run's slot before a wait. A wait for a ramdisk takes a slot if one is free, even if an
// earlier run booted the ramdisk. A wait on an idle node frees the slot, because the run that is waited for may need it.
func (x *run) adjustSlot() {
	switch n := x.Seen.Node; {
	case n == nil || !n.Busy():
		x.leaveSlot()
	case !x.inSlot && !n.State.AtRest() && n.State != node.Verifying:
		select {
		case x.Slots <- struct{}{}:
			x.inSlot = true
		default:
		}
	}
}

func (x *run) leaveSlot() {
	if x.inSlot {
		x.inSlot = false
		<-x.Slots
	}
}
