package claim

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

// NewList returns the list of baremetal_host_claim, for terraform query.
func NewList() list.ListResource {
	return &bridge.NodeList{
		ResourceBase: bridge.NewResourceBase("host_claim"), Identity: identity, Plural: "claims",
		Find: findOn, Describe: describeListed,
		About: "The claims of this provider's `manager`, and the systems that other tools have deployed.",
		Unmanaged: "Also lists each deployed node that has another tool's `instance_uuid`, as a claim named after the node. " +
			"The first apply takes the node from that tool, and **destroying the claim then erases it**. A generated claim has " +
			"no `host_selector`, `root_device_hints`, or user, meta or network data: add them before it is reinstalled.",
	}
}

// findOn returns the claim on a node, or the claim that an import would make of another tool's system. A system that
// was deployed with no instance_uuid does not count, because its host is imported as externally provisioned.
func findOn(b *bridge.Backend, node *node.Node) (spec.ID, string, bool) {
	record := b.App.ImportedRecord(node)
	return record.ID, record.Manager, node.Consumer() != "" && (node.Claim != nil || node.State.Running())
}

func describeListed(ctx context.Context, b *bridge.Backend, node *node.Node, state *tfsdk.State, diags *diag.Diagnostics) {
	model, _ := bridge.ReadConfig[Model](ctx, *state, diags)
	model.describe(b.App.ImportedRecord(node))
	model.Host, model.ProvisioningState, model.PoweredOn = new(node.Label()), new(string(node.ProvisioningState())), app.PoweredOn(node)
	model.Hardware = bridge.NewHardwareModel(node.HostRecord().Hardware)
	diags.Append(state.Set(ctx, model)...)
}
