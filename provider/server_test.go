package provider_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/quick"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

// atRest is a resource whose plan is empty.
type atRest struct {
	*plantest.Planner
	config tftypes.Value
}

func resourcesAtRest(t *testing.T) (all []atRest) {
	hardwareRAID := plantest.Arguments{"raid": `{"hardware_volumes": [{"level": "1", "size_gibibytes": 20}]}`}
	for _, more := range []plantest.Arguments{{}, hardwareRAID, plantest.OneVolume.With(plantest.Arguments{"labels": `{"rack": "r1"}`, "online": "false", "timeouts": `{"read": "1m"}`})} {
		config := plantest.HostArguments.With(more)
		h := plantest.Enrol(t, config)
		h.Seen.Node.Host.Hardware = plantest.SomeHardware()
		h.Refresh()
		all = append(all, atRest{h.Planner, config.Value(t, h.State.Raw.Type())})
	}
	for _, more := range []plantest.Arguments{{}, plantest.NoImage, {"user_data_wo": `"secret"`, "host_selector": `{"match_expressions": [{"key": "a", "operator": "!"}]}`}} {
		config, free := plantest.ClaimArguments.With(more), plantest.Enrol(t, plantest.HostArguments).Seen.Node
		free.Host.Hardware = plantest.SomeHardware()
		c := plantest.Install(t, free, config)
		all = append(all, atRest{c.Planner, config.Value(t, c.State.Raw.Type())})
	}
	return all
}

// drifts are what a refresh may have found.
var drifts = []func(*bridge.PrivateState){
	func(p *bridge.PrivateState) { p.Node.Power = node.PowerOn },
	func(p *bridge.PrivateState) { p.Node.Power = node.PowerOff },
	func(p *bridge.PrivateState) { p.Node.Maintenance, p.Node.MaintenanceReason = true, "a fan" },
	func(p *bridge.PrivateState) { p.Node.State = node.Enroll },
	func(p *bridge.PrivateState) { p.Node.State, p.Node.LastError = node.DeployFailed, "no disk" },
	func(p *bridge.PrivateState) {
		p.Node.State, p.Node.InstanceUUID, p.Node.Claim = node.Available, "", nil
	},
	func(p *bridge.PrivateState) { p.Node.Description = "by hand" },
	func(p *bridge.PrivateState) { p.Node.Host.Paused = true },
	func(p *bridge.PrivateState) { p.Node.Host.Manager = "other" },
	func(p *bridge.PrivateState) { p.Node.Host = nil },
	func(p *bridge.PrivateState) { p.Node = nil },
	func(p *bridge.PrivateState) { p.OpenImport = 1 },
	func(p *bridge.PrivateState) { p.Version++ },
}

func drifted(t *rapid.T, private []byte) []byte {
	var entries map[string][]byte
	var state bridge.PrivateState
	require.NoError(t, json.Unmarshal(private, &entries))
	require.NoError(t, json.Unmarshal(entries[bridge.PrivateKey], &state))
	drifts[rapid.IntRange(0, len(drifts)-1).Draw(t, "drift")](&state)
	entries[bridge.PrivateKey] = spec.Encode(state)
	return spec.Encode(entries)
}

// bothPaths asks the framework's own server and the binary's the same questions.
type bothPaths struct {
	plain, served tfprotov6.ProviderServer
}

func newBothPaths(t *testing.T, p *plantest.Planner) bothPaths {
	b := bothPaths{providerserver.NewProtocol6(provider.New("test")())(), provider.QuickServerOf(provider.NewServer("test"))}
	for _, server := range []tfprotov6.ProviderServer{b.plain, b.served} {
		schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
		require.NoError(t, err)
		_, err = server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
			Config: p.Encode(plantest.Arguments{"endpoint": plantest.KnownAfterApply}.Value(t, schemas.Provider.ValueType())),
		})
		require.NoError(t, err)
	}
	return b
}

func ask[Response any](t require.TestingT, b bothPaths, call func(tfprotov6.ProviderServer) (Response, error)) (plain, served Response) {
	plain, err := call(b.plain)
	require.NoError(t, err)
	served, err = call(b.served)
	require.NoError(t, err)
	return plain, served
}

func sameValue(t require.TestingT, of tftypes.Type, plain, served *tfprotov6.DynamicValue) {
	if require.Equal(t, plain == nil, served == nil); plain == nil {
		return
	}
	want, err := plain.Unmarshal(of)
	require.NoError(t, err)
	got, err := served.Unmarshal(of)
	require.NoError(t, err)
	if !want.Equal(got) {
		differences, err := want.Diff(got)
		require.Fail(t, "the values differ", "%v %v", differences, err)
	}
}

