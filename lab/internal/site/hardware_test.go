package site_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func (n node) indicators() string {
	n.t.Helper()
	return string(n.call(http.MethodGet, n.path+"/management/indicators", nil))
}

// An indicator's name has the system's UUID in it, and Ironic reads that from the BMC at each request.
func TestIndicatorsNameTheMachineAtABMCAddress(t *testing.T) {
	t.Parallel()
	for _, release := range []site.Release{site.IronicNewest, site.Ironic29, site.Ironic21} {
		t.Run(string(release), func(t *testing.T) {
			client := ironic{t: t, lab: start(t, site.Options{Release: release})}
			a, nodeA := client.enrol("a", nil)
			b, nodeB := client.enrol("b", nil)
			_, unlit := client.enrolWith("unlit", sim.Hardware{NoIndicatorLED: true}, nil)
			assert.Contains(t, nodeA.indicators(), `"`+a.UUID()+`@system"`)
			assert.NotContains(t, unlit.indicators(), "@system")

			sim.SwapBMCs(a, b)
			assert.Contains(t, nodeA.indicators(), b.UUID())
			assert.Contains(t, nodeB.indicators(), a.UUID())
			nodeA.power("power on")
			assert.True(t, b.PoweredOn())
			assert.False(t, a.PoweredOn())
		})
	}
}

// The node's own RAID interface is redfish, so this also shows that each release and profile lets it borrow the agent's.
func TestIronicsSettingsReachTheAgentsErase(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]site.Options{
		"stock": {}, "metal3": {Profile: site.Metal3}, "bifrost": {Profile: site.Bifrost},
		"29": {Release: site.Ironic29}, "21.4": {Release: site.Ironic21},
	} {
		t.Run(name, func(t *testing.T) { eraseAroundAFrozenDisk(t, ironic{t: t, lab: start(t, options)}) })
	}
}

func eraseAroundAFrozenDisk(t *testing.T, client ironic) {
	server, n := client.enrolWith("frozen", sim.Hardware{FrozenDisk: true, SANVolume: sim.ISCSI}, object{
		"deploy_interface": "direct",
		"instance_info":    object{"raid_interface": "agent"},
		"properties":       object{"skip_block_devices": []object{{"by_path": "<in> -iscsi-"}}},
	})
	server.WriteData("data")
	server.BuildSoftwareRAID(1)
	failed := n.move("clean", "clean failed", object{"clean_steps": []object{
		{"interface": "raid", "step": "delete_configuration"}, {"interface": "deploy", "step": "erase_devices"},
	}})
	assert.Contains(t, failed.LastError, "Could not find method: erase_block_device")
	assert.Equal(t, []string{"raid.delete_configuration"}, server.Record().CleanSteps)
	assert.Equal(t, []int{0, 1, 0}, server.Overwrites())
}

func TestIronicInspectsOddDisks(t *testing.T) {
	t.Parallel()
	client := ironic{t: t, lab: start(t, site.Options{})}
	inventory := func(name, inspector string, hardware sim.Hardware) string {
		_, n := client.enrolWith(name, hardware, object{"inspect_interface": inspector})
		n.move("inspect", "manageable", nil)
		return string(n.call(http.MethodGet, n.path+"/inventory", nil))
	}
	assert.Regexp(t, `"size": ?0\b`, inventory("bay", "redfish", sim.Hardware{EmptyBay: true}))
	assert.Regexp(t, `"disks": ?\[\]`, inventory("diskless", "agent", sim.Hardware{NoDisks: true}))
	assert.Contains(t, inventory("many", "agent", sim.Hardware{ManyDisks: true}), "/dev/nvme0n1")
}
