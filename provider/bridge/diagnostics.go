package bridge

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// CreateFirstNote is for the warning about a replacement. Terraform does not tell a provider of create_before_destroy.
const CreateFirstNote = "A replacement under the same name does not work with create_before_destroy, also where that is inherited " +
	"from a dependent resource: remove that setting first."

// Show passes an operation's report on to Terraform. It returns false if the report has an error.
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

// ReportError adds an error that names the object, the step that failed, the cause and what to do.
func ReportError(ctx context.Context, diags *diag.Diagnostics, object, step string, err error) {
	var report app.Report
	report.Explain(ctx, object, step, err)
	Show(diags, report)
}

// WarnOfNotice adds the warning that a run or a forecast ended with, if there is one.
func WarnOfNotice(diags *diag.Diagnostics, goal step.Goal, outcome core.Outcome) {
	var report app.Report
	report.Notice(goal, outcome)
	Show(diags, report)
}

// WarnOfFailure reports a failure that a plan foresees: as an error if the failure refuses the plan, and else as a
// warning.
func WarnOfFailure(diags *diag.Diagnostics, failure *step.Failure, refused bool) {
	if refused {
		reportFailure(diags, failure)
		return
	}
	diags.AddWarning(failure.Summary(), "As things stand, apply will stop here. "+failure.Detail())
}

// WarnOfFirstTriggers says that the named triggers are only recorded, because the subject's import is not over.
func WarnOfFirstTriggers(diags *diag.Diagnostics, subject string, names []string) {
	if len(names) > 0 {
		diags.AddWarning(subject+" only records its first "+strings.Join(names, " and "),
			"It has not been updated since it was imported, so the machine is not touched for that. A later change of the value takes effect.")
	}
}