// sameDiagnostics allows for the framework, which reports a random one of the values that a model cannot hold.
func sameDiagnostics(t require.TestingT, plain, served []*tfprotov6.Diagnostic) {
	misfit := func(d *tfprotov6.Diagnostic) bool {
		return strings.Contains(d.Detail, "always an error in the provider")
	}
	if !slices.ContainsFunc(plain, misfit) || !slices.ContainsFunc(served, misfit) {
		require.ElementsMatch(t, plain, served)
	}
}

func TestQuickPathGivesTheFrameworksAnswers(t *testing.T) {
	resources := resourcesAtRest(t)
	paths, ctx := newBothPaths(t, resources[0].Planner), t.Context()
	// Terraform stores an identity, and OpenTofu does not.
	compare := func(t require.TestingT, r atRest, config, state tftypes.Value, private []byte, storesIdentity bool) (wasQuick bool) {
		object, p := state.Type(), *r.Planner
		p.State.Raw = state

		validate := &tfprotov6.ValidateResourceConfigRequest{TypeName: p.TypeName, Config: p.Encode(config),
			ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true}}
		valid, servedValid := ask(t, paths, func(s tfprotov6.ProviderServer) (*tfprotov6.ValidateResourceConfigResponse, error) {
			return s.ValidateResourceConfig(ctx, validate)
		})
		sameDiagnostics(t, valid.Diagnostics, servedValid.Diagnostics)

		upgrade := &tfprotov6.UpgradeResourceStateRequest{TypeName: p.TypeName, Version: bridge.StateVersion, RawState: &tfprotov6.RawState{JSON: storedJSON(t, state)}}
		upgraded, servedUpgraded := ask(t, paths, func(s tfprotov6.ProviderServer) (*tfprotov6.UpgradeResourceStateResponse, error) {
			return s.UpgradeResourceState(ctx, upgrade)
		})
		sameDiagnostics(t, upgraded.Diagnostics, servedUpgraded.Diagnostics)
		sameValue(t, object, upgraded.UpgradedState, servedUpgraded.UpgradedState)

		read := &tfprotov6.ReadResourceRequest{TypeName: p.TypeName, CurrentState: p.Encode(state), Private: private}
		refreshed, servedRefreshed := ask(t, paths, func(s tfprotov6.ProviderServer) (*tfprotov6.ReadResourceResponse, error) {
			return s.ReadResource(ctx, read)
		})
		sameDiagnostics(t, refreshed.Diagnostics, servedRefreshed.Diagnostics)
		require.Equal(t, refreshed.Private, servedRefreshed.Private)
		require.Equal(t, refreshed.NewIdentity, servedRefreshed.NewIdentity)
		sameValue(t, object, refreshed.NewState, servedRefreshed.NewState)

		if setsReadOnly(p.State, config) {
			return false // Validation has failed, so Terraform asks for no plan.
		}
		plan := &tfprotov6.PlanResourceChangeRequest{TypeName: p.TypeName, Config: p.Encode(config), ProposedNewState: p.Encode(p.Propose(config)),
			PriorState: p.Encode(state), PriorPrivate: private}
		if storesIdentity {
			plan.PriorIdentity = refreshed.NewIdentity
		}
		planned, served := ask(t, paths, func(s tfprotov6.ProviderServer) (*tfprotov6.PlanResourceChangeResponse, error) {
			return s.PlanResourceChange(ctx, plan)
		})
		sameDiagnostics(t, planned.Diagnostics, served.Diagnostics)
		if slices.ContainsFunc(planned.Diagnostics, func(d *tfprotov6.Diagnostic) bool { return d.Severity == tfprotov6.DiagnosticSeverityError }) {
			return false // Terraform drops whatever comes with an error.
		}
		require.Equal(t, planned.PlannedPrivate, served.PlannedPrivate)
		require.Equal(t, planned.PlannedIdentity, served.PlannedIdentity)
		require.ElementsMatch(t, planned.RequiresReplace, served.RequiresReplace)
		sameValue(t, object, planned.PlannedState, served.PlannedState)
		return served.PlannedState == plan.PriorState
	}

	for i, r := range resources {
		assert.True(t, compare(t, r, r.config, r.State.Raw, r.Private, true), "the empty plan of resource %d takes the quick path", i)
		for _, config := range withEachPartNull(t, r.config) {
			compare(t, r, config, r.State.Raw, r.Private, true)
		}
	}
	wasQuick := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		r := resources[rapid.IntRange(0, len(resources)-1).Draw(t, "resource")]
		config, state, private := r.config, r.State.Raw, r.Private
		for range rapid.IntRange(1, 2).Draw(t, "changes") {
			switch rapid.SampledFrom([]string{"node", "configuration", "state", "both"}).Draw(t, "where") {
			case "node":
				private = drifted(t, r.Private)
			case "configuration":
				config = mutated(t, config, true)
			case "state":
				state = mutated(t, state, false)
			case "both":
				config = mutated(t, r.config, false)
				state = withChanges(state, r.config, config)
			}
		}
		wasQuick[compare(t, r, config, state, private, rapid.Bool().Draw(t, "identity"))]++
	})
	assert.Len(t, wasQuick, 2, "the random cases take both paths")
}

