package kubernetes

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Serve answers a request of a drain or a label sync. caller names who is to blame for its effects.
func (c *Cluster) Serve(caller string, request *http.Request) (*http.Response, error) {
	now := time.Now()
	c.enter(now)
	defer c.leave()
	if now.Before(c.unreachableUntil) {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	}
	selector, err := fields.ParseSelector(request.URL.Query().Get("fieldSelector"))
	if err != nil {
		return refuse(apierrors.NewBadRequest(err.Error()))
	}
	switch route := request.Method + " " + request.URL.Path; {
	case route == "GET /api/v1/nodes":
		return reply(http.StatusOK, c.listNodes(selector, now))
	case route == "GET /api/v1/pods":
		return reply(http.StatusOK, c.listPods(selector))
	case route == "GET /apis/storage.k8s.io/v1/volumeattachments":
		return reply(http.StatusOK, newList[metav1.PartialObjectMetadata]("VolumeAttachment")) // the volumes show in the Nodes' status
	case strings.HasPrefix(route, "PATCH /api/v1/nodes/"):
		return c.patchNode(caller, path.Base(route), request, now)
	case request.Method == http.MethodPost && path.Base(route) == "eviction":
		return c.evict(path.Base(path.Dir(route)), now)
	default:
		return refuse(apierrors.NewBadRequest("the model does not serve " + route))
	}
}

func (c *Cluster) listNodes(selector fields.Selector, now time.Time) listJSON[nodeJSON] {
	list := newList[nodeJSON]("Node")
	for _, n := range c.nodes {
		if n.hasJoined() && selector.Matches(fields.Set{"metadata.name": n.kubelet.NodeName}) {
			list.Items = append(list.Items, n.json(now))
		}
	}
	return list
}

func (c *Cluster) listPods(selector fields.Selector) listJSON[podJSON] {
	list := newList[podJSON]("Pod")
	for _, n := range c.nodes {
		if selector.Matches(fields.Set{"spec.nodeName": n.kubelet.NodeName}) {
			for _, p := range n.pods {
				list.Items = append(list.Items, p.json())
			}
		}
	}
	return list
}

// patchNode takes a merge patch that sets or removes a cordon, annotations or labels.
func (c *Cluster) patchNode(caller, name string, request *http.Request, now time.Time) (*http.Response, error) {
	var patch struct {
		Metadata metav1.ObjectMeta
		Spec     *struct{ Unschedulable bool }
	}
	if err := json.NewDecoder(request.Body).Decode(&patch); err != nil {
		return refuse(apierrors.NewBadRequest(err.Error()))
	}
	for _, n := range c.nodes {
		if n.kubelet.NodeName != name {
			continue
		}
		if patch.Spec != nil {
			n.cordoned, n.cordonedAt = patch.Spec.Unschedulable, now
		}
		for key, value := range patch.Metadata.Annotations {
			setOrRemove(n.annotations, key, value)
		}
		c.patchLabels(caller, n, patch.Metadata.Labels)
		return reply(http.StatusOK, n.json(now))
	}
	return refuse(apierrors.NewNotFound(schema.GroupResource{Resource: "nodes"}, name))
}

func (c *Cluster) evict(name string, now time.Time) (*http.Response, error) {
	for _, n := range c.nodes {
		for _, p := range n.pods {
			switch {
			case p.name != name:
				continue
			case now.Before(n.evictionsRefusedUntil):
				return refuse(apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", 0))
			case p.controller == noController:
				c.lostForGood = append(c.lostForGood, name)
			}
			if p.endsAt.IsZero() {
				p.endsAt = now.Add(podShutdown)
			}
			return reply(http.StatusCreated, metav1.Status{TypeMeta: typeOf("Status"), Status: metav1.StatusSuccess})
		}
	}
	return refuse(apierrors.NewNotFound(schema.GroupResource{Resource: "pods"}, name))
}

func refuse(err *apierrors.StatusError) (*http.Response, error) {
	status := err.Status()
	status.TypeMeta = typeOf("Status")
	return reply(int(status.Code), status)
}

func reply[T any](code int, body T) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "application/json")
	recorder.WriteHeader(code)
	if err := json.NewEncoder(recorder).Encode(body); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}
