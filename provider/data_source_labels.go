package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
)

type labelsDataSource struct{ dataSourceBase }

var _ datasource.DataSourceWithValidateConfig = (*labelsDataSource)(nil)

func newLabelsDataSource() datasource.DataSource {
	return &labelsDataSource{dataSourceBase{&backend{}, "labels"}}
}

type labelsModel struct {
	labelSyncModel
	Hosts map[string]map[string]string `tfsdk:"hosts"`
}

func (*labelsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	all := forDataSource(labelSyncAttributes(""))
	all["hosts"] = schema.MapAttribute{
		Computed: true, ElementType: types.MapType{ElemType: types.StringType},
		MarkdownDescription: "Each host's labels under the prefixes, by the host's id. A host with none has an empty map. A " +
			"host whose labels cannot be read is left out.",
	}
	resp.Schema = schema.Schema{
		Attributes:          all,
		MarkdownDescription: "Hosts' labels under some prefixes, for `kubernetes_labels` or a kubelet's `--node-labels`. It needs no cluster.",
	}
}

func (*labelsDataSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if config, reader := readConfig[labelsModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.sync(reader)
	}
}

func (d *labelsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[labelsModel](ctx, req.Config, diags)
	sync := model.sync(reader)
	if !reader.ok() {
		return
	}
	ctx, cancel, ok := d.begin(ctx, "the list of labels", app.ReadLimit(), diags)
	defer cancel()
	if !ok {
		return
	}
	model.Hosts = map[string]map[string]string{}
	// The selector comes later, as it would hide a host whose labels are unknown.
	for _, host := range d.listHosts(ctx, hostFilter{namespace: sync.Namespace}, diags) {
		if host.Host == nil {
			diags.AddWarning("The labels of host "+host.Label()+" are unknown", "It is left out, because "+host.Unreadable+".")
		} else if sync.Selector == nil || sync.Selector.Matches(labels.Set(host.Host.Labels)) {
			model.Hosts[host.Label()] = sync.Prefixes.Of(host.Host.Labels)
		}
	}
	diags.Append(resp.State.Set(ctx, model)...)
}
