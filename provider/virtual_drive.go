package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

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
func (b *backend) refreshWithDrive(ctx context.Context, want driveUser, hostUUID string, limit timeLimit, diags *diag.Diagnostics) (seen step.Observed, ok bool) {
	object := want.Goal().Object
	ctx, cancel, ok := b.begin(ctx, object, limit, diags)
	defer cancel()
	if !ok {
		return seen, false
	}
	var err error
	if seen.Node, err = b.client.Refresh(ctx, hostUUID); want.WatchesDrive(seen.Node) {
		seen.Drive, err = b.client.Drive(ctx, seen.Node)
	}
	if err != nil {
		reportError(ctx, diags, object, "refresh", err)
		return seen, false
	}
	// One dead BMC must not block the plan of a whole fleet.
	if problem := seen.DriveProblem(); problem != "" {
		diags.AddWarning(spec.Capitalise(object)+" could not be checked", "It is taken to be as it was last left. The BMC did not answer: "+problem)
		seen.Drive = nil
	}
	return seen, true
}
