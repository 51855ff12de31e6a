package host

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// ramdiskOf is the provider's deploy ramdisk, as entries of driver_info. A host with network data for its ramdisk gets the
// kernel if the provider has one, because Ironic puts that data only into an ISO which it builds itself.
func ramdiskOf(s bridge.Settings, bootsISO, hasNetworkData bool) spec.Settings {
	switch {
	case s.DeployISO != "" && bootsISO && (!hasNetworkData || s.DeployKernel == ""):
		return spec.Settings{"deploy_iso": s.DeployISO}
	case s.DeployKernel != "":
		return spec.Settings{"deploy_kernel": s.DeployKernel, "deploy_ramdisk": s.DeployRamdisk}
	}
	return spec.Settings{}
}

// warnOfUnusedNetworkData warns if preprovisioning_network_data cannot reach the host's ramdisk.
func warnOfUnusedNetworkData(diags *diag.Diagnostics, want host.Spec) {
	var why string
	switch access := want.Access; {
	case want.NetworkData.String() == "":
		return
	case strings.HasSuffix(access.Interfaces["boot"], "pxe"):
		why = "The host boots from the network, so its ramdisk gets its address by DHCP. Use a BMC address with virtual media, " +
			"such as redfish-virtualmedia://."
	case access.DriverInfo["deploy_iso"] != "" || access.Secrets["deploy_iso"] != "":
		why = "The host boots the ready-made deploy_iso, and Ironic puts nothing into that. Set deploy_kernel and deploy_ramdisk " +
			"in the provider, from which Ironic builds an ISO with the data, and give no deploy_iso in ironic.driver_info."
	default:
		return
	}
	diags.AddAttributeWarning(path.Root("preprovisioning_network_data"), "The ramdisk of host "+want.ID.String()+" does not get its network data", why)
}
