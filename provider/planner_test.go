package provider

import (
	"encoding/json"
	"maps"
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
)

// arguments is a configuration: the JSON of each attribute, by name.
type arguments map[string]string

// knownAfterApply stands for an unknown value in arguments.
const knownAfterApply = "(known after apply)"

func (a arguments) with(changes arguments) arguments {
	merged := maps.Clone(a)
	maps.Copy(merged, changes)
	return merged
}

func (a arguments) value(t *testing.T, object tftypes.Type) tftypes.Value {
	types, values := object.(tftypes.Object).AttributeTypes, map[string]tftypes.Value{}
	for name, attributeType := range types {
		values[name] = tftypes.NewValue(attributeType, nil)
	}
	for name, text := range a {
		require.Contains(t, types, name)
		if text == knownAfterApply {
			values[name] = tftypes.NewValue(types[name], tftypes.UnknownValue)
			continue
		}
		var err error
		values[name], err = tfprotov6.DynamicValue{JSON: []byte(text)}.Unmarshal(types[name])
		require.NoError(t, err, name)
	}
	return tftypes.NewValue(object, values)
}

// plannerSettings are those of a provider block that sets nothing.
var plannerSettings = settings{namespace: defaultName, manager: defaultName}

// planner asks the provider for plans of one resource, as Terraform does. The provider's endpoint is unknown, so a
// plan has nothing to go by but configuration, state and private state.
type planner struct {
	t        *testing.T
	server   tfprotov6.ProviderServer
	typeName string
	// state is null until save is called.
	state   tfsdk.State
	private []byte
}

func newPlanner(t *testing.T, r resource.Resource) *planner {
	var metadata resource.MetadataResponse
	r.Metadata(t.Context(), resource.MetadataRequest{ProviderTypeName: "baremetal"}, &metadata)
	var described resource.SchemaResponse
	r.Schema(t.Context(), resource.SchemaRequest{}, &described)
	p := &planner{
		t: t, server: providerserver.NewProtocol6(New("test")())(), typeName: metadata.TypeName,
		state: tfsdk.State{Schema: described.Schema, Raw: tftypes.NewValue(described.Schema.Type().TerraformType(t.Context()), nil)},
	}

	schemas, err := p.server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(t, err)
	configured, err := p.server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
		Config: p.encode(arguments{"endpoint": knownAfterApply}.value(t, schemas.Provider.ValueType())),
	})
	require.NoError(t, err)
	require.Empty(t, configured.Diagnostics)
	return p
}

func (p *planner) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	require.NoError(p.t, err)
	return &encoded
}

// save sets what an apply or a refresh would have left.
func save[M any](p *planner, model M, memory app.Memory) {
	require.Empty(p.t, p.state.Set(p.t.Context(), model))
	private := privateState{Version: stateVersion, Memory: memory}
	encoded, err := json.Marshal(private.beside(p.state))
	require.NoError(p.t, err)
	p.private, err = json.Marshal(map[string][]byte{privateKey: encoded})
	require.NoError(p.t, err)
}

// plan plans a destroy for a nil configuration.
func (p *planner) plan(config arguments) planResult {
	object := p.state.Raw.Type()
	configured, proposed := tftypes.NewValue(object, nil), tftypes.NewValue(object, nil)
	if config != nil {
		configured = config.value(p.t, object)
		proposed = p.propose(configured)
	}
	resp, err := p.server.PlanResourceChange(p.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: p.typeName, Config: p.encode(configured), ProposedNewState: p.encode(proposed),
		PriorState: p.encode(p.state.Raw), PriorPrivate: p.private,
	})
	require.NoError(p.t, err)
	require.Empty(p.t, resp.RequiresReplace, "no change replaces a host or a claim")

	result := planResult{state: p.state}
	for _, diagnostic := range resp.Diagnostics {
		require.Equal(p.t, tfprotov6.DiagnosticSeverityWarning, diagnostic.Severity, "%s: %s", diagnostic.Summary, diagnostic.Detail)
		result.warnings = append(result.warnings, diagnostic.Summary)
	}
	result.state.Raw, err = resp.PlannedState.Unmarshal(object)
	require.NoError(p.t, err)
	result.empty = result.state.Raw.Equal(p.state.Raw)
	return result
}

// propose does Terraform's part: a computed attribute that is not configured keeps its value from state.
func (p *planner) propose(config tftypes.Value) tftypes.Value {
	var proposed, prior map[string]tftypes.Value
	require.NoError(p.t, config.Copy().As(&proposed))
	require.NoError(p.t, p.state.Raw.As(&prior))
	for name, old := range prior {
		if proposed[name].IsNull() && p.state.Schema.GetAttributes()[name].IsComputed() {
			proposed[name] = old
		}
	}
	return tftypes.NewValue(config.Type(), proposed)
}

type planResult struct {
	state tfsdk.State
	empty bool
	// warnings has the summaries.
	warnings []string
}

func plannedModel[M any](t *testing.T, plan planResult) (M, *configReader) {
	var diags diag.Diagnostics
	model, reader := readConfig[M](t.Context(), plan.state, &diags)
	require.Empty(t, diags)
	return model, reader
}

// unknownOf returns those of the named attributes that are unknown.
func (r planResult) unknownOf(t *testing.T, names ...string) (unknown []string) {
	var values map[string]tftypes.Value
	require.NoError(t, r.state.Raw.As(&values))
	for _, name := range names {
		require.Contains(t, values, name)
		if !values[name].IsKnown() {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

// warnsOfDataLoss goes by single words, so that the warnings can be reworded.
func (r planResult) warnsOfDataLoss() bool {
	summaries := strings.Join(r.warnings, "\n")
	return strings.Contains(summaries, "erase") || strings.Contains(summaries, "wipe") || strings.Contains(summaries, "reinstall")
}
