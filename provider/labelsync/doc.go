// Package labelsync is the resource baremetal_node_labels, with the data sources baremetal_labels and
// baremetal_node_sync.
package labelsync
