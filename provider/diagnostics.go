package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// show passes an operation's report on to Terraform, and returns false if it has an error.
func show(diags *diag.Diagnostics, report app.Report) bool {
	for _, warning := range report.Warnings {
		diags.AddWarning(warning.Summary, warning.Detail)
	}
	for _, problem := range report.Errors {
		diags.AddError(problem.Summary, problem.Detail)
	}
	return !report.Failed()
}

func reportFailure(diags *diag.Diagnostics, failure *step.Failure) {
	diags.AddError(failure.Summary(), failure.Detail())
}

func reportError(ctx context.Context, diags *diag.Diagnostics, object, step string, err error) {
	var report app.Report
	report.Explain(ctx, object, step, err)
	show(diags, report)
}

func warnOfNotice(diags *diag.Diagnostics, goal step.Goal, outcome core.Outcome) {
	var report app.Report
	report.Notice(goal, outcome)
	show(diags, report)
}

// warnOfFailure tells of a failure that a plan foresees. It is an error if the plan is refused for it.
func warnOfFailure(diags *diag.Diagnostics, failure *step.Failure, refused bool) {
	if refused {
		reportFailure(diags, failure)
		return
	}
	diags.AddWarning(failure.Summary(), "As things stand, apply will stop here. "+failure.Detail())
}
