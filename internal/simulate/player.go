package simulate

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// Play plays a scenario on a site. It returns what each run came to and how the machines were left, in words that do
// not depend on the kind of site. It checks no promise: Run does that, on the model.
func Play(ctx context.Context, site Site, scenario Scenario) (outcomes []string, err error) {
	p := newPlayer(site, scenario, unwatched{})
	p.reports = true
	err = p.play(ctx, scenario)
	return p.outcomes, err
}

// player takes a scenario's steps.
type player struct {
	site     Site
	watcher  watcher
	trace    *trace
	seed     string
	machines []string
	actors   map[string]*actor
	runs     int
	// nodeMatch is zero for a site with no Kubernetes.
	nodeMatch nodeMatch
	// largeFleet is zero unless the provider is to take any fleet for a large one.
	largeFleet int
	// simulated says that the clock is false, and reports that outcomes are wanted.
	simulated, reports bool
	// background has every run, and every request that is still on its way.
	background sync.WaitGroup

	mu       sync.Mutex
	outcomes []string
}

// watcher is told all that the actors do. The judge is one.
type watcher interface {
	// stepped is called before each step, and again with done set after it.
	stepped(step Step, done bool)
	// requested is called before Ironic serves a request.
	requested(r *process, op *operation, request *http.Request)
	logged(r *process, object, step string)
	// reported is given the errors and warnings of each plan, apply, import and action.
	reported(r *process, report app.Report)
	planning(plan *savedPlan)
	planned(r *process, plan *savedPlan)
	// replanned is given a plan that was made straight after the other one had been applied in full.
	replanned(r *process, applied *savedPlan, again *terraform.Plan)
	began(op *operation)
	ended(op *operation, outcome terraform.Outcome)
	saved(r *process, plan *savedPlan)
	imported(a *actor, address terraform.Address)
	// stopped reports whether there is no point in playing on.
	stopped() bool
}

type unwatched struct{}

func (unwatched) stepped(Step, bool)                              {}
func (unwatched) requested(*process, *operation, *http.Request)   {}
func (unwatched) logged(*process, string, string)                 {}
func (unwatched) reported(*process, app.Report)                   {}
func (unwatched) planning(*savedPlan)                             {}
func (unwatched) planned(*process, *savedPlan)                    {}
func (unwatched) replanned(*process, *savedPlan, *terraform.Plan) {}
func (unwatched) began(*operation)                                {}
func (unwatched) ended(*operation, terraform.Outcome)             {}
func (unwatched) saved(*process, *savedPlan)                      {}
func (unwatched) imported(*actor, terraform.Address)              {}
func (unwatched) stopped() bool                                   { return false }

func newPlayer(site Site, scenario Scenario, watcher watcher) *player {
	p := &player{site: site, watcher: watcher, seed: scenario.Site["seed"], machines: scenario.Machines(), actors: map[string]*actor{}}
	p.nodeMatch = nodeMatch(scenario.Site["kubernetes"])
	if scenario.Site.yes("large") {
		p.largeFleet = 1
	}
	for name, part := range cast {
		p.actors[name] = &actor{
			name: name, role: role{site.Prefix() + part.namespace, site.Prefix() + part.manager},
			declared: declarations{}, removed: declarations{}, strays: map[terraform.Address]terraform.Config{},
		}
	}
	ops := p.actors[operator]
	ops.set("policy.all", nil)
	for _, machine := range p.machines {
		ops.set(terraform.Address("host."+machine), scenario.Site)
	}
	return p
}

func (p *player) play(ctx context.Context, scenario Scenario) error {
	defer p.background.Wait()
	steps := scenario.Steps
	if scenario.Site["enrolled"] != "no" {
		steps = slices.Concat([]Step{{Who: operator, Verb: "apply"}}, steps)
	}
	for _, step := range steps {
		if err := p.take(ctx, step); err != nil || p.watcher.stopped() {
			return err
		}
	}
	return nil
}

// needsQuiet has the world's steps that wait for every run to end. No run could notice them between two requests.
var needsQuiet = []string{"join", "restore", "lose-database", "swap-addresses", "swap-disks"}

func (p *player) take(ctx context.Context, step Step) (err error) {
	if slices.ContainsFunc([]string{step.Target, step.Arguments["with"], step.Arguments["host"]}, p.lacksMachine) {
		return nil // shrinking has taken the machine away
	}
	a := p.actors[step.Who]
	if a != nil && step.Verb != "set" && step.Verb != "remove" {
		a.awaitRun()
	} else if slices.Contains(needsQuiet, step.Verb) {
		p.background.Wait()
	}
	p.trace.note("%s", step)
	p.watcher.stepped(step, false)
	defer p.watcher.stepped(step, true)
	switch {
	case a != nil:
		actorVerbs[step.Verb](ctx, p, a, step)
	case step.Who == person:
		personVerbs[step.Verb](p.hand(ctx, step))
	case step.Verb == "wait":
		time.Sleep(step.duration("for", time.Second))
	case step.Verb != "join":
		err = p.site.Disturb(ctx, step)
	}
	return err
}

// lacksMachine reports whether the word names a machine or its host, and the scenario has no such machine.
func (p *player) lacksMachine(word string) bool {
	name := strings.TrimPrefix(word, "host.")
	return name != "" && !strings.Contains(name, ".") && !slices.Contains(p.machines, name)
}

// deliver hands a request of a run's to the site.
func (p *player) deliver(r *process, op *operation, request *http.Request, pause Pause) (*http.Response, error) {
	p.watcher.requested(r, op, request)
	caller := r.actor.name
	if op != nil {
		caller = op.label
	}
	traced := p.trace.request(caller, request)
	response, err := p.site.Send(caller, request, pause)
	traced(response)
	return response, err
}

// report adds the result of a run to the outcomes and, after a run that has succeeded, what the machines are like.
func (p *player) report(step Step, plan *terraform.Plan, succeeded bool) {
	if !p.reports {
		return
	}
	lines := []string{fmt.Sprintf("%s: succeeded %t", step, succeeded)}
	for _, change := range plan.Changes {
		lines = append(lines, "  "+describe(change))
	}
	for _, machine := range p.machines {
		if sight := p.site.Look(machine); succeeded {
			lines = append(lines, fmt.Sprintf("  %s: %+v", machine, sight))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, line := range lines {
		p.outcomes = append(p.outcomes, strings.ReplaceAll(line, p.site.Prefix(), ""))
	}
}
