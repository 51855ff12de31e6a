package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// importRefreshes is how many refreshes an import lasts: its own, and that of the plan which follows the import
// command. An Update that succeeds ends it sooner. Terraform tells a provider of no apply that changes nothing.
const importRefreshes = 2

// justImported reports whether a plan made from this private state is the first after an import.
func (p privateState) justImported() bool { return p.ImportAge > 0 }

// refreshedFrom carries the age of an import over a refresh.
func (p privateState) refreshedFrom(before privateState) privateState {
	if before.ImportAge > 0 && before.ImportAge <= importRefreshes {
		p.ImportAge = before.ImportAge + 1
	}
	return p
}

// updatedFrom carries an import over an Update that failed, which may not have recorded the first triggers.
func (p privateState) updatedFrom(before privateState, failure *step.Failure) privateState {
	if failure != nil {
		p.ImportAge = min(before.ImportAge, importRefreshes)
	}
	return p
}

func warnOfFirstTriggers(diags *diag.Diagnostics, subject string, names []string) {
	if len(names) > 0 {
		diags.AddWarning(subject+" only records its first "+strings.Join(names, " and "),
			"It has just been imported, so the machine is not touched for that. A later change of the value takes effect.")
	}
}
