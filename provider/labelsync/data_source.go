package labelsync

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type labelsDataSource struct{ bridge.DataSourceBase }

var _ datasource.DataSourceWithValidateConfig = (*labelsDataSource)(nil)

// NewLabelsDataSource returns the data source baremetal_labels.
func NewLabelsDataSource() datasource.DataSource {
	return &labelsDataSource{bridge.NewDataSourceBase("labels")}
}

type labelsModel struct {
	scopeModel
	Hosts map[string]map[string]string `tfsdk:"hosts"`
}

func (*labelsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	all := bridge.ForDataSource(scopeAttributes(""))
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
	if config, reader := bridge.ReadConfig[labelsModel](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.spec(reader)
	}
}

func (d *labelsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[labelsModel](ctx, req.Config, diags)
	sync := model.spec(reader)
	if !reader.OK() {
		return
	}
	ctx, cancel, ok := d.Begin(ctx, "the list of labels", app.ReadLimit(), diags)
	defer cancel()
	if !ok {
		return
	}
	model.Hosts = map[string]map[string]string{}
	// Apply the selector here and not in the listing, where it would silently drop a host whose labels are unknown.
	for _, host := range d.ListHosts(ctx, bridge.HostFilter{Namespace: sync.Namespace}, diags) {
		if host.Host == nil {
			diags.AddWarning("The labels of host "+host.Label()+" are unknown", "It is left out, because "+host.Unreadable+".")
		} else if sync.Selector == nil || sync.Selector.Matches(labels.Set(host.Host.Labels)) {
			model.Hosts[host.Label()] = sync.Prefixes.Of(host.Host.Labels)
		}
	}
	diags.Append(resp.State.Set(ctx, model)...)
}

type nodeSyncDataSource struct{ bridge.DataSourceBase }

var _ datasource.DataSourceWithValidateConfig = (*nodeSyncDataSource)(nil)

// NewNodeSyncDataSource returns the data source baremetal_node_sync.
func NewNodeSyncDataSource() datasource.DataSource {
	return &nodeSyncDataSource{bridge.NewDataSourceBase("node_sync")}
}

type nodeSyncModel struct {
	scopeModel
	InSync  *bool                   `tfsdk:"in_sync"`
	Nodes   map[string]nodeDiffView `tfsdk:"nodes"`
	Skipped []skipView              `tfsdk:"skipped"`
}

type nodeDiffView struct {
	Host   string            `tfsdk:"host"`
	Set    map[string]string `tfsdk:"set"`
	Remove []string          `tfsdk:"remove"`
}

type skipView struct {
	Node    *string `tfsdk:"node"`
	Host    *string `tfsdk:"host"`
	Reason  string  `tfsdk:"reason"`
	Message string  `tfsdk:"message"`
}

func (*nodeSyncDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	all := bridge.ForDataSource(scopeAttributes(""))
	all["in_sync"] = bridge.ComputedBool("Whether no Node in `nodes` has a label to set or remove. What is skipped does not count.")
	all["nodes"] = schema.MapNestedAttribute{
		Computed: true, MarkdownDescription: "Each Node that has a host and is not skipped, by name.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"host": bridge.ComputedString("The host's id."),
			"set":  bridge.ComputedMap("The host's labels that the Node lacks, or has with another value."),
			"remove": schema.ListAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "The keys under the prefixes that the Node has and the host lacks, sorted.",
			},
		}},
	}
	all["skipped"] = bridge.ComputedObjects("The Nodes that a sync leaves as they are, then the hosts that have no Node.", bridge.Attributes{
		"node":    bridge.ComputedString("The Node's name, or null for a host that has none."),
		"host":    bridge.ComputedString("The host's id, or null unless exactly one matches."),
		"reason":  bridge.ComputedString("`NoNode`, `NoHost`, `NotSelected`, `Paused`, `HostMissing`, `NoRecord` or `Ambiguous`."),
		"message": bridge.ComputedString("The cause, and what to do about it."),
	})
	resp.Schema = schema.Schema{
		Attributes: all,
		MarkdownDescription: "How the labels of Kubernetes Nodes differ from their hosts', for a `check` block or a report. " +
			"It only reads; `baremetal_node_labels` applies the difference.",
	}
}

func (*nodeSyncDataSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[nodeSyncModel](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.spec(reader)
	}
}

func (d *nodeSyncDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[nodeSyncModel](ctx, req.Config, diags)
	sync := model.spec(reader)
	if !reader.OK() {
		return
	}
	var report app.Report
	comparison := d.App.CompareLabels(ctx, sync, 0, &report)
	if !bridge.Show(diags, report) {
		return
	}
	model.InSync, model.Nodes, model.Skipped = new(len(comparison.Differing()) == 0), map[string]nodeDiffView{}, []skipView{}
	for _, matched := range comparison.Nodes {
		model.Nodes[matched.Node.Name] = nodeDiffView{Host: matched.Host, Set: matched.Set, Remove: matched.Remove}
	}
	for _, skip := range comparison.Skipped {
		model.Skipped = append(model.Skipped, skipView{bridge.OrNull(skip.Node), bridge.OrNull(skip.Host), string(skip.Reason), skip.Message})
	}
	diags.Append(resp.State.Set(ctx, model)...)
}
