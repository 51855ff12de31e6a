package acceptance

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

const poweredOnNotice = "will be powered on"

func TestARebootAnsweredWith500HappensOnce_Long(t *testing.T) {
	w := shared(t)
	server, s := w.inService("a"), w.workspaceWith(tools.RecentTerraform)
	s.apply(externalHost("a", server), actionBlock("reboot", "soft", `host = "a"`), actionBlock("reboot", "hard", `host = "a"`, `mode = "hard"`))
	const serverError = `{"error_message": "{\"faultcode\": \"Server\", \"faultstring\": \"Unexpected error raised by RPC\", \"debuginfo\": null}"}`

	for _, fault := range []struct{ mode, target string }{{"hard", "rebooting"}, {"soft", "power on"}, {"soft", "soft power off"}} {
		before := server.Record()
		met := s.atFirst(asksFor(fault.target), func() faultproxy.Action {
			return faultproxy.ReplaceReply(http.StatusInternalServerError, serverError)
		})
		got := s.run("apply", "-auto-approve", "-invoke=action.baremetal_reboot."+fault.mode)
		require.True(t, met(), got.raw)
		w.node("a").awaitRest()

		assert.Zero(t, got.code, got.raw)
		assert.Len(t, server.Record().PowerOffs, len(before.PowerOffs)+1, fault.target)
		assert.Len(t, server.Record().Boots, len(before.Boots)+1, fault.target)
		require.True(t, server.PoweredOn(), fault.target)
	}
	s.planIsEmpty()
}

// expectPowerOn checks that the next run of a state announces the power-on of host "a", and makes it.
func (w *world) expectPowerOn(s *workspace) {
	w.t.Helper()
	n := w.node("a")
	n.awaitRest()
	require.Equal(w.t, "power off", n.field("power_state"))
	assert.Contains(w.t, s.plan(), poweredOnNotice)
	got := s.applySaved()
	require.Zero(w.t, got.code, got.raw)
	assert.Equal(w.t, "power on", n.field("power_state"))
	s.planIsEmpty()
}

// runningHosts are the ways in which a state can own the power of host "a".
var runningHosts = map[string]struct {
	config func(*world) []string
	// rebootTarget is how the reboot action names the machine.
	rebootTarget string
}{
	"claim":                  {func(w *world) []string { return []string{fakeHost("a"), w.claim("web", after("a"))} }, `claim = "web"`},
	"host with online unset": {func(*world) []string { return []string{fakeHost("a", "externally_provisioned = true")} }, `host = "a"`},
}

func TestAMachineLeftOffByAKillIsPoweredOn_Long(t *testing.T) {
	t.Parallel()
	for name, owned := range runningHosts {
		t.Run(name, func(t *testing.T) {
			w := shared(t)
			owner := w.workspace()
			owner.apply(owned.config(w)...)
			w.node("a").power("power on")

			t.Log("the last hold is lifted; the hold's state runs next, and then the owner's")
			fence := w.workspace()
			for _, next := range []*workspace{fence, owner} {
				fence.apply(hold("fence", w.id("a")))
				assert.Contains(t, fence.plan(""), poweredOnNotice)
				fence.killBefore(asksFor("power on"), "apply", "saved.plan")
				w.expectPowerOn(next)
			}
			fence.converge()

			t.Log("a soft reboot has got as far as the power-off")
			action := w.workspaceWith(tools.RecentTerraform).configure(actionBlock("reboot", "a", owned.rebootTarget))
			action.killBefore(asksFor("power on"), "apply", "-auto-approve", "-invoke=action.baremetal_reboot.a")
			w.expectPowerOn(owner)

			w.node("a").power("power off")
			if owner.instance("host_claim.web") == nil {
				owner.planIsEmpty() // the power-on was owed once, and the power is nobody's again
			}
		})
	}
}
