package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

type hostsDataSource struct{ dataSourceBase }

var _ datasource.DataSourceWithValidateConfig = (*hostsDataSource)(nil)

func newHostsDataSource() datasource.DataSource {
	return &hostsDataSource{dataSourceBase{&backend{}, "hosts"}}
}

type hostsModel struct {
	hostFilterModel
	ProvisioningState *string      `tfsdk:"provisioning_state"`
	Claimable         *bool        `tfsdk:"claimable"`
	Hosts             []listedHost `tfsdk:"hosts"`
}

func (*hostsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	all := hostFilterAttributes()
	all["provisioning_state"] = optionalString("Only hosts in this state. An `available` host has no system, but may be reserved or kept from claims: see `claimable`.")
	all["claimable"] = optionalBool("`true` lists only the hosts that a claim of the provider's namespace could take now, and `false` only " +
		"the others. Each host is judged by itself, so a quota may have room for fewer than are listed.")
	all["hosts"] = computedObjects("The hosts, by namespace and name.", listedHostAttributes())
	resp.Schema = schema.Schema{
		Attributes:          forDataSource(all),
		MarkdownDescription: "The hosts that this provider manages, in any state file, without their BMC details.",
	}
}

func (m hostsModel) state(reader *configReader) node.ProvisioningState {
	return parse(reader, path.Root("provisioning_state"), m.ProvisioningState, spec.OneOf(node.ProvisioningStates...))
}

func (*hostsDataSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if config, reader := readConfig[hostsModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.filter(reader)
		config.state(reader)
	}
}

func (d *hostsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[hostsModel](ctx, req.Config, diags)
	filter, state := model.filter(reader), model.state(reader)
	if !reader.ok() {
		return
	}
	ctx, cancel, ok := d.begin(ctx, "the list of hosts", app.ReadLimit(), diags)
	defer cancel()
	if !ok {
		return
	}
	hosts := d.listHosts(ctx, filter, diags)
	if diags.HasError() {
		return
	}
	obstacles, err := d.obstacles(ctx, hosts)
	if err != nil && (model.Claimable != nil || !ironic.IsForbidden(err)) {
		reportError(ctx, diags, "the deploy policies", "be read", err)
		return
	}
	model.Hosts = []listedHost{}
	for _, n := range hosts {
		if (state == "" || n.ProvisioningState() == state) && (model.Claimable == nil || *model.Claimable == (obstacles[n.UUID] == "")) {
			model.Hosts = append(model.Hosts, d.listedHost(ctx, n, obstacles))
		}
	}
	diags.Append(resp.State.Set(ctx, model)...)
}
