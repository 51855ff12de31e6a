package bridge

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// A host's hardware is most of its node, and the state of a host or a claim has it already. The CLI copies, encodes and
// stores private state many times in a plan, so that leaves the hardware out wherever the state can give it back exactly.

// WithoutHardwareOf is the private state to store with this state.
func (p PrivateState) WithoutHardwareOf(state tfsdk.State) PrivateState {
	if p.Node == nil || p.Node.HostRecord().Hardware == nil || !reflect.DeepEqual(p.Node.Host.Hardware, hardwareIn(state)) {
		return p
	}
	p = p.withHardware(nil)
	p.HardwareInState = true
	return p
}

// WithHardwareFrom undoes beside.
func (p PrivateState) WithHardwareFrom(state tfsdk.State) PrivateState {
	if p.HardwareInState && p.Node != nil && p.Node.Host != nil {
		p = p.withHardware(hardwareIn(state))
	}
	p.HardwareInState = false
	return p
}

func (p PrivateState) withHardware(hardware *spec.Hardware) PrivateState {
	n, record := *p.Node, *p.Node.Host
	p.Node, n.Host, record.Hardware = &n, &record, hardware
	return p
}

// hardwareIn is nil for a state without any.
func hardwareIn(state tfsdk.State) *spec.Hardware {
	var m *HardwareModel
	if !tfvalue.Decode(tfvalue.Attributes(state.Raw)["hardware"], &m) || m == nil {
		return nil
	}
	hardware := &spec.Hardware{
		Hostname: m.Hostname, RAMMebibytes: m.RAMMebibytes, CPU: spec.CPU(m.CPU),
		SystemVendor: spec.SystemVendor(m.SystemVendor), Firmware: spec.Firmware{BIOS: spec.BIOS(m.Firmware.BIOS)},
	}
	for _, nic := range m.NICs {
		hardware.NICs = append(hardware.NICs, spec.NIC(nic))
	}
	for _, disk := range m.Storage {
		hardware.Storage = append(hardware.Storage, spec.Disk(disk))
	}
	return hardware
}
