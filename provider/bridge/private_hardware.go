package bridge

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// Hardware is the largest part of a node, and the state of a host or claim already has it. The CLI copies and encodes
// private state many times in a plan. So private state leaves the hardware out whenever state has an exact copy.

// WithoutHardwareOf leaves the node's hardware out if the state has exactly the same hardware.
func (p PrivateState) WithoutHardwareOf(state tfsdk.State) PrivateState {
	if p.Node == nil || p.Node.HostRecord().Hardware == nil || !reflect.DeepEqual(p.Node.Host.Hardware, hardwareIn(state)) {
		return p
	}
	p = p.withHardware(nil)
	p.HardwareInState = true
	return p
}

// withHardwareFrom copies the hardware back from state, if WithoutHardwareOf has left it out.
func (p PrivateState) withHardwareFrom(state tfsdk.State) PrivateState {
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

// hardwareIn decodes a state's hardware attribute, and returns nil if the attribute is null or absent.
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
		hardware.NICs = append(hardware.NICs, nic.nic())
	}
	for _, disk := range m.Storage {
		hardware.Storage = append(hardware.Storage, spec.Disk(disk))
	}
	if m.GPUs != nil {
		hardware.GPUs = []spec.GPU{}
	}
	for _, gpu := range m.GPUs {
		hardware.GPUs = append(hardware.GPUs, spec.GPU(gpu))
	}
	return hardware
}
