package provider

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// actionBase gives an action its name and backend.
type actionBase struct {
	*backend
	name string
}

func (a *actionBase) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + a.name
}

func (a *actionBase) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.backend = backendOf(req.ProviderData)
}

// perform drives a goal, shows each step as progress, and reports a failure.
func (a *actionBase) perform(ctx context.Context, goal step.Goal, resp *action.InvokeResponse) core.Outcome {
	reconciler := *a.reconciler
	reconciler.Log = func(ctx context.Context, object, next string) {
		a.reconciler.Log(ctx, object, next)
		resp.SendProgress(action.InvokeProgressEvent{Message: spec.Capitalise(object) + ": " + next})
	}
	outcome, failure := reconciler.Run(ctx, goal)
	warnOfNotice(&resp.Diagnostics, goal, outcome)
	if failure != nil {
		reportFailure(&resp.Diagnostics, failure)
	}
	return outcome
}

var actionTimeoutDescription = fmt.Sprintf("How long the action may take, such as `\"30s\"` or `\"2h\"`. Running out of time "+
	"undoes nothing. Defaults to %.0f minutes.", machineLimit.total.Minutes())

func (r *configReader) actionLimit(timeout *string) timeLimit {
	if timeout == nil {
		return machineLimit
	}
	return parse(r, path.Root("timeout"), timeout, func(text string) (timeLimit, error) {
		total, err := time.ParseDuration(strings.TrimSpace(text))
		if err != nil || total <= 0 {
			return timeLimit{}, fmt.Errorf("%q is not a time above zero, such as \"30s\" or \"2h\"", text)
		}
		return timeLimit{total: total, firstAnswer: total}, nil
	})
}
