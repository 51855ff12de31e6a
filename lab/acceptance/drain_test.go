package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

// onControllers runs each test on one cluster with the real controller manager and scheduler.
func onControllers(t *testing.T, tests map[string]func(*kubeWorld)) {
	t.Parallel()
	c := startCluster(t)
	require.NoError(t, c.StartControllers(t.Context()))
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(shared(t).draining(c)) })
	}
}

func TestDrains(t *testing.T) {
	onControllers(t, map[string]func(*kubeWorld){
		"Budget":  drainKeepsToBudgetsAndUndoesOnlyItsOwnCordon,
		"Volumes": drainWaitsForVolumes,
	})
}

func TestDrains_Long(t *testing.T) {
	onControllers(t, map[string]func(*kubeWorld){
		"BarePod":   drainLosesNoPodForGood,
		"Move":      nodeFollowsItsClaim,
		"Stray":     releaseStopsForANodeThatMayBeItsOwn,
		"Namespace": drainOutwaitsTheDeletionOfANamespace,
		"Policy":    drainOutwaitsAnAdmissionPolicy,
		"Role":      drainNamesAMissingRight,
		"Lapse":     drainOutwaitsALapseOfItsRights,
		"Comeback":  drainNamesAPodThatComesBack,
		"SickNode":  drainWaitsOnlyForAKubeletThatReports,
		"Labels":    drainHeedsClusterAPIsLabel,
	})
}

// noteWhenTakenDown keeps how the Node stood at the last request that took a machine down.
func (k *kubeWorld) noteWhenTakenDown(s *workspace, name string) *atomic.Value {
	var standing atomic.Value
	s.proxy.Reset()
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		stops := strings.Contains(request.Body, "power off") || strings.Contains(request.Body, `"deleted"`)
		if request.Method == http.MethodPut && strings.Contains(request.Path, "/states/") && stops {
			standing.Store(k.standing(name))
		}
		return faultproxy.Pass()
	})
	return &standing
}

func drainKeepsToBudgetsAndUndoesOnlyItsOwnCordon(k *kubeWorld) {
	t, s := k.t, k.connected("tofu")
	kubelet := k.join("a", k.providerID("a"))
	budgets := k.own("policy/v1", "poddisruptionbudgets")
	k.create(budgets, `{apiVersion: policy/v1, kind: PodDisruptionBudget,
		metadata: {name: database}, spec: {minAvailable: 1, selector: {matchLabels: {app: database}}}}`)
	member := func(trigger, drainTimeout, readyTimeout string) []string {
		return []string{fakeHost("a", noCleaning), k.pinned("a", fmt.Sprintf("reboot_trigger = %q", trigger), `group = { name = "g" }`,
			fmt.Sprintf("drain = { timeout = %q }", drainTimeout), fmt.Sprintf("ready_when = { kubernetes_node = true, timeout = %q }", readyTimeout))}
	}
	s.apply(member("0", "3m", "3m")...)
	k.deploy(app{name: "daemon", kind: "DaemonSet"}, app{name: "database", kind: "ReplicaSet"}, app{name: "web", kind: "ReplicaSet"})
	k.awaitStanding("a", "daemon database web")
	k.awaitField(budgets, "database", "status.currentHealthy", "1")
	k.join("b", "")
	k.awaitStanding("b", "daemon")
	whenTakenDown := k.noteWhenTakenDown(s, "a")

	output := s.applyFails(member("1", "1s", "3m")...)
	assert.Contains(t, output, "Its Kubernetes Node is drained first.")
	assert.Regexp(t, k.namespace+`/database-\w+: .* The disruption budget database needs 1 healthy pods`, output)
	assert.Contains(t, output, "The machine was not touched.")
	assert.Empty(t, s.verbs())
	k.awaitStanding("a", "daemon database")
	k.awaitStanding("b", "daemon web")

	// A second replica makes room in the budget. Node a is cordoned meanwhile, or the replica might go there.
	require.NoError(t, k.patch(k.cluster.Nodes(), k.nodeName("a"), `{"spec": {"unschedulable": true}}`))
	require.NoError(t, k.patch(k.own("apps/v1", "replicasets"), "database", `{"spec": {"replicas": 2}}`))
	k.awaitStanding("b", "daemon database web")
	require.NoError(t, k.patch(k.cluster.Nodes(), k.nodeName("a"), `{"spec": {"unschedulable": null}}`))
	assert.Contains(t, s.applyFails(member("1", "3m", "2s")...), "has not reported since the machine was started")
	assert.Equal(t, "cordoned daemon", whenTakenDown.Load())
	assert.Equal(t, "cordoned daemon", k.standing("a"))
	k.awaitStanding("b", "daemon database database web")

	kubelet.Boot.Add(1)
	s.converge(member("1", "3m", "3m")...)
	assert.Equal(t, []string{"soft power off", "power on"}, s.verbs())
	assert.Equal(t, "daemon", k.standing("a"))

	// The annotation is what "kubectl uncordon" leaves of an earlier cordon of the provider's.
	require.NoError(t, k.patch(k.cluster.Nodes(), k.nodeName("a"),
		`{"spec": {"unschedulable": true}, "metadata": {"annotations": {"terraform-provider-baremetal/cordoned-for": "a"}}}`))
	s.apply(fakeHost("a", noCleaning), k.pinned("a", `reboot_trigger = "2"`, "drain = {}"))
	assert.Equal(t, "cordoned daemon", k.standing("a"), "a person's cordon stays")
}

