package ironic

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

func TestInterfacesAreInOrderAndHaveNoLinkLocalAddress(t *testing.T) {
	var reply inventoryJSON
	require.NoError(t, json.Unmarshal([]byte(`{"inventory": {"interfaces": [
	  {"name": "eth0", "mac_address": "52:54:00:00:00:0C", "ipv6_address": "fe80::1%eth0"},
	  {"name": "eth1", "mac_address": "52:54:00:00:00:0b", "ipv4_address": "169.254.0.9", "ipv6_address": "2001:db8::1"},
	  {"name": "eth2", "mac_address": "52:54:00:00:00:0a", "ipv4_address": "192.0.2.1", "ipv6_address": "2001:db8::2"}]}}`), &reply))
	assert.Equal(t, []spec.NIC{
		{Name: "eth2", MAC: "52:54:00:00:00:0a", IP: "192.0.2.1"},
		{Name: "eth1", MAC: "52:54:00:00:00:0b", IP: "2001:db8::1"},
		{Name: "eth0", MAC: "52:54:00:00:00:0c"},
	}, reply.summary().NICs)
}
