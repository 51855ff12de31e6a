package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

func warnOfFirstTriggers(diags *diag.Diagnostics, subject string, names []string) {
	if len(names) > 0 {
		diags.AddWarning(subject+" only records its first "+strings.Join(names, " and "),
			"It has just been imported, so the machine is not touched for that. A later change of the value takes effect.")
	}
}
