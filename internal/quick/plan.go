package quick

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// PlanResourceChange answers for a resource whose configuration is known and as it was, and whose ModifyPlan changes
// nothing and has nothing to say.
func (s *Server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	k, r, ok := s.open(ctx, req.TypeName)
	if !ok {
		return s.Framework.PlanResourceChange(ctx, req)
	}
	prior, hasPrior := k.object(req.PriorState)
	if !hasPrior {
		return s.Framework.PlanResourceChange(ctx, req)
	}
	config, hasConfig := k.object(req.Config)
	proposed, hasProposal := k.object(req.ProposedNewState)
	if !hasConfig || !hasProposal || !k.keepsReports(proposed, prior) {
		return s.Framework.PlanResourceChange(ctx, req)
	}

	h, slim := &handover{kind: k, prior: prior}, *req
	if config.IsFullyKnown() && proposed.IsFullyKnown() && k.rules.leaveAsItWas(config, proposed, prior) {
		var answer *tfprotov6.PlanResourceChangeResponse
		if answer, h.planned = k.planUnchanged(ctx, r, req, config, prior); answer != nil {
			return answer, nil
		}
	}
	var err error
	if slim.ProposedNewState, err = h.encode(h.withhold(proposed)); err != nil {
		return nil, err
	}
	if slim.PriorState, err = h.encode(h.withhold(prior)); err != nil {
		return nil, err
	}
	resp, err := s.Framework.PlanResourceChange(h.attach(ctx), &slim)
	if err == nil {
		resp.PlannedState, err = h.restoreEncoded(resp.PlannedState)
	}
	return resp, err
}

// planUnchanged has an answer if the plan is empty and quiet. The result is nil if ModifyPlan has not run.
func (k *kind) planUnchanged(ctx context.Context, r Resource, req *tfprotov6.PlanResourceChangeRequest, config, prior tftypes.Value) (
	answer *tfprotov6.PlanResourceChangeResponse, result *resource.ModifyPlanResponse) {
	var plan resource.ModifyPlanRequest
	identity, hasIdentity := k.identity(req.PriorIdentity)
	private, hasPrivate := openPrivate(ctx, req.PriorPrivate, &plan.Private)
	if !hasIdentity || !hasPrivate {
		return nil, nil
	}
	plan.Config, plan.State = tfsdk.Config{Schema: k.schema, Raw: config}, tfsdk.State{Schema: k.schema, Raw: prior}
	plan.Plan, plan.Identity = tfsdk.Plan{Schema: k.schema, Raw: editable(prior)}, k.copyOfIdentity(identity)
	plan.ClientCapabilities.DeferralAllowed = req.ClientCapabilities != nil && req.ClientCapabilities.DeferralAllowed
	result = &resource.ModifyPlanResponse{Plan: plan.Plan, Identity: k.copyOfIdentity(identity), Private: plan.Private}
	r.ModifyPlan(ctx, plan, result)
	if len(result.Diagnostics) > 0 || len(result.RequiresReplace) > 0 || result.Deferred != nil || !tfvalue.Equal(result.Plan.Raw, prior) {
		return nil, result
	}
	newIdentity, hasIdentity := k.encodeIdentity(result.Identity)
	newPrivate, hasPrivate := closePrivate(ctx, private, result.Private)
	if !hasIdentity || !hasPrivate {
		return nil, result
	}
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedIdentity: newIdentity, PlannedPrivate: newPrivate}, result
}

// ModifyPlan calls modify with whole values, unless the server has done so for this call already.
func ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
	modify func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)) {
	h := handoverOf(ctx)
	switch {
	case h == nil:
		modify(ctx, req, resp)
		return
	case h.planned != nil:
		*resp = *h.planned
	default:
		req.State.Raw, req.Plan.Raw = h.prior, h.restore(req.Plan.Raw)
		resp.Plan = req.Plan
		modify(ctx, req, resp)
	}
	resp.Plan.Raw = h.withhold(resp.Plan.Raw)
}
