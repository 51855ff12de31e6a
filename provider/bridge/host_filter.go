package bridge

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// HostFilterModel narrows a listing of hosts.
type HostFilterModel struct {
	Namespace     *string `tfsdk:"namespace"`
	LabelSelector *string `tfsdk:"label_selector"`
}

// HostFilterAttributes describes the attributes of HostFilterModel.
func HostFilterAttributes() Attributes {
	return Attributes{
		"namespace":      OptionalString("Only hosts of this namespace. Defaults to all namespaces."),
		"label_selector": OptionalString("Only hosts whose labels match, in kubectl's syntax: `rack=r1,tier in (a, b),!gpu`."),
	}
}

// HostFilter selects hosts by namespace and labels. The zero value selects all.
type HostFilter struct {
	Namespace string
	Selector  labels.Selector
}

// Filter reads the filter, and reports bad input.
func (m HostFilterModel) Filter(reader *Reader) HostFilter {
	return HostFilter{
		Namespace: Parse(reader, path.Root("namespace"), m.Namespace, Checked(spec.CheckNamespace)),
		Selector: Parse(reader, path.Root("label_selector"), m.LabelSelector, func(text string) (labels.Selector, error) {
			selector, err := labels.Parse(text)
			if err != nil {
				return nil, fmt.Errorf("this is not a label selector: %w", err)
			}
			return selector, nil
		}),
	}
}

// ListHosts returns the hosts that match the filter, without the nodes that other tools manage. It uses no cached
// listing, because a data source that is read during an apply must see that apply's work.
func (b *Backend) ListHosts(ctx context.Context, filter HostFilter, diags *diag.Diagnostics) []*node.Node {
	nodes, err := b.Client.Nodes(ctx, 0)
	if err != nil {
		ReportError(ctx, diags, "the hosts", "be listed", err)
	}
	var hosts []*node.Node
	for _, node := range nodes {
		id, named := node.ID()
		switch {
		case !named || node.Host == nil && node.Unreadable == "":
		case filter.Namespace != "" && id.Namespace != filter.Namespace:
		case filter.Selector == nil || filter.Selector.Matches(labels.Set(node.HostRecord().Labels)):
			hosts = append(hosts, node)
		}
	}
	return b.Client.WithLastErrors(ctx, hosts)
}
