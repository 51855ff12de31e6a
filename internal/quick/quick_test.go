package quick_test

import (
	"context"
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/quick"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/serve"
)

type attributes = map[string]schema.Attribute

// testSchema has one of each kind of thing that the framework acts on by itself.
var testSchema = attributes{
	"name": schema.StringAttribute{Required: true},
	"ports": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes{
		"speed":  schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(10)},
		"secret": schema.StringAttribute{Optional: true, WriteOnly: true},
	}}},
	"report": schema.SingleNestedAttribute{Computed: true, Attributes: attributes{"text": schema.StringAttribute{Computed: true}}},
}

// thing is a resource whose Read and ModifyPlan do what a test says.
type thing struct {
	resource.Resource
	attributes attributes
	read       func(context.Context, *resource.ReadResponse)
	plan       func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)
	calls      int
}

func (*thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = "test_thing", true
}

func (r *thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = r.attributes
}

func (*thing) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"name": identityschema.StringAttribute{RequiredForImport: true}}
}

func (*thing) Configure(context.Context, resource.ConfigureRequest, *resource.ConfigureResponse) {}

func (*thing) ValidateConfig(context.Context, resource.ValidateConfigRequest, *resource.ValidateConfigResponse) {
}

func (r *thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	quick.Read(ctx, req, resp, func(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
		r.calls++
		resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, path.Root("name"), "a")...)
		if r.read != nil {
			r.read(ctx, resp)
		}
	})
}

func (r *thing) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	quick.ModifyPlan(ctx, req, resp, func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
		if r.calls++; r.plan != nil {
			r.plan(ctx, req, resp)
		}
	})
}

type thingProvider struct{ thing *thing }

func (thingProvider) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {
}
func (thingProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}
func (thingProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}
func (thingProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
func (p thingProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.thing }}
}

func (r *thing) servers() (plain serve.Framework, served *quick.Server) {
	r.attributes = testSchema
	plain = providerserver.NewProtocol6(thingProvider{r})().(serve.Framework)
	return plain, quick.New(serve.Forgetful(plain), map[string]func() quick.Resource{"test_thing": func() quick.Resource { return r }})
}

var stateType = schema.Schema{Attributes: testSchema}.Type().TerraformType(context.Background())

func encoded(t *testing.T, text string) *tfprotov6.DynamicValue {
	value, err := tfprotov6.DynamicValue{JSON: []byte(text)}.Unmarshal(stateType)
	require.NoError(t, err)
	packed, err := tfprotov6.NewDynamicValue(stateType, value)
	require.NoError(t, err)
	return &packed
}

func printed(t *testing.T, packed *tfprotov6.DynamicValue) string {
	value, err := packed.Unmarshal(stateType)
	require.NoError(t, err)
	return value.String()
}

const (
	stored = `{"name": "a", "ports": {"p": {"speed": 10}}, "report": {"text": "fine"}}`
	// Both have {} under their keys.
	somePrivate     = `{"key":"e30="}`
	importedPrivate = `{".import_before_read":"e30=","key":"e30="}`
)

var reportText = path.Root("report").AtName("text")

func TestRefreshRunsOnceAndEndsAsInTheFramework(t *testing.T) {
	type response = *resource.ReadResponse
	for name, test := range map[string]struct {
		read    func(context.Context, response)
		private string
		isQuick bool
	}{
		"no change":         {isQuick: true},
		"new private state": {read: func(ctx context.Context, r response) { r.Private.SetKey(ctx, "key", []byte("1")) }, isQuick: true},
		"a new private key": {read: func(ctx context.Context, r response) { r.Private.SetKey(ctx, "other", []byte("1")) }, isQuick: true},
		"no private key":    {read: func(ctx context.Context, r response) { r.Private.SetKey(ctx, "key", nil) }},
		"after an import":   {private: importedPrivate},
		"drift":             {read: func(ctx context.Context, r response) { r.State.SetAttribute(ctx, path.Root("name"), "b") }},
		"a new report":      {read: func(ctx context.Context, r response) { r.State.SetAttribute(ctx, reportText, "bad") }},
		"no report": {read: func(ctx context.Context, r response) {
			r.State.SetAttribute(ctx, path.Root("report"), types.ObjectNull(map[string]attr.Type{"text": types.StringType}))
		}},
		"gone":      {read: func(ctx context.Context, r response) { r.State.RemoveResource(ctx) }},
		"a warning": {read: func(_ context.Context, r response) { r.Diagnostics.AddWarning("a", "b") }},
		"an error":  {read: func(_ context.Context, r response) { r.Diagnostics.AddError("a", "b") }},
	} {
		t.Run(name, func(t *testing.T) {
			r := &thing{read: test.read}
			plain, served := r.servers()
			req := &tfprotov6.ReadResourceRequest{TypeName: "test_thing", CurrentState: encoded(t, stored), Private: []byte(somePrivate)}
			if test.private != "" {
				req.Private = []byte(test.private)
			}
			got, err := served.ReadResource(t.Context(), req)
			require.NoError(t, err)
			assert.Equal(t, 1, r.calls)
			assert.Equal(t, test.isQuick, got.NewState == req.CurrentState)

			want, err := plain.ReadResource(t.Context(), req)
			require.NoError(t, err)
			assert.Equal(t, printed(t, want.NewState), printed(t, got.NewState))
			want.NewState, got.NewState = nil, nil
			assert.Equal(t, want, got)
		})
	}
}

