// Package claim decides the steps of a baremetal_host_claim: choosing and binding a host, installing it, and erasing
// it at the release.
package claim
