package networkdata_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"sigs.k8s.io/yaml"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

// callNetworkData takes its argument as YAML, and sends it as Terraform would.
func callNetworkData(t *testing.T, network string) (document, problem string) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(network))
	require.NoError(t, err)
	implied, err := ctyjson.ImpliedType(encoded)
	require.NoError(t, err)
	kind, err := ctyjson.MarshalType(implied)
	require.NoError(t, err)
	typed, err := json.Marshal(map[string]json.RawMessage{"type": kind, "value": encoded})
	require.NoError(t, err)

	server := providerserver.NewProtocol6(provider.New("test")())()
	reply, err := server.CallFunction(t.Context(), &tfprotov6.CallFunctionRequest{Name: "network_data", Arguments: []*tfprotov6.DynamicValue{{JSON: typed}}})
	require.NoError(t, err)
	if reply.Error != nil {
		return "", reply.Error.Text
	}
	result, err := reply.Result.Unmarshal(tftypes.String)
	require.NoError(t, err)
	require.NoError(t, result.As(&document))
	return document, ""
}

func TestNetworkData(t *testing.T) {
	document, problem := callNetworkData(t, `
links:
- {name: a, mac_address: "52-54-00-AA-00-01", mtu: ""}
- {name: b, mac_address: "5254.00aa.0002", mtu: "1500", dhcp4: "TRUE", routes: [{to: 10.0.0.0/8, via: 10.1.1.1}]}
bonds: [{name: bond0, links: [a]}]
vlans:
- link: bond0
  id: 7
  addresses: [" 192.0.2.10 / 255.255.255.0 ", "198.51.100.9/30", "2001:DB8::10/64"]
  routes: [{to: Default, via: 198.51.100.10}, {to: default, via: "fe80::1"}]
dns_servers: [192.0.2.53]`)
	require.Empty(t, problem)
	assert.JSONEq(t, `{
	  "links": [
	    {"id": "a", "type": "phy", "ethernet_mac_address": "52:54:00:aa:00:01"},
	    {"id": "b", "type": "phy", "ethernet_mac_address": "52:54:00:aa:00:02", "mtu": 1500},
	    {"id": "bond0", "type": "bond", "ethernet_mac_address": "52:54:00:aa:00:01", "bond_links": ["a"], "bond_mode": "active-backup", "bond_miimon": 100},
	    {"id": "bond0.7", "type": "vlan", "vlan_mac_address": "52:54:00:aa:00:01", "vlan_link": "bond0", "vlan_id": 7}],
	  "networks": [
	    {"id": "network0", "network_id": "network0", "link": "b", "type": "ipv4_dhcp",
	     "routes": [{"network": "10.0.0.0", "netmask": "255.0.0.0", "gateway": "10.1.1.1"}]},
	    {"id": "network1", "network_id": "network1", "link": "bond0.7", "type": "ipv4", "ip_address": "192.0.2.10", "netmask": "255.255.255.0"},
	    {"id": "network2", "network_id": "network2", "link": "bond0.7", "type": "ipv4", "ip_address": "198.51.100.9", "netmask": "255.255.255.252",
	     "routes": [{"network": "0.0.0.0", "netmask": "0.0.0.0", "gateway": "198.51.100.10"}]},
	    {"id": "network3", "network_id": "network3", "link": "bond0.7", "type": "ipv6", "ip_address": "2001:db8::10", "netmask": "ffff:ffff:ffff:ffff::",
	     "routes": [{"network": "::", "netmask": "::", "gateway": "fe80::1"}]}],
	  "services": [{"type": "dns", "address": "192.0.2.53"}]}`, document)
}

