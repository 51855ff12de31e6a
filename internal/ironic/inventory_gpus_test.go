package ironic

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestAGPUIsToldByItsClass(t *testing.T) {
	const byAgent, byBMC = `{"plugin_data": {"pci_devices": [%s]}}`, `{"inventory": {"pci_devices": [%s]}}`
	h100 := spec.GPU{Vendor: "NVIDIA", Model: "H100 SXM5 80GB", PCIID: "10de:2330"}
	for name, test := range map[string]struct {
		source string
		// devices has the class, the vendor, the product and the address of each.
		devices []string
		gpus    []spec.GPU
	}{
		"no collector":           {byAgent, nil, nil},
		"only the BMC's chip":    {byAgent, []string{"030000 1a03 2000 -", "030000 1002 515e -"}, []spec.GPU{}},
		"graphics in the CPU":    {byAgent, []string{"030000 8086 3e96 0000:00:02.0"}, []spec.GPU{}},
		"a bridge and audio":     {byAgent, []string{"068000 10de 22a3 -", "030200 10de 2330 -", "040300 10de 1aef -"}, []spec.GPU{h100}},
		"a model with no name":   {byAgent, []string{"030000 10de ffff -"}, []spec.GPU{{Vendor: "NVIDIA", PCIID: "10de:ffff"}}},
		"accelerators":           {byAgent, []string{"120000 1002 74a1 -", "120000 10ee 5004 -"}, []spec.GPU{{Vendor: "AMD", Model: "Instinct MI300X", PCIID: "1002:74a1"}}},
		"a BMC's spellings":      {byBMC, []string{"DisplayController 0x10DE 0x2330 -", "DisplayController 4318 9008 -", "DisplayController 4139 1336 -"}, []spec.GPU{h100, h100}},
		"a BMC that lists none":  {byBMC, []string{"DisplayController 0x102b 0x0536 -"}, nil},
		"a BMC that gives no id": {byBMC, []string{"DisplayController 0x10de 0x2330 -", "DisplayController 0x0000 0x0000 -"}, nil},
	} {
		var devices []string
		for _, device := range test.devices {
			parts := strings.Fields(device)
			devices = append(devices, fmt.Sprintf(`{"class": %q, "vendor_id": %q, "product_id": %q, "bus": %q}`, parts[0], parts[1], parts[2], parts[3]))
		}
		hardware, _ := correctedHardware(t, fmt.Sprintf(test.source, strings.Join(devices, ",")))
		assert.Equal(t, test.gpus, hardware.GPUs, name)
	}
}

func TestASwitchPortIsReadFromAnySource(t *testing.T) {
	hardware, _ := correctedHardware(t, `{"inventory": {"interfaces": [
		{"name": "a", "has_carrier": true},
		{"name": "b", "has_carrier": true, "lldp": [[1, "0400005e005301"], [2, "0300005e005302"]]},
		{"name": "c"},
		{"name": "d", "has_carrier": false, "lldp": null},
		{"name": "e", "lldp": [[1, "0501c0000201"], [2, "07351b5b"], [5, "not hex"], "no pair"]}]},
	"plugin_data": {
		"lldp_raw": {"a": [[1, "0400005e005301"], [2, "0565746837"], [5, "746f723100"]], "d": []},
		"parsed_lldp": {"c": {"switch_system_name": "tor2", "switch_port_id": "swp1", "switch_capabilities_support": ["Bridge"]}}}}`)
	assert.Equal(t, []spec.NIC{
		{Name: "a", Carrier: new(true), LLDP: &spec.SwitchPort{Switch: "tor1", Port: "eth7"}},
		{Name: "b", Carrier: new(true), LLDP: &spec.SwitchPort{Switch: "00:00:5e:00:53:01", Port: "00:00:5e:00:53:02"}},
		{Name: "c", LLDP: &spec.SwitchPort{Switch: "tor2", Port: "swp1"}},
		{Name: "d", Carrier: new(false)},
		{Name: "e", LLDP: &spec.SwitchPort{Switch: "192.0.2.1", Port: "5["}},
	}, hardware.NICs)
}
