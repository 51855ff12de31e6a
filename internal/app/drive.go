package app

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// driveUser is the spec of a resource that may have a medium in its host's virtual CD drive.
type driveUser interface {
	Goal() step.Goal
	WatchesDrive(*node.Node) bool
}

// refreshWithDrive reads a host's node and, where the resource watches it, its virtual CD drive.
func (a *App) refreshWithDrive(ctx context.Context, want driveUser, hostUUID, isoURL string, timeout time.Duration, report *Report) (seen step.Observed, ok bool) {
	if a.client != nil {
		a.client.HideURLs(isoURL)
	}
	object := want.Goal().Object
	ctx, cancel, ok := a.Begin(ctx, object, ReadLimit().Unless(timeout), report)
	defer cancel()
	if !ok {
		return seen, false
	}
	var err error
	if seen.Node, err = a.client.Refresh(ctx, hostUUID); want.WatchesDrive(seen.Node) {
		seen.Drive, err = a.client.Drive(ctx, seen.Node)
	}
	if err != nil {
		report.Explain(ctx, object, "refresh", err)
		return seen, false
	}
	// One dead BMC must not block the plan of a whole fleet.
	if problem := seen.DriveProblem(); problem != "" {
		report.warn(spec.Capitalise(object)+" could not be checked", "It is taken to be as it was last left. The BMC did not answer: "+problem)
		seen.Drive = nil
	}
	return seen, true
}
