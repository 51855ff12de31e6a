package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/cmd/baremetal/internal/screen"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// TestMain keeps the user's own Ironic out of the tests.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "IRONIC_") || strings.HasPrefix(name, "OS_") {
			_ = os.Unsetenv(name) // the name is a valid one
		}
	}
	m.Run()
}

// model is the simulator's Ironic.
type model struct {
	*datacenter.Datacenter
	t *testing.T
}

// newModel has the hosts n1, n2 and so on. The odd ones are in rack r1, and the even ones in r0.
func newModel(t *testing.T, hosts int) model {
	m := model{datacenter.New(datacenter.Config{}), t}
	for i := 1; i <= hosts; i++ {
		m.send(http.MethodPost, "nodes", fmt.Sprintf(`{"name": "infra~n%d", "driver": "redfish",
			"extra": {"baremetal": {"version": 4, "manager": "test", "labels": {"rack": "r%d"}}}}`, i, i%2))
	}
	return m
}

func (m model) send(method, path, body string) {
	request := httptest.NewRequestWithContext(m.t.Context(), method, datacenter.Endpoint+"/v1/"+path, strings.NewReader(body))
	reply, err := m.RoundTrip(request)
	require.NoError(m.t, err)
	text, _ := io.ReadAll(reply.Body)
	require.NoError(m.t, reply.Body.Close())
	require.Less(m.t, reply.StatusCode, 300, string(text))
}

// serve makes the model the command's Ironic, and fails the test if the command writes to it.
func (m model) serve() model {
	serve(m.t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(m.t, http.MethodGet, r.Method)
		if reply, err := m.RoundTrip(r); err == nil {
			defer reply.Body.Close() //nolint:errcheck // it is in memory
			maps.Copy(w.Header(), reply.Header)
			w.WriteHeader(reply.StatusCode)
			_, _ = io.Copy(w, reply.Body)
		}
	})
	return m
}

func serve(t *testing.T, handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	t.Setenv("IRONIC_ENDPOINT", server.URL)
	return server
}

type outcome struct {
	code        int
	out, errOut string
}

func execute(ctx context.Context, input, commandLine string) outcome {
	var out, errOut strings.Builder
	code := run(ctx, strings.Fields(commandLine), strings.NewReader(input), &out, &errOut)
	return outcome{code, out.String(), errOut.String()}
}

func assertOneLineError(t *testing.T, commandLine, want string) {
	t.Helper()
	got := execute(t.Context(), "", commandLine)
	assert.Equal(t, outcome{code: exitError, errOut: got.errOut}, got, commandLine)
	assert.Regexp(t, `^baremetal: .*`+want+`.*\n$`, got.errOut, commandLine)
}

func TestStatusPrintsPlainLinesToAPipe(t *testing.T) {
	m := newModel(t, 3).serve()
	m.send(http.MethodPost, "nodes", `{"name": "other", "driver": "redfish"}`)
	assert.Equal(t, 0, execute(t.Context(), "", "status --check").code)

	m.send(http.MethodPut, "nodes/infra~n2/maintenance", `{"reason": "fan\u001b[2J\nbroken"}`)
	want := `GROUP  HOST      STATE        HOLDER  POWER    HEALTH   DISKS    NOTES
r0     infra/n2  maintenance  -       unknown  unknown  unknown  needs a person
r1     infra/n1  registering  -       unknown  unknown  unknown  -
r1     infra/n3  registering  -       unknown  unknown  unknown  -

infra/n2: Somebody put the node into maintenance, and must end it: fan\x1b[2J broken

3 hosts: 2 registering, 1 maintenance; 1 needs a person. --all also shows 1 node that the provider does not manage.
`
	assert.Equal(t, outcome{out: want}, execute(t.Context(), "", "status --group-by rack"))
	assert.Equal(t, outcome{code: exitFound, out: want}, execute(t.Context(), "", "status --group-by rack --check"))

	got, fleet := execute(t.Context(), "", "status --check --json -l rack=r1"), overview.Fleet{}
	require.NoError(t, json.Unmarshal([]byte(got.out), &fleet))
	assert.Equal(t, 0, got.code)
	assert.Len(t, fleet.Hosts, 2)
	assertOneLineError(t, "status --check --json -l ((", "--selector")
	assert.Equal(t, exitError, execute(t.Context(), "", "status --check -n nobody").code, "a check of no host must not pass")
}

