// Package manager is the resource baremetal_manager.
package manager
