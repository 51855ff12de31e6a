package kube

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
)

const (
	mirrorAnnotation = "kubernetes.io/config.mirror"
	// drainLabel is how a workload tells Cluster API to leave a pod alone, or to let it finish.
	drainLabel = "cluster.x-k8s.io/drain"
)

// podJSON is the part of a pod that matters to a drain.
type podJSON struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Volumes []struct {
			Name  string `json:"name"`
			Claim *struct {
				Name string `json:"claimName"`
			} `json:"persistentVolumeClaim"`
			Ephemeral *struct{} `json:"ephemeral"`
		} `json:"volumes"`
	} `json:"spec"`
	Status struct {
		Phase string `json:"phase"`
	} `json:"status"`
}

func (p podJSON) String() string { return p.Metadata.Namespace + "/" + p.Metadata.Name }

// fate is what a drain does about a pod.
type fate int

const (
	// toEvict is for any pod that has no reason for another fate.
	toEvict fate = iota
	// stays is for a pod that goes down with its machine.
	stays
	// finished is for a pod whose containers have all ended for good.
	finished
	// shuttingDown and toComplete are for pods that the drain only waits for.
	shuttingDown
	toComplete
	// irreplaceable is for a pod with no controller. An eviction would lose it for good, so it stops the drain.
	irreplaceable
)

// fate follows kubectl and Cluster API. Where they differ, a pod with no controller is kubectl's case, and one with an
// emptyDir volume is Cluster API's, which evicts it. Kubernetes drops that data whenever it moves a pod, and so many pods
// have such a volume that they would all end up skipped, and be cut off with no regard to their budgets.
func (p podJSON) fate(node labelsync.KubeNode, skipped labels.Selector) fate {
	_, mirror := p.Metadata.Annotations[mirrorAnnotation]
	owner := metav1.GetControllerOfNoCopy(&p.Metadata)
	ofDaemonSet := owner != nil && owner.Kind == "DaemonSet"
	wish := strings.ReplaceAll(strings.ToLower(p.Metadata.Labels[drainLabel]), "-", "")
	// The deletion timestamp is when the pod's grace period ends.
	switch graceEnds := p.Metadata.DeletionTimestamp; {
	case p.Status.Phase == "Succeeded" || p.Status.Phase == "Failed":
		return finished
	case mirror, wish == "skip", skipped.Matches(labels.Set(p.Metadata.Labels)):
		return stays
	case graceEnds != nil && node.Silent:
		return stays // only the kubelet can stop the pod, and it is not listening
	case graceEnds != nil && ofDaemonSet && time.Now().After(graceEnds.Time):
		return stays // the pod has had its time, and would have stayed anyway if nobody had deleted it
	case graceEnds != nil:
		return shuttingDown
	case ofDaemonSet:
		return stays
	case wish == "waitcompleted":
		return toComplete
	case owner == nil:
		return irreplaceable
	}
	return toEvict
}

// claims are the pod's PersistentVolumeClaims, as namespace/name.
func (p podJSON) claims() []string {
	var claims []string
	for _, volume := range p.Spec.Volumes {
		if volume.Claim != nil {
			claims = append(claims, p.Metadata.Namespace+"/"+volume.Claim.Name)
		} else if volume.Ephemeral != nil {
			claims = append(claims, p.String()+"-"+volume.Name)
		}
	}
	return claims
}
