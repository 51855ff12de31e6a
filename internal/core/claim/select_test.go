package claim

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestASelectorSaysWhichHardwareIsLacking(t *testing.T) {
	mixed := &spec.Hardware{GPUs: []spec.GPU{{PCIID: "10de:2330"}, {PCIID: "10de:27b8"}}, NICs: []spec.NIC{{}, {SpeedGbps: 25}}}
	for _, test := range []struct {
		selector spec.Selector
		hardware *spec.Hardware
		reason   string
	}{
		{spec.Selector{MinGPUs: 2, MinNICGbps: 25}, mixed, ""},
		{spec.Selector{MinGPUs: 3}, mixed, "with fewer than 3 GPUs"},
		{spec.Selector{MinGPUs: 2, GPUPCIID: "10de:2330"}, mixed, "with fewer than 2 GPUs of PCI id 10de:2330"},
		{spec.Selector{MinGPUs: 1, GPUPCIID: "1002:74a1"}, mixed, "with no GPU of PCI id 1002:74a1"},
		{spec.Selector{MinNICGbps: 100}, mixed, "with no network interface of 100 Gbit/s"},
		{spec.Selector{MinGPUs: 1}, &spec.Hardware{}, "whose GPUs are not known"},
		{spec.Selector{MinNICGbps: 1}, &spec.Hardware{}, "whose network speed is not known"},
		{spec.Selector{MinGPUs: 1}, nil, "not inspected"},
	} {
		assert.Equal(t, test.reason, hardwareShortfall(test.selector, &node.Node{Host: &node.HostRecord{Hardware: test.hardware}}))
	}
}
