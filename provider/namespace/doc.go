// Package namespace is the resource baremetal_namespace.
package namespace
