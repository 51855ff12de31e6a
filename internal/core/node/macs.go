package node

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// MACs are the addresses that the host's record knows of: the boot address, and those that inspection found.
func (n *Node) MACs() (macs []string) {
	record := n.HostRecord()
	known := append(slices.Clone(record.Ports), record.BootMAC)
	if record.Hardware != nil {
		for _, nic := range record.Hardware.NICs {
			known = append(known, nic.MAC)
		}
	}
	for _, text := range known {
		if mac, err := spec.ParseMAC(text); err == nil {
			macs = append(macs, mac)
		}
	}
	return macs
}
