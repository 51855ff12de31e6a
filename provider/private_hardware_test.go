package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
)

func newOf[T any](*T) *T { return new(T) }

func TestPrivateStateLeavesOutOnlyTheHardwareThatStateHas(t *testing.T) {
	h := enrol(t, hostArguments)
	h.seen.Node.Host.Hardware = someHardware()
	h.refresh()
	slim := privateState{Memory: app.Memory{}.OfHost(h.seen, defaultName)}.beside(h.state)
	assert.Nil(t, slim.Node.Host.Hardware)
	assert.Equal(t, someHardware(), h.seen.Node.Host.Hardware, "the node is shared, and stays as it was")
	assert.Equal(t, h.seen.Node, slim.completedFrom(h.state).Node)

	h.seen.Node.Host.Hardware.Storage[0].SerialNumber = "replaced"
	assert.Equal(t, h.seen.Node, privateState{Memory: app.Memory{}.OfHost(h.seen, defaultName)}.beside(h.state).Node)
}

func TestPrivateStateKeepsItsHardwareWhenAnUpdateSavesAnother(t *testing.T) {
	h := enrol(t, hostArguments)
	h.seen.Node.Host.Hardware = someHardware()
	h.refresh()
	private, other := privateState{Memory: app.Memory{}.OfHost(h.seen, defaultName)}, h.model
	private.Version, other.Hardware = stateVersion, nil

	for name, update := range map[string]func(*change[hostModel]){
		"private state first": func(c *change[hostModel]) { c.savePrivate(t.Context(), private); c.save(t.Context(), other) },
		"state alone":         func(c *change[hostModel]) { c.save(t.Context(), other) },
	} {
		var diags diag.Diagnostics
		state, store := h.state, newOf(resource.UpdateResponse{}.Private)
		private.beside(state).store(t.Context(), store, &diags)
		update(&change[hostModel]{creates: true, priorPrivate: private, state: &state, private: store, diags: &diags})
		require.Nil(t, hardwareIn(state))
		assert.Equal(t, someHardware(), loadPrivate(t.Context(), store, state, &diags).Node.Host.Hardware, name)
		require.Empty(t, diags)
	}
}
