package kube

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
)

const (
	patchWorkers = 8
	// patchPatience is short, so that a few Nodes that keep failing do not use up the others' time.
	patchPatience = 2 * time.Second
	retryInterval = 500 * time.Millisecond
)

// Nodes lists every Node, in pages, or none. For as long as patience lasts, it waits for a cluster that is starting.
func (c *Cluster) Nodes(ctx context.Context, patience time.Duration) ([]labelsync.KubeNode, error) {
	var nodes []labelsync.KubeNode
	err := retry(ctx, patience, func() error {
		nodes = nil
		return each(ctx, c.nodes, fields.Everything(), func(node nodeJSON) { nodes = append(nodes, node.kubeNode()) })
	})
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return nodes, nil
}

// each lists a resource in pages, and decodes every item into a T.
func each[T any](ctx context.Context, resource dynamic.ResourceInterface, selector fields.Selector, visit func(T)) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return resource.List(ctx, options)
	})
	pages.PageBufferSize = 1 // a Node's status can be tens of kilobytes
	return pages.EachListItem(ctx, metav1.ListOptions{FieldSelector: selector.String()}, func(item runtime.Object) error {
		var decoded T
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.(*unstructured.Unstructured).Object, &decoded)
		if err == nil {
			visit(decoded)
		}
		return err
	})
}

// nodeJSON is the part of a Node that matters here.
type nodeJSON struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		ProviderID    string `json:"providerID"`
		Unschedulable bool   `json:"unschedulable"`
	} `json:"spec"`
	Status struct {
		NodeInfo struct {
			BootID     string `json:"bootID"`
			SystemUUID string `json:"systemUUID"`
		} `json:"nodeInfo"`
		Conditions []struct {
			Type       string                 `json:"type"`
			Status     metav1.ConditionStatus `json:"status"`
			Heartbeat  metav1.Time            `json:"lastHeartbeatTime"`
			Transition metav1.Time            `json:"lastTransitionTime"`
		} `json:"conditions"`
		VolumesAttached []struct {
			Name string `json:"name"`
		} `json:"volumesAttached"`
	} `json:"status"`
}

func (n nodeJSON) kubeNode() labelsync.KubeNode {
	node := labelsync.KubeNode{
		Name: n.Metadata.Name, UID: string(n.Metadata.UID), ProviderID: n.Spec.ProviderID, Labels: n.Metadata.Labels,
		SystemUUID: n.Status.NodeInfo.SystemUUID, BootID: n.Status.NodeInfo.BootID,
		Cordoned: n.Spec.Unschedulable, CordonedFor: cordonedFor(n.Metadata),
	}
	for _, condition := range n.Status.Conditions {
		if condition.Type == "Ready" {
			node.Ready, node.Silent = condition.Status == metav1.ConditionTrue, condition.Status == metav1.ConditionUnknown
			node.ReportedAt = slices.MaxFunc([]time.Time{condition.Heartbeat.Time, condition.Transition.Time}, time.Time.Compare)
		}
	}
	return node
}

// Patch sends one patch for each change, and returns an *Error or nil for each. A failure stops no other, and a Node
// that has gone is none.
func (c *Cluster) Patch(ctx context.Context, changes []labelsync.NodeSync) []error {
	results := make([]error, len(changes))
	var workers errgroup.Group
	workers.SetLimit(patchWorkers)
	for i, change := range changes {
		workers.Go(func() error {
			if err := retry(ctx, patchPatience, func() error { return c.patch(ctx, change) }); err != nil && !nodeIsGone(err) {
				results[i] = c.explain(ctx, err)
			}
			return nil
		})
	}
	_ = workers.Wait() // failures are in the results
	return results
}

// nodeIsGone does not trust a proxy's 404.
func nodeIsGone(err error) bool {
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err)
}

// labelPatch is a JSON merge patch, in which null removes a label. It names only the labels that change, so it needs
// no resource version, which every report from the kubelet would outdate.
type labelPatch struct {
	Metadata struct {
		// UID cannot be changed, so Kubernetes refuses the patch if another Node has taken the name since the listing.
		UID    string             `json:"uid"`
		Labels map[string]*string `json:"labels"`
	} `json:"metadata"`
}

func (c *Cluster) patch(ctx context.Context, change labelsync.NodeSync) error {
	var patch labelPatch
	patch.Metadata.UID, patch.Metadata.Labels = change.Node.UID, map[string]*string{}
	for key, value := range change.Set {
		patch.Metadata.Labels[key] = &value
	}
	for _, key := range change.Remove {
		patch.Metadata.Labels[key] = nil
	}
	body, err := json.Marshal(patch)
	if err == nil {
		_, err = c.nodes.Patch(ctx, change.Node.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: clientName})
	}
	return err
}

// retry ends with the attempt's own error, which says more than the context's.
func retry(ctx context.Context, patience time.Duration, attempt func() error) error {
	for deadline := time.Now().Add(patience); ; {
		err := attempt()
		if err == nil || !mayPass(err) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(retryInterval):
		}
	}
}
