package acceptance

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// pinned is the claim of the host with the same name.
func (w *world) pinned(name string, lines ...string) string {
	return w.claim(name, append([]string{fmt.Sprintf("host_selector = { in_namespace = %q, name = %q }", w.namespace, name), after(name)}, lines...)...)
}

// loopbackSubnet gives simulated systems addresses that no other test run has. It is the first three numbers.
func loopbackSubnet() string { return fmt.Sprintf("127.%d.%d", 1+rand.N(254), rand.N(256)) }

// fakeSystems stands for the systems on fake hardware. One is down from the request that takes it down until it has answered
// a probe, and it answers only once the whole budget has been down with it.
type fakeSystems struct {
	mu             sync.Mutex
	nameOf         map[string]string
	down           map[string]bool
	begun, members int
	budget, most   int
	// atBegun is called with the number of members that have been taken down.
	atBegun func(int)
}

func (f *fakeSystems) expect(budget int, atBegun func(int)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.down, f.begun, f.most, f.budget, f.atBegun = map[string]bool{}, 0, 0, budget, atBegun
}

func (f *fakeSystems) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name := path.Base(r.URL.Path)
	switch wasProbed, isDown := f.down[name]; {
	case !isDown:
	case wasProbed && f.most >= f.budget:
		delete(f.down, name)
	default:
		f.down[name] = true
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func (f *fakeSystems) watch(request faultproxy.Request) faultproxy.Action {
	f.mu.Lock()
	defer f.mu.Unlock()
	uuid, _, changesState := strings.Cut(strings.TrimPrefix(request.Path, "/v1/nodes/"), "/states/")
	if _, isDown := f.down[f.nameOf[uuid]]; !changesState || request.Method == http.MethodGet || isDown || strings.Contains(request.Body, "power on") {
		return faultproxy.Pass()
	}
	f.down[f.nameOf[uuid]] = false
	f.begun, f.most = f.begun+1, max(f.most, len(f.down))
	f.atBegun(f.begun)
	return faultproxy.Pass()
}

func TestTwelveMembersKeepToTheirBudgetAcrossAKill_Long(t *testing.T) {
	w := private(t, site.Options{})
	systems := &fakeSystems{nameOf: map[string]string{}, members: 12}
	server := httptest.NewServer(systems)
	t.Cleanup(server.Close)
	members := func(budget int, lines ...string) (blocks []string) {
		for i := range systems.members {
			name := fmt.Sprint("m", i)
			blocks = append(blocks, fakeHost(name, noCleaning), w.pinned(name, append(lines,
				fmt.Sprintf(`group = { name = "g", max_unavailable = %d }`, budget), fmt.Sprintf(`ready_when = { http = "%s/%s" }`, server.URL, name))...))
		}
		return blocks
	}
	s := w.workspace()
	s.apply(members(2)...)
	for i := range systems.members {
		systems.nameOf[s.state(fmt.Sprint("host_claim.m", i)).text("host_uuid")] = fmt.Sprint("m", i)
	}
	assert.Equal(t, "True Passed", s.state("host_claim.m0").condition("SystemReady"))

	halfway := make(chan struct{})
	systems.expect(2, func(begun int) {
		if begun == 5 {
			close(halfway)
		}
	})
	s.proxy.Reset()
	s.proxy.SetRule(systems.watch)
	run := s.startApply(members(2, `reprovision_trigger = "1"`)...)
	go func() { <-halfway; run.kill() }()
	assert.NotZero(t, run.wait().code)
	s.apply()
	assert.Equal(t, 2, systems.most)
	assert.Equal(t, strings.Repeat("rebuild", systems.members), strings.Join(s.verbs(), ""))

	systems.expect(3, func(int) {})
	assert.Contains(t, s.plan(members(3, `reprovision_trigger = "1"`, `reboot_trigger = "1"`)...), "It waits its turn in group g, where max_unavailable is 3.")
	s.converge()
	assert.Equal(t, 3, systems.most)
	assert.Equal(t, systems.members, systems.begun)
}

func TestABadImageCostsOneMemberOfFive_Long(t *testing.T) {
	w := shared(t)
	badURL, badChecksum := w.AddImage(w.namespace + "-bad")
	servers, subnet := make([]*sim.Server, 5), loopbackSubnet()
	for i := range servers {
		servers[i] = w.server(fmt.Sprint("m", i))
		servers[i].SetFaults(sim.Faults{HangingImage: badURL})
	}
	members := func(lines ...string) (blocks []string) {
		for i, server := range servers {
			name, address := fmt.Sprint("m", i), fmt.Sprint(subnet, ".", i+2)
			blocks = append(blocks, host(name, server, noCleaning, onFirstDisk(server)), w.pinned(name, append(lines, `group = { name = "g" }`,
				fmt.Sprintf(`ready_when = { tcp = %q, timeout = "2s" }`, sim.SystemAddress(address)),
				fmt.Sprintf(`network_data = provider::baremetal::network_data({ links = [{ name = "a", host_interface = "boot", addresses = ["%s/24"] }] })`, address))...))
		}
		return blocks
	}
	touched := func() (names []string) {
		for i, server := range servers {
			if record := server.Record(); len(record.Writes) > 1 || len(record.Boots) > 2 {
				names = append(names, fmt.Sprint("m", i))
			}
		}
		return names
	}
	s := w.workspace()
	s.apply(members()...)
	require.Empty(t, touched())

	output := s.applyFails(members(image(badURL, badChecksum))...)
	require.Len(t, touched(), 1)
	victim := touched()[0]
	assert.Contains(t, output, "did not pass ready_when within 2s")
	assert.Equal(t, 4, strings.Count(output, fmt.Sprintf("member %s on host %[1]s could not become ready", w.id(victim))), output)
	for i := range servers {
		assert.Equal(t, w.ImageURL, s.state(fmt.Sprint("host_claim.m", i)).text("image.url"))
	}
	assert.Equal(t, "False NotSeenReady", s.state("host_claim."+victim).condition("SystemReady"))

	s.expect(1, "apply", "-auto-approve", "-parallelism=1")
	assert.Equal(t, []string{victim}, touched(), "applying again stays stopped")

	s.proxy.Reset()
	s.converge(members(`reboot_trigger = "1"`)...)
	assert.Equal(t, "rebuild", s.verbs()[0], "the failed member goes first")
	for i, server := range servers {
		writes, record := 1, server.Record()
		if fmt.Sprint("m", i) == victim {
			writes = 3
		}
		assert.Len(t, record.Writes, writes)
		assert.Equal(t, sim.Boot{Source: sim.BootDisk, Image: w.ImageURL}, record.Boots[len(record.Boots)-1])
	}
}

func TestAFirstInstallThatIsNotReadyIsKeptAndResumed_Long(t *testing.T) {
	w := shared(t)
	systems := &fakeSystems{down: map[string]bool{"web": false}, budget: 1}
	var probes int
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		systems.ServeHTTP(reply, r)
		systems.mu.Lock()
		defer systems.mu.Unlock()
		probes++
	}))
	t.Cleanup(server.Close)
	s := w.workspaceWith("terraform")
	output := s.applyFails(fakeHost("web", noCleaning), w.pinned("web", fmt.Sprintf(`ready_when = { http = "%s/web", timeout = "1s" }`, server.URL)))
	assert.Contains(t, output, "answered 503")
	assert.False(t, s.tainted("host_claim.web"))

	systems.expect(0, nil)
	s.proxy.Reset()
	s.apply()
	assert.Empty(t, s.verbs())
	before := probes
	s.planIsEmpty()
	assert.Equal(t, before, probes, "a refresh probes nothing")
}

func TestADataImagesRebootWaitsForItsTurn_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	blocks := []string{host("a", server, noCleaning), fakeHost("b", noCleaning), w.pinned("a", `group = { name = "g" }`), w.pinned("b", `group = { name = "g" }`)}
	s.apply(blocks...)
	blocks = append(blocks, fmt.Sprintf("resource \"baremetal_data_image\" \"cfg\" {\n  host = %q\n  url = %q\n  reboot = true\n}\n", w.id("a"), w.ISOURL))
	boots := len(server.Record().Boots)

	w.node("b").power("power off")
	s.configure(blocks...)
	assert.Contains(t, s.expect(1, "apply", "-auto-approve", "-target=baremetal_data_image.cfg"), fmt.Sprintf("Member %s on host %[1]s is off", w.id("b")))
	assert.Len(t, server.Record().Boots, boots)
	assert.Empty(t, server.InsertedMedia())

	s.converge()
	assert.Len(t, server.Record().Boots, boots+1)
}
