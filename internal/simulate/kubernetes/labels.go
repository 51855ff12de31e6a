package kubernetes

import (
	"maps"
	"slices"
	"time"
)

// This file has the Nodes' labels.

// NodeView is a Node at one moment.
type NodeView struct {
	// Kubelet is the last one that has reported, and Runs says that its machine has not gone down since.
	Kubelet
	Runs   bool
	Labels map[string]string
}

func (n *node) view() NodeView { return NodeView{n.kubelet, n.runs(), maps.Clone(n.labels)} }

// LabelWrite is one label of a patch that the API has served.
type LabelWrite struct {
	Caller string
	// Node is as it was before the patch.
	Node NodeView
	// Value is empty for a removal.
	Key, Value string
}

// patchLabels notes each write, and makes it.
func (c *Cluster) patchLabels(caller string, n *node, labels map[string]string) {
	before := n.view()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		c.labelWrites = append(c.labelWrites, LabelWrite{caller, before, key, labels[key]})
		setOrRemove(n.labels, key, labels[key])
	}
}

func setOrRemove(entries map[string]string, key, value string) {
	if entries[key] = value; value == "" {
		delete(entries, key)
	}
}

// Label is "kubectl label" on the Node that a machine runs, if it runs one. An empty value removes the label.
func (c *Cluster) Label(machine, key, value string) {
	c.control(machine, func(n *node) { setOrRemove(n.labels, key, value) })
}

// LabelWrites lists what a caller has written through the API, in order.
func (c *Cluster) LabelWrites(caller string) []LabelWrite {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.labelWrites), func(write LabelWrite) bool { return write.Caller != caller })
}

// Nodes lists those that have joined.
func (c *Cluster) Nodes() (views []NodeView) {
	c.enter(time.Now())
	defer c.leave()
	for _, n := range c.nodes {
		if n.hasJoined() {
			views = append(views, n.view())
		}
	}
	return views
}
