package kube

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// evictionJSON is an Eviction of the API policy/v1.
type evictionJSON struct {
	metav1.TypeMeta
	Metadata      metav1.ObjectMeta    `json:"metadata"`
	DeleteOptions metav1.DeleteOptions `json:"deleteOptions"`
}

// evict asks once. Left to itself, the client would wait out each Retry-After of a disruption budget, and so hold up the
// other pods and overrun the drain's time limit.
func (c *Cluster) evict(ctx context.Context, pod podJSON) error {
	body, err := json.Marshal(evictionJSON{
		TypeMeta:      metav1.TypeMeta{APIVersion: "policy/v1", Kind: "Eviction"},
		Metadata:      metav1.ObjectMeta{Namespace: pod.Metadata.Namespace, Name: pod.Metadata.Name},
		DeleteOptions: *metav1.NewPreconditionDeleteOptions(string(pod.Metadata.UID)), // a namesake may be on another Node
	})
	if err != nil {
		return err
	}
	return c.rest.Post().AbsPath("/api/v1/namespaces", pod.Metadata.Namespace, "pods", pod.Metadata.Name, "eviction").
		SetHeader("Content-Type", "application/json").Body(body).MaxRetries(0).Do(ctx).Error()
}

// describeRefusal is Kubernetes' reason on one line, with the name of the budget if one is the cause.
func (c *Cluster) describeRefusal(ctx context.Context, err error) string {
	reason := c.explain(ctx, err).reason
	var status apierrors.APIStatus
	if errors.As(err, &status) && status.Status().Details != nil {
		for _, cause := range status.Status().Details.Causes {
			if cause.Type == "DisruptionBudget" {
				reason += " " + cause.Message
			}
		}
	}
	return strings.Join(strings.Fields(reason), " ")
}

var accessReviewsResource = schema.GroupVersionResource{Group: "authorization.k8s.io", Version: "v1", Resource: "selfsubjectaccessreviews"}

// roleForbidsEviction asks whether the user lacks the right to evict the pod. The status 403 does not tell, because a
// webhook and a namespace that is being deleted give it too. Without a clear answer the result is false.
func (c *Cluster) roleForbidsEviction(ctx context.Context, pod podJSON) bool {
	var review unstructured.Unstructured
	review.SetGroupVersionKind(accessReviewsResource.GroupVersion().WithKind("SelfSubjectAccessReview"))
	err := unstructured.SetNestedStringMap(review.Object, map[string]string{
		"verb": "create", "resource": "pods", "subresource": "eviction", "namespace": pod.Metadata.Namespace, "name": pod.Metadata.Name,
	}, "spec", "resourceAttributes")
	if err != nil {
		return false
	}
	answer, err := c.dynamic.Resource(accessReviewsResource).Create(ctx, &review, metav1.CreateOptions{})
	if err != nil {
		return false
	}
	allowed, answered, _ := unstructured.NestedBool(answer.Object, "status", "allowed")
	return answered && !allowed
}
