package bridge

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

// entryModel is the model of an entry of the registry: a policy, a namespace or a manager.
type entryModel[M any] interface {
	// Entry is what the configuration asks for. Its ID is empty while unknown.
	Entry(reader *Reader, s Settings) registry.Entry
	// Refreshed returns the model with the id and the content that Ironic has.
	Refreshed(found registry.Entry) M
}

// EntryStatusModel is what every entry reports.
type EntryStatusModel struct {
	Exists *bool `tfsdk:"exists"`
}

// ExistsAttribute describes the attribute of EntryStatusModel.
func ExistsAttribute() schema.BoolAttribute {
	return ComputedBool("Whether Ironic has it. If not, it stays in state, and the next apply creates it again.")
}

// entryKey is where private state has an entry's memory.
const entryKey = "entry"

// entryResource is the resource of a policy, namespace or manager. A change of its id replaces the entry. No change
// touches a host.
type entryResource[M entryModel[M]] struct {
	ResourceBase
	kind   registry.Kind
	schema schema.Schema
}

// NewEntryResource returns the resource of one kind of registry entry, whose model is M.
func NewEntryResource[M entryModel[M]](name string, kind registry.Kind, described schema.Schema) Importable {
	return &entryResource[M]{NewResourceBase(name), kind, described}
}

func (r *entryResource[M]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
	resp.Schema.Version = StateVersion
}

func (r *entryResource[M]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := ReadConfig[M](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.Entry(reader, r.Settings)
	}
}

// saved is the entry that a state and its private state describe. The result is empty if the state is null.
func (r *entryResource[M]) saved(ctx context.Context, state tfsdk.State, private PrivateStore, diags *diag.Diagnostics) (prior app.Entry) {
	if state.Raw.IsNull() {
		return prior
	}
	var exists *bool
	diags.Append(state.GetAttribute(ctx, path.Root("exists"), &exists)...)
	prior.Kind, prior.ID, prior.Missing = r.kind, Value(textAt(ctx, state, "id", diags)), exists != nil && !*exists
	encoded, problems := private.GetKey(ctx, entryKey)
	diags.Append(problems...)
	_ = json.Unmarshal(encoded, &prior.Memory) // absent until the first refresh
	return prior
}

func (r *entryResource[M]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	prior := r.saved(ctx, req.State, req.Private, &resp.Diagnostics)
	if req.Plan.Raw.IsNull() {
		r.App.ExpectEntryRemoval(r.kind, prior.ID)
		return
	}
	config, reader := ReadConfig[M](ctx, req.Config, &resp.Diagnostics)
	entry := config.Entry(reader, r.Settings)
	plan := NewPlanEditor(req, resp)
	defer plan.Finish()
	if entry.Policy != nil {
		plan.SetID(entry.Policy.ID)
	} else if plan.Unknown("id"); entry.ID != "" {
		plan.Set("id", &entry.ID)
	}
	if plan.Keep("exists"); prior.Missing || plan.Changes() {
		plan.Planned["exists"] = tftypes.NewValue(tftypes.Bool, true)
		r.SupplyChanges.Store(true)
		if r.App.ExpectEntry(entry); r.kind != registry.Manager && !req.Config.Raw.IsFullyKnown() {
			r.App.ExpectUnknown()
		}
	}
	if r.App.PlanEntry(r.kind, entry.ID, prior) {
		r.App.ExpectEntryRemoval(r.kind, prior.ID)
		resp.RequiresReplace.Append(path.Root("id"))
	}
}

func (r *entryResource[M]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.write(ctx, req.Config, &resp.State, &resp.Diagnostics, r.App.CreateEntry)
}

func (r *entryResource[M]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	prior := r.saved(ctx, req.State, req.Private, &resp.Diagnostics)
	r.write(ctx, req.Config, &resp.State, &resp.Diagnostics, func(ctx context.Context, entry registry.Entry) app.Report {
		return r.App.UpdateEntry(ctx, entry, prior)
	})
}

// write stores the configured entry in Ironic and, if that succeeds, saves the state.
func (r *entryResource[M]) write(ctx context.Context, config tfsdk.Config, state *tfsdk.State, diags *diag.Diagnostics,
	store func(context.Context, registry.Entry) app.Report) {
	model, reader := ReadConfig[M](ctx, config, diags)
	entry := model.Entry(reader, r.Settings)
	if entry.Kind = r.kind; reader.OK() && Show(diags, store(ctx, entry)) {
		diags.Append(state.Set(ctx, model.Refreshed(entry))...)
		diags.Append(state.SetAttribute(ctx, path.Root("exists"), true)...)
	}
}

func (r *entryResource[M]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, _ := ReadConfig[M](ctx, req.State, diags)
	prior := r.saved(ctx, req.State, req.Private, diags)
	if diags.HasError() || r.Client == nil {
		return
	}
	switch result := r.App.RefreshEntry(ctx, prior); {
	case !Show(diags, result.Report):
	case result.Gone:
		resp.State.RemoveResource(ctx)
	default:
		if !result.State.Missing {
			diags.Append(resp.State.Set(ctx, model.Refreshed(result.State.Entry))...)
		}
		diags.Append(resp.State.SetAttribute(ctx, path.Root("exists"), !result.State.Missing)...)
		diags.Append(resp.Private.SetKey(ctx, entryKey, spec.Encode(result.State.Memory))...)
	}
}

func (r *entryResource[M]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if prior := r.saved(ctx, req.State, req.Private, &resp.Diagnostics); !resp.Diagnostics.HasError() {
		Show(&resp.Diagnostics, r.App.DestroyEntry(ctx, prior))
	}
}

func (r *entryResource[M]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	imported := r.App.ImportEntry(r.kind, req.ID)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), imported.ID)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, entryKey, spec.Encode(imported.Memory))...)
}
