package core

import (
	"context"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// answerRivals shows other applies that an unfinished create is alive while its loop is blocked, in an errand, a download
// or the queue for a slot. Until stop is called, a goroutine reads the node and answers their questions (see contend.Answer).
func (x *run) answerRivals(ctx context.Context) (stop func()) {
	uid, ref := x.goal.UID, x.ref
	if x.Seen.Node == nil || !contend.MayBeAsked(x.Seen.Node, uid) {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var answering sync.WaitGroup
	answering.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(contend.AnswerInterval):
			}
			var seen step.Observed
			if err := x.Ironic.Answer(ctx, step.ReadNode{Ref: ref}, &seen); err != nil {
				continue
			}
			if answer, asked := contend.Answer(seen, uid).Action.(step.Write); asked {
				_, _ = x.Ironic.Write(ctx, seen.Node, answer) // the next look tries again
			}
		}
	})
	return func() {
		cancel()
		answering.Wait()
	}
}
