// Package datacenter is a model of Ironic 39, the machines that it drives, and an image server, behind one
// http.RoundTripper. It is for tests, and is never linked into the provider.
//
// The model is written from Ironic's and its agent's source, and imports nothing of the provider, so that it does not
// share the provider's mistakes. lab/acceptance/conformance_test.go holds it to the real Ironic.
//
// It starts no goroutine and never sleeps. Pending work is a queue of timed events, which every request and every
// exported method first runs up to the clock's time. The same seed, requests and times give the same history.
//
// Judge a history by Events and by the machines' disks. They tell what physically happened, whatever Ironic says.
//
// # Where it differs from Ironic
//
//   - It serves API 1.115 whatever version is asked for, with no authentication, Neutron, allocations or child nodes.
//     Its drivers are redfish and ipmi.
//   - A request for a locked node gets 409 at once, where Ironic first tries for two seconds. Heartbeats and the power
//     sync take no lock, and the conductor never runs out of workers.
//   - An agent always finds the node that booted it, even if that node has no port with the machine's MAC address.
//   - A RAID volume takes all disks, and is no disk of its own. Its members stay visible, and an image goes to one of them.
//   - A BIOS step always ends when the agent calls back. In Ironic a periodic check of the BMC can come first.
//   - Requests are checked for the mistakes that a client is likely to make, not against Ironic's whole schemas.
package datacenter
