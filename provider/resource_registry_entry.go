package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
)

// entryModel is the model of an object that belongs to no node.
type entryModel[M any] interface {
	// entry is what the configuration asks for. Its ID is empty while unknown.
	entry(reader *configReader, s settings) registry.Entry
	// refreshed is the model with the entry's id, and with its content where that differs.
	refreshed(found registry.Entry) M
}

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

func (r *entryResource[M]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var priorID string
	if !req.State.Raw.IsNull() {
		priorID = value(textAt(ctx, req.State, "id", &resp.Diagnostics))
	}
	if req.Plan.Raw.IsNull() {
		r.app.ExpectEntryRemoval(r.kind, priorID)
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
	if plan.changes() {
		r.supplyChanges.Store(true)
		if r.app.ExpectEntry(entry); r.kind != registry.Manager && !req.Config.Raw.IsFullyKnown() {
			r.app.ExpectUnknown()
		}
	}
	if r.app.PlanEntry(r.kind, entry.ID, priorID) {
		r.app.ExpectEntryRemoval(r.kind, priorID)
		resp.RequiresReplace.Append(path.Root("id"))
	}
}

func (r *entryResource[M]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.write(ctx, req.Config, &resp.State, &resp.Diagnostics, r.app.CreateEntry)
}

func (r *entryResource[M]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.write(ctx, req.Config, &resp.State, &resp.Diagnostics, r.app.UpdateEntry)
}

// write stores the configured entry, and saves state if that worked.
func (r *entryResource[M]) write(ctx context.Context, config tfsdk.Config, state *tfsdk.State, diags *diag.Diagnostics,
	store func(context.Context, registry.Entry) app.Report) {
	model, reader := readConfig[M](ctx, config, diags)
	entry := model.entry(reader, r.settings)
	if entry.Kind = r.kind; reader.ok() && show(diags, store(ctx, entry)) {
		diags.Append(state.Set(ctx, model.refreshed(entry))...)
	}
}

func (r *entryResource[M]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, _ := readConfig[M](ctx, req.State, diags)
	id := value(textAt(ctx, req.State, "id", diags))
	if diags.HasError() || r.client == nil {
		return
	}
	switch result := r.app.RefreshEntry(ctx, r.kind, id); {
	case !show(diags, result.Report):
	case result.Gone:
		resp.State.RemoveResource(ctx)
	default:
		diags.Append(resp.State.Set(ctx, model.refreshed(result.State))...)
	}
}

func (r *entryResource[M]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if id := value(textAt(ctx, req.State, "id", &resp.Diagnostics)); !resp.Diagnostics.HasError() {
		show(&resp.Diagnostics, r.app.DestroyEntry(ctx, r.kind, id))
	}
}

func (r *entryResource[M]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), r.app.ImportEntry(r.kind, req.ID))...)
}
