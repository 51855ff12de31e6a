package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

const fullNetwork = `{
  links = [
    { name = "eno1", mac_address = " 52-54-00-AA-00-01 ", mtu = 9000 },
    { name = "eno2", mac_address = "5254.00aa.0002", mtu = "9000" },
    { name = "eno3", mac_address = "52:54:00:aa:00:03", mtu = null, dhcp4 = true, dhcp6 = true, slaac = true },
  ]
  bonds = [{ name = "bond0", links = toset(["eno1", "eno2"]), mode = "802.3AD", hash_policy = "layer3+4", mtu = 9000 }]
  vlans = [{
    link      = "bond0"
    id        = 100
    addresses = ["192.0.2.10/255.255.255.0", terraform_data.address.output]
    routes    = [{ to = "default", via = "192.0.2.1" }, { to = "10.0.0.0/8", via = "192.0.2.2" }, { to = "default", via = "fe80::1" }]
  }]
  dns_servers = ["192.0.2.53", "2001:db8::53"]
}`

func TestIronicAcceptsTheFunctionsNetworkData(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			network := func(name, argument string) string {
				return fakeHost(name, fmt.Sprintf("preprovisioning_network_data = provider::baremetal::network_data(%s)", argument))
			}
			w.workspaceWith(program).converge(
				`resource "terraform_data" "address" { input = "2001:DB8::10/64" }`, network("full", fullNetwork), network("empty", "{}"),
			)
			data := w.node("full").get().object("network_data")
			assert.Equal(t, "52:54:00:aa:00:01", data.text("links.4.vlan_mac_address"))
			assert.Equal(t, "255.0.0.0", data.text("networks.3.routes.1.netmask"))
			assert.Equal(t, "2001:db8::10", data.text("networks.4.ip_address"))

			// This shows that Ironic does validate, and the one limit of its own that the function's page names.
			data.object("networks.3.routes.1")["netmask"] = "255.255.255.255"
			status, _ := w.request("PATCH", w.node("empty").path(), []document{{"op": "add", "path": "/network_data", "value": data}})
			assert.Equal(t, 400, status)
		})
	}
}
