package acceptance

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/kube"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
)

// These tests call the provider's drain with no CLI and no host, since only Kubernetes has a part in them.

var (
	// hasty gives up after its second look.
	hasty   = spec.Drain{Timeout: time.Second}
	patient = spec.Drain{Timeout: 3 * time.Minute}
)

// drain drains Node a as the test's user.
func (k *kubeWorld) drain(settings spec.Drain) error {
	connection, err := kube.Open(kube.Config{Host: k.cluster.URL, Token: k.user.Token, CA: k.cluster.CA})
	if err != nil {
		return err
	}
	return connection.Drain(k.t.Context(), k.nodeName("a"), k.id("a"), settings)
}

// startDrain returns once the drain has asked for this many evictions.
func (k *kubeWorld) startDrain(evictions int) <-chan error {
	done := make(chan error, 1)
	k.newRequests()
	go func() { done <- k.drain(patient) }()
	k.awaitRequests(evictions, "/eviction")
	return done
}

// awaitRequests returns once the user has sent this many more requests with the words in their URI.
func (k *kubeWorld) awaitRequests(count int, words string) {
	require.Eventually(k.t, func() bool {
		count -= len(slices.DeleteFunc(k.newRequests(), func(r cluster.Request) bool { return !strings.Contains(r.URI, words) }))
		return count <= 0
	}, time.Minute, 100*time.Millisecond)
}

func (k *kubeWorld) joinWithWeb() *cluster.Kubelet {
	kubelet := k.join("a", "")
	k.deploy(app{name: "web", kind: "ReplicaSet"})
	k.awaitStanding("a", "web")
	return kubelet
}

func drainWaitsForVolumes(k *kubeWorld) {
	t, kubelet := k.t, k.join("a", "")
	k.deploy(app{name: "database", kind: "ReplicaSet", spec: k.addVolume("rows")}, app{name: "logger", kind: "DaemonSet", spec: k.addVolume("logs")})
	k.awaitStanding("a", "database logger")
	awaitAttached := func(count int) {
		k.await(strconv.Itoa(count), func() string {
			found, err := k.cluster.Nodes().Get(t.Context(), k.nodeName("a"), metav1.GetOptions{})
			if err != nil {
				return err.Error()
			}
			return strconv.Itoa(document(found.Object).count("status.volumesAttached"))
		})
	}
	awaitAttached(2)
	inUse := func(list string) {
		require.NoError(t, k.patch(k.cluster.Nodes(), k.nodeName("a"), `{"status": {"volumesInUse": `+list+`}}`, "status"))
	}
	rows := "kubernetes.io/csi/disks.example.com^disk-" + k.nodeName("rows")
	inUse(`["` + rows + `"]`)
	kubelet.HoldsVolumes.Store(true)

	// This role has no right to volumes, and so shows only what the Node's status lists.
	withEveryRight := k.user
	k.becomeUserWith(`{apiGroups: [""], resources: [nodes, pods, pods/eviction], verbs: [list, patch, create]}`)
	require.Error(t, k.drain(hasty))
	k.awaitStanding("a", "cordoned logger")
	assert.ErrorContains(t, k.drain(hasty), rows+": is still attached, perhaps for a pod that stays")

	// The volume is unmounted, and the Node no longer lists it, but the storage has yet to let go.
	k.user = withEveryRight
	inUse("null")
	awaitAttached(1)
	err := k.drain(hasty)
	require.ErrorContains(t, err, k.nodeName("rows")+": is still attached")
	assert.NotContains(t, err.Error(), "logs")

	kubelet.HoldsVolumes.Store(false)
	assert.NoError(t, k.drain(patient))
}

// Kubernetes refuses evictions from the moment of the deletion, and deletes the pods five seconds later.
func drainOutwaitsTheDeletionOfANamespace(k *kubeWorld) {
	k.joinWithWeb()
	require.NoError(k.t, k.cluster.Resource("v1", "namespaces").Delete(k.t.Context(), k.namespace, metav1.DeleteOptions{}))
	assert.NoError(k.t, k.drain(patient))
	assert.Equal(k.t, "cordoned", k.standing("a"))
}

