package acceptance

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
)

// This file gives tests of drains their Nodes, pods and volumes.

func (k *kubeWorld) patch(resource dynamic.ResourceInterface, name, patch string, subresource ...string) error {
	_, err := resource.Patch(k.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	return err
}

// addPod adds a running pod to a cluster with no controllers. It ends at once when it is evicted.
func (k *kubeWorld) addPod(name, nodeName, metadata string) {
	if metadata == "" {
		metadata = "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: r, controller: true}]"
	}
	_, err := cluster.Create(k.t.Context(), k.cluster.Pods(), fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %[1]s}, %s},
		spec: {nodeName: %s, serviceAccountName: %s, terminationGracePeriodSeconds: 0, containers: [{name: main, image: none}]}}`,
		name, metadata, k.nodeName(nodeName), k.namespace))
	require.NoError(k.t, err)
	require.NoError(k.t, k.patch(k.cluster.Pods(), name, `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`, "status"))
}

// standing is the apps whose pods have started on the Node, after "cordoned" if the Node is.
func (k *kubeWorld) standing(name string) string {
	found, nodeErr := k.cluster.Nodes().Get(k.t.Context(), k.nodeName(name), metav1.GetOptions{})
	pods, podsErr := k.cluster.Resource("v1", "pods").List(k.t.Context(), metav1.ListOptions{FieldSelector: "status.phase=Running,spec.nodeName=" + k.nodeName(name)})
	if nodeErr != nil || podsErr != nil {
		return fmt.Sprint(nodeErr, podsErr)
	}
	var words []string
	for _, pod := range pods.Items {
		words = append(words, pod.GetLabels()["app"])
	}
	if slices.Sort(words); document(found.Object).text("spec.unschedulable") == "true" {
		words = slices.Insert(words, 0, "cordoned")
	}
	return strings.Join(words, " ")
}

// await waits for something that the controllers bring about.
func (k *kubeWorld) await(want string, look func() string) {
	k.t.Helper()
	require.EventuallyWithT(k.t, func(t *assert.CollectT) { assert.Equal(t, want, look()) }, 2*time.Minute, 100*time.Millisecond)
}

func (k *kubeWorld) awaitStanding(name, want string) {
	k.t.Helper()
	k.await(want, func() string { return k.standing(name) })
}

// draining is a test's view of a cluster with controllers. It has a Kubernetes namespace of its own.
func (w *world) draining(c *cluster.Cluster) *kubeWorld {
	k := w.on(c)
	require.NoError(w.t, c.AddNamespace(w.t.Context(), w.namespace))
	k.grantDrains()
	return k
}

// grantDrains gives the user the example's role.
func (k *kubeWorld) grantDrains() {
	role, err := os.ReadFile(examplesFolder + "/cluster/role.yaml")
	require.NoError(k.t, err)
	manifest := strings.Replace(string(role), "name: baremetal-drain", "generateName: drain-", 1)
	require.NoError(k.t, k.cluster.GrantRole(k.t.Context(), k.user.Name, manifest, cluster.Rule{Verbs: []string{"patch"}}))
}

// becomeUserWith changes to a new user, who has only these rules.
func (k *kubeWorld) becomeUserWith(rules string) {
	var err error
	k.user, err = k.cluster.AddUser(k.t.Context(), k.namespace+"-weak")
	require.NoError(k.t, err)
	require.NoError(k.t, k.cluster.GrantRole(k.t.Context(), k.user.Name, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
		metadata: {generateName: weak-}, rules: [`+rules+`]}`, cluster.Rule{Verbs: []string{"patch"}}))
}

// join adds a Node with a kubelet. Only this test's pods are scheduled on it.
func (k *kubeWorld) join(name, providerID string) *cluster.Kubelet {
	k.addNode(name, providerID, labelSet{"test": k.namespace})
	return k.cluster.RunKubelet(k.t.Context(), k.nodeName(name))
}

// own acts on the test's Kubernetes namespace.
func (k *kubeWorld) own(apiVersion, resource string) dynamic.ResourceInterface {
	return k.cluster.Resource(apiVersion, resource).Namespace(k.namespace)
}

func (k *kubeWorld) create(resource dynamic.ResourceInterface, format string, args ...any) {
	k.t.Helper()
	_, err := cluster.Create(k.t.Context(), resource, fmt.Sprintf(format, args...))
	require.NoError(k.t, err)
}

// app is a workload with one pod, or one for each Node.
type app struct {
	name string
	// kind is ReplicaSet, DaemonSet or Pod.
	kind string
	// labels and spec are more fields of the pod's, each followed by a comma.
	labels, spec string
}

func (k *kubeWorld) deploy(apps ...app) {
	k.t.Helper()
	for _, a := range apps {
		pod := fmt.Sprintf(`metadata: {name: %s, labels: {%s app: %[1]s}}, spec: {%[3]s nodeSelector: {test: %s}, terminationGracePeriodSeconds: 600,
			containers: [{name: main, image: none}]}`, a.name, a.labels, a.spec, k.namespace)
		if a.kind == "Pod" {
			k.create(k.own("v1", "pods"), `{apiVersion: v1, kind: Pod, %s}`, pod)
			continue
		}
		k.create(k.own("apps/v1", strings.ToLower(a.kind)+"s"), `{apiVersion: apps/v1, kind: %s, metadata: {name: %s},
			spec: {selector: {matchLabels: {app: %[2]s}}, template: {%s}}}`, a.kind, a.name, pod)
	}
}

// addVolume adds a CSI volume and its claim, and returns the field of a pod that mounts it.
func (k *kubeWorld) addVolume(name string) string {
	k.create(k.cluster.Resource("v1", "persistentvolumes"), `{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {capacity: {storage: 1Gi},
		accessModes: [ReadWriteOnce], claimRef: {namespace: %s, name: %s}, csi: {driver: disks.example.com, volumeHandle: disk-%[1]s}}}`,
		k.nodeName(name), k.namespace, name)
	k.create(k.own("v1", "persistentvolumeclaims"), `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s},
		spec: {accessModes: [ReadWriteOnce], volumeName: %s, resources: {requests: {storage: 1Gi}}}}`, name, k.nodeName(name))
	return fmt.Sprintf("volumes: [{name: data, persistentVolumeClaim: {claimName: %s}}],", name)
}

// awaitField waits until a field of an object has a value.
func (k *kubeWorld) awaitField(resource dynamic.ResourceInterface, name, field, want string) {
	k.t.Helper()
	k.await(want, func() string {
		found, err := resource.Get(k.t.Context(), name, metav1.GetOptions{})
		if err != nil {
			return err.Error()
		}
		return document(found.Object).text(field)
	})
}
