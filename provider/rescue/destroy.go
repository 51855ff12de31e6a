package rescue

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func warnOfDestroy(diags *diag.Diagnostics, prior app.Rescue) {
	plan := app.Rescues.PlanDestroy(prior)
	old, forecast := prior.Spec, plan.Forecast
	bridge.WarnOfNotice(diags, plan.Goal, forecast.Outcome)
	detail := "Whatever the rescue system has not saved to a disk is lost. " + noDiskWritten
	switch after := forecast.Seen.Node; {
	case forecast.Failure != nil:
		bridge.WarnOfFailure(diags, forecast.Failure, false)
		diags.AddWarning(hostSubject(old.Host)+" may be rebooted into its installed system", "That happens if the obstacle is gone by then. "+detail)
	case forecast.Effect() == step.NoEffect:
	case after.Power != node.PowerOn:
		diags.AddWarning(hostSubject(old.Host)+" will leave its rescue system and be powered off", detail)
	default:
		if image := after.DataImage; image != nil && (!rescue.CanRestore(image) || image.Reboot && old.Kind != node.RescueByISO) {
			detail += " If the rescue took the data image out, the next apply of that baremetal_data_image attaches it again."
		}
		diags.AddWarning(hostSubject(old.Host)+" will be rebooted into its installed system", detail)
	}
}
