package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func TestGPURackExample_Long(t *testing.T) {
	w := shared(t)
	ordered := func(slot int) sim.Fittings {
		return sim.Fittings{GPUs: 8, Cables: [2]sim.SwitchPort{{Switch: "tor1", Port: fmt.Sprint("Ethernet", slot)}}}
	}
	servers, delivery, passwords := map[string]*sim.Server{}, "", ""
	for slot := 1; slot <= 8; slot++ {
		name := fmt.Sprint("g", slot)
		server := w.server(name)
		server.Refit(ordered(slot))
		servers[name] = server
		delivery += fmt.Sprintf(`%s = { bmc_address = %q, username = %q, mac = %q, switch = "tor1", port = "Ethernet%d" }, `,
			name, server.BMCAddress(), server.Username, server.MAC, slot)
		passwords += fmt.Sprintf("%s = %q, ", name, server.Password)
	}
	servers["g3"].Refit(sim.Fittings{GPUs: 7, Cables: ordered(3).Cables})
	servers["g7"].Refit(sim.Fittings{GPUs: 8, Cables: [2]sim.SwitchPort{{Switch: "tor2", Port: "Ethernet9"}}})
	s := w.example("gpu-rack", "TF_VAR_servers={"+delivery+"}", "TF_VAR_bmc_passwords={"+passwords+"}", imageVariable(w.ImageURL, w.ImageChecksum))
	s.env = append(s.env, `TF_VAR_burn_in={ cpu = "1s" }`)
	s.inNamespace(w.namespace)

	assert.Contains(t, s.expect(0, "apply", "-auto-approve"), "is not as expected")
	assert.JSONEq(t, fmt.Sprintf(`{"g3": "has 7 GPUs, expected 8", "g7": "%s is on tor2 Ethernet9, expected tor1 Ethernet7"}`, servers["g7"].MAC),
		s.expect(0, "output", "-json", "held_back"))
	assert.Equal(t, "H100 SXM5 80GB", s.state("host_claim.train").text("hardware.gpus.7.model"))
	assert.Empty(t, append(servers["g3"].Record().Writes, servers["g7"].Record().Writes...))
	s.planExpecting(0)

	s.writeFile("more.tf", w.claim("more", fmt.Sprintf(`host_selector = { name = %q }`, w.id("g7"))))
	assert.Contains(t, s.expect(1, "apply", "-auto-approve"), "1 short of the expected hardware")
	servers["g7"].Refit(ordered(7))
	s.env = append(s.env, `TF_VAR_repairs={ g7 = "ticket-1" }`)
	s.writeFile("more.tf", w.claim("more", fmt.Sprintf(`host_selector = { name = %q }`, w.id("g7")), "image = null", after("server")))
	s.expect(0, "apply", "-auto-approve")
	assert.Equal(t, w.id("g7"), s.state("host_claim.more").text("host"))
}
