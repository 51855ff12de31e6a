package acceptance

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestClusterExample_Long(t *testing.T) {
	w := private(t, site.Options{})
	servers, subnet := map[string]*sim.Server{}, loopbackSubnet()
	machines, gateways := "", ""
	for i, name := range []string{"r1n1", "r1n2", "r2n1", "r2n2", "r3n1"} {
		rack, server := int(name[1]-'0'), w.server(name)
		servers["default/"+name] = server
		machines += fmt.Sprintf("%s = { rack = %q, bmc = %q, address = \"%s.%d/26\" }\n", name, name[:2], server.BMCAddress(), subnet, 64*rack+10+i)
		if name[3] == '1' {
			gateways += fmt.Sprintf("%s = \"%s.%d\"\n", name[:2], subnet, 64*rack+1)
		}
	}
	operator := w.workspace()
	operator.copyExample("cluster/hosts")
	operator.env = []string{"IRONIC_ENDPOINT=" + operator.proxy.URL}
	for _, server := range servers {
		server.SetCredentials("admin", "rack-password")
	}
	operator.writeFile("terraform.tfvars", "bmc_password = \"rack-password\"\nmachines = {\n"+machines+"}\ngateways = {\n"+gateways+"}\n")
	operator.expect(0, "apply", "-auto-approve")

	s := w.workspaceWith("terraform")
	s.copyExample("cluster")
	s.env = []string{"IRONIC_ENDPOINT=" + s.proxy.URL}
	apply := func(more string) {
		s.writeFile("terraform.tfvars", fmt.Sprintf(`
			control_plane_image = { url = %q, checksum = %q }
			worker_image = { url = %[1]q, checksum = %[2]q }
			network = { vlan = 100, interfaces = ["eth0", "eth1"] }
			ready_ports = { control_plane = %d, workers = %[3]d }
			stable_for = "1s"
			%s`, w.ImageURL, w.ImageChecksum, sim.SystemPort, more))
		s.expect(0, "apply", "-auto-approve")
	}
	apply("")
	var nodes map[string]struct{ Address, Host string }
	require.NoError(t, json.Unmarshal([]byte(s.expect(0, "output", "-json", "nodes")), &nodes))
	require.Len(t, nodes, 5)
	for name, node := range nodes {
		server := servers[node.Host]
		drive := server.Record().Writes[0]
		assert.Equal(t, name, drive.MetaData["local-hostname"])
		assert.Equal(t, server.MAC, document(drive.NetworkData).text("links.0.ethernet_mac_address"))
		assert.Equal(t, "802.3ad", document(drive.NetworkData).text("links.2.bond_mode"))
		assert.Equal(t, "100", document(drive.NetworkData).text("links.3.vlan_id"))
		assert.Equal(t, node.Address, document(drive.NetworkData).text("networks.0.ip_address"))
		assert.Equal(t, node.Address, document(drive.MetaData).text("host_addresses.cluster"))
		rack := document(drive.MetaData).object("host_labels")["example.com/rack"]
		assert.Contains(t, gateways, fmt.Sprintf("%s = %q", rack, document(drive.NetworkData).text("networks.0.routes.0.gateway")))
		assert.Contains(t, s.expect(0, "output", "-raw", "dns_records"), name+" IN A "+node.Address)
	}
	rackOf := func(name string) string { return nodes[name].Host[len("default/"):][:2] }
	assert.ElementsMatch(t, []string{"r1", "r2", "r3"}, []string{rackOf("cp1"), rackOf("cp2"), rackOf("cp3")})

	s.proxy.Reset()
	apply("workers = [\"w2\"]")
	assert.Equal(t, []string{"deleted", "manage", "clean"}, s.verbs())
	assert.Equal(t, "manageable", node{w, "default~" + nodes["w1"].Host[len("default/"):]}.field("provision_state"))

	s.proxy.Reset()
	apply("workers = [\"w2\"]\nreboot_waves = { control_plane = \"1\" }")
	assert.Equal(t, []string{"soft power off", "power on", "soft power off", "power on", "soft power off", "power on"}, s.verbs())
	s.planExpecting(0)
}
