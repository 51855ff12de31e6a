package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// entryModel is the model of an object that belongs to no node.
type entryModel[M any] interface {
	// entry is what the configuration asks for. Its ID is empty while unknown.
	entry(f *configReader, s settings) ironic.Entry
	// refreshed is the model with the entry's id, and with its content where that differs.
	refreshed(found ironic.Entry) M
}

// entryResource is the life cycle that policies, namespaces and managers share. A new id replaces the entry, which
// touches no host.
type entryResource[M entryModel[M]] struct {
	resourceBase
	kind   ironic.EntryKind
	schema schema.Schema
}

func (r *entryResource[M]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
	resp.Schema.Version = stateVersion
}

func (r *entryResource[M]) object(id string) string { return string(r.kind) + " " + id }

func (r *entryResource[M]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, f := readConfig[M](ctx, req.Config, &resp.Diagnostics); f.ok() {
		config.entry(f, r.settings)
	}
}

func (r *entryResource[M]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	config, f := readConfig[M](ctx, req.Config, &resp.Diagnostics)
	entry := config.entry(f, r.settings)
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
	diags := &resp.Diagnostics
	model, f := readConfig[M](ctx, req.Config, diags)
	entry := model.entry(f, r.settings)
	entry.Kind, entry.Manager, entry.UID = r.kind, r.manager, uuid.NewString()
	r.connected(ctx, entry.ID, quickLimit, "be created", diags, func(ctx context.Context) error {
		found, err := r.client.CreateEntry(ctx, entry)
		if err != nil {
			return err
		}
		if found.UID != entry.UID && (!r.adoptExisting || !sameEntry(*found, entry)) {
			name := entry.ID[strings.LastIndex(entry.ID, "/")+1:]
			reportFailure(diags, &step.Failure{
				Kind: step.Exists, Object: r.object(entry.ID), Step: "be created",
				Reason: fmt.Sprintf("it exists already, made by manager %q", found.Manager),
				Advice: step.ImportAdvice("baremetal_"+r.name, name, entry.ID),
			})
			return nil
		}
		diags.Append(resp.State.Set(ctx, model.refreshed(entry))...)
		return nil
	})
}

func sameEntry(a, b ironic.Entry) bool {
	a.UID = b.UID
	return sameJSON(a, b)
}

// sameJSON compares as stored, where null and empty are one.
func sameJSON[T any](a, b T) bool {
	encodedA, errA := json.Marshal(a)
	encodedB, errB := json.Marshal(b)
	return errA == nil && errB == nil && string(encodedA) == string(encodedB)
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

func (r *entryResource[M]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	model, f := readConfig[M](ctx, req.Config, diags)
	entry := model.entry(f, r.settings)
	entry.Kind, entry.Manager, entry.UID = r.kind, r.manager, uuid.NewString()
	r.connected(ctx, entry.ID, quickLimit, "be updated", diags, func(ctx context.Context) error {
		err := r.client.UpdateEntry(ctx, entry)
		if err == nil {
			diags.Append(resp.State.Set(ctx, model.refreshed(entry))...)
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
	if r.kind == ironic.PolicyEntry && !strings.Contains(id, "/") {
		id = r.namespace + "/" + id
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
}

// connected runs one step against Ironic, unless there is an error already.
func (r *entryResource[M]) connected(ctx context.Context, id string, limit timeLimit, step string, diags *diag.Diagnostics, act func(context.Context) error) {
	if diags.HasError() {
		return
	}
	ctx, cancel, ok := r.begin(ctx, r.object(id), limit, diags)
	defer cancel()
	if !ok {
		return
	}
	if err := act(ctx); err != nil {
		reportError(ctx, diags, r.object(id), step, err)
	}
}
