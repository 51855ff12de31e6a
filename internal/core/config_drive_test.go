package core_test

import (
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
