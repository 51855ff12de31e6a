package acceptance

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

func (k *kubeWorld) patch(resource dynamic.ResourceInterface, name, patch string, subresource ...string) error {
	_, err := resource.Patch(k.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	return err
}

// runKubelet reports the Node as Ready, with the number of its boot, until the test ends.
func (k *kubeWorld) runKubelet(name string, boot *atomic.Int64) {
	go func() {
		for ; k.t.Context().Err() == nil; time.Sleep(500 * time.Millisecond) {
			_ = k.patch(k.cluster.Nodes(), k.nodeName(name), fmt.Sprintf(`{"status": {"nodeInfo": {"bootID": "%d"},
				"conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": %q}]}}`, boot.Load(), time.Now().UTC().Format(time.RFC3339)), "status")
		}
	}()
}

// addPod adds a running pod, which ends at once when it is evicted.
func (k *kubeWorld) addPod(name, nodeName, metadata string) {
	metadata = cmp.Or(metadata, "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]")
	_, err := cluster.Create(k.t.Context(), k.cluster.Pods(), fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %[1]s}, %s},
		spec: {nodeName: %s, serviceAccountName: %s, terminationGracePeriodSeconds: 0, containers: [{name: main, image: none}]}}`,
		name, metadata, k.nodeName(nodeName), k.namespace))
	require.NoError(k.t, err)
	require.NoError(k.t, k.patch(k.cluster.Pods(), name, `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`, "status"))
}

// standing is the names of all pods, after "cordoned" if the Node is.
func (k *kubeWorld) standing(name string) string {
	found, nodeErr := k.cluster.Nodes().Get(k.t.Context(), k.nodeName(name), metav1.GetOptions{})
	pods, podsErr := k.cluster.Pods().List(k.t.Context(), metav1.ListOptions{})
	if nodeErr != nil || podsErr != nil {
		return fmt.Sprint(nodeErr, podsErr)
	}
	var words []string
	if document(found.Object).text("spec.unschedulable") == "true" {
		words = append(words, "cordoned")
	}
	for _, pod := range pods.Items {
		words = append(words, pod.GetName())
	}
	return strings.Join(words, " ")
}

func TestADrainKeepsToDisruptionBudgetsAndUndoesOnlyItsOwnCordon(t *testing.T) {
	k := shared(t).on(startCluster(t))
	role, err := os.ReadFile(examplesFolder + "/cluster/role.yaml")
	require.NoError(t, err)
	require.NoError(t, k.cluster.GrantRole(t.Context(), k.user.Name, string(role), cluster.Rule{Verbs: []string{"patch"}}))
	var boot atomic.Int64
	k.addNode("a", k.providerID("a"), nil)
	k.runKubelet("a", &boot)

	s := k.connected("tofu")
	member := func(trigger, readyTimeout string) []string {
		return []string{fakeHost("a", noCleaning), k.pinned("a", fmt.Sprintf("reboot_trigger = %q", trigger), `group = { name = "g" }`,
			`drain = { timeout = "3s" }`, fmt.Sprintf("ready_when = { kubernetes_node = true, timeout = %q }", readyTimeout))}
	}
	s.apply(member("0", "3m")...)
	var whenTakenDown atomic.Value
	s.proxy.Reset()
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if request.Method == http.MethodPut && strings.Contains(request.Path, "/states/") && !strings.Contains(request.Body, "power on") {
			whenTakenDown.Store(k.standing("a"))
		}
		return faultproxy.Pass()
	})

	k.addPod("daemon", "a", "ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: d, uid: d, controller: true}]")
	k.addPod("database", "a", "")
	k.addPod("elsewhere", "b", "")
	k.addPod("web", "a", "")
	_, err = cluster.Create(t.Context(), k.cluster.DisruptionBudgets(), `{apiVersion: policy/v1, kind: PodDisruptionBudget,
		metadata: {name: database}, spec: {minAvailable: 1, selector: {matchLabels: {app: database}}}}`)
	require.NoError(t, err)
	allowDisruptions := func(count int) { // as the controller manager would
		require.NoError(t, k.patch(k.cluster.DisruptionBudgets(), "database", fmt.Sprintf(`{"status": {"observedGeneration": 1,
			"disruptionsAllowed": %d, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1}}`, count), "status"))
	}
	allowDisruptions(0)
	output := s.applyFails(member("1", "3m")...)
	assert.Contains(t, output, "Its Kubernetes Node is drained first.")
	assert.Contains(t, output, "default/database: ")
	assert.Contains(t, output, "The machine was not touched.")
	assert.Empty(t, s.verbs())
	assert.Equal(t, "daemon database elsewhere", k.standing("a"))

	allowDisruptions(1)
	assert.Contains(t, s.applyFails(member("1", "2s")...), "has not reported since the machine was started")
	assert.Equal(t, "cordoned daemon elsewhere", whenTakenDown.Load())
	assert.Equal(t, "cordoned daemon elsewhere", k.standing("a"))

	boot.Add(1)
	s.converge(member("1", "3m")...)
	assert.Equal(t, []string{"soft power off", "power on"}, s.verbs())
	assert.Equal(t, "daemon elsewhere", k.standing("a"))

	// The annotation is what "kubectl uncordon" leaves of an earlier cordon of the provider's.
	require.NoError(t, k.patch(k.cluster.Nodes(), k.nodeName("a"),
		`{"spec": {"unschedulable": true}, "metadata": {"annotations": {"terraform-provider-baremetal/cordoned-for": "a"}}}`))
	withoutCheck := func(trigger string) string {
		return k.pinned("a", fmt.Sprintf("reboot_trigger = %q", trigger), "drain = {}")
	}
	s.apply(fakeHost("a", noCleaning), withoutCheck("2"))
	assert.Equal(t, "cordoned daemon elsewhere", k.standing("a"), "a person's cordon stays")

	require.NoError(t, k.patch(k.cluster.Nodes(), k.nodeName("a"), `{"spec": {"unschedulable": false}}`))
	k.addPod("web", "a", "")
	whenTakenDown.Store("")
	s.apply(fakeHost("a", noCleaning))
	assert.Equal(t, "cordoned daemon elsewhere", whenTakenDown.Load(), "a release is drained")
}
