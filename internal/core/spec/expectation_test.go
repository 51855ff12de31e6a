package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatIsUnknownDoesNotPass(t *testing.T) {
	inspected := &Hardware{
		CPU: CPU{Count: 64}, RAMMebibytes: 1024, GPUs: []GPU{},
		Storage: []Disk{{Name: "/dev/sda"}, {Name: "/dev/dm-0"}},
		NICs: []NIC{
			{Name: "eno1", MAC: "52:54:00:00:00:01", Carrier: new(true), LLDP: &SwitchPort{"tor2", "Ethernet9"}},
			{Name: "eno2", Carrier: new(true)}, {Name: "eno3", Carrier: new(false)}, {Name: "eno4"},
		},
	}
	link := func(name, far, port string) Expectation {
		return Expectation{Links: map[string]SwitchPort{name: {far, port}}}
	}
	for _, test := range []struct {
		expected Expectation
		hardware *Hardware
		found    Shortfall
	}{
		{Expectation{}, nil, Shortfall{}},
		{Expectation{MinCPUs: 1}, nil, Shortfall{"has not been inspected", true}},
		{Expectation{MinCPUs: 64, MinRAM: 1024, MinDisks: 1}, inspected, Shortfall{}},
		{Expectation{MinRAM: 2048}, inspected, Shortfall{"has 1024 MiB of RAM, expected 2048", false}},
		{Expectation{MinDisks: 2}, inspected, Shortfall{"has 1 disk, expected 2", false}},
		{Expectation{MinGPUs: 8}, inspected, Shortfall{"has 0 GPUs, expected 8", false}},
		{Expectation{MinGPUs: 8}, &Hardware{}, Shortfall{"has an unknown number of GPUs, expected 8", true}},
		{link("eno1", "TOR2", "ethernet9"), inspected, Shortfall{}},
		{link("52-54-00-00-00-01", "tor2", ""), inspected, Shortfall{}},
		{link("eno1", "tor1", "Ethernet7"), inspected, Shortfall{"eno1 is on tor2 Ethernet9, expected tor1 Ethernet7", false}},
		{link("eno2", "", ""), inspected, Shortfall{}},
		{link("eno2", "tor1", ""), inspected, Shortfall{"eno2 is on an unknown switch port, expected tor1", true}},
		{link("eno3", "", ""), inspected, Shortfall{"eno3 has no link, expected one", false}},
		{link("eno4", "", ""), inspected, Shortfall{"eno4 is not known to have a link", true}},
		{link("eno5", "", ""), inspected, Shortfall{"has no interface eno5", false}},
	} {
		if shortfalls := test.expected.Shortfalls(test.hardware); test.found.Text == "" {
			assert.Empty(t, shortfalls, test.expected)
		} else {
			assert.Equal(t, []Shortfall{test.found}, shortfalls)
		}
	}
}

func TestAPCIIDIsTakenInItsUsualSpellings(t *testing.T) {
	for _, text := range []string{"10de:2330", " 10DE:2330", "[10de:2330]", "0x10de 0x2330"} {
		id, err := ParsePCIID(text)
		require.NoError(t, err)
		assert.Equal(t, "10de:2330", id)
	}
	for _, text := range []string{"", "10de", "H100", "0000:1b:00.0"} {
		_, err := ParsePCIID(text)
		assert.ErrorContains(t, err, "is not a PCI id")
	}
}
