package host

import (
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

const standbyDescription = "Keeps the machine running in the deploy ramdisk while the host is free, so that a claim takes one boot: that " +
	"of its own system. Turning it on restarts a free machine into the ramdisk, and turning it off powers that off. Neither erases, " +
	"or touches a claim's system. A machine that boots from the network stands by only once its disks have been erased. Not with " +
	"`online`, `disable_power_off`, or a network that Neutron connects. Defaults to `false`."

// checkStandby rejects the settings that contradict standby.
func (m Model) checkStandby(reader *bridge.Reader, host host.Spec) {
	_, setsFastTrack := host.Access.DriverInfo[node.FastTrackKey]
	switch at := path.Root("standby"); {
	case !host.Standby:
	case m.Online != nil:
		reader.Reject(at, "standby and online both say what a free machine's power is; set only one")
	case host.DisablePowerOff:
		reader.Reject(at, "standby cannot be set with disable_power_off: only a power-off ends a claim's system for certain, and "+
			"Ironic could take a system that runs on for the ramdisk")
	case setsFastTrack:
		reader.Reject(at, "standby sets the node's fast_track itself; remove that from ironic.driver_info")
	}
}
