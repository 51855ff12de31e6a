package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// kubectl's drain package needs client-go's typed client, which would nearly double the provider's size.

const (
	// cordonAnnotation tells our cordon from a person's. Its value is the claim's id.
	cordonAnnotation = clientName + "/cordoned-for"
	mirrorAnnotation = "kubernetes.io/config.mirror"

	evictionInterval = 2 * time.Second
	maxNamedPods     = 10
)

// cordonPatch is a JSON merge patch, in which null removes a field.
type cordonPatch struct {
	Metadata struct {
		UID         string             `json:"uid"`
		Annotations map[string]*string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Unschedulable *bool `json:"unschedulable"`
	} `json:"spec"`
}

// Cordon leaves a Node that is cordoned already as it is, so that a person's cordon stays theirs.
func (c *Cluster) Cordon(ctx context.Context, node labelsync.KubeNode, claim string) error {
	if node.Cordoned {
		return nil
	}
	return c.setCordon(ctx, node, new(true), &claim)
}

// cordonedByUs also asks who has last set the field: our annotation outlasts a person's uncordon and new cordon.
func cordonedByUs(node *unstructured.Unstructured) bool {
	return node.GetAnnotations()[cordonAnnotation] != "" && !slices.ContainsFunc(node.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != clientName && entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.String(), `"f:unschedulable"`)
	})
}

// Uncordon undoes only what Cordon did.
func (c *Cluster) Uncordon(ctx context.Context, node labelsync.KubeNode) error {
	if !node.CordonedByUs {
		return nil
	}
	return c.setCordon(ctx, node, nil, nil)
}

func (c *Cluster) setCordon(ctx context.Context, node labelsync.KubeNode, unschedulable *bool, claim *string) error {
	var patch cordonPatch
	patch.Metadata.UID, patch.Metadata.Annotations, patch.Spec.Unschedulable = node.UID, map[string]*string{cordonAnnotation: claim}, unschedulable
	body, err := json.Marshal(patch)
	if err == nil {
		err = retry(ctx, requestTimeout, func() error {
			_, err := c.nodes.Patch(ctx, node.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: clientName})
			return err
		})
	}
	if err != nil && !nodeIsGone(err) {
		return c.explainDrain(ctx, err)
	}
	return nil
}

// pod is one that must leave a Node. obstacle says why it has not yet.
type pod struct {
	namespace, name, uid string
	leaving              bool
	// bare says that the pod has no controller, so nothing would create it again.
	bare     bool
	obstacle string
}

