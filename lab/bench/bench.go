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

// bench is what the rows share.
type bench struct {
	dir       string
	cli       tfcli.CLI
	fleetSize int
	fleet     *fleet
}

func newBench(ctx context.Context, program string, fleetSize int) (*bench, error) {
	dir, err := os.MkdirTemp("", "baremetal-bench")
	if err != nil {
		return nil, err
	}
	b := &bench{dir: dir, fleetSize: fleetSize}
	build, err := tfcli.NewBuild(ctx, dir)
	if err == nil {
		b.cli, err = build.CLI(ctx, program)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) close() {
	if b.fleet != nil {
		b.fleet.close()
	}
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

func startCounted(ctx context.Context, config site.Config) (counted, error) {
	// The published figures are of this release.
	lab, err := site.Start(ctx, site.Options{Release: site.Ironic29, Config: config})
	if err != nil {
		return counted{}, err
	}
	return counted{lab, faultproxy.Start(lab.Endpoint)}, nil
}

func (c counted) close() {
	c.Close()
	c.proxy.Close()
}

// state is a folder with a configuration and its state.
type state struct {
	counted
	cli  tfcli.CLI
	name string
	dir  string
}

func (b *bench) state(ironic counted, name string) state {
	return state{ironic, b.cli, name, filepath.Join(b.dir, name)}
}

func (s state) configure(blocks ...string) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, "main.tf"), []byte(strings.Join(blocks, "\n")), 0o600)
}

// cost is what one run of the CLI took.
type cost struct {
	time     time.Duration
	requests traffic
	provider usage
	// cliCPU leaves out the provider's.
	cliCPU time.Duration
}

func (s state) apply(ctx context.Context, blocks ...string) (cost, error) {
	if err := s.configure(append(blocks, providerBlock(s.proxy.URL))...); err != nil {
		return cost{}, err
	}
	return s.run(ctx, "apply", "-auto-approve")
}

// emptyPlan is the quickest of three if the plan is short enough for any other process to disturb it.
func (s state) emptyPlan(ctx context.Context) (cost, error) {
	var best cost
	for range 3 {
		plan, err := s.run(ctx, "plan", "-detailed-exitcode")
		if err != nil {
			return plan, err
		}
		if best.time == 0 || plan.time < best.time {
			best = plan
		}
		if plan.time > 10*time.Second {
			break
		}
	}
	return best, nil
}

func (s state) run(ctx context.Context, arguments ...string) (cost, error) {
	command, output := s.cli.Command(ctx, s.dir, append(arguments, "-no-color")...), &bytes.Buffer{}
	command.Stdout, command.Stderr = output, output
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	s.proxy.Reset()
	began := time.Now()
	if err := command.Start(); err != nil {
		return cost{}, err
	}
	stopWatching := watchChildren(command.Process.Pid)
	err := command.Wait()
	spent := cost{time: time.Since(began), requests: s.proxy.Requests(), provider: stopWatching()}
	spent.cliCPU = command.ProcessState.UserTime() + command.ProcessState.SystemTime() - spent.provider.cpu
	if err != nil {
		return spent, fmt.Errorf("%s of %s: %w\n%s", arguments[0], s.name, err, output.Bytes()[max(0, output.Len()-3000):])
	}
	log.Printf("  %s of %s: %.1f s, %d requests; provider %.1f s of CPU, %d MB",
		arguments[0], s.name, spent.time.Seconds(), len(spent.requests), spent.provider.cpu.Seconds(), spent.provider.megabytes)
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

// listings counts the times that all nodes were listed, in however many pages.
func (t traffic) listings() int {
	return len(t.only(func(r faultproxy.Request) bool {
		return r.Method == http.MethodGet && r.Path == "/v1/nodes" && !slices.ContainsFunc([]string{"instance_uuid", "limit", "marker"}, r.Query.Has)
	}))
}
