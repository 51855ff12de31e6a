package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const createFirst = "lifecycle { create_before_destroy = true }"

// readiness answers the check of ready_when with 503 until it is told otherwise.
type readiness struct{ probed, ready atomic.Bool }

func (r *readiness) ServeHTTP(reply http.ResponseWriter, _ *http.Request) {
	if r.probed.Store(true); !r.ready.Load() {
		reply.WriteHeader(http.StatusServiceUnavailable)
	}
}

func TestACreateIsResumedOnlyOnceItIsDead_Long(t *testing.T) {
	w := shared(t)
	server, system := w.server("a"), &readiness{}
	w.workspace().apply(host("a", server))
	web := w.claim("web", fmt.Sprintf("ready_when = { http = %q }", serve(t, system)))

	first, second := w.workspace(), w.workspaceWith("terraform")
	waiting := first.startApply(web)
	w.eventually("the first create waits for its system", system.probed.Load)
	assert.Contains(t, second.applyFails(web), "another apply is still creating it")
	assert.Nil(t, second.instance("host_claim.web"))

	waiting.kill()
	require.NotZero(t, waiting.wait().code)
	system.ready.Store(true)
	second.converge()
	assert.Len(t, server.Record().Writes, 1)
}

func TestCorrectedUserDataIsInstalledAfterACreateThatWasNotReady_Long(t *testing.T) {
	w := shared(t)
	server, system, s := w.server("a"), &readiness{}, w.workspace()
	check := fmt.Sprintf(`ready_when = { http = %q, timeout = "1s" }`, serve(t, system))
	config := func(data string) []string {
		return []string{host("a", server), w.claim("web", after("a"), check, fmt.Sprintf("user_data_wo = %q", data), fmt.Sprint("user_data_wo_version = ", len(data)))}
	}
	assert.Contains(t, s.applyFails(config("typo")...), "answered 503")

	system.ready.Store(true)
	assert.Contains(t, s.converge(config("corrected")...), "the change of user_data_wo_version installs the host again")
	writes := server.Record().Writes
	require.Len(t, writes, 2)
	assert.Equal(t, "corrected", writes[1].UserData)
}

func TestAReplacementThatWorksWarnsOfNoStop_Long(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			server, s := w.server("a"), w.workspaceWith(program)
			s.apply(host("a", server, byBMC), w.claim("web", after("a")))
			check := func(output string) {
				t.Helper()
				assert.NotContains(t, output, "will stop here")
				assert.NotContains(t, output, "cannot be replaced")
			}
			check(s.replace(0, "web"))
			output := s.expect(0, "apply", "-auto-approve", "-replace=baremetal_host.a", "-replace=baremetal_host_claim.web")
			check(output)
			assert.NotContains(t, output, "exists already")
			s.apply(host("a", server, byBMC))
			s.expect(0, "taint", "baremetal_host.a")
			check(s.apply())
		})
	}
}

// At apply, Terraform plans each create again, while the other hosts are still being destroyed.
func TestReplacingSeveralHostsWarnsOfNoObstacle(t *testing.T) {
	w := shared(t)
	s, arguments := w.workspace(), []string{"apply", "-auto-approve", "-parallelism=2"}
	var blocks []string
	for _, name := range []string{"a", "b", "c"} {
		blocks, arguments = append(blocks, fakeHost(name)), append(arguments, "-replace=baremetal_host."+name)
	}
	s.apply(blocks...)
	output := s.expect(0, arguments...)
	assert.NotContains(t, output, "will stop here")
	assert.NotContains(t, output, "exists already")
}

func TestARenamedResourceIsAdvisedToMove(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.apply(fakeHost("a"), w.claim("web", after("a")))
	renamed := []string{fakeHost("a"), w.claim("www", after("a"), `name = "web"`)}
	assert.Contains(t, s.plan(renamed...), "Add a moved block")
	assert.NotContains(t, s.apply(append(renamed, "moved {\nfrom = baremetal_host_claim.web\nto = baremetal_host_claim.www\n}")...), "Warning: Claim")
}

// dependent passes create_before_destroy on to the resources that it depends on.
func dependent(addresses string) string {
	return fmt.Sprintf("resource \"terraform_data\" \"dns\" {\ndepends_on = [%s]\n%s\n}", addresses, createFirst)
}

func TestCreateBeforeDestroyHarmsNothing_Long(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			w := shared(t)
			server, s := w.server("a"), w.workspaceWith(program)
			addresses := []string{"baremetal_host.a", "baremetal_host_claim.web", "baremetal_power_hold.x"}
			config := []string{
				host("a", server, byBMC), w.claim("web", after("a")), hold("x", "${baremetal_host_claim.web.host}"), dependent(addresses[2]),
			}
			s.apply(config...)
			before, uuid := server.Record(), w.node("a").field("uuid")
			replace := func(code int, address string) string {
				t.Helper()
				return s.expect(code, "apply", "-auto-approve", "-replace="+address)
			}
			for _, address := range addresses {
				assert.Contains(t, replace(1, address), "Remove create_before_destroy", address)
			}
			s.planIsEmpty()

			s.provider = append(s.provider, "adopt_existing = true")
			s.configure(config...)
			assert.Contains(t, replace(0, addresses[0]), "was taken over by its replacement")
			assert.Contains(t, replace(0, addresses[2]), "was taken over by its replacement")

			// The old host is destroyed by a later apply if a dependent fails.
			failing := "resource \"terraform_data\" \"fails\" {\ndepends_on = [baremetal_host.a]\nprovisioner \"local-exec\" { command = \"false\" }\n}"
			s.configure(append(slices.Clone(config), failing)...)
			replace(1, addresses[0])
			assert.Contains(t, s.converge(config...), "Another create has adopted this host")
			assert.Equal(t, uuid, w.node("a").field("uuid"))
			assert.Equal(t, before, server.Record())
			assert.False(t, server.PoweredOn())

			config = []string{config[0], config[1], dependent(addresses[1])}
			s.apply(config...)
			s.expect(0, "taint", addresses[1])
			output := s.applyFails()
			assert.Contains(t, output, "does not work with create_before_destroy")
			assert.Contains(t, output, "has taken over its host with the old data on it")
			s.converge()
			assert.Len(t, server.Record().Writes, 1)
		})
	}
}
