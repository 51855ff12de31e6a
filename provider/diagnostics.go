package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func reportFailure(diags *diag.Diagnostics, failure *step.Failure) {
	diags.AddError(failure.Summary(), failure.Detail())
}

func reportError(ctx context.Context, diags *diag.Diagnostics, object, step string, err error) {
	failure := core.Explain(ctx, step, err)
	failure.Object = object
	reportFailure(diags, failure)
}

// warnOfNotice names the object in the summary, because Terraform shows only one warning for each summary.
func warnOfNotice(diags *diag.Diagnostics, goal step.Goal, outcome core.Outcome) {
	if outcome.Notice != "" {
		diags.AddWarning(spec.Capitalise(goal.Object)+": the machine is left as it is", outcome.Notice)
	}
}

func warnOfOwnParent(diags *diag.Diagnostics, node *node.Node) {
	if node != nil && node.OwnParent {
		diags.AddWarning("Ironic has made a node its own parent",
			"Node "+node.Label()+" has itself as parent_node. Debian's build of Ironic 29.0.5 does this to every node that is "+
				"updated. The provider works around it, but Ironic hides such nodes from other clients' listings and no longer "+
				"checks their power. Run an Ironic without this fault.")
	}
}

// warnOfFailure fails the plan only for a change that cannot work, so that one host's trouble blocks no other's plan.
func warnOfFailure(diags *diag.Diagnostics, failure *step.Failure, changed bool) {
	if failure.Kind == step.Invalid && changed {
		reportFailure(diags, failure)
		return
	}
	diags.AddWarning(failure.Summary(), "As things stand, apply will stop here. "+failure.Detail())
}
