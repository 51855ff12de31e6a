package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

type hostsDataSource struct{ dataSourceBase }

var _ datasource.DataSourceWithValidateConfig = (*hostsDataSource)(nil)

func newHostsDataSource() datasource.DataSource {
	return &hostsDataSource{dataSourceBase{&backend{}, "hosts"}}
}

type hostsModel struct {
	hostFilterModel
	ProvisioningState *string    `tfsdk:"provisioning_state"`
	Hosts             []hostView `tfsdk:"hosts"`
}

// hostFilterModel narrows a listing of hosts.
type hostFilterModel struct {
	Namespace     *string `tfsdk:"namespace"`
	LabelSelector *string `tfsdk:"label_selector"`
}

func hostFilterAttributes() attributes {
	return attributes{
		"namespace":      optionalString("Only hosts of this namespace. Defaults to all namespaces."),
		"label_selector": optionalString("Only hosts whose labels match, in kubectl's syntax: `rack=r1,tier in (a, b),!gpu`."),
	}
}

type hostFilter struct {
	namespace string
	selector  labels.Selector
}

func (m hostFilterModel) filter(f *configReader) hostFilter {
	return hostFilter{
		namespace: parse(f, path.Root("namespace"), m.Namespace, checked(spec.CheckNamespace)),
		selector: parse(f, path.Root("label_selector"), m.LabelSelector, func(text string) (labels.Selector, error) {
			selector, err := labels.Parse(text)
			if err != nil {
				return nil, fmt.Errorf("this is not a label selector: %w", err)
			}
			return selector, nil
		}),
	}
}

// listHosts leaves out other tools' nodes. It lists afresh, as a data source that is read during apply must see that
// apply's work.
func (b *backend) listHosts(ctx context.Context, filter hostFilter, diags *diag.Diagnostics) []*node.Node {
	nodes, err := b.client.Nodes(ctx, 0)
	if err != nil {
		reportError(ctx, diags, "the hosts", "be listed", err)
	}
	var hosts []*node.Node
	for _, node := range nodes {
		id, named := node.ID()
		switch {
		case !named || node.Host == nil && node.Unreadable == "":
		case filter.namespace != "" && id.Namespace != filter.namespace:
		case filter.selector == nil || filter.selector.Matches(labels.Set(node.HostRecord().Labels)):
			hosts = append(hosts, node)
		}
	}
	return hosts
}

func (*hostsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	all := hostFilterAttributes()
	all["provisioning_state"] = optionalString("Only hosts in this state, such as `available`.")
	all["hosts"] = computedObjects("The hosts, by namespace and name.", hostViewAttributes())
	resp.Schema = schema.Schema{
		Attributes:          forDataSource(all),
		MarkdownDescription: "The hosts that this provider manages, in any state file, without their BMC details.",
	}
}

func (m hostsModel) state(f *configReader) node.ProvisioningState {
	return parse(f, path.Root("provisioning_state"), m.ProvisioningState, spec.OneOf(node.ProvisioningStates...))
}

func (*hostsDataSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if config, f := readConfig[hostsModel](ctx, req.Config, &resp.Diagnostics); f.ok() {
		config.filter(f)
		config.state(f)
	}
}

func (d *hostsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	model, f := readConfig[hostsModel](ctx, req.Config, diags)
	filter, state := model.filter(f), model.state(f)
	if !f.ok() {
		return
	}
	ctx, cancel, ok := d.begin(ctx, "the list of hosts", readLimit, diags)
	defer cancel()
	if !ok {
		return
	}
	model.Hosts = []hostView{}
	for _, node := range d.listHosts(ctx, filter, diags) {
		if state == "" || node.ProvisioningState() == state {
			model.Hosts = append(model.Hosts, d.hostView(ctx, node))
		}
	}
	diags.Append(resp.State.Set(ctx, model)...)
}
