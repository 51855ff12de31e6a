package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

func TestLabelSync(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	for name, test := range map[string]func(*world, *cluster.Cluster){
		"LifeCycle":          labelsFollowTheirHost,
		"Skips":              doubtfulNodesKeepTheirLabels,
		"FailedPatches":      failedPatchesStopNoOther,
		"StalePlan":          stalePlanSyncsWhatIsThere,
		"Pause":              pausedSyncLeavesTheClusterAlone,
		"Connections":        everyWayToConnect,
		"ConnectionErrors":   connectionErrorsNameTheCause,
		"ClusterInSameApply": clusterComesInTheSameApply,
		"Example":            labelSyncExampleRuns,
		"BadInput":           badLabelSyncInputFailsAtPlan,
	} {
		t.Run(name, func(t *testing.T) { test(shared(t), c) })
	}
}

func labelsFollowTheirHost(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c, documentedRole)
	s := k.connected("tofu")
	foreign := labelSet{"sub.example.com/x": "1", "example.com": "1", "kubernetes.io/os": "linux"}
	k.addNode("a", k.providerID("a"), foreign)
	k.relabel("a", document{"example.com/old": "1"})
	k.addNode("b", "", labelSet{"metal3.io/uuid": k.rackedHost("b").ref})
	k.addNode("c", "", labelSet{"kubernetes.io/hostname": "c", "example.com/rack": "r1"})
	k.rackedHost("c")
	hostIn := func(rack string) string {
		return fakeHost("a", fmt.Sprintf(`labels = { "example.com/rack" = %q, "other.example/x" = "1", plain = "1" }`, rack))
	}
	sync := k.labelSync("node_labels", "triggers = { a = jsonencode(baremetal_host.a.labels) }")

	assert.Contains(t, s.apply(hostIn("r1"), sync), k.nodeName("b")+": example.com/rack=r1 is missing")
	assert.ElementsMatch(t, []string{"a", "b"}, k.patched())
	foreign["example.com/rack"] = "r1"
	assert.Equal(t, foreign, k.labelsOf("a"))

	k.relabel("a", document{"example.com/by-hand": "1"})
	k.relabel("b", document{"example.com/rack": nil})
	k.relabel("c", document{"example.com/rack": "r9"})
	plan := s.plan()
	for name, drift := range map[string]string{
		"a": "example.com/by-hand=1 is not on host " + k.id("a"), "b": "example.com/rack=r1 is missing",
		"c": "example.com/rack=r9 should be example.com/rack=r1",
	} {
		assert.Regexp(t, k.nodeName(name)+`"? = \[ - "`+drift, plan)
	}
	assert.Empty(t, k.patched(), "a plan only reads")
	s.expect(0, "apply", "saved.plan")
	assert.ElementsMatch(t, []string{"a", "b", "c"}, k.patched())
	assert.Equal(t, foreign, k.labelsOf("a"))
	assert.Subset(t, k.labelsOf("b"), rack("r1"))
	assert.Subset(t, k.labelsOf("c"), rack("r1"))

	s.converge(hostIn("r2"), sync)
	assert.Equal(t, []string{"a"}, k.patched())
	assert.Subset(t, k.labelsOf("a"), rack("r2"))

	s.apply(hostIn("r2"))
	assert.Empty(t, k.patched(), "a destroy leaves the labels")
	s.apply(hostIn("r2"), k.labelSync("node_labels", "remove_on_destroy = true", after("a")), importing("node_labels.racks", " example.com "))
	assert.Empty(t, k.patched())
	assert.Contains(t, s.destroy(), "Labels under example.com will be removed from the Nodes")
	delete(foreign, "example.com/rack")
	assert.Equal(t, foreign, k.labelsOf("a"))
	assert.Equal(t, labelSet{"kubernetes.io/hostname": "c"}, k.labelsOf("c"))
}

