package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
)

type nodeSyncDataSource struct{ dataSourceBase }

var _ datasource.DataSourceWithValidateConfig = (*nodeSyncDataSource)(nil)

func newNodeSyncDataSource() datasource.DataSource {
	return &nodeSyncDataSource{dataSourceBase{&backend{}, "node_sync"}}
}

type nodeSyncModel struct {
	labelSyncModel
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
	all := forDataSource(labelSyncAttributes(""))
	all["in_sync"] = computedBool("Whether no Node in `nodes` has a label to set or remove. What is skipped does not count.")
	all["nodes"] = schema.MapNestedAttribute{
		Computed: true, MarkdownDescription: "Each Node that has a host and is not skipped, by name.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"host": computedString("The host's id."),
			"set":  computedMap("The host's labels that the Node lacks, or has with another value."),
			"remove": schema.ListAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "The keys under the prefixes that the Node has and the host lacks, sorted.",
			},
		}},
	}
	all["skipped"] = computedObjects("The Nodes that a sync leaves as they are, then the hosts that have no Node.", attributes{
		"node":    computedString("The Node's name, or null for a host that has none."),
		"host":    computedString("The host's id, or null unless exactly one matches."),
		"reason":  computedString("`NoNode`, `NoHost`, `NotSelected`, `Paused`, `HostMissing`, `NoRecord` or `Ambiguous`."),
		"message": computedString("The cause, and what to do about it."),
	})
	resp.Schema = schema.Schema{
		Attributes: all,
		MarkdownDescription: "How the labels of Kubernetes Nodes differ from their hosts', for a `check` block or a report. " +
			"It only reads; `baremetal_node_labels` applies the difference.",
	}
}

func (*nodeSyncDataSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if config, reader := readConfig[nodeSyncModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.sync(reader)
	}
}

func (d *nodeSyncDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[nodeSyncModel](ctx, req.Config, diags)
	sync := model.sync(reader)
	if !reader.ok() {
		return
	}
	ctx, cancel, ok := d.begin(ctx, labelSyncObject(sync), app.ReadLimit(), diags)
	defer cancel()
	if !ok {
		return
	}
	comparison, cluster := d.compareLabels(ctx, sync, app.ReadLimit(), diags)
	if cluster == nil {
		return
	}
	model.InSync, model.Nodes, model.Skipped = new(len(comparison.Differing()) == 0), map[string]nodeDiffView{}, []skipView{}
	for _, matched := range comparison.Nodes {
		model.Nodes[matched.Node.Name] = nodeDiffView{Host: matched.Host, Set: matched.Set, Remove: matched.Remove}
	}
	for _, skip := range comparison.Skipped {
		model.Skipped = append(model.Skipped, skipView{orNull(skip.Node), orNull(skip.Host), string(skip.Reason), skip.Message})
	}
	diags.Append(resp.State.Set(ctx, model)...)
}
