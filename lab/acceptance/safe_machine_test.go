package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// untouched checks that a running server still runs, with its data.
func untouched(t *testing.T, servers ...*sim.Server) {
	t.Helper()
	for _, server := range servers {
		assert.True(t, server.PoweredOn(), server.Name)
		assert.Equal(t, tenantData, server.Disks()[1].Content, server.Name)
	}
}

func TestNothingIsErasedAfterTwoBMCsHaveChangedPlaces(t *testing.T) {
	w := shared(t)
	mine, other := w.server("a"), w.server("b")
	_, owner := w.withData(mine)
	other.SetPower(true)
	mine.SetDiskContent(1, tenantData)
	other.SetDiskContent(1, tenantData)

	sim.SwapBMCs(mine, other)
	assert.Contains(t, owner.destroyFails(), "another machine")
	untouched(t, mine, other)

	sim.SwapBMCs(mine, other)
	owner.destroy()
	assert.Equal(t, []string{"", ""}, diskContents(mine))
	untouched(t, other)
}

func TestANewBMCAddressMustLeadToTheSameMachine_Long(t *testing.T) {
	w := shared(t)
	mine, other := w.server("a"), w.server("b")
	operator, owner := w.withData(mine)
	other.SetPower(true)
	mine.SetDiskContent(1, tenantData)
	other.SetDiskContent(1, tenantData)

	assert.Contains(t, operator.applyFails(host("a", mine, loginTo(other).String())), "another machine")
	owner.destroyFails()
	untouched(t, mine, other)

	overTLS := loginTo(mine)
	overTLS.address, overTLS.extra = mine.TLSBMCAddress(), "disable_certificate_verification = true"
	operator.converge(host("a", mine, overTLS.String()))
	owner.destroy()
	untouched(t, other)
}

func TestANewAddressOfABMCThatNamesNoMachineNeedsTheOperatorsWord_Long(t *testing.T) {
	w := shared(t)
	server := w.AddServerWith(w.namespace, sim.Hardware{NoIndicatorLED: true})
	operator, owner := w.withData(server, "unpark_trigger = 1")
	server.SetDiskContent(1, tenantData)
	overTLS := loginTo(server)
	overTLS.address, overTLS.extra = server.TLSBMCAddress(), "disable_certificate_verification = true"

	assert.Contains(t, operator.apply(host("a", server, overTLS.String(), "unpark_trigger = 1")), "unpark_trigger")
	assert.Contains(t, owner.destroyFails(), "unpark_trigger")
	untouched(t, server)

	operator.converge(host("a", server, overTLS.String(), "unpark_trigger = 2"))
	owner.destroy()
	require.Equal(t, []string{"", ""}, diskContents(server))
}

func TestTheLastEraseOfAnotherMachineIsNotReported(t *testing.T) {
	w := shared(t)
	server, other, operator := w.server("a"), w.server("b"), w.workspace()
	operator.apply(host("a", server, "erase_trigger = 1", "unpark_trigger = 1"))
	operator.apply(host("a", server, "erase_trigger = 2", "unpark_trigger = 1"))
	require.Equal(t, "full", operator.state("host.a").text("last_erase.mode"))

	operator.converge(host("a", server, loginTo(other).String(), "erase_trigger = 2", "unpark_trigger = 2"))
	operator.refresh()
	assert.Empty(t, operator.state("host.a").text("last_erase.mode"))
}
