package labelsync

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// compareLabels lists the Nodes and the hosts, with no cache, and compares their labels. After an error it returns a
// nil cluster.
func compareLabels(ctx context.Context, b *bridge.Backend, sync labelsync.Spec, limit app.Limit, diags *diag.Diagnostics) (labelsync.Comparison, *kube.Cluster) {
	object := objectOf(sync)
	if b.Kubernetes == nil {
		diags.AddError("The connection to Kubernetes is not known yet",
			"The Nodes must be read during the plan, but the provider's kubernetes attribute is known only after apply. Make "+
				"the data source depend on the resource that creates the cluster, or apply that one first with -target.")
		return labelsync.Comparison{}, nil
	}
	cluster, err := kube.Open(*b.Kubernetes)
	if err != nil {
		bridge.ReportError(ctx, diags, object, "connect to Kubernetes", err)
		return labelsync.Comparison{}, nil
	}
	nodes, err := cluster.Nodes(ctx, limit.FirstAnswer)
	if err != nil {
		bridge.ReportError(ctx, diags, object, "list the Nodes at "+cluster.Address, err)
		return labelsync.Comparison{}, nil
	}
	// List the hosts after the Nodes, so that their labels are fresh even after a long wait for the cluster.
	hosts, err := b.Client.Nodes(ctx, 0)
	if err != nil {
		bridge.ReportError(ctx, diags, object, "list the hosts", err)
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

// listed puts each line on a line of its own, up to maxListedLines. The lines are indented, which keeps Terraform from
// wrapping them.
func listed(lines []string) string {
	if more := len(lines) - maxListedLines; more > 0 {
		lines = append(slices.Clone(lines[:maxListedLines]), fmt.Sprintf("and %d more", more))
	}
	return "  " + strings.Join(lines, "\n  ")
}

// patchNodes compares the labels, and patches the Nodes that differ. It does not use the plan's comparison, because the
// plan may be old and this apply may have changed the hosts.
func (r *adapter) patchNodes(ctx context.Context, sync labelsync.Spec, limit app.Limit, diags *diag.Diagnostics) {
	object := objectOf(sync)
	ctx, cancel, ok := r.Begin(ctx, object, limit, diags)
	defer cancel()
	if !ok {
		return
	}
	comparison, cluster := compareLabels(ctx, r.Backend, sync, limit, diags)
	if cluster == nil {
		return
	}
	warnOfSkippedNodes(diags, sync, comparison)
	changes := comparison.Differing()
	tflog.Info(ctx, object+": patch "+countOfNodes(len(changes)))
	if failed := cluster.Patch(ctx, changes); len(failed) > 0 {
		reportFailedPatches(ctx, diags, object, failed, len(changes))
	}
}

func reportFailedPatches(ctx context.Context, diags *diag.Diagnostics, object string, failed []kube.FailedPatch, tried int) {
	var lines, advice []string
	for _, patch := range failed {
		lines = append(lines, fmt.Sprintf("%s (host %s): %s", patch.Node, patch.Host, patch.Cause))
		if !slices.Contains(advice, patch.Cause.Advice()) {
			advice = append(advice, patch.Cause.Advice())
		}
	}
	failure := core.Explain(ctx, "patch "+countOfNodes(len(failed)), failed[0].Cause)
	failure.Object = object
	diags.AddError(failure.Summary(), fmt.Sprintf("%d of %d patches went through. These did not:\n\n%s\n\n%s",
		tried-len(failed), tried, listed(lines), strings.Join(advice, " ")))
}

func warnOfSkippedNodes(diags *diag.Diagnostics, sync labelsync.Spec, comparison labelsync.Comparison) {
	var lines []string
	for _, skip := range comparison.Skipped {
		// A destroy also warns of a paused host's Node, because no later apply will remove that Node's labels.
		if skip.Reason.NeedsAttention() || sync.Withdraw && skip.Reason == labelsync.SkipPaused {
			lines = append(lines, skip.Node+": "+skip.Message)
		}
	}
	if len(lines) > 0 {
		diags.AddWarning(spec.Capitalise(objectOf(sync))+" skips "+countOfNodes(len(lines)), "These keep the labels that they have:\n\n"+listed(lines))
	}
	warnOfMissedHosts(diags, sync, comparison)
}

// warnOfMissedHosts names each host that runs a claim's system and has no Node, and the Nodes that could be theirs.
func warnOfMissedHosts(diags *diag.Diagnostics, sync labelsync.Spec, comparison labelsync.Comparison) {
	var missed, unmatched []string
	for _, skip := range comparison.Skipped {
		if skip.Missed {
			missed = append(missed, skip.Message)
		} else if skip.Reason == labelsync.SkipNoHost {
			unmatched = append(unmatched, skip.Node)
		}
	}
	if len(missed) == 0 || sync.Withdraw {
		return
	}
	detail := listed(missed)
	if len(unmatched) > 0 {
		detail += "\n\nThese Nodes match no host:\n\n" + listed(unmatched)
	}
	diags.AddWarning(spec.Capitalise(objectOf(sync))+" finds no Node for a running host", detail+"\n\nIf a Node has yet to join, "+
		"apply again later. If it has joined, give it the label metal3.io/uuid with its host's uuid. If a host is not in this "+
		"cluster, leave it out with namespace or label_selector.")
}
