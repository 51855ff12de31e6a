package host_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

var withNetworkData = plantest.HostArguments.With(plantest.Arguments{
	"preprovisioning_network_data": plantest.Text("{links: [], networks: [], services: []}"),
})

func TestAHostWithNetworkDataPrefersAKernelToAnISO(t *testing.T) {
	ramdisk := func(config plantest.Arguments, kernel string) []string {
		settings := plantest.Settings
		settings.DeployISO, settings.DeployKernel, settings.DeployRamdisk = "http://images.example/iso", kernel, kernel
		model, reader := plantest.PlannedModel[host.Model](t, plantest.New(t, host.NewResource()).Plan(config))
		var keys []string
		for _, key := range spec.SortedKeys(model.Spec(reader, settings).Access.DriverInfo) {
			if strings.HasPrefix(key, "deploy_") {
				keys = append(keys, key)
			}
		}
		return keys
	}
	const kernel = "http://images.example/kernel"
	assert.Equal(t, []string{"deploy_iso"}, ramdisk(plantest.HostArguments, kernel))
	assert.Equal(t, []string{"deploy_kernel", "deploy_ramdisk"}, ramdisk(withNetworkData, kernel))
	assert.Equal(t, []string{"deploy_iso"}, ramdisk(withNetworkData, ""))
}

func TestThePlanSaysWhyNetworkDataDoesNotReachTheRamdisk(t *testing.T) {
	warnings := func(changes plantest.Arguments) string {
		return strings.Join(plantest.New(t, host.NewResource()).Plan(withNetworkData.With(changes)).Details, "\n")
	}
	assert.Empty(t, warnings(nil))
	assert.Contains(t, warnings(plantest.Arguments{"ironic": `{"driver_info": {"deploy_iso": "http://images.example/iso"}}`}), "ready-made deploy_iso")
	assert.Contains(t, warnings(plantest.Arguments{
		"bmc":              `{"address": "redfish://bmc.example/redfish/v1/Systems/1", "username": "admin", "password_wo": "secret"}`,
		"boot_mac_address": `"52:54:00:00:00:01"`,
	}), "boots from the network")
}