func doubtfulNodesKeepTheirLabels(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c, documentedRole)
	s := k.connected("tofu")
	s.apply(fakeHost("claimed", `labels = { "example.com/rack" = "r1" }`), w.claim("web", "image = null", "paused = true", after("claimed")))
	s = k.connected("tofu")
	for _, name := range []string{"good", "free", "twice"} {
		k.rackedHost(name)
	}
	k.rackedHost("paused").set("/extra/baremetal/paused", true)
	k.rackedHost("bare").unset("/extra/baremetal")
	k.rackedHost("newer").set("/extra/baremetal/version", 99)
	k.rackedHost("spare").set("/extra/baremetal/labels", labelSet{"spare": "yes"})
	want := map[string]string{
		"paused": "Paused", "claimed": "Paused", "bare": "NoRecord", "newer": "NoRecord", "lost": "HostMissing",
		"twice": "Ambiguous", "spare": "NotSelected",
	}
	for name := range want {
		k.addNode(name, k.providerID(name), rack("kept"))
	}
	want["again"], want["virtual"] = "Ambiguous", "NoHost"
	k.addNode("again", k.providerID("twice"), rack("kept"))
	k.addNode("virtual", "", rack("kept"))
	k.addNode("good", k.providerID("good"), labelSet{"example.com/old": "1"})

	const selector = `label_selector = "!spare"`
	report := k.labelSync("node_sync", selector) + k.labelSync("labels", selector) + `check "labels" {
		assert {
		  condition     = data.baremetal_node_sync.racks.in_sync
		  error_message = "The labels have drifted."
		}
	}`
	output := s.apply(report)
	assert.Contains(t, output, "The labels have drifted.")
	assert.Contains(t, output, "The labels of host "+k.id("newer")+" are unknown")
	assert.Empty(t, k.patched(), "data sources only read")
	assert.Empty(t, s.proxy.Writes())
	inRack := map[string]any{"example.com/rack": "r1"}
	assert.Equal(t, document{k.id("claimed"): inRack, k.id("free"): inRack, k.id("good"): inRack, k.id("paused"): inRack, k.id("twice"): inRack},
		s.state("data.labels.racks").object("hosts"))
	found := s.state("data.node_sync.racks")
	assert.Equal(t, document{k.nodeName("good"): map[string]any{"host": k.id("good"), "set": inRack, "remove": []any{"example.com/old"}}}, found.object("nodes"))
	reasons := map[string]string{}
	for i := range found.count("skipped") {
		skip := found.object("skipped." + strconv.Itoa(i))
		if name, ours := strings.CutPrefix(skip.text("node"), k.nodeName("")); ours {
			reasons[name] = skip.text("reason")
		} else if skip.at("node") == nil {
			assert.Equal(t, k.id("free")+" NoNode", skip.text("host")+" "+skip.text("reason"))
		}
	}
	assert.Equal(t, want, reasons)

	sync := k.labelSync("node_labels", selector, "remove_on_destroy = true")
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if strings.Contains(request.Path, "/nodes") {
			return faultproxy.Answer(http.StatusForbidden, `{"error_message": "{\"faultstring\": \"Access was denied.\"}"}`)
		}
		return faultproxy.Pass()
	})
	assert.Contains(t, s.applyFails(sync), "Label sync of example.com failed to list the hosts")
	assert.Empty(t, k.patched())

	s.proxy.SetRule(nil)
	assert.Contains(t, s.apply(sync), k.nodeName("lost")+": The Node's provider ID names host "+k.id("lost")+", which Ironic does not have")
	assert.Equal(t, []string{"good"}, k.patched())
	assert.NotContains(t, s.planIsEmpty(sync, report), "The labels have drifted.")
	assert.Contains(t, s.configure(sync).destroy(), "is paused by claim "+k.id("web"))
	assert.Equal(t, []string{"good"}, k.patched())
	for name := range want {
		assert.Equal(t, rack("kept"), k.labelsOf(name), name)
	}
}

func failedPatchesStopNoOther(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c, cluster.Rule{Verbs: []string{"list"}})
	k.grant(cluster.Rule{Verbs: []string{"patch"}, Nodes: []string{k.nodeName("b"), k.nodeName("d")}})
	for _, name := range []string{"a", "b", "c", "d"} {
		k.rackedHost(name)
		k.addNode(name, k.providerID(name), nil)
	}
	s := k.connected("tofu")
	output := s.applyFails(k.labelSync("node_labels", "remove_on_destroy = true"))
	assert.Equal(t, 1, strings.Count(output, "Error:"), output)
	assert.Contains(t, output, "failed to patch 2 Nodes")
	assert.Contains(t, output, "needs get, list and patch on nodes")
	for _, name := range []string{"a", "c"} {
		assert.Contains(t, output, fmt.Sprintf("%s (host %s): nodes %[1]q is forbidden", k.nodeName(name), k.id(name)))
	}
	assert.ElementsMatch(t, []string{"a", "b", "c", "d"}, k.patched())
	assert.Equal(t, rack("r1"), k.labelsOf("d"))

	// A tainted resource would first take the labels off b and d.
	k.grant(cluster.Rule{Verbs: []string{"patch"}})
	s.apply()
	assert.ElementsMatch(t, []string{"a", "c"}, k.patched())
}