func TestNetworkDataNamesWhatIsWrong(t *testing.T) {
	const a = `name: a, mac_address: "52:54:00:00:00:01"`
	link := func(more string) string { return "links: [{" + a + ", " + more + "}]\n" }
	plain := link("mtu: 1500")
	for _, test := range []struct{ network, problem string }{
		{`[]`, "expected an object, with some of links"},
		{`link: []`, "link: there is no such attribute; use links, bonds"},
		{`links: {name: a}`, "links: expected a list"},
		{`links: [{name: a}]`, "links[0]: a link needs mac_address or host_interface"},
		{link("host_interface: eno1"), "links[0]: give mac_address or host_interface, not both"},
		{`links: [{name: a, host_interface: boot}, {name: b, host_interface: Boot}]`, `links[1].host_interface: the interface "boot" is already used`},
		{`links: [{name: a, host_interface: "52:54:00:00:00:01"}]`, "is a MAC address, where the name of an interface belongs"},
		{`links: [{name: a, mac_address: "52:54:00"}]`, `links[0].mac_address: "52:54:00" is not a MAC address`},
		{`links: [{` + a + `}, {name: b, mac_address: "52-54-00-00-00-01"}]`, "links[1].mac_address: 52:54:00:00:00:01 is already used by links[0]"},
		{link("mtu: 1500.5"), `links[0].mtu: "1500.5" is not a whole number from 68 to 65535`},
		{link("mtu: [1]"), "links[0].mtu: expected a single value"},
		{link("dhcp4: maybe"), `links[0].dhcp4: "maybe" is not one of`},
		{link("addresses: [192.0.2.1]"), `links[0].addresses[0]: "192.0.2.1" needs a prefix length`},
		{link("addresses: [192.0.2.010/24]"), "with no leading zeros"},
		{link("addresses: [192.0.2.1/33]"), `"33" is neither a prefix length from 0 to 32 nor a netmask`},
		{link("addresses: [192.0.2.1/255.0.255.0]"), `"255.0.255.0" is neither`},
		{link("addresses: [192.0.2.1/24, 192.0.2.1/25]"), "links[0].addresses[1]: 192.0.2.1 is already used"},
		{link("addresses: [192.0.2.1/24], routes: [{to: 10.0.0.0/8, via: 192.0.3.1}]"), "links[0].routes[0].via: 192.0.3.1 is in none of the subnets"},
		{plain + "bonds: [{name: b, links: [a], lacp_rate: fast}]", "bonds[0].lacp_rate: this needs the mode 802.3ad"},
		{link("dhcp4: true, routes: [{to: 10.0.0.1/8, via: 192.0.3.1}]"), "the subnet is 10.0.0.0/8"},
		{link("dhcp4: true, routes: [{to: '::/0', via: 192.0.3.1}]"), "is IPv4, and the other IPv6"},
		{plain + "bonds: [{name: b}]", "bonds[0].links: a bond needs at least one link"},
		{plain + "bonds: [{name: b, links: [c]}]", `bonds[0].links[0]: no entry of links is named "c"`},
		{plain + "bonds: [{name: a, links: [a]}]", `bonds[0].name: the name "a" is already used by links[0].name`},
		{plain + "bonds: [{name: b, links: [a]}, {name: c, links: [a]}]", `bonds[1].links[0]: link "a" is already used by bonds[0]`},
		{plain + "bonds: [{name: b, links: [a], mode: lacp}]", `bonds[0].mode: "lacp" is not one of`},
		{link("dhcp4: true") + "bonds: [{name: b, links: [a]}]", "move them to the bond"},
		{plain + "bonds: [{name: b, links: [a]}]\nvlans: [{link: a, id: 1}]", "put the VLAN on the bond"},
		{plain + "vlans: [{link: b, id: 1}]", `vlans[0].link: no entry of links or bonds is named "b"`},
		{plain + "vlans: [{link: a, id: 4095}]", "vlans[0].id: \"4095\" is not a whole number from 1 to 4094"},
		{plain + "vlans: [{link: a, id: 1}, {link: a, id: 1, name: again}]", `vlans[1].id: VLAN 1 on "a" is already used`},
		{plain + "vlans: [{link: a, id: 1, mtu: 9000}]", "vlans[0].mtu: 9000 is more than the 1500"},
		{"dns_servers: [dns.example]", `dns_servers[0]: "dns.example" is not an IP address`},
		{"dns_servers: [" + strings.Repeat("a,", 4096+1) + "]", "dns_servers: this has 4097 entries, and the limit is 4096"},
	} {
		_, problem := callNetworkData(t, test.network)
		assert.Contains(t, problem, test.problem)
	}
}

func TestNetworkDataTakesAMetricALACPRateAndAGatewayOutsideTheSubnet(t *testing.T) {
	document, problem := callNetworkData(t, `
links: [{name: a, mac_address: "52:54:00:00:00:01"}]
bonds:
- {name: b, links: [a], mode: 802.3ad, lacp_rate: fast, addresses: [192.0.2.10/24],
   routes: [{to: default, via: 198.51.100.1}, {to: 10.0.0.0/8, via: 192.0.2.1, metric: 50}]}`)
	require.Empty(t, problem)
	assert.Contains(t, document, `"bond_lacp_rate":"fast"`)
	assert.Contains(t, document,
		`"gateway":"198.51.100.1","routes":[{"network":"10.0.0.0","netmask":"255.0.0.0","gateway":"192.0.2.1","metric":50}]`)
}

func TestHostInterfaceGivesWhatTheMACAddressWould(t *testing.T) {
	const rest = "bonds: [{name: bond0, links: [b, a]}]\nvlans: [{link: bond0, id: 7}, {link: bond0, id: 8, mac_address: '02:00:00:00:00:08'}]"
	late, problem := callNetworkData(t, "links: [{name: a, host_interface: BOOT}, {name: b, host_interface: ' eno2 ', mac_address: ''}]\n"+rest)
	require.Empty(t, problem)
	early, _ := callNetworkData(t, "links: [{name: a, mac_address: '52:54:00:00:00:01'}, {name: b, mac_address: '52:54:00:00:00:02'}]\n"+rest)

	document, err := spec.ParseDocument(late)
	require.NoError(t, err)
	resolved, mismatch := document.ForHost(spec.Interfaces{
		BootMAC: "52:54:00:00:00:01", Hardware: &spec.Hardware{NICs: []spec.NIC{{Name: "eno2", MAC: "52:54:00:00:00:02"}}},
	})
	require.Nil(t, mismatch)
	assert.JSONEq(t, early, resolved.String())

	assert.Contains(t, plantest.New(t, host.NewResource()).Validate(plantest.HostArguments.With(plantest.Arguments{"preprovisioning_network_data": plantest.Text(late)})), "only a claim's network_data can use")
	assert.Contains(t, plantest.New(t, claim.NewResource()).Validate(plantest.ClaimArguments.With(plantest.Arguments{"network_data": plantest.Text("links: [{host_interface: 1}]")})), "must be the name of an interface")
}
