package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// showFlashedBIOS puts in the BIOS version that Ironic has seen since a flash, which no inspection follows. It costs a
// request only for a host whose BIOS the provider has flashed.
func (b *backend) showFlashedBIOS(ctx context.Context, n *node.Node, hardware *hardwareModel) {
	const bios = "bios"
	if hardware == nil || n.HostRecord().Preparation.Flashed[bios] == "" && n.FirmwareMark(bios) == "" {
		return
	}
	versions, err := b.client.FirmwareVersions(ctx, n)
	if err != nil {
		tflog.Warn(ctx, "Cannot read the BIOS version of host "+n.Label()+": "+err.Error())
	}
	if shown := &hardware.Firmware.BIOS; versions[bios] != shown.Version {
		shown.Version, shown.Date = versions[bios], "" // not known is better than outdated
	}
}
