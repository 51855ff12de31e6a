package provider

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
)

func TestQuickPathKnowsEverythingInItsSchemas(t *testing.T) {
	for name, newResource := range quickResources {
		assert.NoError(t, quick.Check(t.Context(), newResource), name)
	}
}

// atRest is a resource whose plan is empty.
type atRest struct {
	*planner
	config tftypes.Value
}

func someHardware() *spec.Hardware {
	return &spec.Hardware{
		RAMMebibytes: 4096, CPU: spec.CPU{Arch: "x86_64", Count: 8},
		NICs:    []spec.NIC{{Name: "eno1", MAC: "52:54:00:00:00:01", PXE: true}},
		Storage: []spec.Disk{{Name: "/dev/sda", SizeBytes: 1 << 40, SerialNumber: "ROOT"}, {Name: "/dev/sdb", SizeBytes: 1 << 41, Rotational: new(true)}},
	}
}

func resourcesAtRest(t *testing.T) (all []atRest) {
	hardwareRAID := arguments{"raid": `{"hardware_volumes": [{"level": "1", "size_gibibytes": 20}]}`}
	for _, more := range []arguments{{}, hardwareRAID, oneVolume.with(arguments{"labels": `{"rack": "r1"}`, "online": "false", "timeouts": `{"read": "1m"}`})} {
		config := hostArguments.with(more)
		h := enrol(t, config)
		h.seen.Node.Host.Hardware = someHardware()
		h.refresh()
		all = append(all, atRest{h.planner, config.value(t, h.state.Raw.Type())})
	}
	for _, more := range []arguments{{}, noImage, {"user_data_wo": `"secret"`, "host_selector": `{"match_expressions": [{"key": "a", "operator": "!"}]}`}} {
		config, free := claimArguments.with(more), enrol(t, hostArguments).seen.Node
		free.Host.Hardware = someHardware()
		c := install(t, free, config)
		all = append(all, atRest{c.planner, config.value(t, c.state.Raw.Type())})
	}
	return all
}

// drifts are what a refresh may have found.
var drifts = []func(*privateState){
	func(p *privateState) { p.Node.Power = node.PowerOn },
	func(p *privateState) { p.Node.Power = node.PowerOff },
	func(p *privateState) { p.Node.Maintenance, p.Node.MaintenanceReason = true, "a fan" },
	func(p *privateState) { p.Node.State = node.Enroll },
	func(p *privateState) { p.Node.State, p.Node.LastError = node.DeployFailed, "no disk" },
	func(p *privateState) { p.Node.State, p.Node.InstanceUUID, p.Node.Claim = node.Available, "", nil },
	func(p *privateState) { p.Node.Description = "by hand" },
	func(p *privateState) { p.Node.Host.Paused = true },
	func(p *privateState) { p.Node.Host.Manager = "other" },
	func(p *privateState) { p.Node.Host = nil },
	func(p *privateState) { p.Node = nil },
	func(p *privateState) { p.ImportAge = 1 },
	func(p *privateState) { p.Version++ },
}

func drifted(t *rapid.T, private []byte) []byte {
	var entries map[string][]byte
	var state privateState
	require.NoError(t, json.Unmarshal(private, &entries))
	require.NoError(t, json.Unmarshal(entries[privateKey], &state))
	drifts[rapid.IntRange(0, len(drifts)-1).Draw(t, "drift")](&state)
	entries[privateKey] = spec.Encode(state)
	return spec.Encode(entries)
}

// bothPaths asks the framework's own server and the binary's the same questions.
type bothPaths struct {
	plain, served tfprotov6.ProviderServer
}

