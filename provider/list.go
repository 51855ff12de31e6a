package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// nodeList lists the hosts or the claims that this provider could import. Each is found on one node.
type nodeList struct {
	resourceBase
	identity identity
	plural   string
	// about and unmanaged describe the list, and what include_unmanaged adds to it.
	about, unmanaged string
	// find reports false for a node with no such object. The manager is empty for another tool's object.
	find func(b *backend, node *node.Node) (id spec.ID, manager string, found bool)
	// describe fills in the resource as an import would.
	describe func(b *backend, ctx context.Context, node *node.Node, state *tfsdk.State, diags *diag.Diagnostics)
}

var _ list.ListResourceWithValidateConfig = (*nodeList)(nil)

const listAdvice = " `terraform query -generate-config-out=FILE` writes an import block for each, and a configuration that " +
	"touches no machine. Needs Terraform 1.14 or later, which stops at 100 results unless the block sets `limit`."

func newHostList() list.ListResource {
	return &nodeList{
		resourceBase: resourceBase{&backend{}, "host"}, identity: hostIdentity, plural: "hosts",
		find: (*backend).hostOn, describe: (*backend).describeHost,
		about: "The hosts of this provider's `manager`, and the nodes that no manager has.",
		unmanaged: "Also lists the nodes that another tool or a person enrolled. One that is not named `namespace~name` is " +
			"listed in the provider's namespace, and the first apply renames it.",
	}
}

func newClaimList() list.ListResource {
	return &nodeList{
		resourceBase: resourceBase{&backend{}, "host_claim"}, identity: claimIdentity, plural: "claims",
		find: (*backend).claimOn, describe: (*backend).describeClaim,
		about: "The claims of this provider's `manager`, and the systems that other tools have deployed.",
		unmanaged: "Also lists each deployed node that has another tool's `instance_uuid`, as a claim named after the node. " +
			"The first apply takes the node from that tool, and **destroying the claim then erases it**. A generated claim has " +
			"no `host_selector`, `root_device_hints`, or user, meta or network data: add them before it is reinstalled.",
	}
}

type nodeListModel struct {
	hostFilterModel
	Unmanaged *bool `tfsdk:"include_unmanaged"`
}

func (l *nodeList) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: l.about + listAdvice,
		Attributes: map[string]schema.Attribute{
			"namespace":         optionalString("Only " + l.plural + " of this namespace. Defaults to all namespaces."),
			"label_selector":    optionalString("What the host's labels must match, in kubectl's syntax: `rack=r1,tier in (a, b),!gpu`. Defaults to any."),
			"include_unmanaged": optionalBool(l.unmanaged + " Defaults to `true`."),
		},
	}
}

func (*nodeList) ValidateListResourceConfig(ctx context.Context, req list.ValidateConfigRequest, resp *list.ValidateConfigResponse) {
	if config, reader := readConfig[*nodeListModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		value(config).filter(reader)
	}
}

func (l *nodeList) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	results := l.results(ctx, req, &diags)
	if len(diags) > 0 {
		// First, since Terraform stops reading at its limit.
		results = slices.Insert(results, 0, list.ListResult{Diagnostics: diags})
	}
	stream.Results = slices.Values(results)
}

func (l *nodeList) results(ctx context.Context, req list.ListRequest, diags *diag.Diagnostics) []list.ListResult {
	config, reader := readConfig[*nodeListModel](ctx, req.Config, diags)
	filter, unmanaged := value(config).filter(reader), value(config).Unmanaged
	if !reader.ok() {
		return nil
	}
	ctx, cancel, ok := l.begin(ctx, "the list of "+l.plural, app.Limit{Total: app.QuickLimit().Total, FirstAnswer: app.ReadLimit().FirstAnswer}, diags)
	defer cancel()
	if !ok {
		return nil
	}
	nodes := l.withoutIDClashes(l.matching(ctx, filter, unmanaged == nil || *unmanaged, diags), diags)
	if req.Limit > 0 && int64(len(nodes)) > req.Limit {
		diags.AddWarning(fmt.Sprintf("Only %d of %d %s are listed", req.Limit, len(nodes), l.plural),
			fmt.Sprintf("Set limit = %d in the list block to have them all.", len(nodes)))
		nodes = nodes[:req.Limit]
	}

	var results []list.ListResult
	for _, node := range nodes {
		result := req.NewListResult(ctx)
		id, _, _ := l.find(l.backend, node)
		result.DisplayName = fmt.Sprintf("%s (node %s)", id, node.Label())
		if id.String() == node.Label() {
			result.DisplayName = id.String()
		}
		// Setting one attribute gives the others their typed nulls.
		state := tfsdk.State(*result.Resource)
		diags.Append(state.SetAttribute(ctx, path.Root("id"), id.String())...)
		diags.Append(state.SetAttribute(ctx, path.Root(l.identity.node), node.UUID)...)
		if l.identity.copy(ctx, state, result.Identity, diags); req.IncludeResource {
			l.describe(l.backend, ctx, node, &state, diags)
			result.Resource.Raw = state.Raw
		}
		if diags.HasError() {
			return nil
		}
		results = append(results, result)
	}
	return results
}

