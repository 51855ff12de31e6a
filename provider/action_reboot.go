package provider

import (
	"cmp"
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

type rebootAction struct{ actionBase }

var _ action.ActionWithValidateConfig = (*rebootAction)(nil)

func newRebootAction() action.Action { return &rebootAction{actionBase{&backend{}, "reboot"}} }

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
			"host":  optionalString("The id of a host that no claim holds. Set this or `claim`."),
			"claim": optionalString("The id of a claim with a system installed. Set this or `host`."),
			"mode": optionalString("`soft` asks the system to shut down, cuts the power if that is refused or takes 3 minutes, and " +
				"powers the machine on. Interrupted in between, it leaves the machine off until it is invoked again, or the host or its claim is applied. " +
				"`hard` resets it at once. Defaults to `soft`."),
			"timeout": optionalString(actionTimeoutDescription),
		},
	}
}

// request is what the configuration asks for.
func (m rebootModel) request(reader *configReader, s settings) (app.Reboot, time.Duration) {
	if (m.Host == nil) == (m.Claim == nil) && !reader.unknown("host", "claim") {
		reader.reject(path.Root("host"), "set either host or claim")
	}
	return app.Reboot{
		Name: value(cmp.Or(m.Host, m.Claim)), Mode: cmp.Or(parse(reader, path.Root("mode"), m.Mode, parseRebootMode), spec.Soft),
		Claim: parse(reader, path.Root("claim"), m.Claim, func(text string) (spec.ID, error) {
			return spec.ParseID(text, cmp.Or(s.namespace, defaultName))
		}),
		Host: reader.hostID(m.Host, s),
	}, reader.actionTimeout(m.Timeout)
}

func (a *rebootAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	if config, reader := readConfig[rebootModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.request(reader, a.settings)
	}
}

func (a *rebootAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config, reader := readConfig[rebootModel](ctx, req.Config, &resp.Diagnostics)
	if request, timeout := config.request(reader, a.settings); reader.ok() {
		show(&resp.Diagnostics, a.app.Reboot(ctx, request, timeout, progressTo(resp)))
	}
}
