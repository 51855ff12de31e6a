package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheNVMeDiskFollowsManyLargeOnes(t *testing.T) {
	server := usedServer(t, Hardware{ManyDisks: true})
	for server.ramdiskBoots = 1; server.ramdiskBoots <= 2; server.ramdiskBoots++ {
		devices := server.blockDevices()
		require.Len(t, devices, 91)
		assert.Equal(t, []string{"/dev/sdz", "/dev/sdaa", "/dev/sdcl", "/dev/nvme0n1"},
			[]string{devices[25].Name, devices[26].Name, devices[89].Name, devices[90].Name})
		assert.Equal(t, 90, chosen(t, server, `{}`))
	}
}

func TestVolumesThatShareAWWNDifferInItsExtension(t *testing.T) {
	server := usedServer(t, Hardware{VolumesShareWWN: true})
	server.BuildHardwareRAID("0", 240, 0)
	server.BuildHardwareRAID("0", 2000, 1)
	second := server.blockDevices()[1]
	assert.Equal(t, 0, chosen(t, server, `{"wwn": "`+second.WWN+`"}`))
	assert.Equal(t, 1, chosen(t, server, `{"wwn_with_extension": "`+second.WWNWithExtension+`"}`))
}

func TestABIOSSettingFromTheSystemWaitsForABoot(t *testing.T) {
	server := usedServer(t, Hardware{NoDisks: true})
	server.SetBIOSSettingFromSystem("SriovEnabled", "true")
	assert.Equal(t, "false", server.BIOSSetting("SriovEnabled"))
	server.SetPower(true)
	assert.Equal(t, "true", server.BIOSSetting("SriovEnabled"))
}
