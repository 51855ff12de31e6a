package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// kubectl's drain package needs client-go's typed client, which would nearly double the provider's size.

const (
	drainInterval     = 2 * time.Second
	maxNamedObstacles = 10
)

// Drain cordons a Node for a claim, and returns once the Node has only pods that stay, and no volumes but theirs. It goes
// through the eviction API, which keeps to disruption budgets. A refused eviction is tried again until the time is up.
// So is any other request, once a pass has shown that the credentials and the role work: an API server that has just
// restarted refuses both for a moment.
func (c *Cluster) Drain(ctx context.Context, nodeName, claim string, settings spec.Drain) error {
	d := &drain{Cluster: c, nodeName: nodeName, claim: claim, settings: settings, arrivals: map[types.UID]bool{}}
	worked := false
	for deadline := time.Now().Add(settings.Timeout); ; {
		// Only a pass that begins after the deadline shows that something has stayed too long.
		late := time.Now().After(deadline)
		left, err := d.pass(ctx)
		worked = worked || err == nil
		var refusal *Error
		switch {
		case errors.As(err, &refusal):
			return refusal
		case err != nil && (late || !worked && !mayPass(err)):
			return c.explainDrain(ctx, err)
		case err == nil && len(left.pods) == 0 && len(left.volumes) == 0:
			return nil
		case late:
			return d.timedOut(left)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(drainInterval):
		}
	}
}

// drain is one drain of one Node.
type drain struct {
	*Cluster
	nodeName, claim string
	settings        spec.Drain
	// arrivals has each pod that the drain has seen. It is true for one that came after the first listing, despite the cordon.
	arrivals map[types.UID]bool
	listed   bool
}

// obstacle is a pod or a volume that keeps a drain from ending.
type obstacle struct{ name, reason string }

// remainder is what a pass has left. Volumes are looked at only once no pod is left.
type remainder struct{ pods, volumes []obstacle }

// pass does all that can be done now. It reads the Node anew, since that may have been uncordoned or have fallen silent.
// If the Node has been deleted, its pods are drained all the same: they may still run.
func (d *drain) pass(ctx context.Context) (left remainder, err error) {
	var node nodeJSON
	if err := each(ctx, d.nodes, fields.OneTermEqualSelector("metadata.name", d.nodeName), func(n nodeJSON) { node = n }); err != nil {
		return left, err
	}
	kubeNode, exists := node.kubeNode(), node.Metadata.Name != ""
	if exists {
		if err := d.cordon(ctx, kubeNode, d.claim); err != nil {
			return left, err
		}
	}
	pods, skipped := map[fate][]podJSON{}, d.settings.Skipped()
	err = each(ctx, d.dynamic.Resource(podsResource), fields.OneTermEqualSelector("spec.nodeName", d.nodeName), func(pod podJSON) {
		fate := pod.fate(kubeNode, skipped)
		pods[fate] = append(pods[fate], pod)
		if _, seen := d.arrivals[pod.Metadata.UID]; !seen {
			d.arrivals[pod.Metadata.UID] = d.listed
		}
	})
	if err != nil {
		return left, err
	}
	if d.listed = true; len(pods[irreplaceable]) > 0 {
		return left, d.refuseToLose(pods[irreplaceable])
	}
	if left.pods, err = d.evictAll(ctx, pods[toEvict]); err != nil {
		return left, err
	}
	for _, pod := range pods[shuttingDown] {
		left.pods = append(left.pods, d.leaving(pod))
	}
	for _, pod := range pods[toComplete] {
		left.pods = append(left.pods, obstacle{pod.String(), "has not completed, which its label " + drainLabel + " asks to wait for"})
	}
	// Only the kubelet can unmount a volume, so a silent Node's would never be detached.
	if len(left.pods) > 0 || !exists || kubeNode.Silent {
		return left, nil
	}
	var keptClaims []string
	for _, pod := range pods[stays] {
		keptClaims = append(keptClaims, pod.claims()...)
	}
	left.volumes, err = d.attachedVolumes(ctx, node, keptClaims)
	return left, err
}

// evictAll gives an obstacle for each pod, since only the next listing shows that it is gone. One refusal stops no other
// eviction, and only a role that lacks the right is an error.
func (d *drain) evictAll(ctx context.Context, pods []podJSON) ([]obstacle, error) {
	obstacles := make([]obstacle, len(pods))
	var workers errgroup.Group
	workers.SetLimit(patchWorkers)
	for i, pod := range pods {
		workers.Go(func() error {
			switch err := d.evict(ctx, pod); {
			case err == nil:
				obstacles[i] = d.leaving(pod)
			case apierrors.IsForbidden(err) && d.roleForbidsEviction(ctx, pod):
				return fmt.Errorf("pod %s: %w", pod, err)
			default:
				obstacles[i] = obstacle{pod.String(), d.describeRefusal(ctx, err)}
			}
			return nil
		})
	}
	return obstacles, workers.Wait()
}

// leaving describes a pod that has been told to go.
func (d *drain) leaving(pod podJSON) obstacle {
	if owner := metav1.GetControllerOfNoCopy(&pod.Metadata); owner != nil && d.arrivals[pod.Metadata.UID] {
		return obstacle{pod.String(), fmt.Sprintf("came back despite the cordon, from %s %s", owner.Kind, owner.Name)}
	}
	return obstacle{pod.String(), "is still shutting down"}
}

func (d *drain) refuseToLose(pods []podJSON) *Error {
	var obstacles []obstacle
	for _, pod := range pods {
		obstacles = append(obstacles, obstacle{pod.String(), "has no controller"})
	}
	return &Error{
		reason: fmt.Sprintf("an eviction would lose these pods of Node %s for good, since nothing would create them again:\n\n%s", d.nodeName, listed(obstacles)),
		advice: "Delete them, or give them a controller. To leave them on the Node while its machine goes down, match them with " +
			"drain.skip_pods; before a destroy or a replacement, apply that first. Then apply again.",
	}
}

func (d *drain) timedOut(left remainder) *Error {
	if len(left.pods) == 0 {
		return &Error{
			reason: fmt.Sprintf("after %s, the pods have left Node %s, but it still has these volumes:\n\n%s", d.settings.Timeout, d.nodeName, listed(left.volumes)),
			advice: "See why their storage driver has not detached them, with kubectl describe volumeattachments, or raise drain.timeout. Then apply again.",
		}
	}
	return &Error{
		reason: fmt.Sprintf("after %s, Node %s still has these pods:\n\n%s", d.settings.Timeout, d.nodeName, listed(left.pods)),
		advice: "Make room for them elsewhere, or loosen their disruption budgets, or raise drain.timeout. To leave a pod " +
			"where it is, match it with drain.skip_pods. Then apply again.",
	}
}

// listed indents its lines, which keeps Terraform from wrapping them.
func listed(obstacles []obstacle) string {
	var lines []string
	for _, o := range obstacles {
		lines = append(lines, "  "+o.name+": "+o.reason)
	}
	slices.Sort(lines)
	if more := len(lines) - maxNamedObstacles; more > 0 {
		lines = append(lines[:maxNamedObstacles], fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func (c *Cluster) explainDrain(ctx context.Context, err error) *Error {
	explained := c.explain(ctx, err)
	if apierrors.IsForbidden(err) {
		explained.advice = "A drain needs list and patch on nodes, list on pods, and create on pods/eviction, through a ClusterRoleBinding, " +
			"and no admission policy may forbid a cordon."
	}
	return explained
}
