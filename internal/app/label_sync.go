package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// LabelSync is the configuration or the state of a label sync.
type LabelSync struct {
	Spec                    labelsync.Spec
	Paused, RemoveOnDestroy bool
	// Drift has the differences that the last refresh found, in words, by Node. An apply leaves it empty.
	Drift map[string][]string
}

// LabelSyncID is the prefixes, joined by commas.
func LabelSyncID(sync labelsync.Spec) string { return strings.Join(sync.Prefixes, ",") }

func (s LabelSync) withdraws() bool { return s.RemoveOnDestroy && !s.Paused }

// RefreshLabelSync finds the drift. It reads nothing while the sync is paused or a connection is unknown.
func (a *App) RefreshLabelSync(ctx context.Context, prior LabelSync, timeout time.Duration) (r Refreshed[LabelSync]) {
	r.State = prior
	if prior.Paused || a.client == nil || a.config.OpenCluster == nil {
		return r
	}
	comparison := a.CompareLabels(ctx, prior.Spec, timeout, &r.Report)
	if r.Failed() {
		return r
	}
	r.warnOfSkippedNodes(prior.Spec, comparison)
	r.State.Drift = map[string][]string{}
	for _, change := range comparison.Differing() {
		r.State.Drift[change.Node.Name] = change.Drift()
	}
	return r
}

// CompareLabels says how the Nodes' labels differ from their hosts'. The result is empty if it adds an error to the report.
func (a *App) CompareLabels(ctx context.Context, sync labelsync.Spec, timeout time.Duration, report *Report) (comparison labelsync.Comparison) {
	limit := ReadLimit().Unless(timeout)
	ctx, cancel, ok := a.Begin(ctx, labelSyncObject(sync), limit, report)
	defer cancel()
	if ok {
		comparison, _ = a.listAndCompare(ctx, sync, limit, report)
	}
	return comparison
}

// listAndCompare lists the Nodes and the hosts, with no cache, and compares their labels. After an error it returns a
// nil cluster.
func (a *App) listAndCompare(ctx context.Context, sync labelsync.Spec, limit Limit, report *Report) (labelsync.Comparison, Cluster) {
	object := labelSyncObject(sync)
	if a.config.OpenCluster == nil {
		report.refuse("The connection to Kubernetes is not known yet",
			"The Nodes must be read during the plan, but the provider's kubernetes attribute is known only after apply. Make "+
				"the data source depend on the resource that creates the cluster, or apply that one first with -target.")
		return labelsync.Comparison{}, nil
	}
	cluster, err := a.config.OpenCluster()
	if err != nil {
		report.Explain(ctx, object, "connect to Kubernetes", err)
		return labelsync.Comparison{}, nil
	}
	nodes, err := cluster.Nodes(ctx, limit.FirstAnswer)
	if err != nil {
		report.Explain(ctx, object, "list the Nodes at "+cluster.Address(), err)
		return labelsync.Comparison{}, nil
	}
	// List the hosts after the Nodes, so that their labels are fresh even after a long wait for the cluster.
	hosts, err := a.client.Nodes(ctx, 0)
	if err != nil {
		report.Explain(ctx, object, "list the hosts", err)
		return labelsync.Comparison{}, nil
	}
	return sync.Compare(hosts, nodes), cluster
}

// LabelSyncDiff is how a label sync's configuration differs from state. All of a new one differs.
type LabelSyncDiff struct {
	// Prefixes says that the prefixes differ.
	Prefixes bool
	// Scope says that the prefixes, the namespace, the selector or the pause differ, and Unknown that one of them is known
	// only during apply.
	Scope, Unknown bool
}

// previewLimit is the time limit of a preview. It allows no wait for a first answer, because the same apply may be
// about to create the cluster.
var previewLimit = Limit{Total: 30 * time.Second}

// nodeRolePrefix gets a warning, because kubeadm marks the control plane under it. It is not refused, because people
// give Nodes roles of their own under it too.
const nodeRolePrefix = "node-role.kubernetes.io"

