package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

func TestQuotaHoldsWhenStatesRace(t *testing.T) {
	w := shared(t)
	operator, tenant := w.workspace(), w.namespace+"-web"
	pool := fakeHost("x")
	for _, name := range []string{"a", "b", "c"} {
		pool += fakeHost(name, `labels = { pool = "batch" }`)
	}
	operator.converge(pool, w.admittingWeb("max_hosts = 2", `host_selector = { match_expressions = [{ key = "pool", operator = "in", values = ["batch"] }] }`))
	stored := w.call("GET", "/chassis/"+spec.DerivedUUID("policy", w.id("web")), nil)
	assert.Equal(t, "4", stored.text("extra.baremetal.version"), "an earlier version must refuse the policy")

	// No binding goes through until all three states have chosen, so each has seen room in the quota.
	var chosen sync.WaitGroup
	var states []*workspace
	var runs []running
	chosen.Add(3)
	for _, name := range []string{"a", "b", "c"} {
		s, arrive := w.workspace(fmt.Sprintf("namespace = %q", tenant)), sync.OnceFunc(chosen.Done)
		t.Cleanup(arrive)
		s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
			if request.Method == http.MethodPatch {
				arrive()
				chosen.Wait()
			}
			return faultproxy.Pass()
		})
		states = append(states, s)
		runs = append(runs, s.startApply(w.claim(name, "image = null", fmt.Sprintf("host_selector = { name = %q }", w.id(name)))))
	}
	var losers []int
	quota := "over the quota of policy " + w.id("web") + " (namespace " + tenant + " holds 2, and max_hosts is 2)"
	for i, run := range runs {
		if got := run.wait(); got.code != 0 {
			assert.Contains(t, got.text, quota)
			losers = append(losers, i)
		}
	}
	require.Len(t, losers, 1)

	const fleet = `data "baremetal_hosts" "all" { namespace = %[1]q }
data "baremetal_hosts" "free" {
  namespace = %[1]q
  claimable = true
}
`
	loser, hosts := states[losers[0]], fmt.Sprintf(fleet, w.namespace)
	assert.Contains(t, loser.plan(), quota)
	loser.apply(hosts)
	assert.Zero(t, loser.state("data.hosts.free").count("hosts"))
	var standings []string
	for i := range 4 {
		found := loser.state("data.hosts.all").object(fmt.Sprint("hosts.", i))
		standings = append(standings, strings.TrimSpace(found.text("claimable")+" "+found.text("unclaimable_reason")+" "+found.text("consumer_manager")))
	}
	assert.Equal(t, append(slices.Insert([]string{"false claimed default", "false claimed default"}, losers[0], "false "+quota), "false not allowed by policy"), standings)

	// The operator's own namespace needs no policy.
	operator.apply(pool, w.admittingWeb(), hosts)
	assert.Equal(t, 2, operator.state("data.hosts.free").count("hosts"))
	assert.Equal(t, "4", w.call("GET", "/chassis/"+stored.text("uuid"), nil).text("extra.baremetal.version"))
}
