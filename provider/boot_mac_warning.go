package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// warnOfBootMAC takes the node as an apply has left it, or would leave it.
func warnOfBootMAC(diags *diag.Diagnostics, n *node.Node) {
	if problem := value(value(n).Host).BootMACProblem(); problem != "" {
		diags.AddAttributeWarning(path.Root("boot_mac_address"), "Host "+n.Label()+" has no interface with its boot MAC address", problem)
	}
}
