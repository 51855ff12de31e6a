package acceptance

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/networkdata"
)

const ramdiskNetwork = `{"links": [
  {"id": "a", "type": "phy", "ethernet_mac_address": "52:54:00:00:00:01", "mtu": 1500},
  {"id": "b", "type": "bond", "ethernet_mac_address": "52:54:00:00:00:02", "bond_mode": "802.3ad", "bond_links": ["a"]},
  {"id": "c", "type": "vlan", "vlan_mac_address": "52:54:00:00:00:03", "vlan_link": "b", "vlan_id": 7}],
 "networks": [
  {"id": "n", "network_id": "n", "link": "c", "type": "ipv4", "ip_address": "192.0.2.10", "netmask": "255.255.255.0",
   "routes": [{"network": "0.0.0.0", "netmask": "0.0.0.0", "gateway": "192.0.2.1"}]},
  {"id": "m", "network_id": "m", "link": "c", "type": "ipv6", "ip_address": "2001:db8::10", "netmask": "ffff::"}],
 "services": [{"type": "dns", "address": "192.0.2.53"}]}`

func TestThePlanRefusesTheNetworkDataThatIronicRefuses(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.apply(fakeHost("a"))
	for _, c := range []struct{ old, new, place string }{
		{"1500", "null", ""}, {"52:54:00:00:00:01", "52-54-00-AA-00-01", ""}, {"192.0.2.10", "192.000.002.010", ""},
		{"2001:db8::10", "2001:db8::10/64", ""}, {"192.0.2.53", "2001:db8::53", ""}, {`"mtu"`, `"anything"`, ""}, {`"phy"`, `"vif"`, ""},
		{"1500", `"1500"`, "links[0].mtu"}, {`"phy"`, `"ethernet"`, "links[0].type"},
		{"52:54:00:00:00:01", "525400000001", "links[0].ethernet_mac_address"}, {"802.3ad", "lacp", "links[1].bond_mode"},
		{`["a"]`, `"a"`, "links[1].bond_links"}, {`"vlan_mac_address"`, `"mac"`, "links[2].vlan_mac_address"},
		{`"vlan_id": 7`, `"vlan_id": "7"`, "links[2].vlan_id"}, {`"network_id": "n",`, "", "networks[0].network_id"},
		{"192.0.2.10", "192.0.2.10/24", "networks[0].ip_address"}, {"255.255.255.0", "255.255.255.255", "networks[0].netmask"},
		{"255.255.255.0", "24", "networks[0].netmask"}, {"192.0.2.1\"", "fe80::1\"", "networks[0].routes[0].gateway"},
		{`"ipv6"`, `"ipv6_dhcpv6-stateful"`, "networks[1].type"}, {`"services"`, `"dns"`, "services"},
		{"192.0.2.53", "dns.example", "services[0].address"},
	} {
		require.Contains(t, ramdiskNetwork, c.old)
		data := strings.Replace(ramdiskNetwork, c.old, c.new, 1)
		status, _ := w.request("PATCH", w.node("a").path(), []document{{"op": "add", "path": "/network_data", "value": json.RawMessage(data)}})
		if err := networkdata.CheckForRamdisk(data); c.place == "" {
			assert.NoError(t, err)
			assert.Equal(t, 200, status, c.new)
		} else {
			assert.ErrorContains(t, err, c.place+": ")
			assert.Equal(t, 400, status, c.new)
		}
	}

	s.configure(fakeHost("a", `preprovisioning_network_data = "{links: [{id: 010, type: phy}], networks: [], services: []}"`))
	output := s.planFails()
	assert.Contains(t, output, "At links[0].ethernet_mac_address: this is required")
}
