package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// The provider knows its own maintenance by the reason, which has both words in it. Redaction must not hide that.
func TestAPasswordThatIsPartOfTheMaintenanceReason_Long(t *testing.T) {
	t.Parallel()
	for _, password := range []string{"terraform", "baremetal"} {
		t.Run(password, func(t *testing.T) {
			w := shared(t)
			server, s := w.server("a"), w.workspace()
			server.SetCredentials(server.Username, password)
			bmc := loginTo(server)
			bmc.password = password

			s.apply(host("a", server, bmc.String(), "detached = true"))
			require.Contains(t, w.node("a").field("maintenance_reason"), password)
			assert.Equal(t, "detached", s.state("host.a").text("operational_status"))
			bmc.version = "2" // a run redacts only what it has sent
			s.converge(host("a", server, bmc.String()))
			assert.Equal(t, "false", w.node("a").field("maintenance"))
		})
	}
}

func TestAPlanNamesAHostOnlyWhenItIsCertain(t *testing.T) {
	w := shared(t)
	name, tenant := w.namespace, w.workspace(fmt.Sprintf("namespace = %q", w.namespace+"-web"))
	for _, pool := range []string{"-infra", "-lab"} {
		w.workspace(fmt.Sprintf("namespace = %q", w.namespace+pool)).apply(fakeHost(name), w.admittingWeb())
	}
	infra, lab := w.namespace+"-infra/"+name, w.namespace+"-lab/"+name
	selecting := func(host string) string { return w.claim("web", fmt.Sprintf("host_selector = { name = %q }", host)) }

	// The estimate of a full erase comes last, and names the slowest candidate as no more than that.
	plan, estimate, _ := strings.Cut(tenant.plan(selecting(name)), "New claims may have to wait for a full erase")
	assert.NotContains(t, estimate, "will erase")
	assert.Contains(t, plan, "New claims erase the hosts that they take")
	assert.NotContains(t, plan, infra)
	assert.NotContains(t, plan, lab)
	assert.Contains(t, tenant.plan(selecting(lab)), "will erase and install host "+lab)
}

func TestNodeHistoryShowsATenantNoBMC(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	w.workspace().apply(host("a", server, noCleaning))
	s.atFirst(asksFor("active"), func() faultproxy.Action {
		server.SetFaults(sim.Faults{BMCDown: true})
		return faultproxy.Pass()
	})
	s.applyFails(w.claim("web"))
	server.SetFaults(sim.Faults{})
	s.destroy()
	address := strings.TrimPrefix(server.RedfishURL(), "http://")
	require.Contains(t, w.call(http.MethodGet, w.node("a").path()+"/history", nil).text("history"), address)
	require.Empty(t, w.node("a").field("last_error"), "so the reason can only come from the history")

	s = w.workspace(fmt.Sprintf("namespace = %q", w.namespace+"-web"))
	s.apply(fmt.Sprintf("data \"baremetal_host\" \"a\" { id = %q }\ndata \"baremetal_hosts\" \"all\" { namespace = %q }", w.id("a"), w.namespace))
	assert.Contains(t, s.state("data.host.a").text("error_message"), "[BMC]")
	assert.NotContains(t, s.readFile(stateFile), address)
}

func TestARenamedUnfinishedCreateIsNamedWithTheWayOut(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	w.workspace().apply(fakeHost("a"), fakeHost("b"))
	s.configure(w.claim("web")).killAfter(asksFor("active"), autoApply...)
	taken := w.boundHost()
	w.node(taken).await("active")

	_, warnings, _ := strings.Cut(s.plan(w.claim("shop")), "Plan: 1 to add")
	assert.Contains(t, warnings, "unfinished")
	assert.Contains(t, warnings, w.id(taken))
	assert.Contains(t, warnings, "import {")

	s.converge(w.claim("shop"), importing("host_claim.shop", w.id(taken)))
	assert.Equal(t, w.id(taken), s.state("host_claim.shop").text("host"))
	assert.Equal(t, taken, w.boundHost())
	assert.Equal(t, 1, s.timesAccepted("active"))
	assert.Zero(t, s.timesAccepted("rebuild"))
}
