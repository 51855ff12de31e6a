package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// reserve is a claim that only reserves a host of the test's namespace.
func (w *world) reserve(name, selector string, lines ...string) string {
	return w.claim(name, append([]string{"image = null", fmt.Sprintf("host_selector = {\nin_namespace = %q\n%s\n}", w.namespace, selector)}, lines...)...)
}

func TestPoliciesDecideWhoMayBind(t *testing.T) {
	w := shared(t)
	web := w.namespace + "-web"
	operator, tenant := w.workspace(), w.workspace(fmt.Sprintf("namespace = %q", web))
	pool := func(policies ...string) []string {
		return append(policies, fakeHost("a"), block("namespace", "web", fmt.Sprintf("name = %q", web), `labels = { tier = "prod" }`))
	}
	admitting := func(name, rules string) string { return policy(name, "host_claim_namespaces = {\n"+rules+"\n}") }
	names := fmt.Sprintf("names = [%q]\n", web)
	refusing := []string{
		policy("nobody"), admitting("other-name", `names = ["db"]`), admitting("other-pattern", names+`name_matches = "^db"`),
		admitting("other-label", names+`has_labels = [{ name = "tier", value = "test" }]`),
		policy("elsewhere", fmt.Sprintf("namespace = %q", web), "host_claim_namespaces = {}"),
	}
	operator.converge(pool(refusing...)...)
	assert.Contains(t, tenant.plan(w.reserve("web", "")), "will find no host")
	assert.Regexp(t, `1 not allowed by policy.* need a baremetal_host_deploy_policy there that admits "`+web, tenant.applyFails())
	assert.Empty(t, tenant.proxy.Writes())

	for _, rules := range []string{names, names + "name_matches = \"-web$\"\n" + `has_labels = [{ name = "tier" }]`} {
		tenant.destroy()
		operator.apply(pool(append(refusing, admitting("web", rules))...)...)
		tenant.apply()
	}

	operator.apply(pool()...)
	tenant.converge(w.claim("web"))
	assert.Equal(t, "provisioned", tenant.state("host_claim.web").text("provisioning_state"), "removing a policy evicts nobody")
	assert.Contains(t, tenant.applyFails(w.claim("web", `namespace = "stranger"`)), "No deploy policy in namespace "+w.namespace+" admits stranger")
	tenant.destroy()
	assert.Empty(t, w.node("a").field("instance_uuid"))
}

func TestSelection(t *testing.T) {
	w := shared(t)
	const domain = `"infrastructure.cluster.x-k8s.io/failure-domain"`
	w.workspace().apply(
		fakeHost("in", `labels = { rack = "r1", gen = "5" }`), fakeHost("gt", `labels = { rack = "r2", gen = "12" }`),
		fakeHost("gpu", `labels = { rack = "r2", gpu = "" }`), fakeHost("named", `labels = { rack = "r3" }`),
		fakeHost("east", "labels = { "+domain+` = "east" }`), fakeHost("west", "labels = { "+domain+` = "west" }`),
		host("big", w.server("big"), `inspection_mode = "fast"`, `labels = { rack = "r4" }`),
	)
	matching := func(expressions ...string) string {
		return "match_expressions = [{" + strings.Join(expressions, "}, {") + "}]"
	}
	noRack := matching(`key = "rack", operator = "DoesNotExist"`)
	claims := []string{
		w.reserve("in", matching(`key = "rack", operator = "in", values = ["r1", "r9"]`, `key = "gen", operator = "Lt", values = ["6"]`)),
		w.reserve("gt", matching(`key = "gen", operator = "Gt", values = ["6"]`, `key = "rack", operator = "!=", values = ["r1"]`)),
		w.reserve("gpu", matching(`key = "gpu", operator = "Exists"`, `key = "rack", operator = "NotIn", values = ["r1"]`)),
		w.reserve("named", `name = "named"`+"\n"+matching(`key = "rack", operator = "In", values = ["r3"]`,
			`key = "rack", operator = "==", values = ["r3"]`, `key = "gpu", operator = "!"`)),
		w.reserve("big", fmt.Sprintf(`hardware = { min_cpus = %d, min_ram_mebibytes = 1024, min_disk_gigabytes = 500, architecture = "amd64" }`, sim.CPUCount)),
		w.reserve("west", noRack, `failure_domain = "west"`),
		w.reserve("east", noRack, `failure_domain = "west"`, "depends_on = [baremetal_host_claim.west]"),
	}
	s := w.workspace()
	s.converge(claims...)
	claims[3] = w.reserve("named", `name = "other"`)
	s.converge(claims...)
	for _, name := range []string{"in", "gt", "gpu", "named", "big", "west", "east"} {
		assert.Equal(t, w.id(name), s.state("host_claim."+name).text("host"))
	}
	assert.Empty(t, s.verbs(), "a claim with no image touches no machine")
}

func TestWhenNothingFitsTheHostsAreCounted(t *testing.T) {
	w := private(t, site.Options{})
	gpu := `labels = { "example.com/gpu" = "a100" }`
	w.workspace().apply(
		fakeHost("claimed", gpu, "count = 2", `name = "claimed${count.index}"`), fakeHost("plain", "count = 3", `name = "plain${count.index}"`),
		fakeHost("foreign", gpu, `namespace = "other"`), fakeHost("paused", gpu, "paused = true"), fakeHost("detached", gpu, "detached = true"),
		fakeHost("retired", gpu), fakeHost("failing", gpu),
		w.reserve("first", `name = "claimed${count.index}"`, "count = 2", `name = "first${count.index}"`, after("claimed")),
	)
	w.node("retired").set("/retired", true)
	w.node("failing").move("clean", "clean failed", steps("clean", unknownStep))
	w.byHand("another-tools", nil, nil)

	s := w.workspace()
	const count = "10 hosts: 3 lack example.com/gpu, 2 claimed, 1 detached, 1 in error, 1 not allowed by policy, 1 paused, 1 retired"
	assert.Contains(t, s.plan(w.claim("web", `host_selector = { match_labels = { "example.com/gpu" = "a100" } }`)), count)
	assert.Contains(t, s.applyFails(), count+". Loosen host_selector")
	assert.Empty(t, s.proxy.Writes())
}

func TestAHostThatFailsToInstallIsChosenLast_Long(t *testing.T) {
	w := shared(t)
	bad, operator, s := w.server("bad"), w.workspace(), w.workspace()
	bad.SetFaults(sim.Faults{FailWrite: true})
	preferred := host("bad", bad, noCleaning, `labels = { "infrastructure.cluster.x-k8s.io/failure-domain" = "a" }`)
	operator.apply(preferred, fakeHost("good"))

	assert.Contains(t, s.applyFails(w.claim("web", `failure_domain = "a"`)), "on host "+w.id("bad")+" failed to install")
	s.converge()
	assert.Equal(t, w.id("good"), s.state("host_claim.web").text("host"))
	operator.converge()
	assert.Equal(t, "provisioning error", operator.state("host.bad").text("error_type"))
	assert.Contains(t, operator.state("host.bad").text("error_message"), "write_image")
}

func TestClaimsThatDoNotDependOnTheirHosts_Long(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	first := s.configure(
		fakeHost("all", "count = 10", `name = "n${count.index}"`), w.reserve("all", "", "count = 10", `name = "c${count.index}"`),
	).run("apply", "-auto-approve")
	if first.code != 0 {
		assert.Contains(t, first.text, "add them to the claim's depends_on")
	}
	for i := range 10 {
		assert.Equal(t, "manageable", w.node(fmt.Sprintf("n%d", i)).field("provision_state"), "no host was starved")
	}
	s.converge()
}
