// Package claim is the resource baremetal_host_claim, with its list.
package claim
