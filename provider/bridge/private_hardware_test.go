package bridge

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func newOf[T any](*T) *T { return new(T) }

// hardwareOnly is the model of a resource that has nothing but hardware.
type hardwareOnly struct {
	Hardware *HardwareModel `tfsdk:"hardware"`
}

func twoDisks() *spec.Hardware {
	return &spec.Hardware{
		RAMMebibytes: 4096, CPU: spec.CPU{Arch: "x86_64", Count: 8}, NICs: []spec.NIC{{Name: "eno1", MAC: "52:54:00:00:00:01", PXE: true}},
		Storage: []spec.Disk{{Name: "/dev/sda", SerialNumber: "ROOT"}, {Name: "/dev/sdb", SizeBytes: 1 << 41, Rotational: new(true)}},
	}
}

// inspected returns a state and a private state that have the same hardware.
func inspected(t *testing.T) (tfsdk.State, PrivateState) {
	state := tfsdk.State{Schema: schema.Schema{Attributes: Attributes{"hardware": HardwareAttribute()}}}
	require.Empty(t, state.Set(t.Context(), hardwareOnly{NewHardwareModel(twoDisks())}))
	return state, PrivateState{Version: StateVersion, Memory: app.Memory{Node: &node.Node{Host: &node.HostRecord{Hardware: twoDisks()}}}}
}

func TestPrivateStateLeavesOutOnlyTheHardwareThatStateHas(t *testing.T) {
	state, private := inspected(t)
	slim := private.WithoutHardwareOf(state)
	assert.Nil(t, slim.Node.Host.Hardware)
	assert.Equal(t, twoDisks(), private.Node.Host.Hardware, "the node is shared, and stays as it was")
	assert.Equal(t, private.Node, slim.withHardwareFrom(state).Node)

	private.Node.Host.Hardware.Storage[0].SerialNumber = "replaced"
	assert.Equal(t, private.Node, private.WithoutHardwareOf(state).Node)
}

func TestPrivateStateKeepsItsHardwareWhenAnUpdateSavesAnother(t *testing.T) {
	for name, update := range map[string]func(*Change[hardwareOnly]){
		"private state first": func(c *Change[hardwareOnly]) {
			c.savePrivate(t.Context(), c.priorPrivate)
			c.save(t.Context(), hardwareOnly{})
		},
		"state alone": func(c *Change[hardwareOnly]) { c.save(t.Context(), hardwareOnly{}) },
	} {
		var diags diag.Diagnostics
		state, private := inspected(t)
		store := newOf(resource.UpdateResponse{}.Private)
		private.WithoutHardwareOf(state).Store(t.Context(), store, &diags)
		update(&Change[hardwareOnly]{Creates: true, priorPrivate: private, state: &state, private: store, Diags: &diags})
		require.Nil(t, hardwareIn(state))
		assert.Equal(t, twoDisks(), LoadPrivate(t.Context(), store, state, &diags).Node.Host.Hardware, name)
		require.Empty(t, diags)
	}
}
