package simulate

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// actorVerbs are what an actor can do. A verb whose target is not there does nothing, so any steps make a scenario.
var actorVerbs = map[string]func(ctx context.Context, p *player, a *actor, step Step){
	"set":    func(_ context.Context, _ *player, a *actor, s Step) { a.set(s.address(), s.Arguments) },
	"remove": func(_ context.Context, _ *player, a *actor, s Step) { a.remove(s.address()) },
	// copy declares a resource as its original does: alice for the copycat, and the operator for the successor.
	"copy": func(_ context.Context, p *player, a *actor, s Step) {
		original := p.actors[map[bool]string{true: operator, false: "alice"}[a.name == successor]]
		if attributes, found := original.declared[s.address()]; found {
			a.declared[s.address()] = attributes
		}
	},
	"taint": func(_ context.Context, _ *player, a *actor, s Step) {
		state := a.currentState().Clone()
		state.Taint(s.address())
		a.save(state)
	},
	// forget is "terraform state rm", or a state file that is lost.
	"forget": func(_ context.Context, p *player, a *actor, s Step) {
		if state := a.currentState().Clone(); state.Objects[s.address()].Instance != nil && a.declared[s.address()] != nil {
			config := p.placed(a, s.address())
			if claim, isClaim := state.Objects[s.address()].Instance.(terraform.ClaimState); isClaim {
				a.noteStray(s.address(), terraform.Claim{Spec: claim.Spec}) // the configuration may have another name by now
			}
			state.Forget(s.address())
			if a.save(state); config != nil {
				a.noteStray(s.address(), config)
			}
		}
	},
	"import": func(ctx context.Context, p *player, a *actor, s Step) {
		if config := p.placed(a, s.address()); config != nil {
			p.start(ctx, a, s, func(ctx context.Context, r *process) { r.importAs(ctx, s.address(), config) })
		}
	},
	"plan": func(ctx context.Context, p *player, a *actor, s Step) {
		configuration := p.configuration(a, s.yes("adopt"))
		p.start(ctx, a, s, func(ctx context.Context, r *process) { a.saved = r.plan(ctx, configuration) })
	},
	"apply-saved": func(ctx context.Context, p *player, a *actor, s Step) {
		if plan := a.saved; plan != nil && plan.State.Serial == a.currentState().Serial {
			p.start(ctx, a, s, func(ctx context.Context, r *process) { r.apply(ctx, plan) })
		}
	},
	"apply": applyNow,
	"destroy": func(ctx context.Context, p *player, a *actor, s Step) {
		for address := range maps.Clone(a.declared) {
			a.remove(address)
		}
		applyNow(ctx, p, a, s)
	},
	// reboot and inspect are the provider's two actions.
	"reboot": func(ctx context.Context, p *player, a *actor, s Step) {
		reboot := app.Reboot{Mode: spec.Soft, Name: s.Target}
		if id := a.idOf(s.address()); kindOf(s.Target) == "host" {
			reboot.Host = id
		} else {
			reboot.Claim = id
		}
		p.invoke(ctx, a, s, func(ctx context.Context, provider *app.App) app.Report {
			return provider.Reboot(ctx, reboot, p.site.Patience(), nil)
		})
	},
	"inspect": func(ctx context.Context, p *player, a *actor, s Step) {
		id := a.idOf(s.address())
		p.invoke(ctx, a, s, func(ctx context.Context, provider *app.App) app.Report {
			return provider.Inspect(ctx, id, p.site.Patience(), nil)
		})
	},
}

func (s Step) address() terraform.Address { return terraform.Address(s.Target) }

func (a *actor) idOf(address terraform.Address) spec.ID {
	if name := a.declared[address]["name"]; name != "" {
		return spec.ID{Namespace: a.namespace, Name: name}
	}
	return spec.ID{Namespace: a.namespace, Name: nameOf(address)}
}

