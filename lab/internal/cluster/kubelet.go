package cluster

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
)

const kubeletInterval = 400 * time.Millisecond

// Kubelet stands in for a Node's kubelet and for its storage driver, and runs no container. It reports the Node's status,
// and confirms that pods have started or ended and that volumes are attached or detached. A test may set its fields at any time.
type Kubelet struct {
	// Boot is reported as the Node's boot id.
	Boot atomic.Int64
	// NotReady has the kubelet report that. Silent stops all its work, and marks the Node as the controller manager
	// would 50 seconds later.
	NotReady, Silent atomic.Bool
	// HoldsPods keeps evicted pods from ending, and HoldsVolumes keeps volumes from being detached.
	HoldsPods, HoldsVolumes atomic.Bool

	cluster *Cluster
	node    string
}

// RunKubelet works for an existing Node until the context ends. What fails in one round is tried again in the next.
func (c *Cluster) RunKubelet(ctx context.Context, node string) *Kubelet {
	k := &Kubelet{cluster: c, node: node}
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		if k.report(ctx); !k.Silent.Load() {
			k.runPods(ctx)
			k.attachVolumes(ctx)
		}
	}, kubeletInterval)
	return k
}

func (k *Kubelet) report(ctx context.Context) {
	ready := metav1.ConditionTrue
	if k.Silent.Load() {
		ready = metav1.ConditionUnknown
	} else if k.NotReady.Load() {
		ready = metav1.ConditionFalse
	}
	merge(ctx, k.cluster.Nodes(), k.node, `{"metadata": {"annotations": {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}}}`)
	merge(ctx, k.cluster.Nodes(), k.node, fmt.Sprintf(`{"status": {"nodeInfo": {"bootID": "%d"}, "capacity": {"pods": "110"}, "allocatable": {"pods": "110"},
		"conditions": [{"type": "Ready", "status": %q, "lastHeartbeatTime": %q}]}}`, k.Boot.Load(), ready, time.Now().UTC().Format(time.RFC3339)), "status")
}

func (k *Kubelet) runPods(ctx context.Context) {
	all := k.cluster.Resource("v1", "pods")
	list, err := all.List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + k.node})
	if err != nil {
		return
	}
	for _, pod := range list.Items {
		pods := all.Namespace(pod.GetNamespace())
		switch phase, _, _ := unstructured.NestedString(pod.Object, "status", "phase"); {
		case pod.GetDeletionTimestamp() != nil && !k.HoldsPods.Load():
			_ = pods.Delete(ctx, pod.GetName(), *metav1.NewDeleteOptions(0))
		case phase == "Pending":
			merge(ctx, pods, pod.GetName(), `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`, "status")
		}
	}
}

func (k *Kubelet) attachVolumes(ctx context.Context) {
	attachments := k.cluster.Resource("storage.k8s.io/v1", "volumeattachments")
	list, err := attachments.List(ctx, metav1.ListOptions{})
	if err != nil {
		return
	}
	for _, attachment := range list.Items {
		node, _, _ := unstructured.NestedString(attachment.Object, "spec", "nodeName")
		switch attached, _, _ := unstructured.NestedBool(attachment.Object, "status", "attached"); {
		case node != k.node:
		case attachment.GetDeletionTimestamp() != nil && !k.HoldsVolumes.Load():
			merge(ctx, attachments, attachment.GetName(), `{"metadata": {"finalizers": null}}`)
		case !attached:
			merge(ctx, attachments, attachment.GetName(), `{"metadata": {"finalizers": ["example.com/attacher"]}}`)
			merge(ctx, attachments, attachment.GetName(), `{"status": {"attached": true}}`, "status")
		}
	}
}

func merge(ctx context.Context, resource dynamic.ResourceInterface, name, patch string, subresource ...string) {
	_, _ = resource.Patch(ctx, name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
}
