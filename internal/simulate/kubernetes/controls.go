package kubernetes

import (
	"slices"
	"time"
)

// This file has what can get in the way of a drain. A method that names a machine does nothing if that runs no Node.

func (c *Cluster) control(machine string, change func(*node)) {
	c.enter(time.Now())
	defer c.leave()
	if n := c.runningOn(machine); n != nil {
		change(n)
	}
}

// RefuseEvictions has a disruption budget hold the Node's pods for a time.
func (c *Cluster) RefuseEvictions(machine string, duration time.Duration) {
	c.control(machine, func(n *node) { n.evictionsRefusedUntil = time.Now().Add(duration) })
}

// HoldVolume keeps the Node's volume attached for a time.
func (c *Cluster) HoldVolume(machine string, duration time.Duration) {
	c.control(machine, func(n *node) { n.volumeHeldUntil = time.Now().Add(duration) })
}

// AddBarePod runs a pod with no controller on the Node, cordoned or not.
func (c *Cluster) AddBarePod(machine string) {
	c.control(machine, func(n *node) {
		n.pods, n.disturbedAt = append(n.pods, &pod{name: c.next("bare"), controller: noController}), time.Now()
	})
}

// Uncordon is "kubectl uncordon", which leaves the Node's annotations.
func (c *Cluster) Uncordon(machine string) {
	c.control(machine, func(n *node) { n.cordoned, n.disturbedAt = false, time.Now() })
}

// CutOff has the API server refuse connections for a time. The pods run on.
func (c *Cluster) CutOff(duration time.Duration) {
	c.enter(time.Now())
	defer c.leave()
	c.unreachableUntil = time.Now().Add(duration)
}

// Mend removes every obstacle, and deletes the pods with no controller.
func (c *Cluster) Mend() {
	c.enter(time.Now())
	defer c.leave()
	c.unreachableUntil = time.Time{}
	for _, n := range c.nodes {
		n.evictionsRefusedUntil, n.volumeHeldUntil = time.Time{}, time.Time{}
		n.pods = slices.DeleteFunc(n.pods, func(p *pod) bool { return p.controller == noController })
	}
}
