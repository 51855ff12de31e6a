package bridge

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
)

// AttachmentModel has the attributes that a data image and a rescue have in common.
type AttachmentModel struct {
	ID             *string        `tfsdk:"id"`
	Host           *string        `tfsdk:"host"`
	UID            *string        `tfsdk:"uid"`
	HostUUID       *string        `tfsdk:"host_uuid"`
	Timeouts       timeouts.Value `tfsdk:"timeouts"`
	PlannedActions StringList     `tfsdk:"planned_actions"`
}

// Common gives the adapter these attributes of a model that embeds them.
func (m *AttachmentModel) Common() *AttachmentModel { return m }

// attachmentModel is a pointer to M, the model of an attachment whose spec is S. M embeds AttachmentModel.
type attachmentModel[M any, S app.AttachmentSpec] interface {
	*M
	Common() *AttachmentModel
	// Spec is what the configuration asks for.
	Spec(reader *Reader, s Settings) S
	// Describe sets the model's own arguments from an imported spec.
	Describe(imported S)
	// InEffect and SetInEffect get and set the attribute that Attachment.InEffectName names.
	InEffect() bool
	SetInEffect(bool)
}

// Attachment describes the resource of one kind of attachment: a data image or a rescue.
type Attachment[S app.AttachmentSpec] struct {
	// Name is the resource's type name, without the provider's.
	Name   string
	Kind   app.AttachmentKind[S]
	Schema func(context.Context) schema.Schema
	// InEffectName names the computed attribute that says whether the attachment is in effect. A plan leaves that
	// attribute unknown to give the permit Work, and host_uuid to give the permit Move.
	InEffectName string
	// DecidingNames are the arguments that decide what happens to the machine.
	DecidingNames []string
	// MovingNames are the computed attributes that a move to another host changes, besides id and host_uuid.
	MovingNames []string
	// ReplacingNames are the arguments whose change can replace the resource.
	ReplacingNames []string
	// WarnOfApply adds the warnings of a create or an update, and WarnOfDestroy those of a destroy.
	WarnOfApply   func(context.Context, *Backend, PlannedAttachment[S])
	WarnOfDestroy func(*diag.Diagnostics, app.Attachment[S])
}

// PlannedAttachment is the plan of an attachment's create or update, with what the plan was made from.
type PlannedAttachment[S app.AttachmentSpec] struct {
	app.AttachmentPlan
	Config *Reader
	Want   S
	// Prior is nil for a create.
	Prior *app.Attachment[S]
}

type attachmentResource[M any, S app.AttachmentSpec, P attachmentModel[M, S]] struct {
	ResourceBase
	attachment Attachment[S]
}

// NewAttachmentResource returns the resource of a data image or a rescue, whose model is M.
func NewAttachmentResource[M any, S app.AttachmentSpec, P attachmentModel[M, S]](attachment Attachment[S]) resource.Resource {
	identity := Identity{Parts: []string{"namespace", "host"}, Mutable: true}
	return identity.Wrap(&attachmentResource[M, S, P]{NewResourceBase(attachment.Name), attachment})
}

func (r *attachmentResource[M, S, P]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.attachment.Schema(ctx)
}

func (r *attachmentResource[M, S, P]) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := ReadConfig[M](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		P(&config).Spec(reader, r.Settings)
	}
}

// saved is the attachment that a state and its private state describe.
func (r *attachmentResource[M, S, P]) saved(state M, s Settings, private PrivateState) app.Attachment[S] {
	model := P(&state)
	return app.Attachment[S]{
		Spec: model.Spec(StateReader(), s), UID: Value(model.Common().UID), HostUUID: Value(model.Common().HostUUID),
		InEffect: model.InEffect(), Memory: private.Memory,
	}
}

func (r *attachmentResource[M, S, P]) load(ctx context.Context, state tfsdk.State, private PrivateStore, diags *diag.Diagnostics) (M, app.Attachment[S]) {
	model, _ := ReadConfig[M](ctx, state, diags)
	return model, r.saved(model, r.Settings, LoadPrivate(ctx, private, state, diags))
}