func drainLosesNoPodForGood(k *kubeWorld) {
	t, server, s := k.t, k.server("a"), k.connected("tofu")
	k.join("a", k.providerID("a"))
	k.deploy(app{name: "debug", kind: "Pod"}, app{name: "web", kind: "ReplicaSet"})
	config := func(lines ...string) []string {
		return []string{host("a", server, noCleaning), k.pinned("a", lines...)}
	}
	s.apply(config(`reboot_trigger = "0"`, "drain = {}")...)
	k.awaitStanding("a", "debug web")
	before := server.Record()

	assert.Contains(t, s.applyFails(config(`reboot_trigger = "1"`, "drain = {}")...), "/debug: has no controller")
	assert.Contains(t, s.destroyFails(), "/debug: has no controller")
	assert.Equal(t, "debug web", k.standing("a"))
	assert.Equal(t, before, server.Record())

	assert.Contains(t, s.planFails(config(`drain = { skip_pods = " " }`)...), "Expected a label selector")
	whenTakenDown := k.noteWhenTakenDown(s, "a")
	s.converge(config(`reboot_trigger = "1"`, `drain = { skip_pods = "app in (debug, agent)" }`)...)
	assert.Equal(t, "cordoned debug", whenTakenDown.Load())
	assert.Len(t, server.Record().Boots, len(before.Boots)+1)
}

// The Node has the claim's hostname with a domain, and nothing else ties it to a host at first.
func nodeFollowsItsClaim(k *kubeWorld) {
	const name = "w1.example.com"
	t, s := k.t, k.connected("tofu")
	config := func(hostName string, lines ...string) []string {
		return []string{
			fakeHost("a", noCleaning, `labels = { "example.com/rack" = "r1" }`), fakeHost("b", noCleaning, `labels = { "example.com/rack" = "r2" }`),
			k.claim("w1", append(lines, after("a", "b"), fmt.Sprintf("host_selector = { name = %q }", hostName),
				fmt.Sprintf("meta_data = jsonencode({ local-hostname = %q })", k.nodeName("w1")))...),
			k.labelSync("node_labels", "triggers = { host = baremetal_host_claim.w1.host }"),
		}
	}
	assert.Contains(t, s.apply(config("a")...), "No Node matches host "+k.id("a")+", which runs claim "+k.id("w1"))
	k.join(name, "")
	k.deploy(app{name: "web", kind: "ReplicaSet"})
	assert.NotContains(t, s.apply(config("a")...), "No Node matches")
	assert.Subset(t, k.labelsOf(name), rack("r1"))

	k.relabel(name, document{"metal3.io/uuid": k.node("a").field("uuid")})
	s.apply(config("a", "drain = {}")...)
	k.awaitStanding(name, "web")
	whenTakenDown := k.noteWhenTakenDown(s, name)
	s.configure(config("b", "drain = {}")...).replace(0, "w1")
	assert.Equal(t, "cordoned", whenTakenDown.Load(), "the release is drained")
	assert.Subset(t, k.labelsOf(name), labelSet{"example.com/rack": "r2", "metal3.io/uuid": k.node("b").field("uuid")})
	k.awaitStanding(name, "web")
	s.planExpecting(0)
}

func releaseStopsForANodeThatMayBeItsOwn(k *kubeWorld) {
	t, server, s := k.t, k.server("a"), k.connected("tofu")
	k.join("from-user-data", "")
	k.deploy(app{name: "web", kind: "ReplicaSet"})
	s.apply(host("a", server, noCleaning), k.pinned("a", "drain = {}"))
	k.awaitStanding("from-user-data", "web")
	before := server.Record()
	assert.Contains(t, s.destroyFails(), "the machine may be one of the Nodes that match no host")
	assert.Equal(t, before, server.Record())

	// A real kubelet reports its machine's UUID, which the host has from the BMC.
	system := k.node("a").get().text("extra.baremetal.system")
	require.NotEmpty(t, system)
	require.NoError(t, k.patch(k.cluster.Nodes(), k.nodeName("from-user-data"), fmt.Sprintf(`{"status": {"nodeInfo": {"systemUUID": %q}}}`, system), "status"))
	whenTakenDown := k.noteWhenTakenDown(s, "from-user-data")
	s.destroy()
	assert.Equal(t, "cordoned", whenTakenDown.Load())
}
