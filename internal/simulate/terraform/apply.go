package terraform

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
)

// Outcome is the result of one change.
type Outcome struct {
	app.Report
	// Instance is nil if the change leaves nothing new to save.
	Instance Instance
	Tainted  bool
	// Abandoned says that a claim has left a host with its data not erased.
	Abandoned bool
	// OnlyRecordedChoice says that a claim's update has only put on_release_failure into state.
	OnlyRecordedChoice bool
}

// Hooks let the caller watch an apply. They are called from many goroutines.
type Hooks interface {
	// Begin is called before a change. The change runs in the context that it returns.
	Begin(ctx context.Context, change *Change) context.Context
	// End is called after a change. It returns false if the process has died, so that the outcome is lost.
	End(ctx context.Context, change *Change, outcome Outcome) bool
	// Save is given each new state.
	Save(State)
}

// Apply makes the plan's changes, each as soon as those that it waits for have succeeded. Once the context has ended, as
// after Ctrl-C, no further change begins. It returns the errors and warnings, and whether every change has succeeded.
func (p *Plan) Apply(ctx context.Context, a *app.App, hooks Hooks) (report app.Report, complete bool) {
	run := &applying{app: a, hooks: hooks, state: p.State.Clone(), tasks: make([]task, len(p.Changes))}
	run.save()
	for i, change := range p.Changes {
		run.tasks[i] = task{Change: change, done: make(chan struct{})}
	}
	var running sync.WaitGroup
	for i := range run.tasks {
		running.Go(func() { run.perform(ctx, &run.tasks[i]) })
	}
	running.Wait()
	complete = true
	for _, t := range run.tasks {
		report.Errors, report.Warnings = append(report.Errors, t.report.Errors...), append(report.Warnings, t.report.Warnings...)
		complete = complete && t.succeeded
	}
	return report, complete
}

type applying struct {
	app   *app.App
	hooks Hooks
	tasks []task

	mu    sync.Mutex
	state State
}

// task is a change in an apply. Its report and succeeded are set once done is closed.
type task struct {
	*Change
	done      chan struct{}
	report    app.Report
	succeeded bool
}

// waitsFor has the edges of Terraform's graph.
func (c *Change) waitsFor(other *Change) bool {
	needs, neededBy := slices.Contains(c.resource.dependencies(), other.Address), slices.Contains(other.resource.dependencies(), c.Address)
	switch same := c.Address == other.Address; {
	case c.Action != Destroy && other.Action != Destroy:
		return needs
	case c.Action != Destroy:
		return !other.Deposed && (same || neededBy)
	case other.Action != Destroy:
		return c.Deposed && (same || neededBy)
	}
	return neededBy && (c.Deposed || !other.Deposed)
}

func (r *applying) perform(ctx context.Context, t *task) {
	defer close(t.done)
	for i := range r.tasks {
		if other := &r.tasks[i]; other != t && t.waitsFor(other.Change) {
			if <-other.done; !other.succeeded {
				return
			}
		}
	}
	if ctx.Err() != nil {
		return
	}
	change := r.resolve(ctx, t.Change)
	ctx = r.hooks.Begin(ctx, change)
	outcome := r.run(ctx, change)
	if r.hooks.End(ctx, change, outcome) {
		r.record(change, outcome)
		t.report, t.succeeded = outcome.Report, !outcome.Failed() && ctx.Err() == nil
	}
}

// Crashed is the summary of the error for a change that has panicked. Its detail is the stack.
const Crashed = "The provider crashed"

func (r *applying) run(ctx context.Context, change *Change) (outcome Outcome) {
	defer recoverInto(&outcome.Report)
	return change.apply(ctx, r.app, change.resource.Timeout)
}

// recoverInto turns a panic into an error, so that the caller can tell which history has caused it.
func recoverInto(report *app.Report) {
	if cause := recover(); cause != nil {
		*report = refusal(Crashed, fmt.Sprintf("%v\n%s", cause, debug.Stack()))
	}
}

// resolve plans an attachment again with the values that its claim now has, as Terraform does. The user has seen only
// the first announcement, so that one stays.
func (r *applying) resolve(ctx context.Context, change *Change) *Change {
	if change.resource.On == "" {
		return change
	}
	r.mu.Lock()
	host, installID := r.state.placeOf(change.resource.On)
	r.mu.Unlock()
	resolved := *change
	if resolved.Config = change.resource.Config.(Attachment).At(host, installID); resolved.Config != change.Config {
		resolved.apply = resolved.Config.plan(ctx, r.app, planRequest{prior: change.Prior}).apply
	}
	return &resolved
}

func (r *applying) record(change *Change, outcome Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case change.Action == Destroy && outcome.Failed(), change.Action != Destroy && outcome.Instance == nil:
		return
	case change.Deposed:
		delete(r.state.Deposed, change.Address)
	case change.Action == Destroy:
		delete(r.state.Objects, change.Address)
	default:
		if change.Deposes {
			r.state.Deposed[change.Address] = r.state.Objects[change.Address]
		}
		r.state.Objects[change.Address] = Object{
			Instance: outcome.Instance, Tainted: outcome.Tainted, dependsOn: change.resource.dependencies(), timeout: change.resource.Timeout,
		}
	}
	r.save()
}

func (r *applying) save() {
	r.state.Serial++
	r.hooks.Save(r.state.Clone())
}

// outcomeOf turns the result of a create or an update into an Outcome.
func outcomeOf[S any](applied app.Applied[S], instance func(S) Instance) Outcome {
	outcome := Outcome{Report: applied.Report, Tainted: applied.Save == app.SaveTainted}
	if applied.Save != app.SaveNothing {
		outcome.Instance = instance(applied.State)
	}
	return outcome
}

// refreshed turns the result of a refresh into an Instance, which is nil after an error or for a resource that is gone.
func refreshed[S any](result app.Refreshed[S], instance func(S) Instance) (Instance, app.Report) {
	if result.Failed() || result.Gone {
		return nil, result.Report
	}
	return instance(result.State), result.Report
}