func setsReadOnly(state tfsdk.State, config tftypes.Value) bool {
	for name, attribute := range state.Schema.GetAttributes() {
		if attribute.IsComputed() && !attribute.IsOptional() && !tfvalue.Attributes(config)[name].IsNull() {
			return true
		}
	}
	return false
}

// A validator, for one, leaves every answer right and makes every plan slow.
func TestNoCallOfAnEmptyPlanReachesTheFramework(t *testing.T) {
	resources, ctx := resourcesAtRest(t), t.Context()
	server := newBothPaths(t, resources[0].Planner).served.(*quick.Server)
	server.Framework = nil
	for _, r := range resources {
		config, state := r.Encode(r.config), r.Encode(r.State.Raw)
		require.NotPanics(t, func() {
			if tfvalue.Attributes(r.config)["timeouts"].IsNull() { // the library gives those validators
				_, _ = server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{TypeName: r.TypeName, Config: config,
					ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true}})
			}
			_, _ = server.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{TypeName: r.TypeName, Version: bridge.StateVersion,
				RawState: &tfprotov6.RawState{JSON: storedJSON(t, r.State.Raw)}})
			_, _ = server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: r.TypeName, CurrentState: state, Private: r.Private})
			_, _ = server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{TypeName: r.TypeName, Config: config,
				ProposedNewState: r.Encode(r.Propose(r.config)), PriorState: state, PriorPrivate: r.Private})
		}, r.TypeName)
	}
}

func TestALoadedStateHasNoPlannedActions(t *testing.T) {
	r := resourcesAtRest(t)[0]
	attributes := maps.Clone(tfvalue.Attributes(r.State.Raw))
	attributes[bridge.PlannedActionsName] = tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, []tftypes.Value{tftypes.NewValue(tftypes.String, "reboot")})
	applied := tftypes.NewValue(r.State.Raw.Type(), attributes)

	loaded, err := provider.NewServer("test").UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: r.TypeName, Version: bridge.StateVersion, RawState: &tfprotov6.RawState{JSON: storedJSON(t, applied)},
	})
	require.NoError(t, err)
	sameValue(t, applied.Type(), r.Encode(r.State.Raw), loaded.UpgradedState)
}

// withChanges is the state with the attributes in which two configurations differ.
func withChanges(state, before, after tftypes.Value) tftypes.Value {
	attributes := maps.Clone(tfvalue.Attributes(state))
	for name, value := range tfvalue.Attributes(after) {
		if !value.Equal(tfvalue.Attributes(before)[name]) {
			attributes[name] = value
		}
	}
	return tftypes.NewValue(state.Type(), attributes)
}

func TestModelsConvertAsInTheFramework(t *testing.T) {
	t.Run("host", func(t *testing.T) { checkConversion[host.Model](t, plantest.Enrol(t, plantest.HostArguments).State) })
	t.Run("claim", func(t *testing.T) {
		checkConversion[claim.Model](t, plantest.InstallOnNewHost(t, plantest.ClaimArguments).State)
	})
}

func checkConversion[M any](t *testing.T, start tfsdk.State) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		state := start
		for range 3 {
			state.Raw = mutated(t, state.Raw, true)
		}
		require.Equal(t, state.Raw.Equal(start.Raw), tfvalue.Equal(state.Raw, start.Raw))

		var want, got M
		problems := state.Get(ctx, &want)
		require.Equal(t, problems.HasError(), tfvalue.Get(ctx, tfsdk.Config(state), &got).HasError())
		if problems.HasError() {
			return
		}
		require.Equal(t, want, got)
		plain, quickly := start, start
		require.Empty(t, plain.Set(ctx, want))
		require.Empty(t, tfvalue.Set(ctx, &quickly, want))
		require.True(t, plain.Raw.Equal(quickly.Raw))
	})
}
