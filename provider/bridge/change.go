package bridge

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

// Change is one Create or Update of a resource whose model is M.
type Change[M any] struct {
	Creates bool
	// Prior and priorPrivate are empty in a Create.
	Config, Planned, Prior M
	priorPrivate           PrivateState
	// Reader reads Config, and reports bad input. Plan tells which values of Planned were unknown.
	Reader, Plan *Reader

	// plannedValue is the plan of an Update as Terraform sent it, with its unknown values.
	plannedValue tftypes.Value

	state   *tfsdk.State
	private PrivateStore
	// savedPrivate is nil until savePrivate is called.
	savedPrivate *PrivateState
	Diags        *diag.Diagnostics
}

// NewCreate reads the request of a Create.
func NewCreate[M any](ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) *Change[M] {
	c := &Change[M]{Creates: true, state: &resp.State, private: resp.Private, Diags: &resp.Diagnostics}
	c.read(ctx, req.Config, req.Plan)
	return c
}

// NewUpdate reads the request of an Update.
func NewUpdate[M any](ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) *Change[M] {
	c := &Change[M]{state: &resp.State, private: resp.Private, Diags: &resp.Diagnostics}
	c.read(ctx, req.Config, req.Plan)
	c.Prior, _ = ReadConfig[M](ctx, req.State, c.Diags)
	c.priorPrivate = LoadPrivate(ctx, req.Private, req.State, c.Diags)
	c.plannedValue = req.Plan.Raw
	return c
}

func (c *Change[M]) read(ctx context.Context, config tfsdk.Config, plan tfsdk.Plan) {
	c.Config, c.Reader = ReadConfig[M](ctx, config, c.Diags)
	c.Planned, c.Plan = ReadConfig[M](ctx, withWholeUnknowns(plan), c.Diags)
}

// Timeout is the user's time limit for this create or update, or zero for the default.
func (c *Change[M]) Timeout(configured timeouts.Value) time.Duration {
	if c.Creates {
		return TimeoutOf(configured, "create")
	}
	return TimeoutOf(configured, "update")
}

// PriorOf returns the state that an Update starts from, as saved converts it. In a Create it returns nil.
func PriorOf[M, S any](c *Change[M], saved func(M, Settings, PrivateState) S, s Settings) *S {
	if c.Creates {
		return nil
	}
	return new(saved(c.Prior, s, c.priorPrivate))
}

// Finish saves the model as state, and saves the memory if the apply has changed it. Report the apply's errors before
// calling Finish: only an Update without errors keeps its planned values.
func (c *Change[M]) Finish(ctx context.Context, model M, memory app.Memory) {
	if c.Creates || memory != c.priorPrivate.Memory {
		c.savedPrivate = &PrivateState{Memory: memory}
	}
	c.save(ctx, model)
}

// save writes state and private state. It ignores an interrupt, because state must still say how far the run got. An
// Update that succeeds saves the values that were planned, since Terraform rejects any others. The next refresh shows
// where the node differs from them.
func (c *Change[M]) save(ctx context.Context, model M) {
	c.Diags.Append(tfvalue.Set(context.WithoutCancel(ctx), c.state, model)...)
	if !c.Creates && !c.Diags.HasError() {
		c.state.Raw = withPlannedValues(c.plannedValue, c.state.Raw)
	}
	// Store private state again even if the memory is unchanged: it omits the hardware only while state has the same.
	if c.savedPrivate != nil {
		c.savePrivate(ctx, *c.savedPrivate)
	} else if !c.priorPrivate.Withheld() {
		c.savePrivate(ctx, c.priorPrivate)
	}
}

func (c *Change[M]) savePrivate(ctx context.Context, private PrivateState) {
	c.savedPrivate = &private
	private.WithoutHardwareOf(*c.state).Store(context.WithoutCancel(ctx), c.private, c.Diags)
}
