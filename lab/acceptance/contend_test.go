package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func TestASecondCreateOfAHostThatIsBeingEnrolledSavesNothing_Long(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	server.SetFaults(sim.Faults{StallAgent: true})
	config := host("a", server, `inspection_mode = "agent"`)

	first, second := w.workspace(), w.workspaceWith("terraform")
	enrolling := first.startApply(config)
	w.eventually("the first create has the machine booted", func() bool { return len(server.Record().Boots) > 0 })
	w.node("a").await("inspect wait")
	assert.Contains(t, second.applyFails(config), "another apply is still creating it")
	assert.Nil(t, second.instance("host.a"), "its next apply would delete the first one's node")

	server.SetFaults(sim.Faults{})
	require.Zero(t, enrolling.wait().code)
}

func TestAFailedHostThatAnotherStateHasResumedLeavesTheState_Long(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	wrong := loginTo(server)
	wrong.password = "not the password"

	first, second := w.workspace(), w.workspace()
	first.applyFails(host("a", server, wrong.String()))
	require.NotNil(t, first.instance("host.a"), "the failed create is tainted")
	second.apply(host("a", server))
	uuid := w.node("a").field("uuid")

	assert.Contains(t, first.applyFails(host("a", server)), "Another create has resumed host")
	assert.Equal(t, uuid, w.node("a").field("uuid"))
}
