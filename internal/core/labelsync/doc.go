// Package labelsync matches Kubernetes Nodes to hosts and works out how their labels differ. It contacts nothing.
package labelsync
