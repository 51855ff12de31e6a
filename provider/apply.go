package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// change is one Create or Update of a resource whose model is M.
type change[M any] struct {
	creates bool
	// prior and priorPrivate are empty in a Create.
	config, planned, prior M
	priorPrivate           privateState
	// reader reports bad input. plan tells which values the plan left unknown.
	reader, plan *configReader

	// plannedValue is planned as Terraform sent it, in an Update.
	plannedValue tftypes.Value

	state   *tfsdk.State
	private privateStore
	// savedPrivate is nil until savePrivate is called.
	savedPrivate *privateState
	diags        *diag.Diagnostics
}

func newCreate[M any](ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) *change[M] {
	c := &change[M]{creates: true, state: &resp.State, private: resp.Private, diags: &resp.Diagnostics}
	c.read(ctx, req.Config, req.Plan)
	return c
}

func newUpdate[M any](ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) *change[M] {
	c := &change[M]{state: &resp.State, private: resp.Private, diags: &resp.Diagnostics}
	c.read(ctx, req.Config, req.Plan)
	c.prior, _ = readConfig[M](ctx, req.State, c.diags)
	c.priorPrivate = loadPrivate(ctx, req.Private, req.State, c.diags)
	c.plannedValue = req.Plan.Raw
	return c
}

func (c *change[M]) read(ctx context.Context, config tfsdk.Config, plan tfsdk.Plan) {
	c.config, c.reader = readConfig[M](ctx, config, c.diags)
	c.planned, c.plan = readConfig[M](ctx, withWholeUnknowns(plan), c.diags)
}

func (c *change[M]) limit(byDefault timeLimit, configured timeouts.Value) timeLimit {
	if c.creates {
		return byDefault.configured(configured, "create")
	}
	return byDefault.configured(configured, "update")
}

// save works after an interrupt too, when state must still say how far the run got. Terraform rejects an Update
// that succeeds with other values than it planned, so those are left for the next refresh to show.
func (c *change[M]) save(ctx context.Context, model M) {
	c.diags.Append(tfvalue.Set(context.WithoutCancel(ctx), c.state, model)...)
	if !c.creates && !c.diags.HasError() {
		c.state.Raw = withPlannedValues(c.plannedValue, c.state.Raw)
	}
	// What private state leaves out depends on the state.
	if c.savedPrivate != nil {
		c.savePrivate(ctx, *c.savedPrivate)
	} else if !c.priorPrivate.withheld() {
		c.savePrivate(ctx, c.priorPrivate)
	}
}

func (c *change[M]) savePrivate(ctx context.Context, private privateState) {
	c.savedPrivate = &private
	private.beside(*c.state).store(context.WithoutCancel(ctx), c.private, c.diags)
}

// drive connects, runs a goal within the limit, and passes the result to finish. It does nothing after an error.
func (b *backend) drive(ctx context.Context, goal step.Goal, limit timeLimit, diags *diag.Diagnostics,
	finish func(ctx context.Context, seen step.Observed, failure *step.Failure)) {
	if diags.HasError() {
		return
	}
	ctx, cancel, ok := b.begin(ctx, goal.Object, limit, diags)
	defer cancel()
	if ok {
		outcome, failure := b.run(ctx, goal, diags)
		finish(ctx, outcome.Seen, failure)
	}
}

// run drives a goal, and reports a notice. The caller reports the failure, which a Create treats in its own way.
func (b *backend) run(ctx context.Context, goal step.Goal, diags *diag.Diagnostics) (core.Outcome, *step.Failure) {
	outcome, failure := b.reconciler.Run(ctx, goal)
	warnOfNotice(diags, goal, outcome)
	warnOfOwnParent(diags, outcome.Seen.Node)
	b.warnOfUnprovenFlash(ctx, outcome.Seen, diags)
	return outcome, failure
}

// remove drives the goal of a Delete.
func (b *backend) remove(ctx context.Context, goal step.Goal, limit timeLimit, diags *diag.Diagnostics) {
	b.drive(ctx, goal, limit, diags, func(_ context.Context, _ step.Observed, failure *step.Failure) {
		if failure != nil {
			reportFailure(diags, failure)
		}
	})
}

// failedCreate reports why a Create failed, and whether to save state. Terraform taints what is saved with an
// error, and the next apply destroys it, so only what may be thrown away is saved that way.
// begun says that Ironic has this Create's object, and valuable that destroying the object would lose something.
func failedCreate(diags *diag.Diagnostics, failure *step.Failure, begun, valuable bool, importBlock string) (save bool) {
	switch {
	case !begun:
	case failure.Kind == step.Interrupted:
		diags.AddWarning(failure.Summary(), failure.Detail())
		return true
	case failure.Kind == step.TimedOut || valuable:
		failure.Advice += "\n\nIt is not in state yet, but Ironic has it marked as unfinished, and the next apply resumes it. " +
			"To give up instead, import it and then destroy it:\n\n" + importBlock
	default:
		reportFailure(diags, failure)
		return true
	}
	reportFailure(diags, failure)
	return false
}
