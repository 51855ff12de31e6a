package kube

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
)

// cordonAnnotation tells our cordon from a person's. Its value is the claim's id.
const cordonAnnotation = clientName + "/cordoned-for"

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

// cordonedFor is the claim for which we have cordoned a Node, or empty. It also asks who has last set the field, because
// our annotation outlasts a person's uncordon and new cordon.
func cordonedFor(node metav1.ObjectMeta) string {
	if slices.ContainsFunc(node.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager != clientName && entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.String(), `"f:unschedulable"`)
	}) {
		return ""
	}
	return node.Annotations[cordonAnnotation]
}

// cordon leaves a Node that is cordoned already as it is, so that a person's cordon stays theirs.
func (c *Cluster) cordon(ctx context.Context, node labelsync.KubeNode, claim string) error {
	if node.Cordoned {
		return nil
	}
	return c.setCordon(ctx, node, new(true), &claim)
}

// Uncordon undoes only the cordon of a drain.
func (c *Cluster) Uncordon(ctx context.Context, node labelsync.KubeNode) error {
	if node.CordonedFor == "" {
		return nil
	}
	if err := retry(ctx, requestTimeout, func() error { return c.setCordon(ctx, node, nil, nil) }); err != nil {
		return c.explainDrain(ctx, err)
	}
	return nil
}

func (c *Cluster) setCordon(ctx context.Context, node labelsync.KubeNode, unschedulable *bool, claim *string) error {
	var patch cordonPatch
	patch.Metadata.UID, patch.Metadata.Annotations, patch.Spec.Unschedulable = node.UID, map[string]*string{cordonAnnotation: claim}, unschedulable
	body, err := json.Marshal(patch)
	if err == nil {
		_, err = c.nodes.Patch(ctx, node.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: clientName})
	}
	if nodeIsGone(err) {
		return nil
	}
	return err
}
