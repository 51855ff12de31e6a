package acceptance

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

const requiredProviders = `terraform {
  required_providers {
    baremetal = { source = "terraformproviderbaremetal/baremetal" }
  }
}
`

// workspace is one configuration with its own state. All its requests pass a proxy of its own.
type workspace struct {
	t     *testing.T
	cli   tfcli.CLI
	dir   string
	proxy *faultproxy.Proxy
	// provider holds the lines of the provider block. Of two for the same attribute, the later one counts.
	provider []string
	env      []string
}

// workspace uses OpenTofu.
func (w *world) workspace(providerLines ...string) *workspace {
	return w.workspaceWith("tofu", providerLines...)
}

func (w *world) workspaceWith(program string, providerLines ...string) *workspace {
	w.t.Helper()
	cli, err := build.CLI(w.t.Context(), program)
	require.NoError(w.t, err)
	proxy := faultproxy.Start(w.Endpoint)
	w.t.Cleanup(proxy.Close)
	return &workspace{t: w.t, cli: cli, dir: w.t.TempDir(), proxy: proxy, provider: append([]string{
		fmt.Sprintf("endpoint = %q", proxy.URL), fmt.Sprintf("namespace = %q", w.namespace),
	}, providerLines...)}
}

// configure replaces the configuration, unless no blocks are given.
func (s *workspace) configure(blocks ...string) *workspace {
	s.t.Helper()
	_, provider, _ := strings.Cut(block("", "", s.provider...), "name = \"\"\n")
	s.writeFile("provider.tf", requiredProviders+"provider \"baremetal\" {\n"+provider)
	if len(blocks) > 0 {
		s.writeFile("main.tf", strings.Join(blocks, "\n"))
	}
	return s
}

func (s *workspace) writeFile(name, content string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
}

func (s *workspace) readFile(name string) string {
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	require.NoError(s.t, err)
	return string(content)
}

// result is a finished run of the CLI. text is its output with every run of white space as one space, because the
// CLI wraps lines.
type result struct {
	code      int
	raw, text string
}

// running is a run of the CLI that a test can interrupt.
type running struct {
	t       *testing.T
	command *exec.Cmd
	output  *bytes.Buffer
}

// longestRun fails one test whose CLI hangs, where the provider's own limits would let it hold up them all.
const longestRun = 4 * time.Minute

func (s *workspace) start(arguments ...string) running {
	s.t.Helper()
	run := running{t: s.t, output: &bytes.Buffer{}}
	ctx, cancel := context.WithTimeout(s.t.Context(), longestRun)
	s.t.Cleanup(cancel)
	run.command = s.cli.Command(ctx, s.dir, append([]string{arguments[0], "-no-color"}, arguments[1:]...)...)
	run.command.Env = append(run.command.Env, loopbackOnly(s.t)...)
	// Making keys for the socket between the CLI and the provider is half the cost of a small run.
	run.command.Env = append(append(run.command.Env, "TF_DISABLE_PLUGIN_TLS=1", "GOGC=400"), s.env...)
	run.command.Stdout, run.command.Stderr = run.output, run.output
	run.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	run.command.Cancel = func() error { run.kill(); return nil }
	require.NoError(s.t, run.command.Start())
	return run
}

// kill ends the CLI and its provider at once, as a crash would.
func (r running) kill() { _ = syscall.Kill(-r.command.Process.Pid, syscall.SIGKILL) }

// interrupt is Ctrl-C.
func (r running) interrupt() { require.NoError(r.t, r.command.Process.Signal(os.Interrupt)) }

func (r running) wait() result {
	var exit *exec.ExitError
	if err := r.command.Wait(); !errors.As(err, &exit) {
		require.NoError(r.t, err)
	}
	raw := r.output.String()
	require.NotContains(r.t, raw, "This is a bug in the provider", raw)
	require.NotContains(r.t, raw, "Plugin did not respond", raw)
	return result{code: r.command.ProcessState.ExitCode(), raw: raw, text: strings.Join(strings.Fields(raw), " ")}
}

func (s *workspace) run(arguments ...string) result { return s.start(arguments...).wait() }

