package ironic

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func correctedHardware(t *testing.T, text string) (*spec.Hardware, []string) {
	var reply inventoryJSON
	require.NoError(t, json.Unmarshal([]byte(text), &reply))
	reply, links := reply.corrected()
	return reply.summary(), links
}

func TestOnlyACPUIsReportedAsOne(t *testing.T) {
	for cpu, expected := range map[string]spec.CPU{
		`"architecture": "", "model_name": "Example Accelerator", "frequency": 1700`: {Count: 8},
		`"architecture": "", "model_name": "Example Xeon 1"`:                         {Count: 8, Model: "Example Xeon 1"},
		`"architecture": "x86_64", "model_name": "Example 2   ", "frequency": 3000`:  {Count: 8, Model: "Example 2", Arch: "x86_64", ClockMegahertz: 3000},
	} {
		hardware, _ := correctedHardware(t, `{"inventory": {"cpu": {"count": 8, `+cpu+`}}}`)
		assert.Equal(t, expected, hardware.CPU)
	}
}

func TestALinkToTheBMCIsNoNetworkCard(t *testing.T) {
	hardware, links := correctedHardware(t, `{"inventory": {"interfaces": [
	  {"name": "ToManager", "mac_address": "00:00:5e:00:53:01"},
	  {"name": "eth9", "mac_address": "B0:3A:F2:B6:05:9F"},
	  {"name": "usb0", "mac_address": "0a:00:00:00:00:02", "driver": "cdc_eem"},
	  {"name": "adapter", "mac_address": "00:00:5e:00:53:03", "driver": "cdc_ncm"},
	  {"name": "booted", "mac_address": "0a:00:00:00:00:04", "driver": "cdc_ether"},
	  {"name": "virtual", "mac_address": "52:54:00:00:00:05", "driver": "virtio_net"}]},
	 "plugin_data": {"all_interfaces": {"booted": {"pxe_enabled": true}}}}`)
	assert.Equal(t, []string{"00:00:5e:00:53:01", "b0:3a:f2:b6:05:9f", "0a:00:00:00:00:02"}, links)
	var names []string
	for _, nic := range hardware.NICs {
		names = append(names, nic.Name)
	}
	assert.Equal(t, []string{"adapter", "booted", "virtual"}, names)
}

func TestTheTypesOfDrivesThatABMCLists(t *testing.T) {
	hardware, _ := correctedHardware(t, `{"inventory": {
	 "disks": [
	  {"name": "SSD", "serial": "pcie", "size": 1, "rotational": false}, {"name": "SSD", "serial": "sata", "size": 1, "rotational": false},
	  {"name": "Bay", "serial": "bare", "size": 1}, {"name": "Bay", "serial": "mixed", "size": 1}, {"name": "", "size": null}],
	 "storage_controllers": [
	  {"drives": [{"name": "SSD", "serial_number": "pcie", "protocol": "PCIe"}, {"name": "SSD", "serial_number": "sata", "protocol": "SATA"}]},
	  {"storage_controllers": [{"device_protocols": ["NVMe"]}], "drives": [{"name": "Bay", "serial_number": "bare"}]},
	  {"storage_controllers": [{"device_protocols": ["SATA", "NVMe"]}], "drives": [{"name": "Bay", "serial_number": "mixed"}]}]}}`)
	types := map[string]string{}
	for _, disk := range hardware.Storage {
		types[disk.SerialNumber] = disk.Type
	}
	assert.Equal(t, map[string]string{"pcie": "NVME", "sata": "SSD", "bare": "NVME", "mixed": ""}, types)
}

func TestFirmwareWithAPaddedNameOrNoVersion(t *testing.T) {
	assert.Equal(t, []firmwareJSON{{Component: "nic:A1", Version: "2.0"}},
		tidyFirmware([]firmwareJSON{{Component: "nic:A1    ", Version: "2.0"}, {Component: "nic:B2", Version: "nil"}}))
}
