package bridge

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Show passes an operation's report on to Terraform, and returns false if it has an error.
func Show(diags *diag.Diagnostics, report app.Report) bool {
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

func ReportError(ctx context.Context, diags *diag.Diagnostics, object, step string, err error) {
	var report app.Report
	report.Explain(ctx, object, step, err)
	Show(diags, report)
}

func WarnOfNotice(diags *diag.Diagnostics, goal step.Goal, outcome core.Outcome) {
	var report app.Report
	report.Notice(goal, outcome)
	Show(diags, report)
}

// WarnOfFailure tells of a failure that a plan foresees. It is an error if the plan is refused for it.
func WarnOfFailure(diags *diag.Diagnostics, failure *step.Failure, refused bool) {
	if refused {
		reportFailure(diags, failure)
		return
	}
	diags.AddWarning(failure.Summary(), "As things stand, apply will stop here. "+failure.Detail())
}

func WarnOfFirstTriggers(diags *diag.Diagnostics, subject string, names []string) {
	if len(names) > 0 {
		diags.AddWarning(subject+" only records its first "+strings.Join(names, " and "),
			"It has not been updated since it was imported, so the machine is not touched for that. A later change of the value takes effect.")
	}
}
