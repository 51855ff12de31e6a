package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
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

func (c *change[M]) timeout(configured timeouts.Value) time.Duration {
	if c.creates {
		return timeoutOf(configured, "create")
	}
	return timeoutOf(configured, "update")
}

// priorOf is the state that a change starts from, or nil in a Create.
func priorOf[M, S any](c *change[M], saved func(M, settings, privateState) S, s settings) *S {
	if c.creates {
		return nil
	}
	return new(saved(c.prior, s, c.priorPrivate))
}

// finish saves the model, and the memory if the apply has changed it. Report the apply's errors first: they decide
// whether the planned values are kept.
func (c *change[M]) finish(ctx context.Context, model M, memory app.Memory) {
	if c.creates || memory != c.priorPrivate.Memory {
		c.savedPrivate = &privateState{Memory: memory}
	}
	c.save(ctx, model)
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
