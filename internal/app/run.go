package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// drive connects, runs a goal within the limit, and passes the result to finish, with the limited context.
// finish is not called if Ironic cannot be reached.
func (a *App) drive(ctx context.Context, goal step.Goal, limit Limit, report *Report,
	finish func(ctx context.Context, seen step.Observed, failure *step.Failure)) {
	ctx, cancel, ok := a.Begin(ctx, goal.Object, limit, report)
	defer cancel()
	if ok {
		seen, failure := a.run(ctx, goal, report)
		finish(ctx, seen, failure)
	}
}

// run drives a goal, and reports its warnings. The caller reports the failure, which a create treats in its own way.
func (a *App) run(ctx context.Context, goal step.Goal, report *Report) (step.Observed, *step.Failure) {
	outcome, failure := a.reconciler.Run(ctx, goal)
	report.Notice(goal, outcome)
	report.warnOfOwnParent(outcome.Seen.Node)
	a.warnOfUnprovenFlash(ctx, outcome.Seen, report)
	return outcome.Seen, failure
}

// remove drives the goal of a destroy.
func (a *App) remove(ctx context.Context, goal step.Goal, limit Limit, report *Report) {
	a.drive(ctx, goal, limit, report, func(_ context.Context, _ step.Observed, failure *step.Failure) { report.fail(failure) })
}

// warnOfUnprovenFlash reads the BMC's version back, because Ironic 39 reports success for a BMC flash that has failed.
// It is only a warning, since a BMC that already had the image looks the same.
func (a *App) warnOfUnprovenFlash(ctx context.Context, seen step.Observed, report *Report) {
	n, found := seen.Node, seen.Run.Found
	if n == nil || found == nil || !n.FlashedSince(found, "bmc") {
		return
	}
	if slices.ContainsFunc(n.HostRecord().Preparation.Components, func(c spec.Component) bool { return c.Name == "bmc" && c.Version != "" }) {
		return // the job has checked the version itself
	}
	version, err := a.client.FirmwareUnchangedSince(ctx, n, "bmc", found.StateChangedAt)
	if err != nil || version == "" {
		return // the flash itself has been recorded, and this check only adds to that
	}
	report.warn("Host "+n.Label()+": the flash of the BMC may have failed", fmt.Sprintf(
		"Ironic reported success, but the BMC still has version %q. If that is the image's version, all is well. If not, "+
			"check that the BMC can fetch the image. The provider flashes again when the URL changes. To have it check, give the component a version.", version))
}
