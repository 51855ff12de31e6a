package host

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type historyDataSource struct{ bridge.DataSourceBase }

// NewHistoryDataSource returns the data source baremetal_host_history.
func NewHistoryDataSource() datasource.DataSource {
	return &historyDataSource{bridge.NewDataSourceBase("host_history")}
}

type historyModel struct {
	Host   string       `tfsdk:"host"`
	Events []eventModel `tfsdk:"events"`
}

type eventModel struct {
	Kind    string  `tfsdk:"kind"`
	Time    *string `tfsdk:"time"`
	Claim   *string `tfsdk:"claim"`
	Manager *string `tfsdk:"manager"`
	Image   *string `tfsdk:"image"`
	Mode    *string `tfsdk:"mode"`
}

func (*historyDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Who has held a host, what was installed on it, and each erase: the last 20 events or more.\n\n" +
			"It lists only the provider's own work. It is kept on the node, so it begins anew with a `gap` when another tool undeploys " +
			"the host, or Ironic loses the node. A change of `lessee` removes the names, and a lessee sees only its own project's events. " +
			"Whoever may update the node can edit the list, so it is no proof of an erase.",
		Attributes: bridge.ForDataSource(bridge.Attributes{
			"host": bridge.RequiredString("The host's id, `namespace/name`, or the name or UUID of its node."),
			"events": bridge.ComputedObjects("The events, oldest first.", bridge.Attributes{
				"kind": bridge.ComputedString("`claim`, `install`, `erase`, or `gap` for any number of events that are not known."),
				"time": bridge.ComputedString("When an install or an erase ended, by Ironic's clock, in RFC 3339. Ironic notes no time for a " +
					"claim, so that began at this time or later. Null if it is not known."),
				"claim":   bridge.ComputedString("For a claim: its id."),
				"manager": bridge.ComputedString("For a claim: the manager of its configuration."),
				"image":   bridge.ComputedString("For an install: the image's URL, without its credentials or signature."),
				"mode":    bridge.ComputedString("For an erase: `full` or `metadata`."),
			}),
		}),
	}
}

func (d *historyDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	var model historyModel
	if diags.Append(req.Config.Get(ctx, &model)...); diags.HasError() {
		return
	}
	ctx, cancel, ok := d.Begin(ctx, "host "+model.Host, app.ReadLimit(), diags)
	defer cancel()
	if !ok {
		return
	}
	n, _ := findHostAndHardware(ctx, d.Backend, model.Host, diags)
	if n == nil {
		return
	}
	model.Events = []eventModel{}
	for _, event := range n.History() {
		model.Events = append(model.Events, eventModel{
			Kind: string(event.Kind), Time: bridge.OrNull(event.At), Claim: bridge.OrNull(event.Claim),
			Manager: bridge.OrNull(event.Manager), Image: bridge.OrNull(event.Image), Mode: bridge.OrNull(string(event.Mode)),
		})
	}
	diags.Append(resp.State.Set(ctx, model)...)
}
