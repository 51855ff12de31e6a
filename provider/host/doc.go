// Package host is the resource baremetal_host, with its list, its data sources, and the actions that reboot and
// inspect a machine.
package host
