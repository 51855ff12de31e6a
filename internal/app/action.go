package app

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// Progress is told each step that an action takes. It may be nil.
type Progress func(message string)

// Reboot asks for one reboot of a machine.
type Reboot struct {
	// Exactly one of Host and Claim is set.
	Host, Claim spec.ID
	Mode        spec.RebootMode
	// Name is the host or claim as the user wrote it, for messages.
	Name string
}

// Reboot reboots a free host, or a claim's, once.
func (a *App) Reboot(ctx context.Context, reboot Reboot, timeout time.Duration, progress Progress) (report Report) {
	ctx, cancel, ok := a.Begin(ctx, "the reboot of "+reboot.Name, MachineLimit().Unless(timeout), &report)
	defer cancel()
	if !ok {
		return report
	}
	request := host.RebootRequest{Manager: a.config.Manager, Mode: reboot.Mode, Claim: reboot.Claim}
	if reboot.Host.Name != "" {
		request.Found = a.findHost(ctx, reboot.Host.String(), &report)
	} else {
		request.Found = a.findBound(ctx, reboot.Claim, &report)
	}
	if request.Found != nil {
		a.perform(ctx, request.Goal(), progress, &report)
	}
	return report
}

// Inspect inspects a free host again. If that fails, it returns the host to the pool as it was.
func (a *App) Inspect(ctx context.Context, id spec.ID, timeout time.Duration, progress Progress) (report Report) {
	ctx, cancel, ok := a.Begin(ctx, "host "+id.String(), MachineLimit().Unless(timeout), &report)
	defer cancel()
	if !ok {
		return report
	}
	n := a.findHost(ctx, id.String(), &report)
	if n == nil {
		return report
	}
	request := host.InspectionRequest{Found: n, Manager: a.config.Manager, HasBMC: ironic.Address(n) != ""}
	if outcome := a.perform(ctx, request.Goal(), progress, &report); report.Failed() && outcome.Seen.Run.Wrote && ctx.Err() == nil {
		a.perform(ctx, request.WithdrawalGoal(), progress, &report)
	}
	return report
}

// perform drives a goal, shows each step as progress, and reports a failure.
func (a *App) perform(ctx context.Context, goal step.Goal, progress Progress, report *Report) core.Outcome {
	reconciler := *a.reconciler
	reconciler.Log = func(ctx context.Context, object, next string) {
		if a.config.Log != nil {
			a.config.Log(ctx, object, next)
		}
		if progress != nil {
			progress(spec.Capitalise(object) + ": " + next)
		}
	}
	outcome, failure := reconciler.Run(ctx, goal)
	report.Notice(goal, outcome)
	report.fail(failure)
	return outcome
}
