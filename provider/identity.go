package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

// identity describes a resource's identity. It always follows from state, because OpenTofu stores none.
type identity struct {
	// parts name the pieces of the id, which slashes separate.
	parts []string
	// node is the attribute with a node's UUID, for a resource that can be imported from a node that has no id yet.
	node string
	// mutable is for a resource whose id can change in place.
	mutable bool
}

var (
	hostIdentity      = identity{parts: []string{"namespace", "name"}, node: "uuid", mutable: true}
	claimIdentity     = identity{parts: []string{"namespace", "name"}, node: "host_uuid", mutable: true}
	holdIdentity      = identity{parts: []string{"namespace", "host", "key"}, mutable: true}
	dataImageIdentity = identity{parts: []string{"namespace", "host"}, mutable: true}
	labelSyncIdentity = identity{parts: []string{"prefixes"}, mutable: true}
	policyIdentity    = identity{parts: []string{"namespace", "name"}}
	nameIdentity      = identity{parts: []string{"name"}}
)

var identityDescriptions = map[string]string{
	"namespace": "The namespace. Defaults to the provider's.",
	"name":      "The name.",
	"host":      "The host's name, without its namespace.",
	"key":       "The hold's key.",
	"prefixes":  "The label prefixes, joined by commas.",
	"uuid":      "The UUID of the host's node in Ironic. An import needs this or `name`.",
	"host_uuid": "The UUID of its host's node in Ironic. An import needs this or `name`.",
}

func (i identity) schema() identityschema.Schema {
	all := map[string]identityschema.Attribute{}
	add := func(name string, required bool) {
		all[name] = identityschema.StringAttribute{RequiredForImport: required, OptionalForImport: !required, Description: identityDescriptions[name]}
	}
	for _, part := range i.parts {
		add(part, part != "namespace" && i.node == "")
	}
	if i.node != "" {
		add(i.node, false)
	}
	return identityschema.Schema{Attributes: all}
}

// copy sets the identity of a resource that is in state.
func (i identity) copy(ctx context.Context, state tfsdk.State, to *tfsdk.ResourceIdentity, diags *diag.Diagnostics) {
	if state.Raw.IsNull() {
		return
	}
	ctx = context.WithoutCancel(ctx)
	if id := textAt(ctx, state, "id", diags); id != nil {
		for n, text := range strings.SplitN(*id, "/", len(i.parts)) {
			diags.Append(to.SetAttribute(ctx, path.Root(i.parts[n]), text)...)
		}
	}
	if i.node != "" {
		diags.Append(to.SetAttribute(ctx, path.Root(i.node), textAt(ctx, state, i.node, diags))...)
	}
}

// importID turns the identity of an import block into the id that the resource's ImportState takes.
func (i identity) importID(ctx context.Context, given *tfsdk.ResourceIdentity, diags *diag.Diagnostics) string {
	if i.node != "" {
		if uuid := value(textAt(ctx, given, i.node, diags)); uuid != "" {
			return uuid
		}
	}
	var pieces []string
	for _, part := range i.parts {
		switch text := strings.TrimSpace(value(textAt(ctx, given, part, diags))); {
		case text != "":
			pieces = append(pieces, text)
		case part != "namespace":
			diags.AddError("Incomplete identity", "Set "+strings.TrimSuffix(part+" or "+i.node, " or ")+" in the import block's identity.")
		}
	}
	return strings.Join(pieces, "/")
}

// checkImported catches a copied import block in which only the name was changed.
func (i identity) checkImported(ctx context.Context, given *tfsdk.ResourceIdentity, state tfsdk.State, diags *diag.Diagnostics) {
	for _, part := range i.parts {
		wanted, found := strings.TrimSpace(value(textAt(ctx, given, part, diags))), value(textAt(ctx, state, part, diags))
		if wanted != "" && wanted != found {
			diags.AddError("The identity names another object", fmt.Sprintf("It has %s %q, but what was found on node %s has %[1]s %[4]q. "+
				"Correct the identity, or leave out %[1]s.", part, wanted, value(textAt(ctx, state, i.node, diags)), found))
		}
	}
}

type attributeReader interface {
	GetAttribute(ctx context.Context, at path.Path, target any) diag.Diagnostics
}

func textAt(ctx context.Context, from attributeReader, name string, diags *diag.Diagnostics) (text *string) {
	diags.Append(from.GetAttribute(ctx, path.Root(name), &text)...)
	return text
}

// importable lists the optional interfaces that the identified wrapper forwards. If a resource implements another,
// such as UpgradeState, add it here, or the framework will never call it.
type importable interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
}

// identified wraps a resource, and derives its identity from its state after each operation.
type identified struct {
	importable
	identity identity
}

var _ resource.ResourceWithIdentity = identified{}

// of wraps a resource's constructor, so that the resource has this identity.
func (i identity) of(newResource func() resource.Resource) func() resource.Resource {
	return func() resource.Resource { return identified{newResource().(importable), i} }
}

func (r identified) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	r.importable.Metadata(ctx, req, resp)
	resp.ResourceBehavior.MutableIdentity = r.identity.mutable
}

func (r identified) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = r.identity.schema()
}

func (r identified) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.importable.Create(ctx, req, resp)
	r.identity.copy(ctx, resp.State, resp.Identity, &resp.Diagnostics)
}

func (r identified) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	// The framework wants an identity even of a resource that is gone.
	r.identity.copy(ctx, req.State, resp.Identity, &resp.Diagnostics)
	r.importable.Read(ctx, req, resp)
	r.identity.copy(ctx, resp.State, resp.Identity, &resp.Diagnostics)
}

func (r identified) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.importable.Update(ctx, req, resp)
	r.identity.copy(ctx, resp.State, resp.Identity, &resp.Diagnostics)
}

func (r identified) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	if req.ID == "" {
		if req.ID = r.identity.importID(ctx, req.Identity, diags); diags.HasError() {
			return
		}
	}
	if r.importable.ImportState(ctx, req, resp); diags.HasError() {
		return
	}
	if r.identity.node != "" {
		r.identity.checkImported(ctx, req.Identity, resp.State, diags)
	}
	r.identity.copy(ctx, resp.State, resp.Identity, diags)
}
