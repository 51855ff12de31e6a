// Package acceptance tests the provider's binary through the real CLIs, against real Ironic and simulated servers.
package acceptance
