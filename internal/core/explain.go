package core

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Adviser is an error that knows what to do about it.
type Adviser interface{ Advice() string }

func (x *run) explain(ctx context.Context, next step.Step, err error) *step.Failure {
	var failure *step.Failure
	if !errors.As(err, &failure) {
		if bare := err == ctx.Err(); bare && x.obstacle != nil { //nolint:errorlint // a wrapped one already tells its cause
			err = x.obstacle
		} else if bare {
			err = errors.New(x.standing())
		}
		failure = Explain(ctx, next.Name, err)
		if n := x.Seen.Node; ctx.Err() != nil && n != nil && n.Stalled() {
			failure.Step, failure.Reason, failure.Advice = step.StalledWait(n), n.Cause(), step.StalledAdvice
		} else if ctx.Err() != nil && n != nil && n.State == node.DeployWait && x.goal.Claim != (spec.ID{}) {
			failure.Advice += " If the install hangs, change the image or reprovision_trigger, and the next apply aborts it."
		}
	}
	failure.Object = x.goal.Object
	if x.goal.Aftermath != nil {
		failure.Advice = strings.TrimSpace(x.goal.Aftermath(x.Seen, failure.Kind) + "\n\n" + failure.Advice)
	}
	if n := x.Seen.Node; x.goal.Tenant && n != nil {
		failure.Reason = n.HideBMC(failure.Reason)
		if len(x.Steps) > 0 || n.UUID == x.goal.NodeRef {
			failure.Object = x.subject()
		}
	}
	return failure
}

func (x *run) standing() string {
	if n := x.Seen.Node; n != nil && n.Progress() != "" {
		return fmt.Sprintf("node %s was last seen %s", n.Label(), n.Progress())
	} else if n != nil {
		return fmt.Sprintf("node %s was last seen in Ironic's state %q", n.Label(), n.State)
	}
	return "nothing had gone wrong so far"
}

// Explain turns an error from Ironic into a failure of the named step. The caller fills in the object.
func Explain(ctx context.Context, next string, err error) *step.Failure {
	failure := &step.Failure{Step: next, Reason: err.Error(), Advice: "Correct the cause, then apply again."}
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		failure.Kind, failure.Advice = step.Interrupted, "Ironic carries on with what it has begun. Apply again to continue."
	case ctx.Err() != nil:
		failure.Kind = step.TimedOut
		failure.Advice = "Ironic carries on with what it has begun. Apply again to continue, with longer timeouts if need be."
	}
	var adviser Adviser
	if errors.As(err, &adviser) && adviser.Advice() != "" {
		failure.Advice = adviser.Advice()
	}
	return failure
}
