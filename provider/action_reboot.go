package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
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

// request is what the configuration asks for. The caller looks up the node, and sets Found.
func (m rebootModel) request(reader *configReader, s settings) (request host.RebootRequest, h spec.ID, limit timeLimit) {
	if (m.Host == nil) == (m.Claim == nil) && !reader.unknown("host", "claim") {
		reader.reject(path.Root("host"), "set either host or claim")
	}
	return host.RebootRequest{
		Manager: s.manager, Mode: cmp.Or(parse(reader, path.Root("mode"), m.Mode, parseRebootMode), spec.Soft),
		Claim: parse(reader, path.Root("claim"), m.Claim, func(text string) (spec.ID, error) {
			return spec.ParseID(text, cmp.Or(s.namespace, defaultName))
		}),
	}, reader.hostID(m.Host, s), reader.actionLimit(m.Timeout)
}

func (a *rebootAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	if config, reader := readConfig[rebootModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.request(reader, a.settings)
	}
}

func (a *rebootAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	diags := &resp.Diagnostics
	config, reader := readConfig[rebootModel](ctx, req.Config, diags)
	request, host, limit := config.request(reader, a.settings)
	if !reader.ok() {
		return
	}
	ctx, cancel, ok := a.begin(ctx, "the reboot of "+value(cmp.Or(config.Host, config.Claim)), limit, diags)
	defer cancel()
	if !ok {
		return
	}
	if config.Host != nil {
		request.Found = a.findHost(ctx, host.String(), diags)
	} else {
		request.Found = a.findBound(ctx, request.Claim, diags)
	}
	if request.Found != nil {
		a.perform(ctx, request.Goal(), resp)
	}
}

// findBound finds the host that a claim is bound to. Unlike an import, it never falls back to a host of that id.
func (b *backend) findBound(ctx context.Context, claim spec.ID, diags *diag.Diagnostics) *node.Node {
	node, err := b.client.BoundNode(ctx, claim.Binding())
	switch {
	case err != nil:
		reportError(ctx, diags, "claim "+claim.String(), "find its host", err)
	case node == nil:
		diags.AddError(fmt.Sprintf("Claim %s holds no host", claim), "Check the claim's id, or apply the claim first.")
	}
	return node
}
