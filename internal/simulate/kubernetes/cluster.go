// Package kubernetes models as much of a cluster as a drain and a label sync can see: Nodes, pods, volumes and the requests
// for them. It has no goroutine and no timer. Each call first works out what has happened since the last one.
//
// The cluster always has work waiting. So a Node that is Ready and not cordoned gets a pod with a volume at once, and
// a machine can only go down unharmed after a whole drain. Every Node also has a DaemonSet's pod, which stays.
package kubernetes

import (
	"slices"
	"strconv"
	"sync"
	"time"
)

// How long things take. A pod and its volume each outlast one pause between two looks of a drain.
const (
	podShutdown  = 2500 * time.Millisecond
	volumeDetach = 2500 * time.Millisecond
	// silenceNoticed is how long a Node still shows as Ready after its machine has gone down.
	silenceNoticed = 5 * time.Second
)

// Cluster is safe for concurrent use. Its zero value has no Nodes.
type Cluster struct {
	mu    sync.Mutex
	nodes []*node
	// unreachableUntil is when the API server answers again.
	unreachableUntil time.Time
	// serial makes each pod's name and each boot id new.
	serial int
	// lostForGood names the pods with no controller that have been evicted.
	lostForGood []string
	labelWrites []LabelWrite
}

// Kubelet is that of a system which has been booted.
type Kubelet struct {
	Machine, NodeName string
	// SystemUUID is empty for a board that has none.
	SystemUUID string
	// JoinsAt is when the kubelet first reports.
	JoinsAt time.Time
}

type node struct {
	// kubelet is the last one that has reported under this name. successor is one that has yet to report.
	kubelet   Kubelet
	successor *Kubelet
	bootID    string
	labels    map[string]string
	// stoppedAt is when the kubelet's machine went down. It is zero while that runs.
	stoppedAt time.Time

	cordoned    bool
	cordonedAt  time.Time
	annotations map[string]string
	// disturbedAt is when something last gave the Node pods that no drain could have foreseen.
	disturbedAt time.Time

	pods []*pod
	// volumeAttached is for the volume of the Node's one replica. It is detached some time after replicaEndedAt.
	volumeAttached bool
	replicaEndedAt time.Time

	evictionsRefusedUntil, volumeHeldUntil time.Time
}

// The kinds of a pod's controller.
const (
	replicaSet   = "ReplicaSet"
	daemonSet    = "DaemonSet"
	noController = ""
)

type pod struct {
	name, controller string
	// endsAt is zero until the pod is evicted.
	endsAt time.Time
}

func (n *node) hasJoined() bool { return n.kubelet.NodeName != "" }
func (n *node) runs() bool      { return n.hasJoined() && n.stoppedAt.IsZero() }

func (n *node) has(controller string) bool {
	return slices.ContainsFunc(n.pods, func(p *pod) bool { return p.controller == controller })
}

// enter takes the mutex, and lets the kubelets and the controllers work up to a time.
func (c *Cluster) enter(now time.Time) {
	c.mu.Lock()
	for _, n := range c.nodes {
		if next := n.successor; next != nil && !next.JoinsAt.After(now) {
			n.kubelet, n.successor, n.bootID, n.stoppedAt, n.disturbedAt = *next, nil, c.next("boot"), time.Time{}, next.JoinsAt
		}
		if n.runs() {
			c.work(n, now)
		}
	}
}

func (c *Cluster) leave() { c.mu.Unlock() }

func (c *Cluster) work(n *node, now time.Time) {
	n.pods = slices.DeleteFunc(n.pods, func(p *pod) bool {
		ended := !p.endsAt.IsZero() && !p.endsAt.After(now)
		if ended && p.controller == replicaSet {
			n.replicaEndedAt = p.endsAt
		}
		return ended
	})
	if !n.has(daemonSet) {
		n.pods = append(n.pods, &pod{name: c.next("daemon"), controller: daemonSet})
	}
	if !n.has(replicaSet) && !n.cordoned {
		n.pods, n.volumeAttached = append(n.pods, &pod{name: c.next("replica"), controller: replicaSet}), true
	}
	if !n.has(replicaSet) && now.Sub(n.replicaEndedAt) >= volumeDetach && !now.Before(n.volumeHeldUntil) {
		n.volumeAttached = false
	}
}

func (c *Cluster) next(prefix string) string {
	c.serial++
	return prefix + "-" + strconv.Itoa(c.serial)
}

// runningOn is the Node that a machine runs, or nil.
func (c *Cluster) runningOn(machine string) *node {
	for _, n := range c.nodes {
		if n.runs() && n.kubelet.Machine == machine {
			return n
		}
	}
	return nil
}

// Start notes that a machine has booted a system with a kubelet. That takes over any Node of its name, with its pods and labels.
func (c *Cluster) Start(kubelet Kubelet, at time.Time) {
	c.enter(at)
	defer c.leave()
	for _, n := range c.nodes {
		if n.kubelet.NodeName == kubelet.NodeName || n.successor != nil && n.successor.NodeName == kubelet.NodeName {
			n.successor = &kubelet
			return
		}
	}
	labels := map[string]string{"kubernetes.io/hostname": kubelet.NodeName}
	c.nodes = append(c.nodes, &node{successor: &kubelet, labels: labels, annotations: map[string]string{}})
}

// Outage is what a machine took down with it.
type Outage struct {
	// Undrained names the pods and the volume that a drain would have waited for.
	Undrained []string
	// DisturbedAt is when the Node last joined, was uncordoned by hand or was given a pod by hand.
	DisturbedAt time.Time
}

// Stop notes that a machine has gone down.
func (c *Cluster) Stop(machine string, at time.Time) (outage Outage) {
	c.enter(at)
	defer c.leave()
	for _, n := range c.nodes {
		if n.successor != nil && n.successor.Machine == machine {
			n.successor = nil
		}
	}
	n := c.runningOn(machine)
	if n == nil {
		return outage
	}
	n.stoppedAt, outage.DisturbedAt = at, n.disturbedAt
	for _, p := range n.pods {
		if p.controller != daemonSet {
			outage.Undrained = append(outage.Undrained, "pod "+p.name)
		}
	}
	if n.volumeAttached {
		outage.Undrained = append(outage.Undrained, "a volume")
	}
	return outage
}

// LostForGood names the pods that have been evicted and that nothing creates again.
func (c *Cluster) LostForGood() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.lostForGood)
}

// CordonedSince is when the Node that a machine runs was cordoned. It is zero if there is no such cordon.
func (c *Cluster) CordonedSince(machine string) time.Time {
	c.enter(time.Now())
	defer c.leave()
	if n := c.runningOn(machine); n != nil && n.cordoned {
		return n.cordonedAt
	}
	return time.Time{}
}
