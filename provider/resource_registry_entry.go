package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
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
	if req.Plan.Raw.IsNull() {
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
	}
	if !req.State.Raw.IsNull() && plan.changes("id") {
		resp.RequiresReplace.Append(path.Root("id"))
	}
}

func (r *entryResource[M]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.write(ctx, req.Config, &resp.State, "be created", &resp.Diagnostics, func(ctx context.Context, entry registry.Entry) error {
		return registry.Create(ctx, r.client, entry, r.adoptExisting)
	})
}

func (r *entryResource[M]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.write(ctx, req.Config, &resp.State, "be updated", &resp.Diagnostics, func(ctx context.Context, entry registry.Entry) error {
		return registry.Update(ctx, r.client, entry)
	})
}

// write stores the configured entry, and saves state if that worked.
func (r *entryResource[M]) write(ctx context.Context, config tfsdk.Config, state *tfsdk.State, stepName string, diags *diag.Diagnostics,
	store func(context.Context, registry.Entry) error) {
	model, reader := readConfig[M](ctx, config, diags)
	entry := model.entry(reader, r.settings)
	entry.Kind, entry.Manager = r.kind, r.manager
	r.connected(ctx, entry.ID, quickLimit, stepName, diags, func(ctx context.Context) error {
		err := store(ctx, entry)
		if err == nil {
			diags.Append(state.Set(ctx, model.refreshed(entry))...)
		}
		return err
	})
}

func (r *entryResource[M]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, _ := readConfig[M](ctx, req.State, diags)
	var id string
	if diags.Append(req.State.GetAttribute(ctx, path.Root("id"), &id)...); r.client == nil {
		return
	}
	r.connected(ctx, id, readLimit, "refresh", diags, func(ctx context.Context) error {
		found, err := r.client.Entry(ctx, r.kind, id)
		if found != nil {
			diags.Append(resp.State.Set(ctx, model.refreshed(*found))...)
		} else if err == nil {
			resp.State.RemoveResource(ctx)
		}
		return err
	})
}

func (r *entryResource[M]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var id string
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("id"), &id)...)
	r.connected(ctx, id, quickLimit, "be destroyed", &resp.Diagnostics, func(ctx context.Context) error {
		return r.client.DeleteEntry(ctx, r.kind, id)
	})
}

func (r *entryResource[M]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id := strings.TrimSpace(req.ID)
	if r.kind == registry.Policy && !strings.Contains(id, "/") {
		id = r.namespace + "/" + id
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
}

// connected runs one step against Ironic, unless there is an error already.
func (r *entryResource[M]) connected(ctx context.Context, id string, limit timeLimit, stepName string, diags *diag.Diagnostics, act func(context.Context) error) {
	if diags.HasError() {
		return
	}
	ctx, cancel, ok := r.begin(ctx, r.kind.Object(id), limit, diags)
	defer cancel()
	if !ok {
		return
	}
	err := act(ctx)
	if failure, refused := errors.AsType[*step.Failure](err); refused {
		reportFailure(diags, failure)
	} else if err != nil {
		reportError(ctx, diags, r.kind.Object(id), stepName, err)
	}
}
