package provider

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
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

func progressTo(resp *action.InvokeResponse) app.Progress {
	return func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
}

var actionTimeoutDescription = fmt.Sprintf("How long the action may take, such as `\"30s\"` or `\"2h\"`. Running out of time "+
	"undoes nothing. Defaults to %.0f minutes.", app.MachineLimit().Total.Minutes())

// actionTimeout is zero for the default.
func (r *configReader) actionTimeout(timeout *string) time.Duration {
	return parse(r, path.Root("timeout"), timeout, func(text string) (time.Duration, error) {
		total, err := time.ParseDuration(strings.TrimSpace(text))
		if err != nil || total <= 0 {
			return 0, fmt.Errorf("%q is not a time above zero, such as \"30s\" or \"2h\"", text)
		}
		return total, nil
	})
}
