package core

import (
	"context"
	"errors"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Runner carries out the errands of one run.
type Runner interface {
	// Run gives a *step.Failure, or step.ErrBusy, for an errand that did not succeed.
	Run(ctx context.Context, e step.Errand, n *node.Node) error
	// End says how the run has ended, which the other members of a group wait for.
	End(failure *step.Failure)
}

func (x *run) runErrand(ctx context.Context, next step.Step, e step.Errand) error {
	if x.runner == nil {
		return errors.New("nothing is set up to run it, which is a fault of the provider's")
	}
	// A drain must not come before a refusal that can be foreseen.
	if refusal, refused := x.checkRepeats(next).OrElse(x.lookAhead).Action.(*step.Failure); refused {
		return refusal
	}
	x.leaveSlot()
	began := time.Now()
	stopAnswering := x.answerRivals(ctx)
	err := x.runner.Run(ctx, e, x.Seen.Node)
	stopAnswering()
	if _, queued := e.(step.AwaitTurn); queued && x.limit != nil {
		x.limit.deadline = x.limit.deadline.Add(time.Since(began))
	}
	switch {
	case err == nil:
		x.add(next, step.NoEffect, step.ActionsOfErrand(e))
	case next.Optional && ctx.Err() == nil:
		x.Seen.Run.Setbacks[next.Key] = err
	default:
		return err
	}
	x.Seen.Run.Tried[next.Key]++
	x.Seen.Fleet, x.Seen.Drive = nil, nil
	return x.reread(ctx)
}

// Run implements Runner.
func (m *Model) Run(context.Context, step.Errand, *node.Node) error { return m.count() }

// End implements Runner.
func (*Model) End(*step.Failure) {}