// Evict returns once the Node has only pods that stay: mirror pods, those of DaemonSets, and those that the drain skips.
// It goes through the eviction API, which keeps to disruption budgets.
//
// A pod with no controller would be lost for good, so it stops the drain before any eviction, as it stops kubectl's.
// Unlike kubectl, it does evict pods with emptyDir volumes. Kubernetes drops that data whenever it moves a pod, and so
// many pods have one that they would all end up skipped, and be cut off with no regard to their budgets.
func (c *Cluster) Evict(ctx context.Context, node labelsync.KubeNode, drain spec.Drain) error {
	for deadline := time.Now().Add(drain.Timeout); ; {
		// Only a listing from after the deadline shows that a pod has stayed too long.
		late := time.Now().After(deadline)
		pods, err := c.podsToEvict(ctx, node, drain.Skipped())
		if refusal := checkControllers(node, pods); refusal != nil {
			return refusal
		}
		if err == nil {
			err = c.evictAll(ctx, pods)
		}
		switch {
		case err != nil && (late || !mayPass(err)):
			return c.explainDrain(ctx, err)
		case err == nil && len(pods) == 0:
			return nil
		case late:
			return &Error{
				reason: fmt.Sprintf("after %s, Node %s still has these pods:\n\n%s", drain.Timeout, node.Name, listPods(pods)),
				advice: "Make room for them elsewhere, or loosen their disruption budgets, or raise drain.timeout. To leave a pod " +
					"where it is, match it with drain.skip_pods. Then apply again.",
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(evictionInterval):
		}
	}
}

// checkControllers is nil if no eviction would lose a pod for good.
func checkControllers(node labelsync.KubeNode, pods []*pod) *Error {
	var bare []*pod
	for _, p := range pods {
		if p.bare && !p.leaving {
			bare = append(bare, &pod{namespace: p.namespace, name: p.name, obstacle: "has no controller"})
		}
	}
	if len(bare) == 0 {
		return nil
	}
	return &Error{
		reason: fmt.Sprintf("an eviction would lose these pods of Node %s for good, since nothing would create them again:\n\n%s", node.Name, listPods(bare)),
		advice: "Delete them, or give them a controller. To leave them on the Node while its machine goes down, match them with " +
			"drain.skip_pods; before a destroy or a replacement, apply that first. Then apply again.",
	}
}

func (c *Cluster) podsToEvict(ctx context.Context, node labelsync.KubeNode, skipped labels.Selector) ([]*pod, error) {
	list, err := c.pods.List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", node.Name).String()})
	if err != nil {
		return nil, err
	}
	var pods []*pod
	for _, item := range list.Items {
		phase, _, _ := unstructured.NestedString(item.Object, "status", "phase")
		owner, leaving := metav1.GetControllerOf(&item), item.GetDeletionTimestamp() != nil
		_, mirror := item.GetAnnotations()[mirrorAnnotation]
		stays := mirror || owner != nil && owner.Kind == "DaemonSet" || skipped.Matches(labels.Set(item.GetLabels()))
		// Only the kubelet can confirm that a pod has ended, so on a Node that is not Ready that would never come.
		if stays || phase == "Succeeded" || phase == "Failed" || leaving && !node.Ready {
			continue
		}
		pods = append(pods, &pod{
			namespace: item.GetNamespace(), name: item.GetName(), uid: string(item.GetUID()),
			leaving: leaving, bare: owner == nil, obstacle: "is still shutting down",
		})
	}
	return pods, nil
}

func (c *Cluster) evictAll(ctx context.Context, pods []*pod) error {
	var workers errgroup.Group
	workers.SetLimit(patchWorkers)
	for _, p := range pods {
		if p.leaving {
			continue
		}
		workers.Go(func() error {
			switch err := c.evict(ctx, p); {
			case err == nil, apierrors.IsNotFound(err), apierrors.IsConflict(err): // gone, or replaced by a namesake
			case mayPass(err):
				p.obstacle = c.explain(ctx, err).reason
			default:
				return fmt.Errorf("pod %s/%s: %w", p.namespace, p.name, err)
			}
			return nil
		})
	}
	return workers.Wait()
}

func (c *Cluster) evict(ctx context.Context, p *pod) error {
	var eviction unstructured.Unstructured
	eviction.SetAPIVersion("policy/v1")
	eviction.SetKind("Eviction")
	eviction.SetNamespace(p.namespace)
	eviction.SetName(p.name)
	if err := unstructured.SetNestedField(eviction.Object, p.uid, "deleteOptions", "preconditions", "uid"); err != nil {
		return err
	}
	_, err := c.pods.Namespace(p.namespace).Create(ctx, &eviction, metav1.CreateOptions{}, "eviction")
	return err
}

// listPods indents its lines, which keeps Terraform from wrapping them.
func listPods(pods []*pod) string {
	var lines []string
	for _, p := range pods {
		lines = append(lines, fmt.Sprintf("  %s/%s: %s", p.namespace, p.name, p.obstacle))
	}
	slices.Sort(lines)
	if more := len(lines) - maxNamedPods; more > 0 {
		lines = append(lines[:maxNamedPods], fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func (c *Cluster) explainDrain(ctx context.Context, err error) *Error {
	explained := c.explain(ctx, err)
	if apierrors.IsForbidden(err) {
		explained.advice = "A drain needs list and patch on nodes, list on pods, and create on pods/eviction, through a ClusterRoleBinding."
	}
	return explained
}
