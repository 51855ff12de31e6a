package acceptance

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

// builtCommand is compiled when the first test needs it.
var builtCommand = sync.OnceValues(func() (tfcli.CLI, error) { return build.BuildCommand(context.Background()) })

// baremetal is a run of the command in the workspace's folder. The test fails if it writes to Ironic.
func (s *workspace) baremetal(arguments ...string) *exec.Cmd {
	cli, err := builtCommand()
	require.NoError(s.t, err)
	proxy := faultproxy.Start(s.proxy.URL)
	ctx, cancel := context.WithTimeout(s.t.Context(), longestRun)
	s.t.Cleanup(func() {
		cancel()
		assert.Empty(s.t, proxy.Writes(), "baremetal %s wrote to Ironic", arguments[0])
		proxy.Close()
	})
	command := cli.Command(ctx, s.dir, arguments...)
	command.Env = append(command.Env, "IRONIC_ENDPOINT="+proxy.URL)
	return command
}

func (s *workspace) baremetalSays(code int, arguments ...string) string {
	s.t.Helper()
	command := s.baremetal(arguments...)
	output, _ := command.CombinedOutput()
	require.Equal(s.t, code, command.ProcessState.ExitCode(), string(output))
	return string(output)
}

// reportOnSavedPlan expects the code 1 for a plan that erases, and else 0.
func (s *workspace) reportOnSavedPlan(code int) string {
	s.t.Helper()
	plan, err := s.cli.Command(s.t.Context(), s.dir, "show", "-json", "saved.plan").Output()
	require.NoError(s.t, err)
	s.writeFile("plan.json", string(plan))
	return s.baremetalSays(code, "report", "--fail-on-erase", "plan.json")
}

func TestTheCommandFollowsAClaimFromPlanToRelease(t *testing.T) {
	w := shared(t)
	server, s, id := w.server("a"), w.workspaceWith("terraform"), w.id("a")
	var ready atomic.Bool
	system := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		if !ready.Load() {
			reply.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(system.Close)
	machine := host("a", server, onFirstDisk(server))
	s.plan(machine, w.pinned("a", `group = { name = "web" }`, fmt.Sprintf("ready_when = { http = %q }", system.URL)))
	assert.Regexp(t, "create `baremetal_host_claim.a` .*overwrite the root disk", s.reportOnSavedPlan(1))

	assert.Contains(t, s.baremetalSays(0, "check"), "suits the provider")

	watch := s.baremetal("watch", "--namespace", w.namespace)
	output, err := watch.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, watch.Start())
	lines := bufio.NewScanner(output)
	awaitLine := func(want string) {
		for lines.Scan() {
			if strings.Contains(lines.Text(), want) {
				return
			}
		}
		require.Fail(t, "watch has ended before it said: "+want)
	}
	awaitLine("0 hosts, none busy")
	apply := s.start("apply", "saved.plan")
	awaitLine(id + ": awaiting check for " + id)
	ready.Store(true)
	require.Zero(t, apply.wait().code)
	awaitLine("group " + w.id("web") + ": 0 of 1 down, budget 1")
	require.NoError(t, watch.Process.Signal(os.Interrupt))
	assert.EqualError(t, watch.Wait(), "signal: interrupt")

	status := []string{"status", "--check", "--namespace", w.namespace}
	assert.Regexp(t, id+" +provisioned +"+id+` +on +\w+ +data`, s.baremetalSays(0, status...))
	s.plan(machine)
	assert.Contains(t, s.reportOnSavedPlan(1), "| `"+id+"` | destroy `baremetal_host_claim.a` | **wipe the metadata of all disks**")
	require.Zero(t, s.applySaved().code)
	assert.Regexp(t, "(?s)claim +"+id+".*install +"+w.ImageURL+".*erase +metadata only.*metadata wiped", s.baremetalSays(0, "history", id))

	w.node("a").maintain("a fan is loose")
	assert.Regexp(t, "(?s)wiped +needs a person.*a fan is loose", s.baremetalSays(1, status...))
}
