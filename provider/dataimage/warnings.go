package dataimage

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func warnOfApply(_ context.Context, _ *bridge.Backend, plan bridge.PlannedAttachment[dataimage.Spec]) {
	diags, want := plan.Config.Diags, plan.Want
	if plan.Forecast != nil {
		warnOfForecast(diags, want, want.Goal(), *plan.Forecast, plan.Refused)
	} else if plan.Effect == step.Reboots || plan.Config.Unknown("reboot") {
		warnOfPossibleReboot(diags, want.Host, plan.Prior == nil)
	}
	if plan.RebootsFormerHost {
		warnOfPossibleReboot(diags, plan.Prior.Spec.Host, false)
	}
}

func warnOfPossibleReboot(diags *diag.Diagnostics, host spec.ID, certain bool) {
	subject, verb := "Host "+host.String(), " may"
	if host.Name == "" {
		subject = "A host"
	}
	if certain {
		verb = " will"
	}
	diags.AddWarning(subject+verb+" be rebooted for its data image",
		"With reboot = true, a running host is shut down while its medium is changed, and then powered on. No disk is erased. "+
			"The host of a claim in a group waits its turn.")
}

func warnOfForecast(diags *diag.Diagnostics, want dataimage.Spec, goal step.Goal, forecast core.Forecast, refused bool) {
	bridge.WarnOfNotice(diags, goal, forecast.Outcome)
	switch {
	case forecast.Failure != nil:
		bridge.WarnOfFailure(diags, forecast.Failure, refused)
		if want.Reboot {
			warnOfPossibleReboot(diags, want.Host, false) // the same apply may remove the obstacle
		}
	case forecast.Effect() != step.NoEffect:
		found := forecast.Seen.Run.Found
		turn := bridge.TurnNote(found.BoundClaim().Rollout, found)
		diags.AddWarning("Host "+want.Host.String()+" will be "+bridge.PowerOutcome(forecast)+" for its data image", bridge.StepList(forecast)+turn)
	}
}