// placed is a declared resource's configuration, with an attachment's host filled in from state. It is nil if there is none.
func (p *player) placed(a *actor, address terraform.Address) terraform.Config {
	resource := p.configuration(a, false)[address]
	if resource.On == "" {
		return resource.Config
	}
	if claim, exists := a.currentState().Objects[resource.On].Instance.(terraform.ClaimState); exists {
		return resource.Config.(terraform.Attachment).At(claim.Host, claim.InstallID)
	}
	return nil
}

func applyNow(ctx context.Context, p *player, a *actor, s Step) {
	configuration := p.configuration(a, s.yes("adopt"))
	p.start(ctx, a, s, func(ctx context.Context, r *process) { r.planAndApply(ctx, configuration) })
}

// start begins a run. It returns when the run ends, or reaches the request that the step's "meanwhile" names.
func (p *player) start(ctx context.Context, a *actor, step Step, work func(context.Context, *process)) {
	ctx, cancel := context.WithCancel(ctx)
	released, done := make(chan struct{}), make(chan struct{})
	p.runs++
	r := &process{
		player: p, actor: a, step: step, number: p.runs, began: time.Now(), cancel: cancel, release: sync.OnceFunc(func() { close(released) }),
	}
	a.running = done
	p.background.Go(func() {
		defer r.release()
		defer close(done)
		defer cancel()
		work(ctx, r)
	})
	<-released
	time.Sleep(time.Nanosecond) // so that the run is blocked again before the next step begins
}

// savedPlan is a plan with when it was made.
type savedPlan struct {
	*terraform.Plan
	at time.Time
	// facts are the judge's notes on the machines at that time.
	facts planFacts
	// onlyRecorded says that its apply has only put on_release_failure into state, and has said that the rest is still to do.
	onlyRecorded bool
	// leftOff are the claims of which its apply has warned that only the next one powers them on.
	leftOff []terraform.Address
}

// plan returns nil if the plan fails.
func (r *process) plan(ctx context.Context, configuration terraform.Configuration) *savedPlan {
	plan := r.makePlan(ctx, configuration)
	if plan.Failed() || ctx.Err() != nil {
		return nil
	}
	return plan
}

func (r *process) makePlan(ctx context.Context, configuration terraform.Configuration) *savedPlan {
	options := terraform.Options{Target: terraform.Address(r.step.Arguments["target"])}
	if address := r.step.Arguments["replace"]; address != "" {
		options.Replace = []terraform.Address{terraform.Address(address)}
	}
	r.setPlanning(true)
	defer r.setPlanning(false)
	plan := &savedPlan{at: time.Now()}
	r.player.watcher.planning(plan)
	plan.Plan = terraform.MakePlan(ctx, r.newApp(), configuration, r.actor.currentState(), options)
	r.player.trace.plan(r.actor.name, plan.Plan)
	r.player.watcher.reported(r, plan.Report)
	r.player.watcher.planned(r, plan)
	return plan
}

// result is what a plan and its apply came to.
type result struct {
	plan *terraform.Plan
	// failures has the errors of each resource. Those of the plan itself are under the empty address.
	failures  map[terraform.Address][]app.Message
	succeeded bool
}

func (r *process) planAndApply(ctx context.Context, configuration terraform.Configuration) result {
	plan := r.makePlan(ctx, configuration)
	if plan.Failed() || ctx.Err() != nil {
		r.player.report(r.step, plan.Plan, false)
		return result{plan: plan.Plan, failures: map[terraform.Address][]app.Message{"": plan.Errors}}
	}
	outcome := r.apply(ctx, plan)
	if outcome.succeeded && r.step.yes("replan") {
		r.step.Arguments = r.step.with(Arguments{"replace": ""})
		if again := r.makePlan(ctx, configuration); ctx.Err() == nil {
			r.player.watcher.replanned(r, plan, again.Plan)
		}
	}
	return outcome
}

func (r *process) apply(ctx context.Context, plan *savedPlan) result {
	hooks := &applyHooks{process: r, plan: plan, failures: map[terraform.Address][]app.Message{}}
	r.player.watcher.saved(r, plan)
	_, succeeded := plan.Apply(ctx, r.newApp(), hooks)
	r.player.report(r.step, plan.Plan, succeeded)
	return result{plan.Plan, hooks.failures, succeeded}
}

