package labelsync

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// previewLimit is the time limit of a preview. It allows no wait for a first answer, because the same apply may be
// about to create the cluster.
var previewLimit = app.Limit{Total: 30 * time.Second}

// nodeRolePrefix gets a warning, because kubeadm marks the control plane under it. It is not refused, because people
// give Nodes roles of their own under it too.
const nodeRolePrefix = "node-role.kubernetes.io"

// ModifyPlan always plans drift as empty. The plan then depends on the configuration alone, and so is the same when
// Terraform makes it again at apply, whatever has happened to hosts and Nodes since.
func (r *adapter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		if state, _ := bridge.ReadConfig[Model](ctx, req.State, diags); state.withdraws() {
			diags.AddWarning("Labels under "+bridge.Value(state.ID)+" will be removed from the Nodes", "remove_on_destroy is set. The hosts keep theirs.")
		}
		return
	}
	config, reader := bridge.ReadConfig[Model](ctx, req.Config, diags)
	sync := config.spec(reader)
	if !reader.OK() {
		return
	}
	plan := bridge.NewPlanEditor(req, resp)
	if plan.Unknown("id"); !reader.Unknown("prefixes") {
		plan.Set("id", new(idOf(sync)))
	}
	plan.Finish()
	diags.Append(resp.Plan.SetAttribute(ctx, path.Root("drift"), labelDrift{})...)

	if plan.Changes("prefixes") && slices.Contains(sync.Prefixes, nodeRolePrefix) {
		diags.AddWarning("Label sync will own every Node role",
			"A Node loses each label under "+nodeRolePrefix+" that its host lacks, "+nodeRolePrefix+"/control-plane included.")
	}
	scope := []string{"prefixes", "namespace", "label_selector", "paused"}
	if plan.Changes(scope...) && !reader.Unknown(scope...) && !bridge.Value(config.Paused) {
		r.preview(ctx, sync, diags)
	}
}

// preview warns of the labels that a new or changed sync will correct. No refresh has compared them yet, so drift does
// not show them.
func (r *adapter) preview(ctx context.Context, sync labelsync.Spec, diags *diag.Diagnostics) {
	if r.Kubernetes == nil || r.Version(ctx, diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, previewLimit.Total)
	defer cancel()
	var problems diag.Diagnostics
	comparison, cluster := compareLabels(ctx, r.Backend, sync, previewLimit, &problems)
	for _, problem := range problems {
		diags.AddWarning(problem.Summary(), problem.Detail()+"\n\nSo this plan cannot show which labels will change. That is "+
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
		diags.AddWarning(spec.Capitalise(objectOf(sync))+" changes "+countOfNodes(len(differing)),
			"As things stand, it corrects these in the cluster at "+cluster.Address+":\n\n"+listed(lines))
	}
}
