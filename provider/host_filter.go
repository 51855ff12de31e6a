package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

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

func (m hostFilterModel) filter(reader *configReader) hostFilter {
	return hostFilter{
		namespace: parse(reader, path.Root("namespace"), m.Namespace, checked(spec.CheckNamespace)),
		selector: parse(reader, path.Root("label_selector"), m.LabelSelector, func(text string) (labels.Selector, error) {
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
