package claim

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

var identity = bridge.Identity{Parts: []string{"namespace", "name"}, Node: "host_uuid", Mutable: true}

type adapter struct{ bridge.ResourceBase }

// NewResource returns the resource baremetal_host_claim.
func NewResource() resource.Resource {
	return identity.Wrap(&adapter{bridge.NewResourceBase("host_claim")})
}

func (r *adapter) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[Model](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		want := config.Spec(reader, r.Settings)
		warnOfImageFormat(want.Workload, &resp.Diagnostics)
		warnOfStoredCredentials(want.Workload, &resp.Diagnostics)
		config.warnOfConfigDrive(reader, want.ConfigDrive)
	}
}

// PermitOf reads the permit from a plan. The plan allows an erase by leaving install_id unknown, and another host by
// leaving host_uuid unknown.
func PermitOf(plan *bridge.Reader) app.ClaimPermit {
	return app.ClaimPermit{Erase: plan.Unknown("install_id"), Move: plan.Unknown("host_uuid")}
}

func (r *adapter) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	dropSuccessor(ctx, resp.Private, &resp.Diagnostics)
	r.apply(ctx, bridge.NewCreate[Model](ctx, req, resp))
}

func (r *adapter) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, bridge.NewUpdate[Model](ctx, req, resp))
}

func (r *adapter) apply(ctx context.Context, c *bridge.Change[Model]) {
	config, permit := c.Config.Spec(c.Reader, r.Settings), PermitOf(c.Plan)
	if c.Diags.HasError() {
		return
	}
	result := r.App.ApplyClaim(ctx, config, bridge.PriorOf(c, Model.saved, r.Settings), permit, c.Timeout(c.Config.Timeouts))
	if bridge.Show(c.Diags, result.Report); result.Save == app.SaveNothing {
		return
	}
	model, want, n := c.Planned, result.Spec, result.Seen.Node
	model.setID(want.ID)
	switch {
	case result.OnlyRecordedChoice:
	case c.Creates:
		if model.Observe(want, n); !permit.Erase {
			model.InstallID = nil
		}
	default:
		if result.Failed() {
			model = c.Prior // so that the next plan shows the same changes
			// Save on_release_failure even so: users set it exactly when the machine is failing.
			model.OnReleaseFailure = c.Planned.OnReleaseFailure
		}
		if model.statusModel = c.Prior.statusModel; want.Owns(n) {
			model.Observe(want, n)
		}
	}
	c.Finish(ctx, model, result.State.Memory)
}

func (r *adapter) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	before := bridge.LoadPrivate(ctx, req.Private, req.State, diags)
	if !reader.OK() || r.Client == nil {
		return
	}
	prior := model.saved(r.Settings, before)
	result := r.App.RefreshClaim(ctx, prior, bridge.TimeoutOf(model.Timeouts, "read"))
	if !bridge.Show(diags, result.Report) {
		return
	}
	found := result.State.Spec
	model.Observe(prior.Existing(prior.Spec), result.Seen.Node)
	model.setID(found.ID)
	model.Detached, model.Paused, model.Protected = &found.Detached, &found.Paused, &found.Protected
	if len(found.VIFs) < len(prior.Spec.VIFs) {
		model.VIFs = describeVIFs(found.VIFs)
	}
	diags.Append(tfvalue.Set(ctx, &resp.State, model)...)
	diags.Append(resp.Private.SetKey(ctx, releaseChoiceKey, nil)...)
	bridge.PrivateState{Memory: result.State.Memory}.WithoutHardwareOf(resp.State).Store(ctx, resp.Private, diags)
}

func (r *adapter) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state, reader := bridge.ReadConfig[Model](ctx, req.State, diags)
	seen := bridge.LoadPrivate(ctx, req.Private, req.State, diags)
	if !reader.OK() {
		return
	}
	prior := withReleaseChoice(ctx, req.Private, state.saved(r.Settings, seen), diags)
	next := r.successorOf(ctx, req.Private, req.State, diags)
	dropSuccessor(ctx, resp.Private, diags)
	switch timeout := bridge.TimeoutOf(state.Timeouts, "delete"); {
	case !reader.OK():
	case next != nil:
		bridge.Show(diags, r.App.ReleaseForReplacement(ctx, prior, *next, timeout).Report)
	default:
		bridge.Show(diags, r.App.DestroyClaim(ctx, prior, timeout).Report)
	}
}
