package acceptance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestFourStatesRaceForFifteenHosts_Long(t *testing.T) {
	t.Parallel()
	// A round costs more with two conductors behind JSON-RPC.
	for database, rounds := range map[site.Database]int{site.SQLite: 10, site.MariaDB: 3} {
		t.Run(string(database), func(t *testing.T) { raceForHosts(private(t, site.Options{Database: database}), rounds) })
	}
}

func raceForHosts(w *world, rounds int) {
	const states, claimsEach, hosts = 4, 5, 15
	t := w.t
	w.workspace().apply(fakeHost("all", fmt.Sprintf("count = %d", hosts), `name = "n${count.index}"`), policy("all", "host_claim_namespaces = {}"))
	var tenants []*workspace
	for i := range states {
		tenants = append(tenants, w.workspace(fmt.Sprintf(`namespace = "team%d"`, i), fmt.Sprintf(`manager = "team%d"`, i)))
	}
	together := func(start func(*workspace) running) (output string) {
		var runs []running
		for _, s := range tenants {
			runs = append(runs, start(s))
		}
		for _, run := range runs {
			output += run.wait().text
		}
		return output
	}

	for round := range rounds {
		var claims []string
		for i := range claimsEach {
			claims = append(claims, w.reserve(fmt.Sprintf("r%d-%d", round, i), ""))
		}
		output := together(func(s *workspace) running { return s.startApply(claims...) })

		holders := map[string]string{}
		for _, s := range tenants {
			for i := range claimsEach {
				if claim := s.instance(fmt.Sprintf("host_claim.r%d-%d", round, i)).object("attributes"); claim != nil {
					require.NotContains(t, holders, claim.text("host_uuid"), "round %d", round)
					holders[claim.text("host_uuid")] = claim.text("id")
				}
			}
		}
		require.Len(t, holders, hosts, output)
		require.Equal(t, states*claimsEach-hosts, strings.Count(output, "Error:"), output)
		require.Len(t, regexp.MustCompile(`cannot find a host .*? 15 hosts: 15 claimed`).FindAllString(output, -1), states*claimsEach-hosts)
		listed := w.call("GET", "/nodes?fields=uuid,instance_info", nil)
		for i := range hosts {
			node := listed.object(fmt.Sprintf("nodes.%d", i))
			require.Contains(t, node.text("instance_info"), holders[node.text("uuid")], "Ironic agrees with the states")
		}
		require.NotContains(t, together(func(s *workspace) running { return s.start("destroy", "-auto-approve", "-refresh=false") }), "Error")
	}
}

func TestNoHostIsStolenDuringACleanReinstall_Long(t *testing.T) {
	t.Parallel()
	for _, cleaning := range []string{"metadata", "disabled"} {
		t.Run(cleaning, func(t *testing.T) {
			w := shared(t)
			s, rival := w.workspace(), w.workspace().configure(w.claim("rival"))
			w.workspace().apply(fakeHost("a", fmt.Sprintf("automated_cleaning_mode = %q", cleaning)))
			s.apply(w.claim("web", `reprovision_trigger = "1"`))

			// The rival applies at the worst moment: Ironic has dropped the binding, and the claim has not yet seen that.
			unbound := s.gateAfter(asksFor("deleted"))
			run := s.startApply(w.claim("web", `reprovision_trigger = "2"`, `reprovision_mode = "clean"`))
			w.eventually("the undeploy", func() bool { return unbound.reached() && w.node("a").field("target_provision_state") == "" })
			require.Empty(t, w.node("a").field("instance_uuid"))
			assert.Contains(t, rival.applyFails(), "1 claimed")
			unbound.open()

			finished := run.wait()
			assert.Zero(t, finished.code, finished.raw)
			assert.Empty(t, rival.proxy.Writes())
			assert.Equal(t, "provisioned", s.state("host_claim.web").text("provisioning_state"))
		})
	}
}