func stalePlanSyncsWhatIsThere(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c, documentedRole)
	hosts := map[string]node{}
	for _, name := range []string{"moved", "paused", "lost", "gone", "replaced"} {
		hosts[name] = k.rackedHost(name)
		k.addNode(name, k.providerID(name), rack("r1"))
	}
	s := k.connected("terraform")
	sync := k.labelSync("node_labels", "triggers = { same = terraform_data.run.output.same }")
	run := func(number int) string {
		return fmt.Sprintf(`resource "terraform_data" "run" { input = { same = "x", number = %d } }`, number)
	}
	s.apply(run(1), sync)
	for name := range hosts {
		k.relabel(name, document{"example.com/rack": "by-hand"})
	}
	s.plan(run(2), sync)

	hosts["moved"].set("/extra/baremetal/labels", rack("r2"))
	hosts["paused"].set("/extra/baremetal/paused", true)
	hosts["lost"].lose()
	// The hosts are listed between the Nodes' listing and their patches.
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if strings.HasSuffix(request.Path, "/nodes") && k.deleteNode("gone") == nil {
			assert.NoError(t, k.deleteNode("replaced"))
			assert.NoError(t, k.tryAddNode("replaced", "", rack("another-machine")))
		}
		return faultproxy.Pass()
	})
	applied := s.applySaved()
	require.Contains(t, applied.text, "failed to patch 1 Node", applied.raw)
	assert.Contains(t, applied.text, "another Node has taken this name")
	assert.ElementsMatch(t, []string{"moved", "gone", "replaced"}, k.patched())
	assert.Equal(t, rack("r2"), k.labelsOf("moved"))
	assert.Equal(t, rack("another-machine"), k.labelsOf("replaced"))

	// A trigger that is unknown in the plan turns out unchanged, and the drift that was planned for has gone.
	k.relabel("moved", document{"example.com/rack": nil})
	s.plan(run(3), sync)
	k.relabel("moved", document{"example.com/rack": "r2"})
	s.expect(0, "apply", "saved.plan")
	assert.Empty(t, k.patched())
}

func pausedSyncLeavesTheClusterAlone(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c, documentedRole)
	k.rackedHost("a")
	k.addNode("a", k.providerID("a"), rack("by-hand"))
	s := k.connected("tofu")
	paused := k.labelSync("node_labels", "paused = true", "remove_on_destroy = true")
	s.converge(paused, k.labelSync("labels"))
	assert.Contains(t, s.plan(k.labelSync("node_labels")), "example.com/rack=by-hand should be example.com/rack=r1")
	assert.Len(t, k.newRequests(), 1, "only the plan to unpause reads the cluster")
	s.configure(paused).destroy()
	assert.Empty(t, k.newRequests())
}

func labelSyncExampleRuns(w *world, c *cluster.Cluster) {
	t, k := w.t, w.on(c, documentedRole)
	example := func(name string) string {
		content, err := os.ReadFile("../../examples/" + name)
		require.NoError(t, err)
		return string(content)
	}
	assert.Contains(t, example("label-sync/role.yaml"), "verbs: ["+strings.Join(documentedRole.Verbs, ", ")+"]")

	s, server := k.connected("tofu"), w.server("a")
	k.addNode("a", "", nil)
	lab, err := json.Marshal(document{"ironic_endpoint": s.proxy.URL, "kubeconfig": "kubeconfig", "servers": []document{{
		"name": server.Name, "bmc_address": server.BMCAddress(), "username": server.Username, "password": server.Password, "mac": server.MAC,
	}}})
	require.NoError(t, err)
	s.writeFile("lab.json", string(lab))
	s.writeFile("kubeconfig", k.kubeconfig("lab"))
	s.writeFile("main.tf", example("label-sync/main.tf"))
	s.writeFile("terraform.tfvars", fmt.Sprintf("lab_file = \"lab.json\"\nnamespace = %q\nracks = { %q = \"r7\" }\n", w.namespace, server.Name))
	assert.NotContains(t, s.expect(0, "apply", "-auto-approve"), "Check block assertion failed")
	assert.Equal(t, rack("r7"), k.labelsOf("a"))
	s.planExpecting(0)
}
