package host

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// actionBase gives an action its name and backend.
type actionBase struct {
	*bridge.Backend
	name string
}

func (a *actionBase) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_" + a.name
}

func (a *actionBase) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.Backend = bridge.BackendOf(req.ProviderData)
}

func progressTo(resp *action.InvokeResponse) app.Progress {
	return func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) }
}

var actionTimeoutDescription = fmt.Sprintf("How long the action may take, such as `\"30s\"` or `\"2h\"`. Running out of time "+
	"undoes nothing. Defaults to %.0f minutes.", app.MachineLimit().Total.Minutes())

// actionTimeout reads an action's timeout. Null gives zero, which stands for the default.
func actionTimeout(reader *bridge.Reader, timeout *string) time.Duration {
	return bridge.Parse(reader, path.Root("timeout"), timeout, func(text string) (time.Duration, error) {
		total, err := time.ParseDuration(strings.TrimSpace(text))
		if err != nil || total <= 0 {
			return 0, fmt.Errorf("%q is not a time above zero, such as \"30s\" or \"2h\"", text)
		}
		return total, nil
	})
}

type inspectAction struct{ actionBase }

var _ action.ActionWithValidateConfig = (*inspectAction)(nil)

// NewInspectAction returns the action baremetal_inspect.
func NewInspectAction() action.Action {
	return &inspectAction{actionBase{&bridge.Backend{}, "inspect"}}
}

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
			"host":    bridge.RequiredString("The host's id."),
			"timeout": bridge.OptionalString(actionTimeoutDescription),
		},
	}
}

func (a *inspectAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[inspectModel](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		reader.HostID(config.Host, a.Settings)
		actionTimeout(reader, config.Timeout)
	}
}

func (a *inspectAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config, reader := bridge.ReadConfig[inspectModel](ctx, req.Config, &resp.Diagnostics)
	if id, timeout := reader.HostID(config.Host, a.Settings), actionTimeout(reader, config.Timeout); reader.OK() {
		bridge.Show(&resp.Diagnostics, a.App.Inspect(ctx, id, timeout, progressTo(resp)))
	}
}

type rebootAction struct{ actionBase }

var _ action.ActionWithValidateConfig = (*rebootAction)(nil)

// NewRebootAction returns the action baremetal_reboot.
func NewRebootAction() action.Action { return &rebootAction{actionBase{&bridge.Backend{}, "reboot"}} }

type rebootModel struct {
	Host    *string `tfsdk:"host"`
	Claim   *string `tfsdk:"claim"`
	Mode    *string `tfsdk:"mode"`
	Timeout *string `tfsdk:"timeout"`
}

func (*rebootAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "**Reboots a machine** once. It erases nothing, changes no resource, and applies no " +
			"firmware change that waits for a reboot. It refuses a host that is " +
			"paused, detached, in maintenance, held off, parked, in a failed state or another manager's, and leaves a machine that is off as it is. " +
			"Needs Terraform 1.14 or later; `reboot_trigger` on a host or claim works everywhere.",
		Attributes: map[string]schema.Attribute{
			"host":  bridge.OptionalString("The id of a host that no claim holds. Set this or `claim`."),
			"claim": bridge.OptionalString("The id of a claim with a system installed. Set this or `host`."),
			"mode": bridge.OptionalString("`soft` asks the system to shut down, cuts the power if that is refused or takes 3 minutes, and " +
				"powers the machine on. Interrupted in between, it leaves the machine off until it is invoked again, or the host or its claim is applied. " +
				"`hard` resets it at once. Defaults to `soft`."),
			"timeout": bridge.OptionalString(actionTimeoutDescription),
		},
	}
}

// request is what the configuration asks for.
func (m rebootModel) request(reader *bridge.Reader, s bridge.Settings) (app.Reboot, time.Duration) {
	if (m.Host == nil) == (m.Claim == nil) && !reader.Unknown("host", "claim") {
		reader.Reject(path.Root("host"), "set either host or claim")
	}
	return app.Reboot{
		Name: bridge.Value(cmp.Or(m.Host, m.Claim)), Mode: cmp.Or(bridge.Parse(reader, path.Root("mode"), m.Mode, bridge.ParseRebootMode), spec.Soft),
		Claim: bridge.Parse(reader, path.Root("claim"), m.Claim, func(text string) (spec.ID, error) {
			return spec.ParseID(text, cmp.Or(s.Namespace, bridge.DefaultName))
		}),
		Host: reader.HostID(m.Host, s),
	}, actionTimeout(reader, m.Timeout)
}

func (a *rebootAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[rebootModel](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.request(reader, a.Settings)
	}
}

func (a *rebootAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config, reader := bridge.ReadConfig[rebootModel](ctx, req.Config, &resp.Diagnostics)
	if request, timeout := config.request(reader, a.Settings); reader.OK() {
		bridge.Show(&resp.Diagnostics, a.App.Reboot(ctx, request, timeout, progressTo(resp)))
	}
}
