package ironic

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"

// stepsThatKeepDisks turn deploy steps off, by giving them priority 0. The steps that remain take the ramdisk's medium
// out, restore secure boot and the tenant's networks, and boot from the disk.
func stepsThatKeepDisks(n *node.Node) []stepJSON {
	off := []stepJSON{{Interface: "deploy", Step: "write_image"}}
	if n.DeployOverride == node.CustomAgentDeploy {
		// No step of this interface then needs the agent, so it is neither booted nor shut down.
		off = append(off, stepJSON{Interface: "deploy", Step: "deploy"}, stepJSON{Interface: "deploy", Step: "tear_down_agent"})
	}
	return off
}
