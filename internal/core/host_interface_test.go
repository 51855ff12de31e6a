package core_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const firstMAC, secondMAC = "52:54:00:00:00:01", "52:54:00:00:00:02"

func bondOfBootAndEno2(t *testing.T) spec.Document {
	document, err := spec.ParseDocument(`{"networks": [], "links": [
	  {"id": "a", "type": "phy", "host_interface": "boot"}, {"id": "b", "type": "phy", "host_interface": "eno2"},
	  {"id": "bond", "type": "bond", "host_interface": "boot"}, {"id": "vlan", "type": "vlan", "host_interface": "boot"}]}`)
	require.NoError(t, err)
	return document
}

func withInterfaces(n *node.Node, bootMAC string, nics ...spec.NIC) *node.Node {
	after, record := *n, *n.Host
	after.Host, record.BootMAC = &record, bootMAC
	if nics != nil {
		record.Hardware = &spec.Hardware{NICs: nics}
	}
	return &after
}

func sentConfigDrive(t *testing.T, forecast core.Forecast) *spec.ConfigDrive {
	require.Nil(t, forecast.Failure)
	for _, next := range forecast.Steps {
		if request, ok := next.Action.(step.SetState); ok && request.ConfigDrive != nil {
			return request.ConfigDrive
		}
	}
	require.FailNow(t, "no config drive was sent")
	return nil
}

func TestAnInstallPutsInTheHostsMACAddresses(t *testing.T) {
	want, n := installed()
	want.Workload, want.ConfigDrive.NetworkData = testImage("2"), bondOfBootAndEno2(t)
	eno2 := spec.NIC{Name: "eno2", MAC: secondMAC}
	for name, host := range map[string]*node.Node{
		"boot_mac_address": withInterfaces(n, firstMAC, eno2),
		"seen to boot":     withInterfaces(n, "", eno2, spec.NIC{Name: "eno1", MAC: firstMAC, PXE: true}),
	} {
		assert.JSONEq(t, `{"networks": [], "links": [
		  {"id": "a", "type": "phy", "ethernet_mac_address": "52:54:00:00:00:01"},
		  {"id": "b", "type": "phy", "ethernet_mac_address": "52:54:00:00:00:02"},
		  {"id": "bond", "type": "bond", "ethernet_mac_address": "52:54:00:00:00:01"},
		  {"id": "vlan", "type": "vlan", "vlan_mac_address": "52:54:00:00:00:01"}]}`,
			sentConfigDrive(t, want.Foresee(host).Forecast).NetworkData.String(), name)
	}
	assert.Equal(t, bondOfBootAndEno2(t), want.ConfigDrive.NetworkData, "the next host needs the names again")
}

func TestAClaimChoosesNoHostThatLacksAnInterface(t *testing.T) {
	_, n := enrolled()
	want, eno2 := testClaim(), spec.NIC{Name: "eno2", MAC: secondMAC}
	want.ConfigDrive.NetworkData = bondOfBootAndEno2(t)
	lacking := withInterfaces(n, firstMAC, spec.NIC{Name: "eno1", MAC: firstMAC})
	fleet := []*node.Node{lacking, lacking, withInterfaces(n, firstMAC), withInterfaces(n, "", eno2), withInterfaces(n, secondMAC, eno2)}

	shortage := want.Prospect(fleet, nil).Shortage
	require.NotNil(t, shortage)
	assert.Equal(t, "no host fits. 5 hosts: 2 with no interface eno2, 1 not inspected, 1 on which boot and eno2 are one interface, "+
		"1 with no known boot interface", shortage.Reason)
	assert.Nil(t, want.Prospect(append(fleet, withInterfaces(n, firstMAC, eno2)), nil).Shortage)
}

func TestABoundHostThatLacksAnInterfaceIsLeftAlone(t *testing.T) {
	want, n := installed()
	want.ConfigDrive.NetworkData = bondOfBootAndEno2(t)
	n = withInterfaces(n, firstMAC, spec.NIC{Name: "eth0", MAC: firstMAC})
	assert.True(t, want.Foresee(n).Idle(), "network data alone installs nothing")

	want.Workload = testImage("2")
	for _, want.ReprovisionMode = range []spec.ReprovisionMode{spec.ByRebuild, spec.ByCleaning} {
		forecast := want.Foresee(n)
		require.NotNil(t, forecast.Failure)
		assert.Contains(t, forecast.Failure.Reason, "the host has no interface eno2; inspection found eth0")
		assert.Equal(t, "refuse", story(forecast.Forecast))
	}
}