func (l *nodeList) matching(ctx context.Context, filter hostFilter, unmanaged bool, diags *diag.Diagnostics) []*node.Node {
	nodes, err := l.client.Nodes(ctx, 0)
	if err != nil {
		reportError(ctx, diags, "the "+l.plural, "be listed", err)
	}
	return slices.DeleteFunc(nodes, func(node *node.Node) bool {
		id, manager, found := l.find(l.backend, node)
		switch {
		case !found || filter.namespace != "" && id.Namespace != filter.namespace:
			return true
		case node.Unreadable != "":
			diags.AddWarning("Node "+node.Label()+" is left out of the "+l.plural, spec.Capitalise(node.Unreadable)+".")
			return true
		case filter.selector != nil && !filter.selector.Matches(labels.Set(node.HostRecord().Labels)):
			return true
		}
		return manager != l.manager && (manager != "" || !unmanaged)
	})
}

// withoutIDClashes leaves out nodes named by hand whose names come to the same id, as Rack_1 and rack-1 do.
func (l *nodeList) withoutIDClashes(nodes []*node.Node, diags *diag.Diagnostics) []*node.Node {
	count := map[spec.ID]int{}
	for _, node := range nodes {
		id, _, _ := l.find(l.backend, node)
		count[id]++
	}
	return slices.DeleteFunc(nodes, func(node *node.Node) bool {
		id, manager, _ := l.find(l.backend, node)
		if _, named := node.ID(); count[id] == 1 || named || manager != "" {
			return false
		}
		diags.AddWarning("Node "+node.Label()+" is left out of the "+l.plural, "It would have the id "+id.String()+", as would another. Rename it in Ironic.")
		return true
	})
}

func (b *backend) hostOn(node *node.Node) (spec.ID, string, bool) {
	return app.ImportedID(node, b.namespace), node.HostRecord().Manager, true
}

// claimOn leaves out a system that was deployed with no instance_uuid: its host imports as externally provisioned.
func (b *backend) claimOn(node *node.Node) (spec.ID, string, bool) {
	record := b.app.ImportedRecord(node)
	return record.ID, record.Manager, node.Consumer() != "" && (node.Claim != nil || node.State.Running())
}

func (b *backend) describeHost(ctx context.Context, node *node.Node, state *tfsdk.State, diags *diag.Diagnostics) {
	seen, err := b.app.ObserveHost(ctx, node.UUID)
	if err != nil {
		reportError(ctx, diags, "host "+node.Label(), "be listed", err)
		return
	}
	model, _ := readConfig[hostModel](ctx, *state, diags)
	model.describe(node, value(seen.Ports), b.settings)
	model.hostStatusModel = b.hostStatus(ctx, node, node)
	diags.Append(state.Set(ctx, model)...)
}

func (b *backend) describeClaim(ctx context.Context, node *node.Node, state *tfsdk.State, diags *diag.Diagnostics) {
	model, _ := readConfig[claimModel](ctx, *state, diags)
	model.describe(b.app.ImportedRecord(node))
	model.Host, model.ProvisioningState, model.PoweredOn = new(node.Label()), new(string(node.ProvisioningState())), app.PoweredOn(node)
	model.Hardware = newHardwareModel(node.HostRecord().Hardware)
	diags.Append(state.Set(ctx, model)...)
}
