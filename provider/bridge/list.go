package bridge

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

// NodeList lists the hosts or the claims that this provider could import. It looks for one such object on each node.
type NodeList struct {
	ResourceBase
	Identity Identity
	Plural   string
	// About describes the list, and Unmanaged describes what include_unmanaged adds to it.
	About, Unmanaged string
	// Find returns the object on a node, or false if the node has none. The manager is empty for another tool's object.
	Find func(b *Backend, node *node.Node) (id spec.ID, manager string, found bool)
	// Describe fills in the resource as an import would.
	Describe func(ctx context.Context, b *Backend, node *node.Node, state *tfsdk.State, diags *diag.Diagnostics)
}

var _ list.ListResourceWithValidateConfig = (*NodeList)(nil)

const listAdvice = " `terraform query -generate-config-out=FILE` writes an import block for each, and a configuration that " +
	"touches no machine. Needs Terraform 1.14 or later, which stops at 100 results unless the block sets `limit`."

type nodeListModel struct {
	HostFilterModel
	Unmanaged *bool `tfsdk:"include_unmanaged"`
}

// ListResourceConfigSchema implements list.ListResource.
func (l *NodeList) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: l.About + listAdvice,
		Attributes: map[string]schema.Attribute{
			"namespace":         OptionalString("Only " + l.Plural + " of this namespace. Defaults to all namespaces."),
			"label_selector":    OptionalString("What the host's labels must match, in kubectl's syntax: `rack=r1,tier in (a, b),!gpu`. Defaults to any."),
			"include_unmanaged": OptionalBool(l.Unmanaged + " Defaults to `true`."),
		},
	}
}

// ValidateListResourceConfig implements list.ListResourceWithValidateConfig.
func (*NodeList) ValidateListResourceConfig(ctx context.Context, req list.ValidateConfigRequest, resp *list.ValidateConfigResponse) {
	if config, reader := ReadConfig[*nodeListModel](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		Value(config).Filter(reader)
	}
}

// List implements list.ListResource.
func (l *NodeList) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	results := l.results(ctx, req, &diags)
	if len(diags) > 0 {
		// The diagnostics go first, because Terraform stops reading results at its limit.
		results = slices.Insert(results, 0, list.ListResult{Diagnostics: diags})
	}
	stream.Results = slices.Values(results)
}

func (l *NodeList) results(ctx context.Context, req list.ListRequest, diags *diag.Diagnostics) []list.ListResult {
	config, reader := ReadConfig[*nodeListModel](ctx, req.Config, diags)
	filter, unmanaged := Value(config).Filter(reader), Value(config).Unmanaged
	if !reader.OK() {
		return nil
	}
	ctx, cancel, ok := l.Begin(ctx, "the list of "+l.Plural, app.Limit{Total: app.QuickLimit().Total, FirstAnswer: app.ReadLimit().FirstAnswer}, diags)
	defer cancel()
	if !ok {
		return nil
	}
	nodes := l.withoutIDClashes(l.matching(ctx, filter, unmanaged == nil || *unmanaged, diags), diags)
	if req.Limit > 0 && int64(len(nodes)) > req.Limit {
		diags.AddWarning(fmt.Sprintf("Only %d of %d %s are listed", req.Limit, len(nodes), l.Plural),
			fmt.Sprintf("Set limit = %d in the list block to have them all.", len(nodes)))
		nodes = nodes[:req.Limit]
	}

	var results []list.ListResult
	for _, node := range nodes {
		result := req.NewListResult(ctx)
		id, _, _ := l.Find(l.Backend, node)
		result.DisplayName = fmt.Sprintf("%s (node %s)", id, node.Label())
		if id.String() == node.Label() {
			result.DisplayName = id.String()
		}
		// Setting one attribute gives the others their typed nulls.
		state := tfsdk.State(*result.Resource)
		diags.Append(state.SetAttribute(ctx, path.Root("id"), id.String())...)
		diags.Append(state.SetAttribute(ctx, path.Root(l.Identity.Node), node.UUID)...)
		if l.Identity.fillFromState(ctx, state, result.Identity, diags); req.IncludeResource {
			l.Describe(ctx, l.Backend, node, &state, diags)
			result.Resource.Raw = state.Raw
		}
		if diags.HasError() {
			return nil
		}
		results = append(results, result)
	}
	return results
}

func (l *NodeList) matching(ctx context.Context, filter HostFilter, unmanaged bool, diags *diag.Diagnostics) []*node.Node {
	nodes, err := l.Client.Nodes(ctx, 0)
	if err != nil {
		ReportError(ctx, diags, "the "+l.Plural, "be listed", err)
	}
	return slices.DeleteFunc(nodes, func(node *node.Node) bool {
		id, manager, found := l.Find(l.Backend, node)
		switch {
		case !found || filter.Namespace != "" && id.Namespace != filter.Namespace:
			return true
		case node.Unreadable != "":
			diags.AddWarning("Node "+node.Label()+" is left out of the "+l.Plural, spec.Capitalise(node.Unreadable)+".")
			return true
		case filter.Selector != nil && !filter.Selector.Matches(labels.Set(node.HostRecord().Labels)):
			return true
		}
		return manager != l.Manager && (manager != "" || !unmanaged)
	})
}

// withoutIDClashes leaves out the nodes that would get the same id as another. That can happen to nodes that were named
// by hand: Rack_1 and rack-1 both become rack-1.
func (l *NodeList) withoutIDClashes(nodes []*node.Node, diags *diag.Diagnostics) []*node.Node {
	count := map[spec.ID]int{}
	for _, node := range nodes {
		id, _, _ := l.Find(l.Backend, node)
		count[id]++
	}
	return slices.DeleteFunc(nodes, func(node *node.Node) bool {
		id, manager, _ := l.Find(l.Backend, node)
		if _, named := node.ID(); count[id] == 1 || named || manager != "" {
			return false
		}
		diags.AddWarning("Node "+node.Label()+" is left out of the "+l.Plural, "It would have the id "+id.String()+", as would another. Rename it in Ironic.")
		return true
	})
}
