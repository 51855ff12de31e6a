package hold

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// warnOfDestroy warns that destroying a hold powers the host on. If the host has other holds, the warning says "may",
// because the same apply may destroy those too.
func warnOfDestroy(diags *diag.Diagnostics, prior app.Hold) {
	lifted, n := prior.Spec, prior.Memory.Node
	const detail = "When its last power hold is gone, a machine that should be online is powered on. No disk is erased."
	switch host := "Host " + lifted.Host.String(); {
	case prior.PlanDestroy().Effect == step.NoEffect:
	case n == nil || slices.ContainsFunc(n.PowerHolds(), func(key string) bool { return key != lifted.Key }):
		diags.AddWarning(host+" may be powered on", detail)
	default:
		diags.AddWarning(host+" will be powered on", detail)
	}
}