func drainOutwaitsAnAdmissionPolicy(k *kubeWorld) {
	const api = "admissionregistration.k8s.io/v1"
	t, bindings := k.t, k.cluster.Resource(api, "validatingadmissionpolicybindings")
	k.create(k.cluster.Resource(api, "validatingadmissionpolicies"), `{apiVersion: %s, kind: ValidatingAdmissionPolicy, metadata: {name: %s}, spec: {
		matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}]},
		validations: [{expression: "request.namespace != '%[2]s'", reason: Forbidden, message: a backup is running}]}}`, api, k.namespace)
	k.create(bindings, `{apiVersion: %s, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %s}, spec: {policyName: %[2]s, validationActions: [Deny]}}`, api, k.namespace)
	k.joinWithWeb()
	require.Eventually(t, func() bool {
		_, err := cluster.Create(t.Context(), k.own("v1", "pods"), `{apiVersion: policy/v1, kind: Eviction, metadata: {name: none}}`, "eviction")
		return err != nil && strings.Contains(err.Error(), "a backup is running")
	}, time.Minute, 100*time.Millisecond, "the policy takes effect")
	assert.ErrorContains(t, k.drain(hasty), "a backup is running")

	done := k.startDrain(2)
	require.NoError(t, k.patch(k.cluster.Nodes(), k.nodeName("a"), `{"spec": {"unschedulable": null}}`))
	require.NoError(t, bindings.Delete(t.Context(), k.namespace, metav1.DeleteOptions{}))
	assert.NoError(t, <-done)
	assert.Equal(t, "cordoned", k.standing("a"), "a Node that is uncordoned during its drain is cordoned again")
}

func drainNamesAMissingRight(k *kubeWorld) {
	k.joinWithWeb()
	k.becomeUserWith(`{apiGroups: [""], resources: [nodes, pods], verbs: [list, patch]}`)
	var refusal *kube.Error
	require.ErrorAs(k.t, k.drain(patient), &refusal)
	assert.Contains(k.t, refusal.Advice(), "create on pods/eviction")
}

func drainOutwaitsALapseOfItsRights(k *kubeWorld) {
	t, kubelet := k.t, k.joinWithWeb()
	kubelet.HoldsPods.Store(true)
	done := k.startDrain(1)
	k.awaitRequests(1, "/nodes?") // the first pass has ended
	bindings := k.cluster.Resource("rbac.authorization.k8s.io/v1", "clusterrolebindings")
	all, err := bindings.List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	for _, binding := range all.Items {
		if document(binding.Object).text("subjects.0.name") == k.user.Name {
			require.NoError(t, bindings.Delete(t.Context(), binding.GetName(), metav1.DeleteOptions{}))
		}
	}
	k.newRequests()
	k.awaitRequests(2, "/nodes?") // a whole pass has been refused

	k.grantDrains()
	kubelet.HoldsPods.Store(false)
	assert.NoError(t, <-done)
}

func drainNamesAPodThatComesBack(k *kubeWorld) {
	k.join("a", "")
	k.deploy(app{name: "agent", kind: "ReplicaSet", spec: "tolerations: [{operator: Exists}],"})
	k.awaitStanding("a", "agent")
	assert.ErrorContains(k.t, k.drain(spec.Drain{Timeout: 5 * time.Second}), "came back despite the cordon, from ReplicaSet agent")
	assert.NoError(k.t, k.drain(spec.Drain{Timeout: time.Minute, SkipPods: "app=agent"}))
}

func drainWaitsOnlyForAKubeletThatReports(k *kubeWorld) {
	kubelet := k.joinWithWeb()
	kubelet.HoldsPods.Store(true)
	kubelet.NotReady.Store(true)
	k.awaitField(k.cluster.Nodes(), k.nodeName("a"), "status.conditions.0.status", "False")
	require.NoError(k.t, k.own("v1", "pods").DeleteCollection(k.t.Context(), *metav1.NewDeleteOptions(1), metav1.ListOptions{}))
	assert.ErrorContains(k.t, k.drain(spec.Drain{Timeout: 3 * time.Second}), "is still shutting down", "also after its grace period")

	done := k.startDrain(0)
	kubelet.Silent.Store(true)
	assert.NoError(k.t, <-done)
	assert.Equal(k.t, "cordoned web", k.standing("a"))
}

func drainHeedsClusterAPIsLabel(k *kubeWorld) {
	k.join("a", "")
	k.deploy(app{name: "agent", kind: "ReplicaSet", labels: "cluster.x-k8s.io/drain: skip,"}, app{name: "backup", kind: "Pod", labels: "cluster.x-k8s.io/drain: wait-completed,"})
	k.awaitStanding("a", "agent backup")
	assert.ErrorContains(k.t, k.drain(hasty), "/backup: has not completed")
	assert.Equal(k.t, "cordoned agent backup", k.standing("a"))

	require.NoError(k.t, k.patch(k.own("v1", "pods"), "backup", `{"status": {"phase": "Succeeded"}}`, "status"))
	assert.NoError(k.t, k.drain(patient))
	assert.Equal(k.t, "cordoned agent", k.standing("a"))
}
