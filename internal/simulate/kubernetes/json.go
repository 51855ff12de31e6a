package kubernetes

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// This file has the objects as the API sends them.

func typeOf(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }

type listJSON[T any] struct {
	metav1.TypeMeta
	Items []T `json:"items"`
}

func newList[T any](kind string) listJSON[T] { return listJSON[T]{typeOf(kind + "List"), []T{}} }

type nodeJSON struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Unschedulable bool `json:"unschedulable,omitempty"`
	} `json:"spec"`
	Status struct {
		NodeInfo struct {
			BootID     string `json:"bootID"`
			SystemUUID string `json:"systemUUID"`
		} `json:"nodeInfo"`
		Conditions      []conditionJSON `json:"conditions"`
		VolumesAttached []volumeJSON    `json:"volumesAttached,omitempty"`
	} `json:"status"`
}

type conditionJSON struct {
	Type      string                 `json:"type"`
	Status    metav1.ConditionStatus `json:"status"`
	Heartbeat metav1.Time            `json:"lastHeartbeatTime"`
}

type volumeJSON struct {
	Name string `json:"name"`
}

func (n *node) json(now time.Time) nodeJSON {
	name := n.kubelet.NodeName
	out := nodeJSON{TypeMeta: typeOf("Node"), Metadata: metav1.ObjectMeta{Name: name, UID: types.UID(name), Annotations: n.annotations}}
	out.Metadata.Labels = n.labels
	out.Spec.Unschedulable = n.cordoned
	out.Status.NodeInfo.BootID, out.Status.NodeInfo.SystemUUID = n.bootID, n.kubelet.SystemUUID
	ready := conditionJSON{Type: "Ready", Status: metav1.ConditionTrue, Heartbeat: metav1.NewTime(now)}
	if !n.runs() {
		if ready.Heartbeat.Time = n.stoppedAt; now.Sub(n.stoppedAt) >= silenceNoticed {
			ready.Status = metav1.ConditionUnknown
		}
	}
	out.Status.Conditions = []conditionJSON{ready}
	if n.volumeAttached {
		out.Status.VolumesAttached = []volumeJSON{{"kubernetes.io/csi/disks.example.com^" + name}}
	}
	return out
}

type podJSON struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
}

func (p *pod) json() podJSON {
	out := podJSON{typeOf("Pod"), metav1.ObjectMeta{Namespace: "default", Name: p.name, UID: types.UID(p.name)}}
	if p.controller != noController {
		out.Metadata.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: p.controller, Name: "app", Controller: new(true)}}
	}
	if !p.endsAt.IsZero() {
		out.Metadata.DeletionTimestamp = new(metav1.NewTime(p.endsAt))
	}
	return out
}