func TestPlanRunsOnceAndEndsAsInTheFramework(t *testing.T) {
	type (
		request  = resource.ModifyPlanRequest
		response = *resource.ModifyPlanResponse
	)
	keepReport := func(ctx context.Context, req request, r response) {
		var report types.Object
		req.State.GetAttribute(ctx, path.Root("report"), &report)
		r.Plan.SetAttribute(ctx, path.Root("report"), report)
	}
	for name, test := range map[string]struct {
		ports, prior string
		plan         func(context.Context, request, response)
		isQuick      bool
	}{
		"no change":          {ports: `{"p": {"speed": 10}}`, isQuick: true},
		"a default":          {ports: `{"p": {}}`, isQuick: true},
		"a write-only value": {ports: `{"p": {"secret": "s"}}`, isQuick: true},
		"back to a default":  {ports: `{"p": {}}`, prior: `{"name": "a", "ports": {"p": {"speed": 1}}, "report": {"text": "fine"}}`},
		"a change":           {ports: `{"p": {"speed": 1}}`},
		"another key":        {ports: `{"q": {}}`},
		"fewer keys":         {ports: `{}`},
		"a kept report":      {ports: "null", plan: keepReport},
		"a new report": {ports: `{"p": {}}`, plan: func(ctx context.Context, _ request, r response) {
			r.Plan.SetAttribute(ctx, reportText, types.StringUnknown())
		}},
		"a warning":     {ports: `{"p": {}}`, plan: func(_ context.Context, _ request, r response) { r.Diagnostics.AddWarning("a", "b") }},
		"a replacement": {ports: `{"p": {}}`, plan: func(_ context.Context, _ request, r response) { r.RequiresReplace.Append(path.Root("name")) }},
	} {
		t.Run(name, func(t *testing.T) {
			r, config := &thing{plan: test.plan}, `{"name": "a", "ports": `+test.ports
			plain, served := r.servers()
			req := &tfprotov6.PlanResourceChangeRequest{TypeName: "test_thing", Config: encoded(t, config+"}"), PriorState: encoded(t, stored),
				ProposedNewState: encoded(t, config+`, "report": {"text": "fine"}}`), PriorPrivate: []byte(somePrivate)}
			if test.prior != "" {
				req.PriorState, req.ProposedNewState = encoded(t, test.prior), encoded(t, test.prior)
			}
			got, err := served.PlanResourceChange(t.Context(), req)
			require.NoError(t, err)
			assert.Equal(t, 1, r.calls)
			assert.Equal(t, test.isQuick, got.PlannedState == req.PriorState)

			want, err := plain.PlanResourceChange(t.Context(), req)
			require.NoError(t, err)
			assert.Equal(t, printed(t, want.PlannedState), printed(t, got.PlannedState))
			want.PlannedState, got.PlannedState = nil, nil
			assert.Equal(t, want, got)
		})
	}
}

func TestValidationKeepsTheFrameworksOwnChecks(t *testing.T) {
	_, served := (&thing{}).servers()
	for config, problems := range map[string]int{
		`{"name": "a"}`: 0, `{}`: 1, `{"name": "a", "report": {}}`: 1, `{"name": "a", "ports": {"p": {"secret": "from an old CLI"}}}`: 1,
	} {
		resp, err := served.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{TypeName: "test_thing", Config: encoded(t, config)})
		require.NoError(t, err)
		assert.Len(t, resp.Diagnostics, problems, config)
	}
}

func TestStateOfAnotherVersionIsLeftToTheFramework(t *testing.T) {
	_, served := (&thing{}).servers()
	req := &tfprotov6.UpgradeResourceStateRequest{TypeName: "test_thing", RawState: &tfprotov6.RawState{JSON: []byte(`{"name": "a", "dropped": 1}`)}}
	resp, err := served.UpgradeResourceState(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, printed(t, encoded(t, `{"name": "a"}`)), printed(t, resp.UpgradedState))

	req.Version++
	resp, err = served.UpgradeResourceState(t.Context(), req)
	require.NoError(t, err)
	assert.NotEmpty(t, resp.Diagnostics)
}

type (
	customString    struct{ basetypes.StringType }
	changingDefault struct{ defaults.Int64 }
)

func TestCheckNamesWhatTheQuickPathDoesNotKnow(t *testing.T) {
	for problem, attribute := range map[string]schema.Attribute{
		"PlanModifiers":      schema.StringAttribute{PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"DeprecationMessage": schema.StringAttribute{DeprecationMessage: "old"},
		"CustomType":         schema.StringAttribute{CustomType: customString{}},
		"ElementType":        schema.ListAttribute{ElementType: customString{}},
		"Default":            schema.Int64Attribute{Default: changingDefault{int64default.StaticInt64(1)}},
		"DynamicAttribute":   schema.DynamicAttribute{},
	} {
		r := &thing{attributes: maps.Clone(testSchema)}
		r.attributes["outer"] = schema.ListNestedAttribute{NestedObject: schema.NestedAttributeObject{Attributes: attributes{"inner": attribute}}}
		err := quick.Check(t.Context(), func() quick.Resource { return r })
		assert.ErrorContains(t, err, "outer: inner: ")
		assert.ErrorContains(t, err, problem)
	}
}