func TestHistoryFindsAndCompletesAHost(t *testing.T) {
	newModel(t, 2).serve()
	assert.JSONEq(t, `{"host": "infra/n1", "disks": "unknown", "skipped_disks": [], "system_replaced": false, "events": []}`,
		execute(t.Context(), "", "history infra/n1 --json").out)
	assert.Equal(t, "infra/n1\ninfra/n2\n:4\n", execute(t.Context(), "", "__complete history inf").out)
	assertOneLineError(t, "history infra/n3", `no host "infra/n3"`)
}

func TestStatusAndHistorySayThatAnEraseLeftDisksOut(t *testing.T) {
	var out strings.Builder
	s, skipped := screen.New(&out), []string{"/dev/sdb"}
	drawFleet(s, overview.Fleet{Hosts: []overview.Host{{Host: "infra/n1", Disks: "erased", SkippedDisks: skipped}}}, "")
	drawHistory(s, hostHistory{Host: "infra/n1", Disks: "erased", SkippedDisks: skipped})
	require.NoError(t, s.Flush())
	assert.Contains(t, out.String(), "erased  skip_disks not erased\n")
	assert.Contains(t, out.String(), "The erase left out these disks, which may hold anybody's data: /dev/sdb.\n")
}

func TestEachFailureToConnectGetsOneLine(t *testing.T) {
	assertEach := func(want string) {
		for _, commandLine := range []string{"status", "watch", "history a", "check"} {
			assertOneLineError(t, commandLine, want)
		}
	}
	refusing := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no\n\x1b[2J", http.StatusUnauthorized) })
	assertEach("IRONIC_PASSWORD")
	refusing.Close()
	assertEach("that the service is running")
}

func TestEachMistakeInACommandLineGetsOneLine(t *testing.T) {
	for commandLine, want := range map[string]string{
		"statsu": "Did you mean status", "node list": "openstack baremetal", "status --wide": "unknown flag", "status a": "does not expect",
		"history": "needs a host", "report": "needs the JSON", "report -": "it is empty", "report main.go": "tofu show -json",
		"report absent.json": "cannot read absent.json", "report - --allow-new-claims": "needs --fail-on-erase",
	} {
		assertOneLineError(t, commandLine, want)
	}
}

func TestReportGatesOnErases(t *testing.T) {
	planWith := func(verb, action string) string {
		return fmt.Sprintf(`{"format_version": "1.2", "planned_values": {}, "resource_changes": [
			{"type": "baremetal_host_claim", "change": {"actions": [%q], "after": {"planned_actions": [%q]}}}]}`, verb, action)
	}
	for plan, want := range map[string][]int{
		planWith("update", "reboot"):          {0, 0, 0},
		planWith("create", "write_root_disk"): {0, exitFound, 0},
		planWith("update", "write_root_disk"): {0, exitFound, exitFound},
	} {
		for i, flags := range []string{"", "--fail-on-erase --json", "--fail-on-erase --allow-new-claims"} {
			got := execute(t.Context(), plan, "report - "+flags)
			assert.Equal(t, want[i], got.code, "%s\n%s", flags, plan)
			assert.NotEmpty(t, got.out)
		}
	}
}

func TestTheProviderLinksNoLibraryOfTheCommand(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../..").Output()
	require.NoError(t, err)
	require.Contains(t, string(packages), "terraform-plugin-framework")
	assert.NotRegexp(t, "spf13/cobra|go-pretty|vbauerster/mpb", string(packages))
}
