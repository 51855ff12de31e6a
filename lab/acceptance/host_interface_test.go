package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func bondOfBootAnd(second string) string {
	return fmt.Sprintf(`network_data = provider::baremetal::network_data({
	  links = [{ name = "a", host_interface = "boot" }, { name = "b", host_interface = %q }]
	  bonds = [{ name = "bond0", links = ["a", "b"] }]
	  vlans = [{ link = "bond0", id = 7, addresses = ["198.51.100.10/24"] }]
	})`, second)
}

func TestAClaimGetsItsOwnHostsMACAddresses(t *testing.T) {
	w := shared(t)
	a, b, s := w.server("a"), w.server("b"), w.workspace()
	config := func(rack, second string, lines ...string) []string {
		inspected := []string{`inspection_mode = "agent"`, `automated_cleaning_mode = "disabled"`}
		return []string{
			host("a", a, append(inspected, `labels = { rack = "r1" }`)...), host("b", b, append(inspected, `labels = { rack = "r2" }`)...),
			w.claim("web", append(lines, after("a", "b"), bondOfBootAnd(second),
				fmt.Sprintf("host_selector = { in_namespace = %q, match_labels = { rack = %q } }", w.namespace, rack),
				`user_data_wo = base64gzip("#cloud-config\n")`)...),
		}
	}
	check := func(name string, server *sim.Server) {
		t.Helper()
		writes := server.Record().Writes
		require.Len(t, writes, 1)
		data := document(writes[0].NetworkData)
		assert.Equal(t, []string{server.MAC, "52:54:01" + server.MAC[8:], server.MAC, server.MAC}, []string{
			data.text("links.0.ethernet_mac_address"), data.text("links.1.ethernet_mac_address"),
			data.text("links.2.ethernet_mac_address"), data.text("links.3.vlan_mac_address"),
		})
		assert.NotContains(t, fmt.Sprint(data), "host_interface")
		assert.Equal(t, "100", data.at("links.2.BOND_MIIMON"))
		assert.Equal(t, name, writes[0].MetaData["hostname"])
		assert.Equal(t, "#cloud-config\n", writes[0].UserData)
	}

	s.converge(config("r1", "eth1")...)
	check("a", a)
	assert.Subset(t, s.state("host.a").object("hardware.nics.0"), document{"mac": a.MAC, "pxe": true})

	before := a.Record()
	assert.Contains(t, s.applyFails(config("r1", "eno2", `reprovision_trigger = "1"`)...), "the host has no interface eno2; inspection found eth0, eth1")
	assert.Equal(t, before, a.Record())

	assert.Contains(t, w.workspace().applyFails(w.claim("db", bondOfBootAnd("eno2"))), "with no interface eno2")
	assert.Empty(t, w.node("b").field("instance_uuid"))

	s.configure(config("r2", "eth1")...).expect(0, "apply", "-auto-approve", "-replace=baremetal_host_claim.web")
	check("b", b)
}
