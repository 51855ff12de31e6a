package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

var (
	claimHostNames   = []string{"host", "host_uuid"}
	claimStatusNames = []string{"provisioning_state", "powered_on", "last_reboot", "hardware", "conditions"}
)

// claimPlan is the plan of one claim. Its state and node are empty for a new claim.
type claimPlan struct {
	*planEditor
	config *configReader
	diags  *diag.Diagnostics
	want   claim.Spec
	state  claimModel
	// node is the claim's host or former host, as the refresh saw it.
	node *node.Node
}

func (r *claimResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	p := claimPlan{diags: diags}
	seen := loadPrivate(ctx, req.Private, diags)
	if !req.State.Raw.IsNull() {
		p.state, _ = readConfig[claimModel](ctx, req.State, diags)
		p.node = seen.Node
	}
	if req.Plan.Raw.IsNull() {
		r.supplyChanges.Store(true)
		p.want = existingClaim(p.state.claim(stateReader(), r.settings), p.state, seen)
		p.warnOfRelease()
		return
	}

	config, reader := readConfig[claimModel](ctx, req.Config, diags)
	if p.want, p.config = config.claim(reader, r.settings), reader; !reader.ok() {
		return
	}
	p.planEditor = newPlanEditor(req, resp)
	defer p.finish()
	p.setID(p.want.ID)
	if req.State.Raw.IsNull() {
		if erases := r.warnOfBinding(ctx, p); !erases {
			p.set("install_id", nil)
		}
		return
	}
	p.want = existingClaim(p.want, p.state, seen)
	if needsHost := p.update(); needsHost {
		r.warnOfBinding(ctx, p)
	}
}

func (p claimPlan) installs() bool {
	return !p.want.Workload.IsZero() || p.config.unknown("image", "custom_deploy")
}

func (p claimPlan) subject() string {
	if p.want.ID.Name == "" || p.want.ID.Namespace == "" {
		return "A claim"
	}
	return "Claim " + p.want.ID.String()
}

// update plans what the core says it will do, and reports whether that is to choose a host.
func (p claimPlan) update() (needsHost bool) {
	p.keep("uid", "install_id", "on_release")
	p.keep(claimHostNames...)
	p.keep(claimStatusNames...)
	changed := p.changes()

	want, undecided := p.want, p.config.unknown(workloadNames...) && p.want.Imported == nil
	if p.config.unknown(workloadNames...) {
		// Whatever the values turn out to be, the forecast below must not stop at a half-known image.
		want.Workload, want.ReprovisionTrigger = p.state.workload(stateReader()), value(p.state.ReprovisionTrigger)
	}
	if p.config.unknown("reprovision_mode") {
		want.ReprovisionMode = spec.ByCleaning
	}
	forecast := want.Foresee(p.node)
	warnOfNotice(p.diags, want.Goal(), forecast.Outcome)
	if !changed && forecast.Idle() && forecast.Blocked == nil {
		return false
	}

	p.unknown(claimStatusNames...)
	// The forecast may have failed only because these are unknown, in which case the apply can still erase.
	undecided = undecided || forecast.Failure != nil && p.config.unknown("reprovision_mode", "root_device_hints")
	erases := undecided || forecast.Effect().Erases() || forecast.NeedsHost && p.installs()
	switch after := forecast.Seen.Node; {
	case erases:
		p.unknown("install_id")
	case forecast.NeedsHost:
		p.set("install_id", nil)
	case forecast.Failure == nil && want.Owns(after) && after.Claim != nil:
		p.set("install_id", orNull(value(after.Installed()).ID))
	}
	if forecast.NeedsHost {
		p.unknown(claimHostNames...)
	}
	if undecided || forecast.NeedsHost || want.ReleaseLoss(forecast.Seen.Node) != value(p.state.OnRelease) {
		p.unknown("on_release")
	}
	p.warnOfUpdate(want, forecast, changed, undecided)
	return forecast.NeedsHost
}

func (p claimPlan) warnOfUpdate(want claim.Spec, forecast claim.Forecast, changed, undecided bool) {
	host := value(p.state.Host)
	if !want.Owns(p.node) {
		p.diags.AddWarning(p.subject()+" has lost host "+host, want.LossMessage(p.node))
	}
	if forecast.Blocked != nil {
		warnOfFailure(p.diags, forecast.Blocked, false)
	}
	effect := forecast.Effect()
	if p.node == nil && want.Prior != nil {
		effect = want.ForeseeReturn().Effect()
	}
	switch {
	case undecided && p.config.mayBeNull("image") && p.config.mayBeNull("custom_deploy"):
		p.diags.AddWarning(p.subject()+" may erase all disks of host "+host, "Whether it has an image is known only during apply. "+
			"If it has none, its system is removed. "+p.loss(step.ErasesAllDisks))
	case undecided:
		p.diags.AddWarning(p.subject()+" may reinstall host "+host, "Part of its configuration is known only during apply. "+
			"If that asks for another system than the installed one, the host is installed. "+p.loss(want.ForeseeAnotherImage(p.node)))
	case effect.Erases():
		p.diags.AddWarning(p.subject()+" will "+p.erasure(effect)+" host "+host, p.purpose()+" "+p.loss(effect))
	case effect != step.NoEffect && forecast.Seen.Node != nil:
		p.diags.AddWarning("Host "+host+" of claim "+want.ID.String()+" will be "+powerOutcome(forecast.Forecast), stepList(forecast.Forecast))
	}
	if forecast.Failure != nil {
		warnOfFailure(p.diags, forecast.Failure, changed && !undecided)
	}

	switch installed := want.Owns(p.node) && p.node.State.Running() && !effect.Erases() && !undecided; {
	case installed && want.Imported != nil && want.Workload.Identity() != p.state.workload(stateReader()).Identity():
		p.diags.AddWarning(p.subject()+" keeps the system on host "+host, "Another tool installed it, so the configured image is "+
			"only recorded. To install that image, change reprovision_trigger after this apply.")
	case installed && want.Imported == nil && p.changes("meta_data", "network_data", "user_data_wo_version", "root_device_hints"):
		p.diags.AddWarning(p.subject()+": this change waits for the next install", "User, meta and network data and root device "+
			"hints are used when a system is installed, and host "+host+" is not reinstalled for them. To reinstall it, change reprovision_trigger.")
	case effect == step.ErasesRootDisk && p.node != nil && p.node.Installed() != nil && p.changes("root_device_hints"):
		p.diags.AddWarning(p.subject()+" rebuilds on the same disk", "A rebuild ignores changed root_device_hints, so that it "+
			"cannot overwrite a data disk. To move the system to another disk, set reprovision_mode = \"clean\".")
	}
}

