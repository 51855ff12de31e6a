package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// entryModel is the model of an object that belongs to no node.
type entryModel[M any] interface {
	// entry is what the configuration asks for. Its ID is empty while unknown.
	entry(reader *configReader, s settings) registry.Entry
	// refreshed is the model with the entry's id, and with its content where that differs.
	refreshed(found registry.Entry) M
}

// entryStatusModel is what every entry reports.
type entryStatusModel struct {
	Exists *bool `tfsdk:"exists"`
}

func existsAttribute() schema.BoolAttribute {
	return computedBool("Whether Ironic has it. If not, it stays in state, and the next apply creates it again.")
}

// entryKey is where private state has an entry's memory.
const entryKey = "entry"

// entryResource is the resource of a policy, namespace or manager. A new id replaces the entry, which
// touches no host.
type entryResource[M entryModel[M]] struct {
	resourceBase
	kind   registry.Kind
	schema schema.Schema
}

func (r *entryResource[M]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
	resp.Schema.Version = stateVersion
}

func (r *entryResource[M]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := readConfig[M](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		config.entry(reader, r.settings)
	}
}

// saved is the entry that this state and private state describe. It is empty for a new one.
func (r *entryResource[M]) saved(ctx context.Context, state tfsdk.State, private privateStore, diags *diag.Diagnostics) (prior app.Entry) {
	if state.Raw.IsNull() {
		return prior
	}
	var exists *bool
	diags.Append(state.GetAttribute(ctx, path.Root("exists"), &exists)...)
	prior.Kind, prior.ID, prior.Missing = r.kind, value(textAt(ctx, state, "id", diags)), exists != nil && !*exists
	encoded, problems := private.GetKey(ctx, entryKey)
	diags.Append(problems...)
	_ = json.Unmarshal(encoded, &prior.Memory) // absent until the first refresh
	return prior
}

func (r *entryResource[M]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	prior := r.saved(ctx, req.State, req.Private, &resp.Diagnostics)
	if req.Plan.Raw.IsNull() {
		r.app.ExpectEntryRemoval(r.kind, prior.ID)
		return
	}
	config, reader := readConfig[M](ctx, req.Config, &resp.Diagnostics)
	entry := config.entry(reader, r.settings)
	plan := newPlanEditor(req, resp)
	defer plan.finish()
	if entry.Policy != nil {
		plan.setID(entry.Policy.ID)
	} else if plan.unknown("id"); entry.ID != "" {
		plan.set("id", &entry.ID)
	}
	if plan.keep("exists"); prior.Missing || plan.changes() {
		plan.planned["exists"] = tftypes.NewValue(tftypes.Bool, true)
		r.supplyChanges.Store(true)
		if r.app.ExpectEntry(entry); r.kind != registry.Manager && !req.Config.Raw.IsFullyKnown() {
			r.app.ExpectUnknown()
		}
	}
	if r.app.PlanEntry(r.kind, entry.ID, prior) {
		r.app.ExpectEntryRemoval(r.kind, prior.ID)
		resp.RequiresReplace.Append(path.Root("id"))
	}
}

func (r *entryResource[M]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.write(ctx, req.Config, &resp.State, &resp.Diagnostics, r.app.CreateEntry)
}

func (r *entryResource[M]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	prior := r.saved(ctx, req.State, req.Private, &resp.Diagnostics)
	r.write(ctx, req.Config, &resp.State, &resp.Diagnostics, func(ctx context.Context, entry registry.Entry) app.Report {
		return r.app.UpdateEntry(ctx, entry, prior)
	})
}

// write stores the configured entry, and saves state if that worked.
func (r *entryResource[M]) write(ctx context.Context, config tfsdk.Config, state *tfsdk.State, diags *diag.Diagnostics,
	store func(context.Context, registry.Entry) app.Report) {
	model, reader := readConfig[M](ctx, config, diags)
	entry := model.entry(reader, r.settings)
	if entry.Kind = r.kind; reader.ok() && show(diags, store(ctx, entry)) {
		diags.Append(state.Set(ctx, model.refreshed(entry))...)
		diags.Append(state.SetAttribute(ctx, path.Root("exists"), true)...)
	}
}

func (r *entryResource[M]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, _ := readConfig[M](ctx, req.State, diags)
	prior := r.saved(ctx, req.State, req.Private, diags)
	if diags.HasError() || r.client == nil {
		return
	}
	switch result := r.app.RefreshEntry(ctx, prior); {
	case !show(diags, result.Report):
	case result.Gone:
		resp.State.RemoveResource(ctx)
	default:
		if !result.State.Missing {
			diags.Append(resp.State.Set(ctx, model.refreshed(result.State.Entry))...)
		}
		diags.Append(resp.State.SetAttribute(ctx, path.Root("exists"), !result.State.Missing)...)
		diags.Append(resp.Private.SetKey(ctx, entryKey, spec.Encode(result.State.Memory))...)
	}
}

func (r *entryResource[M]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if prior := r.saved(ctx, req.State, req.Private, &resp.Diagnostics); !resp.Diagnostics.HasError() {
		show(&resp.Diagnostics, r.app.DestroyEntry(ctx, prior))
	}
}

func (r *entryResource[M]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	imported := r.app.ImportEntry(r.kind, req.ID)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), imported.ID)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, entryKey, spec.Encode(imported.Memory))...)
}