func newBothPaths(t *testing.T, p *planner) bothPaths {
	b := bothPaths{providerserver.NewProtocol6(New("test")())(), NewServer("test")}
	for _, server := range []tfprotov6.ProviderServer{b.plain, b.served} {
		schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
		require.NoError(t, err)
		_, err = server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
			Config: p.encode(arguments{"endpoint": knownAfterApply}.value(t, schemas.Provider.ValueType())),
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
	paths, ctx := newBothPaths(t, resources[0].planner), t.Context()
	// Terraform stores an identity, and OpenTofu does not.
	compare := func(t require.TestingT, r atRest, config, state tftypes.Value, private []byte, storesIdentity bool) (wasQuick bool) {
		object, p := state.Type(), *r.planner
		p.state.Raw = state

		validate := &tfprotov6.ValidateResourceConfigRequest{TypeName: p.typeName, Config: p.encode(config),
			ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true}}
		valid, servedValid := ask(t, paths, func(s tfprotov6.ProviderServer) (*tfprotov6.ValidateResourceConfigResponse, error) {
			return s.ValidateResourceConfig(ctx, validate)
		})
		sameDiagnostics(t, valid.Diagnostics, servedValid.Diagnostics)

		upgrade := &tfprotov6.UpgradeResourceStateRequest{TypeName: p.typeName, Version: stateVersion, RawState: &tfprotov6.RawState{JSON: storedJSON(t, state)}}
		upgraded, servedUpgraded := ask(t, paths, func(s tfprotov6.ProviderServer) (*tfprotov6.UpgradeResourceStateResponse, error) {
			return s.UpgradeResourceState(ctx, upgrade)
		})
		sameDiagnostics(t, upgraded.Diagnostics, servedUpgraded.Diagnostics)
		sameValue(t, object, upgraded.UpgradedState, servedUpgraded.UpgradedState)

		read := &tfprotov6.ReadResourceRequest{TypeName: p.typeName, CurrentState: p.encode(state), Private: private}
		refreshed, servedRefreshed := ask(t, paths, func(s tfprotov6.ProviderServer) (*tfprotov6.ReadResourceResponse, error) {
			return s.ReadResource(ctx, read)
		})
		sameDiagnostics(t, refreshed.Diagnostics, servedRefreshed.Diagnostics)
		require.Equal(t, refreshed.Private, servedRefreshed.Private)
		require.Equal(t, refreshed.NewIdentity, servedRefreshed.NewIdentity)
		sameValue(t, object, refreshed.NewState, servedRefreshed.NewState)

		if setsReadOnly(p.state, config) {
			return false // Validation has failed, so Terraform asks for no plan.
		}
		plan := &tfprotov6.PlanResourceChangeRequest{TypeName: p.typeName, Config: p.encode(config), ProposedNewState: p.encode(p.propose(config)),
			PriorState: p.encode(state), PriorPrivate: private}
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
		assert.True(t, compare(t, r, r.config, r.state.Raw, r.private, true), "the empty plan of resource %d takes the quick path", i)
		for _, config := range withEachPartNull(t, r.config) {
			compare(t, r, config, r.state.Raw, r.private, true)
		}
	}
	wasQuick := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		r := resources[rapid.IntRange(0, len(resources)-1).Draw(t, "resource")]
		config, state, private := r.config, r.state.Raw, r.private
		for range rapid.IntRange(1, 2).Draw(t, "changes") {
			switch rapid.SampledFrom([]string{"node", "configuration", "state", "both"}).Draw(t, "where") {
			case "node":
				private = drifted(t, r.private)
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
	server := newBothPaths(t, resources[0].planner).served.(*quick.Server)
	server.Framework = nil
	for _, r := range resources {
		config, state := r.encode(r.config), r.encode(r.state.Raw)
		require.NotPanics(t, func() {
			if tfvalue.Attributes(r.config)["timeouts"].IsNull() { // the library gives those validators
				_, _ = server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{TypeName: r.typeName, Config: config,
					ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true}})
			}
			_, _ = server.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{TypeName: r.typeName, Version: stateVersion,
				RawState: &tfprotov6.RawState{JSON: storedJSON(t, r.state.Raw)}})
			_, _ = server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: r.typeName, CurrentState: state, Private: r.private})
			_, _ = server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{TypeName: r.typeName, Config: config,
				ProposedNewState: r.encode(r.propose(r.config)), PriorState: state, PriorPrivate: r.private})
		}, r.typeName)
	}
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
	t.Run("host", func(t *testing.T) { checkConversion[hostModel](t, enrol(t, hostArguments).state) })
	t.Run("claim", func(t *testing.T) { checkConversion[claimModel](t, installOnNewHost(t, claimArguments).state) })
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
