package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
)

// previewLimit does not wait for a first answer, since the same apply may be about to create the cluster.
var previewLimit = app.Limit{Total: 30 * time.Second}

// nodeRolePrefix is allowed, as people give their own roles, but kubeadm marks the control plane there too.
const nodeRolePrefix = "node-role.kubernetes.io"

type nodeLabelsResource struct{ resourceBase }

var (
	_ resource.ResourceWithValidateConfig = (*nodeLabelsResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*nodeLabelsResource)(nil)
	_ resource.ResourceWithImportState    = (*nodeLabelsResource)(nil)
)

func newNodeLabelsResource() resource.Resource {
	return &nodeLabelsResource{resourceBase{&backend{}, "node_labels"}}
}

// labelDrift has the differences in words, by Node.
type labelDrift map[string][]string

type nodeLabelsModel struct {
	labelSyncModel
	ID              *string        `tfsdk:"id"`
	Triggers        stringMap      `tfsdk:"triggers"`
	Paused          *bool          `tfsdk:"paused"`
	RemoveOnDestroy *bool          `tfsdk:"remove_on_destroy"`
	Drift           labelDrift     `tfsdk:"drift"`
	Timeouts        timeouts.Value `tfsdk:"timeouts"`
}

func (*nodeLabelsResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	all := labelSyncAttributes(" The labels of a prefix that is taken off the list stay on the Nodes.")
	all["id"] = computedString("The prefixes, joined by commas.")
	all["triggers"] = optionalMap("Any change runs the sync. Put the hosts' labels here, so that a change to them reaches the " +
		"Nodes in the same apply, and not in the next.")
	all["paused"] = boolWithDefault(false, "Stops the sync: nothing is read from the cluster or written to it, even by a destroy.")
	all["remove_on_destroy"] = boolWithDefault(false, "Makes a destroy remove the labels under the prefixes from the Nodes "+
		"that are not skipped. Apply it before the destroy.")
	all["drift"] = schema.MapAttribute{
		Computed: true, ElementType: types.ListType{ElemType: types.StringType},
		MarkdownDescription: "What the last refresh found wrong, by Node. A plan shows these entries going away, and it is empty after an apply.",
	}
	all["timeouts"] = timeoutsAttribute(ctx, app.QuickLimit())
	resp.Schema = schema.Schema{
		Version: stateVersion, Attributes: all,
		MarkdownDescription: "Gives each Kubernetes Node its host's labels under some prefixes, and removes the Node's other " +
			"labels under them. It writes nothing to Ironic, and no change to it reboots or erases a host.",
	}
}

func (r *nodeLabelsResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := readConfig[nodeLabelsModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.sync(reader)
	}
}

// ModifyPlan always plans an empty drift. That follows from the configuration alone, so the plan is the same when
// Terraform makes it again at apply, whatever has happened to hosts and Nodes since.
func (r *nodeLabelsResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		if state, _ := readConfig[nodeLabelsModel](ctx, req.State, diags); state.withdraws() {
			diags.AddWarning("Labels under "+value(state.ID)+" will be removed from the Nodes", "remove_on_destroy is set. The hosts keep theirs.")
		}
		return
	}
	config, reader := readConfig[nodeLabelsModel](ctx, req.Config, diags)
	sync := config.sync(reader)
	if !reader.ok() {
		return
	}
	plan := newPlanEditor(req, resp)
	if plan.unknown("id"); !reader.unknown("prefixes") {
		plan.set("id", new(labelSyncID(sync)))
	}
	plan.finish()
	diags.Append(resp.Plan.SetAttribute(ctx, path.Root("drift"), labelDrift{})...)

	if plan.changes("prefixes") && slices.Contains(sync.Prefixes, nodeRolePrefix) {
		diags.AddWarning("Label sync will own every Node role",
			"A Node loses each label under "+nodeRolePrefix+" that its host lacks, "+nodeRolePrefix+"/control-plane included.")
	}
	scope := []string{"prefixes", "namespace", "label_selector", "paused"}
	if plan.changes(scope...) && !reader.unknown(scope...) && !value(config.Paused) {
		r.preview(ctx, sync, diags)
	}
}

