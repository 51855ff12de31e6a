package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

type claimResource struct{ resourceBase }

var (
	_ resource.ResourceWithValidateConfig = (*claimResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*claimResource)(nil)
	_ resource.ResourceWithImportState    = (*claimResource)(nil)
)

func newClaimResource() resource.Resource {
	return &claimResource{resourceBase{&backend{}, "host_claim"}}
}

func (r *claimResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := readConfig[claimModel](ctx, req.Config, &resp.Diagnostics); reader.ok() {
		want := config.claim(reader, r.settings)
		warnOfImageFormat(want.Workload, &resp.Diagnostics)
		config.warnOfConfigDrive(reader, want.ConfigDrive)
	}
}

// saved is the claim that this state and private state describe.
func (m claimModel) saved(s settings, private privateState) app.Claim {
	return app.Claim{
		Spec: m.claim(stateReader(), s), UID: value(m.UID), HostUUID: value(m.HostUUID),
		ReleaseErase: spec.CleaningMode(value(m.ReleaseEraseMode)), Memory: private.Memory, MemoryWithheld: private.withheld(),
	}
}

// claimPermit reads the permit back from the values that the plan left unknown.
func claimPermit(plan *configReader) app.ClaimPermit {
	return app.ClaimPermit{Erase: plan.unknown("install_id"), Move: plan.unknown("host_uuid")}
}

func (r *claimResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	dropSuccessor(ctx, resp.Private, &resp.Diagnostics)
	r.apply(ctx, newCreate[claimModel](ctx, req, resp))
}

func (r *claimResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, newUpdate[claimModel](ctx, req, resp))
}

func (r *claimResource) apply(ctx context.Context, c *change[claimModel]) {
	config, permit := c.config.claim(c.reader, r.settings), claimPermit(c.plan)
	if c.diags.HasError() {
		return
	}
	result := r.app.ApplyClaim(ctx, config, priorOf(c, claimModel.saved, r.settings), permit, c.timeout(c.config.Timeouts))
	if show(c.diags, result.Report); result.Save == app.SaveNothing {
		return
	}
	model, want, n := c.planned, result.Spec, result.Seen.Node
	model.setID(want.ID)
	switch {
	case result.OnlyRecordedChoice:
	case c.creates:
		if model.observe(want, n); !permit.Erase {
			model.InstallID = nil
		}
	default:
		if result.Failed() {
			model = c.prior // so that the next plan shows the same changes
			// A failed update saves this choice all the same.
			model.OnReleaseFailure = c.planned.OnReleaseFailure
		}
		if model.claimStatusModel = c.prior.claimStatusModel; want.Owns(n) {
			model.observe(want, n)
		}
	}
	c.finish(ctx, model, result.State.Memory)
}

func (r *claimResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := readConfig[claimModel](ctx, req.State, diags)
	before := loadPrivate(ctx, req.Private, req.State, diags)
	if !reader.ok() || r.client == nil {
		return
	}
	prior := model.saved(r.settings, before)
	result := r.app.RefreshClaim(ctx, prior, timeoutOf(model.Timeouts, "read"))
	if !show(diags, result.Report) {
		return
	}
	found := result.State.Spec
	model.observe(prior.Existing(prior.Spec), result.Seen.Node)
	model.setID(found.ID)
	model.Detached, model.Paused, model.Protected = &found.Detached, &found.Paused, &found.Protected
	if len(found.VIFs) < len(prior.Spec.VIFs) {
		model.VIFs = describeVIFs(found.VIFs)
	}
	diags.Append(tfvalue.Set(ctx, &resp.State, model)...)
	diags.Append(resp.Private.SetKey(ctx, releaseChoiceKey, nil)...)
	privateState{Memory: result.State.Memory}.beside(resp.State).store(ctx, resp.Private, diags)
}

func (r *claimResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := readConfig[claimModel](ctx, req.State, diags)
	seen := loadPrivate(ctx, req.Private, req.State, diags)
	if !reader.ok() {
		return
	}
	prior := withReleaseChoice(ctx, req.Private, state.saved(r.settings, seen), diags)
	next := r.successorOf(ctx, req.Private, req.State, diags)
	dropSuccessor(ctx, resp.Private, diags)
	switch timeout := timeoutOf(state.Timeouts, "delete"); {
	case !reader.ok():
	case next != nil:
		show(diags, r.app.ReleaseForReplacement(ctx, prior, *next, timeout).Report)
	default:
		show(diags, r.app.DestroyClaim(ctx, prior, timeout).Report)
	}
}
