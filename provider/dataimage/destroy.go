package dataimage

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
)

func warnOfDestroy(diags *diag.Diagnostics, prior app.DataImage) {
	plan := app.DataImages.PlanDestroy(prior)
	warnOfForecast(diags, prior.Spec, plan.Goal, plan.Forecast, plan.Refused)
}