func (r *attachmentResource[M, S, P]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags, attachment := &resp.Diagnostics, r.attachment
	var prior *app.Attachment[S]
	if !req.State.Raw.IsNull() {
		_, state := r.load(ctx, req.State, req.Private, diags)
		prior = &state
	}
	if req.Plan.Raw.IsNull() {
		attachment.WarnOfDestroy(diags, Value(prior))
		return
	}
	config, reader := ReadConfig[M](ctx, req.Config, diags)
	want := P(&config).Spec(reader, r.Settings)
	if !reader.OK() {
		return
	}
	editor := NewPlanEditor(req, resp)
	editor.Keep("id", "uid", "host_uuid", attachment.InEffectName, PlannedActionsName)
	diff := app.Diff{Changed: editor.Changes(), Host: editor.Changes("host"), Unknown: reader.Unknown(attachment.DecidingNames...)}
	plan := attachment.Kind.Plan(ctx, r.App, want, prior, diff)
	Show(diags, plan.Report)
	if plan.Replaces {
		for _, name := range attachment.ReplacingNames {
			resp.RequiresReplace.Append(path.Root(name))
		}
		// Terraform plans the new attachment next, but never asks for a plan of the old one's destroy.
		attachment.WarnOfDestroy(diags, *prior)
		return
	}

	// An unknown argument may turn out unchanged. The plan at apply then has only drift to repair, and needs the permit.
	mayNeedPermit := editor.ConfigHasUnknowns && plan.Forecast != nil && !plan.Forecast.Idle()
	if plan.Permit.Work || mayNeedPermit {
		editor.Unknown(attachment.InEffectName)
	}
	if plan.Permit.Move {
		editor.Unknown("id", "host_uuid")
		editor.Unknown(attachment.MovingNames...)
	}
	if plan.Acts {
		// A create has no forecast, so only the argument reboot decides its actions.
		editor.SetActions(plan.Actions, !editor.ConfigHasUnknowns || prior == nil && !reader.Unknown("reboot"))
	}
	editor.Finish()
	attachment.WarnOfApply(ctx, r.Backend, PlannedAttachment[S]{plan, reader, want, prior})
}

func (r *attachmentResource[M, S, P]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, NewCreate[M](ctx, req, resp))
}

func (r *attachmentResource[M, S, P]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, NewUpdate[M](ctx, req, resp))
}

func (r *attachmentResource[M, S, P]) apply(ctx context.Context, c *Change[M]) {
	kind, planned, config := r.attachment.Kind, P(&c.Planned).Common(), P(&c.Config).Spec(c.Reader, r.Settings)
	if c.Diags.HasError() {
		return
	}
	permit := app.AttachmentPermit{Work: c.Plan.Unknown(r.attachment.InEffectName), Move: c.Plan.Unknown("host_uuid")}
	result := kind.Apply(ctx, r.App, config, PriorOf(c, r.saved, r.Settings), permit, c.Timeout(planned.Timeouts))
	if Show(c.Diags, result.Report); result.Save == app.SaveNothing {
		return
	}
	model, next := c.Planned, result.State
	if result.Failed() && !c.Creates {
		model = c.Prior // so that the next plan shows the same changes
	}
	common := P(&model).Common()
	if permit.Move {
		common.ID, common.Host = new(kind.Host(next.Spec).String()), planned.Host
	}
	common.UID, common.HostUUID = &next.UID, &next.HostUUID
	P(&model).SetInEffect(next.InEffect)
	c.Finish(ctx, model, next.Memory)
}

func (r *attachmentResource[M, S, P]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, prior := r.load(ctx, req.State, req.Private, diags)
	if diags.HasError() || r.Client == nil {
		return
	}
	if result := r.attachment.Kind.Refresh(ctx, r.App, prior, TimeoutOf(P(&model).Common().Timeouts, "read")); Show(diags, result.Report) {
		P(&model).SetInEffect(result.State.InEffect)
		diags.Append(resp.State.Set(ctx, model)...)
		PrivateState{Memory: result.State.Memory}.Store(ctx, resp.Private, diags)
	}
}

func (r *attachmentResource[M, S, P]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	if model, prior := r.load(ctx, req.State, req.Private, diags); !diags.HasError() {
		Show(diags, r.attachment.Kind.Destroy(ctx, r.App, prior, TimeoutOf(P(&model).Common().Timeouts, "delete")))
	}
}

func (r *attachmentResource[M, S, P]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	result := r.attachment.Kind.Import(ctx, r.App, req.ID)
	if !Show(diags, result.Report) {
		return
	}
	state, host := result.State, r.attachment.Kind.Host(result.State.Spec).String()
	// Setting one attribute gives the others their typed nulls.
	diags.Append(resp.State.SetAttribute(ctx, path.Root("host_uuid"), state.HostUUID)...)
	model, _ := ReadConfig[M](ctx, resp.State, diags)
	common := P(&model).Common()
	common.ID, common.Host, common.UID = &host, &host, &state.UID
	P(&model).Describe(state.Spec)
	diags.Append(resp.State.Set(ctx, model)...)
	PrivateState{Memory: state.Memory}.Store(ctx, resp.Private, diags)
}
