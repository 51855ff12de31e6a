package claim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestWarningsOfTheConfigDrive(t *testing.T) {
	p := plantest.New(t, claim.NewResource())
	warnings := func(more plantest.Arguments) string { return p.Validate(plantest.ClaimArguments.With(more)) }
	for document, warning := range map[string]string{
		"network: {version: 2, ethernets: {eno1: {dhcp4: true}}}":   "WARNING: The network data is not in OpenStack's format: It looks like netplan",
		"{version: 2, ethernets: {}}":                               "netplan",
		"interfaces: [{name: eno1, state: up}]":                     "nmstate",
		"links: [{ethernet_mac_address: '52:54:00:00:01'}]":         `links[0] has "52:54:00:00:01"`,
		"links: [{}, {type: vlan, vlan_mac_address: 525400000001}]": "links[1] has 525400000001",
		"link: []": "neither links nor networks",
	} {
		assert.Contains(t, warnings(plantest.Arguments{"network_data": plantest.Text(document)}), warning)
	}
	assert.Contains(t, warnings(plantest.Arguments{"user_data_wo": plantest.Text("H4sIAAAA")}), "WARNING: The user data reaches the machine as base64")
	assert.Empty(t, warnings(plantest.Arguments{"user_data_wo": plantest.Text("#cloud-config"), "meta_data": plantest.Text("a: 1"), "network_data": plantest.Text("{}")}))
	infiniBand := strings.Repeat("0a:", 19) + "0a"
	for _, mac := range []string{"null", "''", "52-54-00-00-00-0B", infiniBand} {
		assert.Empty(t, warnings(plantest.Arguments{"network_data": plantest.Text("links:\n- ethernet_mac_address: " + mac)}))
	}
}