func (r *process) importAs(ctx context.Context, address terraform.Address, config terraform.Config) bool {
	state := r.actor.currentState()
	if state.Objects[address].Instance != nil {
		return false
	}
	r.setPlanning(true)
	defer r.setPlanning(false)
	report := state.Import(ctx, r.newApp(), address, config)
	r.player.watcher.reported(r, report)
	if r.player.trace.report(r.actor.name, report); report.Failed() || ctx.Err() != nil {
		return false
	}
	r.actor.save(state)
	r.player.watcher.imported(r.actor, address)
	return true
}

// invoked is the Action of an operation that is one of the provider's actions.
const invoked terraform.Action = "invoke"

func (p *player) invoke(ctx context.Context, a *actor, s Step, action func(context.Context, *app.App) app.Report) {
	p.start(ctx, a, s, func(ctx context.Context, r *process) {
		plan := &savedPlan{Plan: &terraform.Plan{}, at: time.Now()}
		hooks := &applyHooks{process: r, plan: plan, failures: map[terraform.Address][]app.Message{}}
		change := &terraform.Change{Address: s.address(), Action: invoked, Announcement: app.Announcement{Effect: step.Reboots}}
		ctx = hooks.Begin(ctx, change)
		hooks.End(ctx, change, terraform.Outcome{Report: action(ctx, r.newApp())})
	})
}

// operation is one change as it is applied.
type operation struct {
	*terraform.Change
	process *process
	plan    *savedPlan
	// label is the caller of the operation's requests, and so of the events that they cause.
	label string
	// cutShort says that the run was interrupted or has died before the operation ended.
	cutShort bool
	// ended and updated are set by the judge, under its mutex. updated says that the operation has sent an update of a node.
	ended, updated bool
}

type operationKey struct{}

// applyHooks connects one apply to its process.
type applyHooks struct {
	*process
	plan *savedPlan

	failuresMu sync.Mutex
	failures   map[terraform.Address][]app.Message
}

func (h *applyHooks) Begin(ctx context.Context, change *terraform.Change) context.Context {
	h.pause(string(change.Action) + string(change.Address))
	op := &operation{
		Change: change, process: h.process, plan: h.plan,
		label: fmt.Sprintf("%s#%d %s %s", h.actor.name, h.number, change.Action, change.Address),
	}
	if change.Deposed {
		op.label += " (deposed)"
	}
	switch claim, isClaim := change.Config.(terraform.Claim); {
	case change.Deposes && isClaim:
		// If this create is killed, the old claim keeps the address.
		h.actor.noteStray(change.Address+terraform.Address("-"+claim.ID.Name), claim)
	case change.Action == terraform.Create:
		h.actor.noteStray(change.Address, change.Config)
	case change.Action == terraform.Destroy:
		h.actor.noteDestroy(change.Address)
	case change.Action == terraform.Update && kindOf(change.Address) == "hold":
		h.actor.noteMove(change.Address, change.Config)
	}
	h.player.watcher.began(op)
	return context.WithValue(ctx, operationKey{}, op)
}

func (h *applyHooks) End(ctx context.Context, change *terraform.Change, outcome terraform.Outcome) bool {
	h.pause("end" + string(change.Address)) // Ctrl-C ends every operation at the same instant
	op := ctx.Value(operationKey{}).(*operation)
	op.cutShort = ctx.Err() != nil
	h.player.watcher.ended(op, outcome)
	if h.isDead() {
		return false
	}
	h.player.trace.report(op.label, outcome.Report)
	h.player.watcher.reported(h.process, outcome.Report)
	h.failuresMu.Lock()
	defer h.failuresMu.Unlock()
	if outcome.Failed() {
		h.failures[change.Address] = append(h.failures[change.Address], outcome.Errors...)
	}
	return true
}

func (h *applyHooks) Save(state terraform.State) { h.actor.save(state) }