func (s *workspace) expect(code int, arguments ...string) string {
	s.t.Helper()
	got := s.run(arguments...)
	require.Equal(s.t, code, got.code, "exit code of %s\n%s", arguments, got.raw)
	return got.text
}

func (s *workspace) startApply(blocks ...string) running {
	return s.configure(blocks...).start("apply", "-auto-approve")
}

func (s *workspace) apply(blocks ...string) string {
	s.t.Helper()
	return s.configure(blocks...).expect(0, "apply", "-auto-approve")
}

func (s *workspace) applyFails(blocks ...string) string {
	s.t.Helper()
	return s.configure(blocks...).expect(1, "apply", "-auto-approve")
}

// converge applies, and checks that a second plan is empty.
func (s *workspace) converge(blocks ...string) string {
	s.t.Helper()
	output := s.apply(blocks...)
	s.planIsEmpty()
	return output
}

func (s *workspace) destroy() string {
	s.t.Helper()
	return s.expect(0, "destroy", "-auto-approve")
}

func (s *workspace) destroyFails() string {
	s.t.Helper()
	return s.expect(1, "destroy", "-auto-approve")
}

// planExpecting also checks, for every plan of every test, that it only reads.
func (s *workspace) planExpecting(code int, flags ...string) string {
	s.t.Helper()
	before := len(s.proxy.Writes())
	output := s.expect(code, append([]string{"plan", "-detailed-exitcode"}, flags...)...)
	require.Empty(s.t, s.proxy.Writes()[before:], "a plan wrote to Ironic")
	return output
}

// plan expects changes, and saves them for applySaved.
func (s *workspace) plan(blocks ...string) string {
	s.t.Helper()
	return s.configure(blocks...).planExpecting(2, "-out=saved.plan")
}

func (s *workspace) applySaved() result { return s.run("apply", "saved.plan") }

func (s *workspace) planIsEmpty(blocks ...string) string {
	s.t.Helper()
	return s.configure(blocks...).planExpecting(0)
}

func (s *workspace) planFails(blocks ...string) string {
	s.t.Helper()
	return s.configure(blocks...).planExpecting(1)
}

func (s *workspace) refresh() { s.expect(0, "apply", "-refresh-only", "-auto-approve") }

// instance is a resource in the state file, or nil. Its address leaves out "baremetal_": "host.a", "data.hosts.all".
func (s *workspace) instance(address string) document {
	var state document
	content, err := os.ReadFile(filepath.Join(s.dir, "terraform.tfstate"))
	if len(content) == 0 || err != nil {
		return nil
	}
	require.NoError(s.t, json.Unmarshal(content, &state))
	for i := range state.count("resources") {
		resource := state.object("resources." + strconv.Itoa(i))
		found := strings.TrimPrefix(resource.text("type"), "baremetal_") + "." + resource.text("name")
		if resource.text("mode") == "data" {
			found = "data." + found
		}
		if found == address {
			return resource.object("instances.0")
		}
	}
	return nil
}

// state is the attributes of a resource that must be in state.
func (s *workspace) state(address string) document {
	s.t.Helper()
	instance := s.instance(address)
	require.NotNil(s.t, instance, "%s is not in state", address)
	return instance.object("attributes")
}

func (s *workspace) tainted(address string) bool {
	return s.instance(address).text("status") == "tainted"
}

// verbs lists the provision and power requests since the proxy was last reset.
func (s *workspace) verbs() []string {
	verbs := []string{}
	for _, request := range s.proxy.Writes() {
		var body document
		if strings.Contains(request.Path, "/states/") && request.Status < 300 && json.Unmarshal([]byte(request.Body), &body) == nil {
			verbs = append(verbs, body.text("target"))
		}
	}
	return verbs
}

// privateState is decoded, as Terraform and the framework each put it into base64.
func (s *workspace) privateState(address string) string {
	s.t.Helper()
	outer, err := base64.StdEncoding.DecodeString(s.instance(address).text("private"))
	require.NoError(s.t, err)
	var keys map[string][]byte
	require.NoError(s.t, json.Unmarshal(outer, &keys))
	require.NotEmpty(s.t, keys["baremetal"])
	return string(keys["baremetal"])
}