// PlanLabelSync only warns. There is something to apply if the configuration has changed or state has drift.
func (a *App) PlanLabelSync(ctx context.Context, config LabelSync, diff LabelSyncDiff) (report Report) {
	if diff.Prefixes && slices.Contains(config.Spec.Prefixes, nodeRolePrefix) {
		report.warn("Label sync will own every Node role",
			"A Node loses each label under "+nodeRolePrefix+" that its host lacks, "+nodeRolePrefix+"/control-plane included.")
	}
	if diff.Scope && !diff.Unknown && !config.Paused {
		a.previewLabels(ctx, config.Spec, &report)
	}
	return report
}

// previewLabels warns of the labels that a new or changed sync will correct. No refresh has compared them yet, so drift
// does not show them.
func (a *App) previewLabels(ctx context.Context, sync labelsync.Spec, report *Report) {
	if a.config.OpenCluster == nil || a.Version(ctx, report) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, previewLimit.Total)
	defer cancel()
	var problems Report
	comparison, cluster := a.listAndCompare(ctx, sync, previewLimit, &problems)
	for _, problem := range problems.Errors {
		report.warn(problem.Summary, problem.Detail+"\n\nSo this plan cannot show which labels will change. That is "+
			"expected if the same apply creates the cluster.")
	}
	differing := comparison.Differing()
	var lines []string
	for _, change := range differing {
		for _, drift := range change.Drift() {
			lines = append(lines, change.Node.Name+": "+drift)
		}
	}
	if len(lines) > 0 {
		report.warn(spec.Capitalise(labelSyncObject(sync))+" changes "+countOfNodes(len(differing)),
			"As things stand, it corrects these in the cluster at "+cluster.Address()+":\n\n"+listed(lines))
	}
}

// ApplyLabelSync creates or updates a label sync. It saves nothing after a failure. Terraform would taint a saved create,
// and the next apply would begin with a destroy that may take the labels off every Node.
func (a *App) ApplyLabelSync(ctx context.Context, config LabelSync, timeout time.Duration) (r Applied[LabelSync]) {
	if !config.Paused {
		r.Report = a.patchNodes(ctx, config.Spec, timeout)
	}
	if !r.Failed() {
		config.Drift = map[string][]string{}
		r.Save, r.State = SaveKept, config
	}
	return r
}

// PlanDestroy warns if the destroy removes labels.
func (s LabelSync) PlanDestroy() (report Report) {
	if s.withdraws() {
		report.warn("Labels under "+LabelSyncID(s.Spec)+" will be removed from the Nodes", "remove_on_destroy is set. The hosts keep theirs.")
	}
	return report
}

// DestroyLabelSync removes the labels from the Nodes if state asks for that, and else contacts nothing.
func (a *App) DestroyLabelSync(ctx context.Context, prior LabelSync, timeout time.Duration) Report {
	if !prior.withdraws() {
		return Report{}
	}
	prior.Spec.Withdraw = true
	return a.patchNodes(ctx, prior.Spec, timeout)
}

// patchNodes compares the labels, and patches the Nodes that differ. It does not use the plan's comparison, because the
// plan may be old and this apply may have changed the hosts.
func (a *App) patchNodes(ctx context.Context, sync labelsync.Spec, timeout time.Duration) (report Report) {
	object, limit := labelSyncObject(sync), QuickLimit().Unless(timeout)
	ctx, cancel, ok := a.Begin(ctx, object, limit, &report)
	defer cancel()
	if !ok {
		return report
	}
	comparison, cluster := a.listAndCompare(ctx, sync, limit, &report)
	if cluster == nil {
		return report
	}
	report.warnOfSkippedNodes(sync, comparison)
	changes := comparison.Differing()
	if a.config.Log != nil {
		a.config.Log(ctx, object, "patch "+countOfNodes(len(changes)))
	}
	report.failPatches(ctx, object, changes, cluster.Patch(ctx, changes))
	return report
}
