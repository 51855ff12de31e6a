package plantest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// Arguments is a configuration: the JSON of each attribute, by name.
type Arguments map[string]string

// KnownAfterApply stands for an unknown value in arguments.
const KnownAfterApply = "(known after apply)"

// With returns a copy with the changes.
func (a Arguments) With(changes Arguments) Arguments {
	merged := maps.Clone(a)
	maps.Copy(merged, changes)
	return merged
}

// Value converts the arguments to an object of the given type. Attributes that are left out are null.
func (a Arguments) Value(t *testing.T, object tftypes.Type) tftypes.Value {
	types, values := object.(tftypes.Object).AttributeTypes, map[string]tftypes.Value{}
	for name, attributeType := range types {
		values[name] = tftypes.NewValue(attributeType, nil)
	}
	for name, text := range a {
		require.Contains(t, types, name)
		if text == KnownAfterApply {
			values[name] = tftypes.NewValue(types[name], tftypes.UnknownValue)
			continue
		}
		var err error
		values[name], err = tfprotov6.DynamicValue{JSON: []byte(text)}.Unmarshal(types[name])
		require.NoError(t, err, name)
	}
	return tftypes.NewValue(object, values)
}

// Settings are those of a provider block that sets nothing.
var Settings = bridge.Settings{Namespace: bridge.DefaultName, Manager: bridge.DefaultName}

// Planner asks the provider for plans of one resource, as Terraform does. The provider's endpoint is unknown, so a
// plan has nothing to go by but configuration, state and private state.
type Planner struct {
	t        *testing.T
	Server   tfprotov6.ProviderServer
	TypeName string
	// State is null until Save is called.
	State   tfsdk.State
	Private []byte
}

// New returns a Planner for the resource, with no state.
func New(t *testing.T, r resource.Resource) *Planner {
	var metadata resource.MetadataResponse
	r.Metadata(t.Context(), resource.MetadataRequest{ProviderTypeName: "baremetal"}, &metadata)
	var described resource.SchemaResponse
	r.Schema(t.Context(), resource.SchemaRequest{}, &described)
	p := &Planner{
		t: t, Server: providerserver.NewProtocol6(provider.New("test")())(), TypeName: metadata.TypeName,
		State: tfsdk.State{Schema: described.Schema, Raw: tftypes.NewValue(described.Schema.Type().TerraformType(t.Context()), nil)},
	}

	schemas, err := p.Server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(t, err)
	configured, err := p.Server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
		Config: p.Encode(Arguments{"endpoint": KnownAfterApply}.Value(t, schemas.Provider.ValueType())),
	})
	require.NoError(t, err)
	require.Empty(t, configured.Diagnostics)
	return p
}

// Encode packs a value for a request.
func (p *Planner) Encode(value tftypes.Value) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	require.NoError(p.t, err)
	return &encoded
}

// Save sets what an apply or a refresh would have left.
func Save[M any](p *Planner, model M, memory app.Memory) {
	require.Empty(p.t, p.State.Set(p.t.Context(), model))
	private := bridge.PrivateState{Version: bridge.StateVersion, Memory: memory}
	encoded, err := json.Marshal(private.WithoutHardwareOf(p.State))
	require.NoError(p.t, err)
	p.Private, err = json.Marshal(map[string][]byte{bridge.PrivateKey: encoded})
	require.NoError(p.t, err)
}

// Plan plans the configuration against the saved state. A nil configuration plans a destroy.
func (p *Planner) Plan(config Arguments) Result {
	object := p.State.Raw.Type()
	configured, proposed := tftypes.NewValue(object, nil), tftypes.NewValue(object, nil)
	if config != nil {
		configured = config.Value(p.t, object)
		proposed = p.Propose(configured)
	}
	resp, err := p.Server.PlanResourceChange(p.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: p.TypeName, Config: p.Encode(configured), ProposedNewState: p.Encode(proposed),
		PriorState: p.Encode(p.State.Raw), PriorPrivate: p.Private,
	})
	require.NoError(p.t, err)
	require.Empty(p.t, resp.RequiresReplace, "no change replaces a host or a claim")

	result := Result{State: p.State}
	for _, diagnostic := range resp.Diagnostics {
		require.Equal(p.t, tfprotov6.DiagnosticSeverityWarning, diagnostic.Severity, "%s: %s", diagnostic.Summary, diagnostic.Detail)
		result.Warnings, result.Details = append(result.Warnings, diagnostic.Summary), append(result.Details, diagnostic.Detail)
	}
	result.State.Raw, err = resp.PlannedState.Unmarshal(object)
	require.NoError(p.t, err)
	result.Empty = result.State.Raw.Equal(p.State.Raw)
	return result
}

// Propose does Terraform's part: a computed attribute that is not configured keeps its value from state.
func (p *Planner) Propose(config tftypes.Value) tftypes.Value {
	var proposed, prior map[string]tftypes.Value
	require.NoError(p.t, config.Copy().As(&proposed))
	require.NoError(p.t, p.State.Raw.As(&prior))
	for name, old := range prior {
		if proposed[name].IsNull() && p.State.Schema.GetAttributes()[name].IsComputed() {
			proposed[name] = old
		}
	}
	return tftypes.NewValue(config.Type(), proposed)
}

// Result is a plan.
type Result struct {
	State tfsdk.State
	Empty bool
	// Warnings has the summaries.
	Warnings []string
	// Details has the rest of each warning.
	Details []string
}

// PlannedModel decodes a plan. The reader tells which values are unknown.
func PlannedModel[M any](t *testing.T, plan Result) (M, *bridge.Reader) {
	var diags diag.Diagnostics
	model, reader := bridge.ReadConfig[M](t.Context(), plan.State, &diags)
	require.Empty(t, diags)
	return model, reader
}

// UnknownOf returns those of the named attributes that are unknown.
func (r Result) UnknownOf(t *testing.T, names ...string) (unknown []string) {
	var values map[string]tftypes.Value
	require.NoError(t, r.State.Raw.As(&values))
	for _, name := range names {
		require.Contains(t, values, name)
		if !values[name].IsKnown() {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

// WarnsOfDataLoss reports whether any warning announces an erase or a reinstall. It looks for single words, so that the
// warnings can be reworded.
func (r Result) WarnsOfDataLoss() bool {
	summaries := strings.Join(r.Warnings, "\n")
	return strings.Contains(summaries, "erase") || strings.Contains(summaries, "wipe") || strings.Contains(summaries, "reinstall")
}

// Validate returns the errors and warnings of a configuration, one on each line.
func (p *Planner) Validate(config Arguments) string {
	resp, err := p.Server.ValidateResourceConfig(p.t.Context(), &tfprotov6.ValidateResourceConfigRequest{
		TypeName: p.TypeName, Config: p.Encode(config.Value(p.t, p.State.Raw.Type())),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	require.NoError(p.t, err)
	var lines []string
	for _, d := range resp.Diagnostics {
		lines = append(lines, d.Severity.String()+": "+d.Summary+": "+d.Detail)
	}
	return strings.Join(lines, "\n")
}

// Shown lists the attributes that Terraform would print for the plan.
func (p *Planner) Shown(plan Result) (names []string) {
	var planned, prior map[string]tftypes.Value
	require.NoError(p.t, plan.State.Raw.As(&planned))
	require.NoError(p.t, p.State.Raw.As(&prior))
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		if !planned[name].Equal(prior[name]) {
			names = append(names, name)
		}
	}
	return names
}

// Text is the JSON of a string, for arguments.
func Text(value string) string { return string(spec.Encode(value)) }
