package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
)

type inspectAction struct{ actionBase }

var _ action.ActionWithValidateConfig = (*inspectAction)(nil)

func newInspectAction() action.Action { return &inspectAction{actionBase{&backend{}, "inspect"}} }

type inspectModel struct {
	Host    *string `tfsdk:"host"`
	Timeout *string `tfsdk:"timeout"`
}

func (*inspectAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Inspects a free host again, as its `inspection_mode` says. **In mode `agent` that reboots it**, and leaves it off unless its `online` is true. It " +
			"erases nothing, and the next refresh shows the new `hardware`. It refuses a host that is claimed, externally " +
			"provisioned, paused, detached, in maintenance, held off, parked or another manager's. If the inspection fails, the " +
			"host returns to the pool as it was; if the action is interrupted, the host's next apply finishes it. Needs " +
			"Terraform 1.14 or later; `inspect_trigger` on the host works everywhere.",
		Attributes: map[string]schema.Attribute{
			"host":    requiredString("The host's id."),
			"timeout": optionalString(actionTimeoutDescription),
		},
	}
}

func (a *inspectAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	if config, reader := readConfig[inspectModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		reader.hostID(config.Host, a.settings)
		reader.actionTimeout(config.Timeout)
	}
}

func (a *inspectAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config, reader := readConfig[inspectModel](ctx, req.Config, &resp.Diagnostics)
	if id, timeout := reader.hostID(config.Host, a.settings), reader.actionTimeout(config.Timeout); reader.ok() {
		show(&resp.Diagnostics, a.app.Inspect(ctx, id, timeout, progressTo(resp)))
	}
}
