package bridge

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

// Identity describes a resource's identity. The identity is always derived from state, because OpenTofu does not store
// identities.
type Identity struct {
	// Parts name the pieces of the id, which slashes separate.
	Parts []string
	// Node names the attribute that has the node's UUID. It is set for a resource that can be imported by that UUID,
	// from a node that has no id yet.
	Node string
	// Mutable says that the resource's id can change in place.
	Mutable bool
}

var identityDescriptions = map[string]string{
	"namespace": "The namespace. Defaults to the provider's.",
	"name":      "The name.",
	"host":      "The host's name, without its namespace.",
	"key":       "The hold's key.",
	"prefixes":  "The label prefixes, joined by commas.",
	"uuid":      "The UUID of the host's node in Ironic. An import needs this or `name`.",
	"host_uuid": "The UUID of its host's node in Ironic. An import needs this or `name`.",
}

func (i Identity) schema() identityschema.Schema {
	all := map[string]identityschema.Attribute{}
	add := func(name string, required bool) {
		all[name] = identityschema.StringAttribute{RequiredForImport: required, OptionalForImport: !required, Description: identityDescriptions[name]}
	}
	for _, part := range i.Parts {
		add(part, part != "namespace" && i.Node == "")
	}
	if i.Node != "" {
		add(i.Node, false)
	}
	return identityschema.Schema{Attributes: all}
}

// fillFromState sets the identity from the resource's state. It does nothing if the state is null.
func (i Identity) fillFromState(ctx context.Context, state tfsdk.State, to *tfsdk.ResourceIdentity, diags *diag.Diagnostics) {
	if state.Raw.IsNull() {
		return
	}
	ctx = context.WithoutCancel(ctx)
	if id := textAt(ctx, state, "id", diags); id != nil {
		for n, text := range strings.SplitN(*id, "/", len(i.Parts)) {
			diags.Append(to.SetAttribute(ctx, path.Root(i.Parts[n]), text)...)
		}
	}
	if i.Node != "" {
		diags.Append(to.SetAttribute(ctx, path.Root(i.Node), textAt(ctx, state, i.Node, diags))...)
	}
}

// importID turns the identity of an import block into the id that the resource's ImportState takes.
func (i Identity) importID(ctx context.Context, given *tfsdk.ResourceIdentity, diags *diag.Diagnostics) string {
	if i.Node != "" {
		if uuid := Value(textAt(ctx, given, i.Node, diags)); uuid != "" {
			return uuid
		}
	}
	var pieces []string
	for _, part := range i.Parts {
		switch text := strings.TrimSpace(Value(textAt(ctx, given, part, diags))); {
		case text != "":
			pieces = append(pieces, text)
		case part != "namespace":
			diags.AddError("Incomplete identity", "Set "+strings.TrimSuffix(part+" or "+i.Node, " or ")+" in the import block's identity.")
		}
	}
	return strings.Join(pieces, "/")
}

// checkImported refuses an import whose identity has the node of one object and the name of another. That happens when
// somebody copies an import block and changes only the name.
func (i Identity) checkImported(ctx context.Context, given *tfsdk.ResourceIdentity, state tfsdk.State, diags *diag.Diagnostics) {
	for _, part := range i.Parts {
		wanted, found := strings.TrimSpace(Value(textAt(ctx, given, part, diags))), Value(textAt(ctx, state, part, diags))
		if wanted != "" && wanted != found {
			diags.AddError("The identity names another object", fmt.Sprintf("It has %s %q, but what was found on node %s has %[1]s %[4]q. "+
				"Correct the identity, or leave out %[1]s.", part, wanted, Value(textAt(ctx, state, i.Node, diags)), found))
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

// Importable is a resource with the optional interfaces that Identified forwards. If a resource implements another one,
// such as UpgradeState, add that interface here. Otherwise the framework never calls it.
type Importable interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
}

// Identified wraps a resource, and derives the resource's identity from its state after each operation.
type Identified struct {
	Importable
	identity Identity
}

var _ resource.ResourceWithIdentity = Identified{}

// Wrap gives a resource this identity.
func (i Identity) Wrap(r Importable) resource.Resource { return Identified{r, i} }

// Metadata adds whether the identity can change.
func (r Identified) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	r.Importable.Metadata(ctx, req, resp)
	resp.ResourceBehavior.MutableIdentity = r.identity.Mutable
}

// IdentitySchema implements resource.ResourceWithIdentity.
func (r Identified) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = r.identity.schema()
}

// Create creates the resource, and sets its identity.
func (r Identified) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.Importable.Create(ctx, req, resp)
	r.identity.fillFromState(ctx, resp.State, resp.Identity, &resp.Diagnostics)
}

// Read refreshes the resource, and sets its identity.
func (r Identified) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	// The framework wants an identity even of a resource that is gone.
	r.identity.fillFromState(ctx, req.State, resp.Identity, &resp.Diagnostics)
	r.Importable.Read(ctx, req, resp)
	r.identity.fillFromState(ctx, resp.State, resp.Identity, &resp.Diagnostics)
}

// Update updates the resource, and sets its identity.
func (r Identified) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.Importable.Update(ctx, req, resp)
	r.identity.fillFromState(ctx, resp.State, resp.Identity, &resp.Diagnostics)
}

// ImportState imports the resource by its id or by its identity.
func (r Identified) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	if req.ID == "" {
		if req.ID = r.identity.importID(ctx, req.Identity, diags); diags.HasError() {
			return
		}
	}
	if r.Importable.ImportState(ctx, req, resp); diags.HasError() {
		return
	}
	if r.identity.Node != "" {
		r.identity.checkImported(ctx, req.Identity, resp.State, diags)
	}
	r.identity.fillFromState(ctx, resp.State, resp.Identity, diags)
}