func (p claimPlan) erasure(effect step.Effect) string {
	if effect == step.ErasesAllDisks && (p.node == nil || p.node.Cleans()) {
		return "erase all disks of"
	}
	if p.want.Workload.IsZero() {
		return "remove its system from"
	}
	return "erase the root disk of"
}

func (p claimPlan) purpose() string {
	if p.want.Workload.IsZero() {
		return "The claim no longer has an image, so its system is removed."
	}
	purpose := fmt.Sprintf("The host will be installed with %s.", p.want.Workload)
	// An import cannot recover the config drive, so a generated configuration lacks it.
	if drive := p.want.ConfigDrive; drive.UserData == "" && drive.NetworkData == nil && !p.config.unknown("user_data_wo", "network_data") {
		purpose += " The claim gives it no user data and no network data."
	}
	return purpose
}

func (p claimPlan) loss(effect step.Effect) string {
	switch {
	case effect == step.ErasesRootDisk:
		return "Everything on its root disk is lost. Its other disks are kept."
	case p.node != nil && !p.node.Cleans():
		return "Its system is lost. The host has cleaning disabled, so its disks are not erased, and an install overwrites only the root disk."
	}
	return "Everything on all of its disks is lost."
}

func (p claimPlan) warnOfRelease() {
	forecast, host := p.want.ForeseeRelease(p.node), value(p.state.Host)
	warnOfNotice(p.diags, p.want.ReleaseGoal(), forecast.Outcome)
	if forecast.Failure != nil {
		warnOfFailure(p.diags, forecast.Failure, true)
	}
	if !forecast.Effect().Erases() {
		return
	}
	summary, detail := p.subject()+" will release host "+host+" and erase all its disks", p.loss(step.ErasesAllDisks)
	if !p.node.Cleans() {
		summary = p.subject() + " will release host " + host
	}
	if forecast.Blocked != nil {
		detail += "\n\nThat happens only if this obstacle is gone by then. " + forecast.Blocked.Detail()
	}
	p.diags.AddWarning(summary, detail)
}

// warnOfBinding says what can be told about the host that a claim will take. It reports whether the claim may erase:
// one with no image does so only to remove what an unfinished create installed.
func (r *claimResource) warnOfBinding(ctx context.Context, p claimPlan) (erases bool) {
	prospect := r.prospect(ctx, p)
	erases = p.installs() || prospect.Unfinished != nil && prospect.Unfinished.ProvisioningState() != node.StateAvailable
	switch {
	case prospect.Namesake != nil:
		p.diags.AddWarning(p.subject()+" already holds host "+prospect.Namesake.Label(),
			"If this plan replaces the claim, that host is released, and everything on all of its disks is lost. Otherwise apply "+
				"changes nothing on it: it stops and says how to import the claim, or takes the claim over if adopt_existing is set.")
	case prospect.Unfinished != nil && erases:
		p.diags.AddWarning(p.subject()+" will erase host "+prospect.Unfinished.Label(), "An earlier create left this host bound. "+
			"If the claim is tainted, or its image has changed, everything on all of the host's disks may be lost. "+
			"Otherwise that create goes on.")
	case prospect.Unfinished != nil:
	case prospect.Shortage != nil && !r.supplyChanges.Load():
		p.diags.AddWarning(p.subject()+" will find no host", prospect.Shortage.Detail())
	case !p.installs():
	case prospect.Only != nil:
		p.diags.AddWarning(p.subject()+" will erase and install host "+prospect.Only.Label(), "Whatever is on its disks now is lost.")
	default:
		// One summary for all claims, so that Terraform folds them into one warning.
		p.diags.AddWarning("New claims erase the hosts that they take",
			"Each takes a free host that matches its selector, and installs it. Whatever is on that host's disks now is lost.")
	}
	return erases
}

func (r *claimResource) prospect(ctx context.Context, p claimPlan) claim.Prospect {
	if r.version(ctx, p.diags) == 0 || p.config.unknown("name", "namespace", "host_selector") {
		return claim.Prospect{}
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	nodes, err := r.client.Nodes(ctx, ironic.Recent)
	if err != nil {
		return claim.Prospect{} // only a warning depends on it, and apply reports the error
	}
	registry, err := r.client.Registry(ctx, ironic.Recent)
	if err != nil {
		return claim.Prospect{}
	}
	return p.want.Prospect(nodes, registry)
}
