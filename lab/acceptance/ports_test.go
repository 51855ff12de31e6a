package acceptance

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// wiring describes each port by its MAC address: its physical network, switch, switch port, and its group's mode.
func (n node) wiring() map[string]string {
	ports, described := n.call("GET", "/ports/detail?node="+n.ref, nil), map[string]string{}
	for i := range ports.count("ports") {
		port, mode := ports.object("ports."+strconv.Itoa(i)), ""
		if group := port.text("portgroup_uuid"); group != "" {
			mode = n.call("GET", "/portgroups/"+group, nil).text("mode")
		}
		described[port.text("address")] = strings.Join(strings.Fields(strings.Join([]string{
			port.text("physical_network"), port.text("local_link_connection.switch_id"), port.text("local_link_connection.port_id"), mode,
		}, " ")), " ")
	}
	return described
}

func TestPortsAndPortGroups(t *testing.T) {
	onEach(t, []setup{{}, {Release: site.Ironic29}}, func(w *world, _ setup) {
		t, s, n := w.t, w.workspace(), w.node("a")
		boot, second, byHand := w.server("1").MAC, w.server("2").MAC, w.server("3").MAC
		wired := func(network, mode string) string {
			return fakeHost("a", fmt.Sprintf("boot_mac_address = %q", boot), fmt.Sprintf(`ports = {
				%q = { physical_network = %[3]q, group = "Bond0", switch = { id = "00-00-5E-00-53-01", port = "Ethernet1/1", name = "tor" } }
				%[2]q = { physical_network = %[3]q, group = "bond0" }
			}`, boot, strings.ToUpper(second), network), fmt.Sprintf(`port_groups = { bond0 = { mode = %q, properties = { miimon = 100 } } }`, mode))
		}
		expect := func(network, mode string) {
			t.Helper()
			assert.Equal(t, map[string]string{boot: network + " 00:00:5e:00:53:01 Ethernet1/1 " + mode, second: network + " " + mode, byHand: "other"}, n.wiring())
		}
		addByHand := func() {
			w.call("POST", "/ports", document{"node_uuid": n.field("uuid"), "address": byHand, "physical_network": "other"})
		}
		claim := w.claim("web", after("a"))
		s.apply(wired("physnet1", "802.3ad"), claim)
		addByHand()
		expect("physnet1", "802.3ad")
		assert.Equal(t, boot, n.call("GET", "/portgroups?node="+n.ref, nil).text("portgroups.0.address"))

		s.apply(wired("physnet1", "active-backup"), claim)
		expect("physnet1", "active-backup")
		assert.Contains(t, s.converge(wired("physnet2", "active-backup"), claim), "A change of ports waits for the first apply that finds the host free")
		expect("physnet1", "active-backup")
		s.apply(wired("physnet2", "active-backup"))
		s.converge()
		expect("physnet2", "active-backup")

		n.lose()
		s.apply()
		addByHand()
		expect("physnet2", "active-backup")

		s.converge(fakeHost("a", fmt.Sprintf("boot_mac_address = %q", boot)))
		assert.Equal(t, map[string]string{boot: "", byHand: "other"}, n.wiring())
		assert.Zero(t, n.call("GET", "/portgroups?node="+n.ref, nil).count("portgroups"))
	})
}
