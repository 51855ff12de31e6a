package app

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Message is one error or warning for the user.
type Message struct {
	Summary, Detail string
	// Failure is set if the message tells of a step that failed or was interrupted.
	Failure *step.Failure
}

// Report is what an operation has to tell the user.
type Report struct{ Errors, Warnings []Message }

// Failed reports whether there is an error.
func (r *Report) Failed() bool { return len(r.Errors) > 0 }

// Explain adds an error from Ironic, as a failure of the object's named step.
func (r *Report) Explain(ctx context.Context, object, stepName string, err error) {
	failure := core.Explain(ctx, stepName, err)
	failure.Object = object
	r.fail(failure)
}

// Notice adds a run's notice, if it has one. The summary names the object, because Terraform shows only one warning
// for each summary.
func (r *Report) Notice(goal step.Goal, outcome core.Outcome) {
	if outcome.Notice != "" {
		r.warn(spec.Capitalise(goal.Object)+": the machine is left as it is", outcome.Notice)
	}
}

// Doubts adds a warning for each thing about an install that the precheck could not confirm.
func (r *Report) Doubts(want claim.Spec, seen step.Observed) {
	r.remark(want, want.Doubts(seen))
}

func (r *Report) remark(want claim.Spec, doubts []claim.Doubt) {
	for _, doubt := range doubts {
		r.warn(spec.Capitalise(want.Goal().Object)+": "+doubt.Summary, doubt.Detail)
	}
}

func messageOf(failure *step.Failure) Message {
	return Message{Summary: failure.Summary(), Detail: failure.Detail(), Failure: failure}
}

// fail adds the failure as an error, unless it is nil.
func (r *Report) fail(failure *step.Failure) {
	if failure != nil {
		r.Errors = append(r.Errors, messageOf(failure))
	}
}

func (r *Report) refuse(summary, detail string) {
	r.Errors = append(r.Errors, Message{Summary: summary, Detail: detail})
}

func (r *Report) warn(summary, detail string) {
	r.Warnings = append(r.Warnings, Message{Summary: summary, Detail: detail})
}

func (r *Report) warnOfOwnParent(n *node.Node) {
	if n != nil && n.OwnParent {
		r.warn("Ironic has made a node its own parent",
			"Node "+n.Label()+" has itself as parent_node. Debian's build of Ironic 29.0.5 does this to every node that is "+
				"updated. The provider works around it, but Ironic hides such nodes from other clients' listings and no longer "+
				"checks their power. Run an Ironic without this fault.")
	}
}
