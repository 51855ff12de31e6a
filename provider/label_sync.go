package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
)

const (
	maxPrefixes = 100
	// maxListedLines keeps a message about a large cluster readable.
	maxListedLines = 25
)

// labelSyncModel is what the two data sources and the resource of label sync share.
type labelSyncModel struct {
	hostFilterModel
	Prefixes stringList `tfsdk:"prefixes"`
}

func labelSyncAttributes(onChange string) attributes {
	all := hostFilterAttributes()
	all["prefixes"] = schema.ListAttribute{
		Required: true, ElementType: types.StringType,
		MarkdownDescription: "One to 100 label prefixes. Each is the whole text before the slash: `example.com` covers " +
			"`example.com/rack`, but not `sub.example.com/rack`. Those that hold Kubernetes' own labels are refused." + onChange,
	}
	return all
}

func (m labelSyncModel) sync(reader *configReader) labelsync.Spec {
	at, filter := path.Root("prefixes"), m.filter(reader)
	sync := labelsync.Spec{Namespace: filter.namespace, Selector: filter.selector}
	switch {
	case len(m.Prefixes) > maxPrefixes:
		reader.reject(at, fmt.Sprintf("there are %d prefixes, and the limit is %d", len(m.Prefixes), maxPrefixes))
		return sync
	case reader.unknown("prefixes"):
	case len(m.Prefixes) == 0:
		reader.reject(at, `give at least one prefix, such as "example.com"`)
	case slices.Contains(m.Prefixes, nil):
		reader.reject(at, "a prefix cannot be null")
	}
	for i, text := range m.Prefixes {
		if prefix := parse(reader, at.AtListIndex(i), text, checked(labelsync.CheckPrefix)); prefix != "" && !slices.Contains(sync.Prefixes, prefix) {
			sync.Prefixes = append(sync.Prefixes, prefix)
		}
	}
	return sync
}

func labelSyncID(sync labelsync.Spec) string { return strings.Join(sync.Prefixes, ",") }

func labelSyncObject(sync labelsync.Spec) string { return "label sync of " + labelSyncID(sync) }

// compareLabels lists both sides afresh. After an error it compares nothing, and returns a nil cluster.
func (b *backend) compareLabels(ctx context.Context, sync labelsync.Spec, limit app.Limit, diags *diag.Diagnostics) (labelsync.Comparison, *kube.Cluster) {
	object := labelSyncObject(sync)
	if b.kubernetes == nil {
		diags.AddError("The connection to Kubernetes is not known yet",
			"The Nodes must be read during the plan, but the provider's kubernetes attribute is known only after apply. Make "+
				"the data source depend on the resource that creates the cluster, or apply that one first with -target.")
		return labelsync.Comparison{}, nil
	}
	cluster, err := kube.Open(*b.kubernetes)
	if err != nil {
		reportError(ctx, diags, object, "connect to Kubernetes", err)
		return labelsync.Comparison{}, nil
	}
	nodes, err := cluster.Nodes(ctx, limit.FirstAnswer)
	if err != nil {
		reportError(ctx, diags, object, "list the Nodes at "+cluster.Address, err)
		return labelsync.Comparison{}, nil
	}
	// The hosts come second, so that a wait for the cluster does not age their labels.
	hosts, err := b.client.Nodes(ctx, 0)
	if err != nil {
		reportError(ctx, diags, object, "list the hosts", err)
		return labelsync.Comparison{}, nil
	}
	return sync.Compare(hosts, nodes), cluster
}

func countOfNodes(count int) string {
	if count == 1 {
		return "1 Node"
	}
	return fmt.Sprintf("%d Nodes", count)
}

// listed indents its lines, which keeps Terraform from wrapping them.
func listed(lines []string) string {
	if more := len(lines) - maxListedLines; more > 0 {
		lines = append(slices.Clone(lines[:maxListedLines]), fmt.Sprintf("and %d more", more))
	}
	return "  " + strings.Join(lines, "\n  ")
}
