package core_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestHostnameNeverOverridesTheUsersName(t *testing.T) {
	want, n := installed()
	for given, hostname := range map[string]string{"": "a", "local-hostname: web": "web", "{hostname: shop, local-hostname: web}": "shop"} {
		var err error
		want.ConfigDrive.MetaData, err = spec.ParseDocument(given)
		require.NoError(t, err)
		want.Workload = testImage("1")
		assert.True(t, want.Foresee(n).Idle(), "meta data alone installs nothing")
		want.Workload = testImage("2")
		assert.Equal(t, hostname, sentConfigDrive(t, want.Foresee(n).Forecast).MetaData.Text("hostname"))
	}
}

func TestTheSystemGetsMACAddressesWithColons(t *testing.T) {
	want, n := installed()
	want.Workload = testImage("2")
	const plain = `{"links":[7,{"ethernet_mac_address":"52:54:00:00:00:0b"},{"type":"vlan","vlan_mac_address":"52:54:00:00:00:0b"}]}`
	for _, typed := range []string{"52-54-00-00-00-0B", "5254.0000.000b", "52540000000B", " 52:54:00:00:00:0b "} {
		text := strings.ReplaceAll(plain, "52:54:00:00:00:0b", typed)
		var err error
		want.ConfigDrive.NetworkData, err = spec.ParseDocument(text)
		require.NoError(t, err)
		assert.Equal(t, plain, sentConfigDrive(t, want.Foresee(n).Forecast).NetworkData.String())
		assert.Equal(t, text, want.ConfigDrive.NetworkData.String())
	}
}
