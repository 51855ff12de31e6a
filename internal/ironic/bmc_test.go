package ironic

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// The addresses are only parsed, never contacted. An empty interface is Ironic's default.
func TestParseBMC(t *testing.T) {
	var cases []struct {
		Address string
		Expect  struct {
			Error      bool
			Driver     string
			Boot       string        `json:"boot_interface"`
			Power      string        `json:"power_interface"`
			Management string        `json:"management_interface"`
			DriverInfo spec.Settings `json:"driver_info"`
			NeedsMAC   bool          `json:"needs_mac"`
		}
	}
	content, err := os.ReadFile("testdata/bmc-addresses.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &cases))
	require.NotEmpty(t, cases)

	for _, c := range cases {
		t.Run(c.Address, func(t *testing.T) {
			bmc, err := ParseBMC(c.Address)
			if c.Expect.Error {
				assert.Error(t, err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.Expect.Driver, bmc.Driver)
			assert.Equal(t, []string{c.Expect.Boot, c.Expect.Power, c.Expect.Management},
				[]string{bmc.Interfaces["boot"], bmc.Interfaces["power"], bmc.Interfaces["management"]})
			assert.Equal(t, c.Expect.DriverInfo, bmc.DriverInfo)
			assert.Equal(t, c.Expect.NeedsMAC, bmc.NeedsMAC)

			again, err := ParseBMC(Address(&node.Node{Driver: bmc.Driver, Interfaces: bmc.Interfaces, DriverInfo: bmc.DriverInfo}))
			require.NoError(t, err)
			assert.Equal(t, bmc.DriverInfo, again.DriverInfo, "an imported address means the same")
			assert.Equal(t, bmc.Interfaces, again.Interfaces)
		})
	}
}

// A template such as "ipmi://${host}:${port}" gives these for a row with no port.
func TestAnEmptyIPMIPortIsTheDefault(t *testing.T) {
	for address, host := range map[string]string{
		"ipmi://bmc.example:": "bmc.example", "ipmi://192.0.2.1:/": "192.0.2.1", "ipmi://[2001:db8::1]:": "2001:db8::1", "192.0.2.1:": "192.0.2.1",
	} {
		bmc, err := ParseBMC(address)
		require.NoError(t, err, address)
		assert.Equal(t, spec.Settings{"ipmi_address": host, "ipmi_port": "623", "ipmi_priv_level": "ADMINISTRATOR"}, bmc.DriverInfo)
	}
	for _, address := range []string{"ipmi://:", "ipmi:", "ipmi://bmc.example:0", "ipmi://2001:db8::", "redfish://bmc.example:/redfish/v1"} {
		_, err := ParseBMC(address)
		assert.Error(t, err, address)
	}
}

func TestParseBMCNeverQuotesAPassword(t *testing.T) {
	for _, address := range []string{"redfish://root:hunter2@bmc", "root:hunter2@bmc", "redfish://bmc/?password=hunter2", "redfish://root:hunter2/x"} {
		_, err := ParseBMC(address)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
