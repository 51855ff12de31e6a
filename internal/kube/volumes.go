package kube

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

// attachmentJSON is the part of a VolumeAttachment that matters here.
type attachmentJSON struct {
	Spec struct {
		NodeName string `json:"nodeName"`
		Source   struct {
			Volume string `json:"persistentVolumeName"`
		} `json:"source"`
	} `json:"spec"`
	Status struct {
		Attached bool `json:"attached"`
	} `json:"status"`
}

// volumeJSON is the part of a PersistentVolume that matters here.
type volumeJSON struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Claim struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"claimRef"`
		CSI struct {
			Driver string `json:"driver"`
			Handle string `json:"volumeHandle"`
		} `json:"csi"`
	} `json:"spec"`
}

// names are those under which a VolumeAttachment and a Node's status list the volume.
func (v volumeJSON) names() []string {
	return []string{v.Metadata.Name, "kubernetes.io/csi/" + v.Spec.CSI.Driver + "^" + v.Spec.CSI.Handle}
}

// attachedVolumes lists the volumes that are still to be detached from the Node. To cut the power before that can lose
// writes, and keeps a volume from its pod's successor. keptClaims belong to the pods that stay, whose volumes stay too.
//
// A Node's status drops a volume once it is unmounted, and its VolumeAttachment goes once the storage has let go. A role
// that may not list VolumeAttachments still works, by the status alone.
func (c *Cluster) attachedVolumes(ctx context.Context, node nodeJSON, keptClaims []string) ([]obstacle, error) {
	var attached []string
	for _, volume := range node.Status.VolumesAttached {
		attached = append(attached, volume.Name)
	}
	if len(attached) == 0 || len(keptClaims) > 0 {
		err := each(ctx, c.dynamic.Resource(attachmentsResource), fields.Everything(), func(a attachmentJSON) {
			if a.Spec.NodeName == node.Metadata.Name && a.Status.Attached && a.Spec.Source.Volume != "" {
				attached = append(attached, a.Spec.Source.Volume)
			}
		})
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	reason := "is still attached"
	if len(attached) > 0 && len(keptClaims) > 0 {
		err := each(ctx, c.dynamic.Resource(volumesResource), fields.Everything(), func(v volumeJSON) {
			if slices.Contains(keptClaims, v.Spec.Claim.Namespace+"/"+v.Spec.Claim.Name) {
				attached = slices.DeleteFunc(attached, func(name string) bool { return slices.Contains(v.names(), name) })
			}
		})
		if apierrors.IsForbidden(err) {
			reason += ", perhaps for a pod that stays: to tell, the drain needs list on persistentvolumes"
		} else if err != nil {
			return nil, err
		}
	}
	var obstacles []obstacle
	for _, name := range attached {
		obstacles = append(obstacles, obstacle{name, reason})
	}
	return obstacles, nil
}
