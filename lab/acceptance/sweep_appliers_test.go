package acceptance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	corenode "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/probe"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/rollout"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

// applier is one state, and what applies configurations to it.
type applier interface {
	// apply is killed, and saves nothing of the resource that it was at, when the context is cancelled.
	apply(ctx context.Context, config sweptConfig, adoptExisting bool) error
	// idle is nil if a plan would be empty.
	idle(config sweptConfig) error
	// holds reports whether this is the last configuration that was applied.
	holds(config sweptConfig) bool
	proxy() *faultproxy.Proxy
}

// errCtrlC, as the cause of a cancellation, has the CLI interrupted and not killed.
var errCtrlC = errors.New("interrupted")

// sweptManagerName is unique to the world, because managers are not in namespaces.
func sweptManagerName(w *world) string { return w.namespace }

// cliApplier runs OpenTofu.
type cliApplier struct {
	w       *world
	s       *workspace
	applied string
}

func newCLIApplier(w *world) applier {
	return &cliApplier{w: w, s: w.workspace(fmt.Sprintf("manager = %q", sweptManagerName(w)))}
}

func (a *cliApplier) proxy() *faultproxy.Proxy { return a.s.proxy }

func (a *cliApplier) holds(config sweptConfig) bool { return a.applied == config.hcl(a.w) }

func (a *cliApplier) apply(ctx context.Context, config sweptConfig, adoptExisting bool) error {
	a.applied = config.hcl(a.w)
	a.s.provider = append(a.s.provider, fmt.Sprintf("adopt_existing = %t", adoptExisting))
	run := a.s.startApply(a.applied)
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), errCtrlC) {
			run.interrupt()
		} else {
			run.kill()
		}
	})()
	if got := run.wait(); got.code != 0 {
		return errors.New(got.raw)
	}
	return nil
}

func (a *cliApplier) idle(sweptConfig) error {
	if got := a.s.run("plan", "-detailed-exitcode"); got.code != 0 {
		return errors.New(got.raw)
	}
	return nil
}

// coreApplier drives the core with the real client, which costs a fraction of a run of the CLI.
type coreApplier struct {
	w       *world
	manager string
	through *faultproxy.Proxy
	backoff wait.Backoff
	applied sweptConfig
	state   map[string]savedResource
	// wrap, if set, stands between the loop and the client.
	wrap func(*ironic.Client) core.Ironic
}

// savedResource is what Terraform's state would hold.
type savedResource struct {
	uid  string
	node *corenode.Node
}

func newCoreApplier(w *world) applier { return coreApplierOf(w, sweptManagerName(w)) }

func coreApplierOf(w *world, manager string) *coreApplier {
	proxy := faultproxy.Start(w.Endpoint)
	w.t.Cleanup(proxy.Close)
	backoff := core.DefaultBackoff()
	backoff.Duration = 20 * time.Millisecond
	return &coreApplier{w: w, manager: manager, through: proxy, backoff: backoff, state: map[string]savedResource{}}
}

func (a *coreApplier) proxy() *faultproxy.Proxy { return a.through }

func (a *coreApplier) holds(config sweptConfig) bool { return a.applied.hcl(a.w) == config.hcl(a.w) }

// process is one run of the provider. It shares nothing with an earlier one but the state.
type process struct {
	*coreApplier
	core.Reconciler
	client        *ironic.Client
	adoptExisting bool
}

// alone is the client of a process whose predecessors the test has killed. A question to one of those gets no answer, so
// one poll stands for the whole wait. A sweep would otherwise spend that wait at each of its requests.
type alone struct{ *ironic.Client }

func (c alone) Await(ctx context.Context, ref string) (*corenode.Node, time.Duration, error) {
	n, waited, err := c.Client.Await(ctx, ref)
	if n != nil && slices.ContainsFunc(n.Traits, func(trait string) bool { return strings.HasPrefix(trait, "CUSTOM_BAREMETAL_ASKED_") }) {
		waited = contend.Patience
	}
	return n, waited, err
}

func (a *coreApplier) start(adoptExisting bool) *process {
	client := ironic.New(ironic.Config{Endpoint: a.through.URL})
	rollouts := &rollout.Rollouts{Fleet: client, TCP: probe.TCP, HTTP: probe.HTTP}
	p := &process{a, core.Reconciler{Ironic: alone{client}, Backoff: a.backoff, Errands: rollouts.Begin}, client, adoptExisting}
	if a.wrap != nil {
		p.Ironic = a.wrap(client)
	}
	return p
}

func (a *coreApplier) apply(ctx context.Context, config sweptConfig, adoptExisting bool) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	p := a.start(adoptExisting)
	for _, resource := range slices.Backward(a.applied) {
		saved, inState := a.state[resource.address()]
		if !inState || config.find(resource.address()) != nil {
			continue
		}
		if err := resource.destroy(ctx, p, saved); err != nil {
			return err
		}
		delete(a.state, resource.address())
	}
	for _, resource := range config {
		saved, inState := a.state[resource.address()]
		if former := a.applied.find(resource.address()); inState && former != nil && former.hcl(a.w) == resource.hcl(a.w) {
			continue
		}
		saved, err := resource.converge(ctx, p, saved)
		if err != nil {
			return err
		}
		a.state[resource.address()] = saved
	}
	a.applied = config
	return nil
}

func (a *coreApplier) idle(config sweptConfig) error {
	p := a.start(false)
	for _, resource := range config {
		forecast, err := resource.foresee(a.w.t.Context(), p, a.state[resource.address()])
		if err != nil {
			return err
		} else if !forecast.Idle() {
			return fmt.Errorf("%s: steps %v, failure %v", resource.address(), forecast.Steps, forecast.Failure) //nolint:errorlint // it may be nil
		}
	}
	return nil
}

func (p *process) reach(ctx context.Context, goal step.Goal) (*corenode.Node, error) {
	outcome, failure := p.Run(ctx, goal)
	if failure != nil {
		return nil, failure
	}
	return outcome.Seen.Node, ctx.Err()
}

// sweptConfig lists resources after those that they depend on.
type sweptConfig []sweptResource

func (c sweptConfig) hcl(w *world) string {
	blocks := []string{""}
	var earlier []string
	for _, resource := range c {
		text := strings.TrimSuffix(resource.hcl(w), "}\n")
		blocks = append(blocks, text+"  depends_on = ["+strings.Join(earlier, ", ")+"]\n}\n")
		earlier = append(earlier, "baremetal_"+resource.address())
	}
	return strings.Join(blocks, "\n")
}

func (c sweptConfig) find(address string) sweptResource {
	if i := slices.IndexFunc(c, func(r sweptResource) bool { return r.address() == address }); i >= 0 {
		return c[i]
	}
	return nil
}
