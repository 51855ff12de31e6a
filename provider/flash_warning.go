package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// warnOfUnprovenFlash reads the BMC's version back, because Ironic 39 reports success for a BMC flash that has failed.
// It is only a warning, since a BMC that already had the image looks the same.
func (b *backend) warnOfUnprovenFlash(ctx context.Context, seen step.Observed, diags *diag.Diagnostics) {
	n, found := seen.Node, seen.Run.Found
	if n == nil || found == nil || !n.FlashedSince(found, "bmc") {
		return
	}
	version, err := b.client.FirmwareUnchangedSince(ctx, n, "bmc", found.StateChangedAt)
	if err != nil || version == "" {
		return // the flash itself has been recorded, and this check only adds to that
	}
	diags.AddWarning("Host "+n.Label()+": the flash of the BMC may have failed", fmt.Sprintf(
		"Ironic reported success, but the BMC still has version %q. If that is the image's version, all is well. If not, "+
			"check that the BMC can fetch the image. The provider flashes again when the URL changes.", version))
}
