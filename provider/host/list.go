package host

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// NewList returns the list of baremetal_host, for terraform query.
func NewList() list.ListResource {
	return &bridge.NodeList{
		ResourceBase: bridge.NewResourceBase("host"), Identity: identity, Plural: "hosts",
		Find: findOn, Describe: describeListed,
		About: "The hosts of this provider's `manager`, and the nodes that no manager has.",
		Unmanaged: "Also lists the nodes that another tool or a person enrolled. One that is not named `namespace~name` is " +
			"listed in the provider's namespace, and the first apply renames it.",
	}
}

func findOn(b *bridge.Backend, node *node.Node) (spec.ID, string, bool) {
	return app.ImportedID(node, b.Namespace), node.HostRecord().Manager, true
}

func describeListed(ctx context.Context, b *bridge.Backend, node *node.Node, state *tfsdk.State, diags *diag.Diagnostics) {
	seen, err := b.App.ObserveHost(ctx, node.UUID)
	if err != nil {
		bridge.ReportError(ctx, diags, "host "+node.Label(), "be listed", err)
		return
	}
	model, _ := bridge.ReadConfig[Model](ctx, *state, diags)
	model.describe(node, bridge.Value(seen.Ports), b.Settings)
	model.StatusModel = readStatus(ctx, b, node, node)
	diags.Append(state.Set(ctx, model)...)
}