// preview tells what a new or changed sync will do, which no refresh has looked at yet.
func (r *nodeLabelsResource) preview(ctx context.Context, sync labelsync.Spec, diags *diag.Diagnostics) {
	if r.kubernetes == nil || r.version(ctx, diags) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, previewLimit.Total)
	defer cancel()
	var problems diag.Diagnostics
	comparison, cluster := r.compareLabels(ctx, sync, previewLimit, &problems)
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
		diags.AddWarning(spec.Capitalise(labelSyncObject(sync))+" changes "+countOfNodes(len(differing)),
			"As things stand, it corrects these in the cluster at "+cluster.Address+":\n\n"+listed(lines))
	}
}

// Create saves no state after a failure. Terraform would taint it, and the next apply would begin with a destroy that
// may take the labels off every Node.
func (r *nodeLabelsResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, req.Plan, "create", &resp.State, &resp.Diagnostics)
}

func (r *nodeLabelsResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, req.Plan, "update", &resp.State, &resp.Diagnostics)
}

func (r *nodeLabelsResource) apply(ctx context.Context, plan tfsdk.Plan, operation string, state *tfsdk.State, diags *diag.Diagnostics) {
	model, reader := readConfig[nodeLabelsModel](ctx, plan, diags)
	sync := model.sync(reader)
	if reader.ok() && !value(model.Paused) {
		r.patchNodes(ctx, sync, app.QuickLimit().Unless(timeoutOf(model.Timeouts, operation)), diags)
	}
	if reader.ok() {
		model.ID, model.Drift = new(labelSyncID(sync)), labelDrift{}
		diags.Append(state.Set(context.WithoutCancel(ctx), model)...)
	}
}

// patchNodes compares again, since the plan may be old and this apply may have changed the hosts.
func (r *nodeLabelsResource) patchNodes(ctx context.Context, sync labelsync.Spec, limit app.Limit, diags *diag.Diagnostics) {
	object := labelSyncObject(sync)
	ctx, cancel, ok := r.begin(ctx, object, limit, diags)
	defer cancel()
	if !ok {
		return
	}
	comparison, cluster := r.compareLabels(ctx, sync, limit, diags)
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
		// No later apply comes back for the labels that a destroy leaves on a paused host's Node.
		if skip.Reason.NeedsAttention() || sync.Withdraw && skip.Reason == labelsync.SkipPaused {
			lines = append(lines, skip.Node+": "+skip.Message)
		}
	}
	if len(lines) > 0 {
		diags.AddWarning(spec.Capitalise(labelSyncObject(sync))+" skips "+countOfNodes(len(lines)), "These keep the labels that they have:\n\n"+listed(lines))
	}
}

func (r *nodeLabelsResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[nodeLabelsModel](ctx, req.State, diags)
	if !reader.ok() || value(model.Paused) || r.client == nil || r.kubernetes == nil {
		return
	}
	sync, limit := model.sync(stateReader()), app.ReadLimit().Unless(timeoutOf(model.Timeouts, "read"))
	ctx, cancel, ok := r.begin(ctx, labelSyncObject(sync), limit, diags)
	defer cancel()
	if !ok {
		return
	}
	comparison, cluster := r.compareLabels(ctx, sync, limit, diags)
	if cluster == nil {
		return
	}
	warnOfSkippedNodes(diags, sync, comparison)
	model.Drift = labelDrift{}
	for _, change := range comparison.Differing() {
		model.Drift[change.Node.Name] = change.Drift()
	}
	diags.Append(resp.State.Set(ctx, model)...)
}

func (m nodeLabelsModel) withdraws() bool { return value(m.RemoveOnDestroy) && !value(m.Paused) }

func (r *nodeLabelsResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if state, reader := readConfig[nodeLabelsModel](ctx, req.State, &resp.Diagnostics); reader.ok() && state.withdraws() {
		sync := state.sync(stateReader())
		sync.Withdraw = true
		r.patchNodes(ctx, sync, app.QuickLimit().Unless(timeoutOf(state.Timeouts, "delete")), &resp.Diagnostics)
	}
}

func (r *nodeLabelsResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	var model labelSyncModel
	for prefix := range strings.SplitSeq(req.ID, ",") {
		model.Prefixes = append(model.Prefixes, new(strings.TrimSpace(prefix)))
	}
	reader := stateReader()
	sync := model.sync(reader)
	if !reader.ok() {
		diags.AddError("Invalid id of a label sync", "Expected its prefixes, joined by commas. "+reader.diags.Errors()[0].Detail())
		return
	}
	diags.Append(resp.State.SetAttribute(ctx, path.Root("id"), labelSyncID(sync))...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("prefixes"), sync.Prefixes)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("paused"), false)...)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("remove_on_destroy"), false)...)
}
