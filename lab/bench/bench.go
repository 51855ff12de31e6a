package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

// sizes are set by flags.
type sizes struct {
	hosts, nodes, installs, lives int
	scattered                     bool
}

// bench is what the rows share.
type bench struct {
	sizes
	dir       string
	cli, echo tfcli.CLI
	// command is baremetal.
	command tfcli.CLI
	running counted
	fleet   *fleet
	free    counted
}

func newBench(ctx context.Context, program string, sizes sizes) (*bench, error) {
	dir, err := os.MkdirTemp("", "baremetal-bench")
	if err != nil {
		return nil, err
	}
	b := &bench{dir: dir, sizes: sizes}
	build, err := tfcli.NewBuild(ctx, dir)
	if err == nil {
		b.cli, err = build.CLI(ctx, program)
	}
	if err == nil {
		b.command, err = build.BuildCommand(ctx)
	}
	if err == nil {
		b.echo, err = echoCLI(ctx, filepath.Join(dir, "echo"), program)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) close() {
	b.stopIronic()
	_ = os.RemoveAll(b.dir) // only a temporary folder would be left
}

func (b *bench) cliVersion(ctx context.Context) (string, error) {
	output, err := b.cli.Command(ctx, b.dir, "version").Output()
	version, _, _ := strings.Cut(string(output), "\n")
	return version, err
}

// counted is an Ironic behind a proxy.
type counted struct {
	*site.Site
	proxy *faultproxy.Proxy
}

// start starts the newest Ironic. It stops any earlier one, whose CPU time would count as this one's.
func (b *bench) start(ctx context.Context, options site.Options) (counted, error) {
	b.stopIronic()
	lab, err := site.Start(ctx, options)
	if err != nil {
		return counted{}, err
	}
	b.running = counted{lab, faultproxy.Start(lab.Endpoint)}
	return b.running, nil
}

func (b *bench) stopIronic() {
	if b.running.Site != nil {
		b.running.Close()
		b.running.proxy.Close()
	}
	b.running, b.fleet, b.free = counted{}, nil, counted{}
}

// state is a folder with a configuration and its state.
type state struct {
	counted
	cli  tfcli.CLI
	name string
	dir  string
	site string
	// settings are further lines of the provider's block.
	settings string
}

func (b *bench) state(ironic counted, name string) state {
	return state{counted: ironic, cli: b.cli, name: name, dir: filepath.Join(b.dir, name), site: ownSite}
}

func (s state) configure(blocks ...string) error {
	return s.write("main.tf", []byte(providerBlock(s.proxy.URL, s.site, s.settings)+strings.Join(blocks, "\n")))
}

func (s state) write(name string, content []byte) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, name), content, 0o600)
}

// cost is what one run of the CLI took.
type cost struct {
	time     time.Duration
	requests traffic
	provider usage
	// cliCPU leaves out the provider's.
	cliCPU time.Duration
	// ironicCPU includes the database's.
	ironicCPU time.Duration
}

func (c cost) allCPU() time.Duration { return c.cliCPU + c.provider.cpu + c.ironicCPU }

func (s state) apply(ctx context.Context, blocks ...string) (cost, error) {
	if err := s.configure(blocks...); err != nil {
		return cost{}, err
	}
	return s.run(ctx, "apply", "-auto-approve")
}

func (s state) emptyPlan(ctx context.Context) (cost, error) {
	return s.run(ctx, "plan", "-detailed-exitcode")
}

func (s state) run(ctx context.Context, arguments ...string) (cost, error) {
	command, output := s.cli.Command(ctx, s.dir, append(arguments, "-no-color")...), &bytes.Buffer{}
	command.Stdout, command.Stderr = output, output
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	s.proxy.Reset()
	began, ironicBefore := time.Now(), cpuOfDescendants(os.Getpid())
	if err := command.Start(); err != nil {
		return cost{}, err
	}
	stopWatching := watchChildren(command.Process.Pid)
	err := command.Wait()
	spent := cost{time: time.Since(began), requests: s.proxy.Requests(), provider: stopWatching()}
	spent.ironicCPU = cpuOfDescendants(os.Getpid()) - ironicBefore
	spent.cliCPU = command.ProcessState.UserTime() + command.ProcessState.SystemTime() - spent.provider.cpu
	if err != nil {
		return spent, fmt.Errorf("%s of %s: %w\n%s", arguments[0], s.name, err, output.Bytes()[max(0, output.Len()-3000):])
	}
	log.Printf("  %s of %s: %.1f s, %d requests, %d MB; CPU: the CLI %.1f s, the provider %.1f s, Ironic %.1f s",
		arguments[0], s.name, spent.time.Seconds(), len(spent.requests), spent.provider.megabytes,
		spent.cliCPU.Seconds(), spent.provider.cpu.Seconds(), spent.ironicCPU.Seconds())
	return spent, nil
}

// traffic is the requests that reached the proxy.
type traffic []faultproxy.Request

func (t traffic) only(matches func(faultproxy.Request) bool) traffic {
	return slices.DeleteFunc(slices.Clone(t), func(r faultproxy.Request) bool { return !matches(r) })
}

func (t traffic) kilobytes() (total int) {
	for _, r := range t {
		total += r.ResponseBytes
	}
	return total / 1000
}

// listings counts the times that all nodes were listed, in full or in outline, in however many pages.
func (t traffic) listings() int {
	return len(t.only(func(r faultproxy.Request) bool {
		return r.Method == http.MethodGet && r.Path == "/v1/nodes" && !slices.ContainsFunc([]string{"instance_uuid", "limit", "marker"}, r.Query.Has)
	}))
}
