package claim

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (p planning) warnOfUpdate(plan app.ClaimPlan) {
	want, forecast, effect, undecided := plan.Spec, plan.Forecast, plan.Effect, plan.Undecided
	host := bridge.Value(p.state.Host)
	if !want.Owns(p.node) {
		p.diags.AddWarning(p.subject()+" has lost host "+host, want.LossMessage(p.node))
	}
	if plan.MayAbandon {
		p.diags.AddWarning(p.subject()+" may abandon host "+host, abandonCaveat)
	}
	if forecast.Blocked != nil {
		bridge.WarnOfFailure(p.diags, forecast.Blocked, false)
	}
	switch turn := bridge.TurnNote(want.Rollout, p.node); {
	case undecided && p.config.MayBeNull("image") && p.config.MayBeNull("custom_deploy"):
		p.diags.AddWarning(p.subject()+" may "+p.erasure(step.ErasesAllDisks)+" host "+host, "Whether it has an image is known only during apply. "+
			"If it has none, its system is removed. "+p.loss(step.ErasesAllDisks)+turn)
	case undecided:
		p.diags.AddWarning(p.subject()+" may reinstall host "+host, "Part of its configuration is known only during apply. "+
			"If that asks for another system than the installed one, the host is installed. "+p.loss(max(effect, p.gravestInstall(want)))+turn)
	case effect.Erases():
		p.diags.AddWarning(p.subject()+" will "+p.erasure(effect)+" host "+host, p.purpose()+" "+p.loss(effect)+turn)
	case effect != step.NoEffect && forecast.Seen.Node != nil:
		p.diags.AddWarning("Host "+host+" of claim "+want.ID.String()+" will be "+bridge.PowerOutcome(forecast.Forecast), bridge.StepList(forecast.Forecast)+turn)
	default:
		p.warnOfOpenTurn(forecast)
	}
	if !effect.Erases() {
		p.warnOfDisconnection(want)
	}
	if want.MovesToTenant(p.node) {
		p.diags.AddWarning(p.subject()+" takes the disks of host "+host+" to a tenant as they are", "A change of namespace erases nothing, so "+
			"whatever the host's earlier claims have left on its raw disks stays readable. To hand over an erased host, replace the claim.")
	}
	if failure := forecast.Failure; failure != nil && plan.Refused {
		bridge.WarnOfFailure(p.diags, failure, true)
	} else if failure != nil {
		// For -replace, Terraform first plans an update, and shows its warnings although it never applies it.
		p.diags.AddWarning(failure.Summary(), "As things stand, an update of the claim fails. That does not matter if this plan replaces it. "+failure.Detail())
	}

	keepsSystem := want.Owns(p.node) && p.node.State.Running() && !effect.Erases() && !undecided
	if keepsSystem && p.Changes("ready_when") {
		p.warnOfUninstalledProbe(want)
	}
	rebuilds := effect == step.ErasesRootDisk && p.node != nil && p.node.Installed() != nil
	switch {
	case keepsSystem && want.Imported != nil && want.Workload.Identity() != p.state.workload(bridge.StateReader()).Identity():
		p.diags.AddWarning(p.subject()+" keeps the system on host "+host, "Another tool installed it, so the configured image is "+
			"only recorded. To install that image, change reprovision_trigger after this apply.")
	case keepsSystem && want.Imported == nil && p.Changes(inputNames...):
		p.diags.AddWarning(p.subject()+": this change waits for the next install", "User, meta and network data and root device "+
			"hints are used when a system is installed, and host "+host+" is not reinstalled for them. To reinstall it, change reprovision_trigger.")
	case rebuilds && p.Changes("root_device_hints") && !p.want.HintsSettleRootDisk(p.node):
		p.diags.AddWarning(p.subject()+" rebuilds on the same disk", "A rebuild ignores changed root_device_hints, so that it "+
			"cannot overwrite a data disk. To move the system to another disk, set reprovision_mode = \"clean\".")
	}
}

// warnOfUninstalledProbe warns of a check on an address that the system gets only at its next install. It is no refusal,
// because the address may have been set on the machine by other means.
func (p planning) warnOfUninstalledProbe(want claim.Spec) {
	if ip, found := want.UninstalledProbe(p.node, readNetworkData(bridge.StateReader(), p.state.NetworkData)); found {
		p.diags.AddAttributeWarning(path.Root("ready_when"), p.subject()+" will check an address that its system does not have", fmt.Sprintf(
			"The network data with %s waits for the next install, but ready_when is checked now. Unless you have set that address on the "+
				"machine yourself, apply will wait for %s and then fail. Change reprovision_trigger too, which reinstalls the host.",
			ip, want.Rollout.Ready.Timeout))
	}
}

func (p planning) erasure(effect step.Effect) string {
	if effect == step.ErasesAllDisks && (p.node == nil || p.node.Cleans()) {
		return bridge.EraseOf(app.UpdateErase(p.want, p.node))
	}
	if p.want.Workload.IsZero() {
		return "remove its system from"
	}
	return "erase the root disk of"
}

func (p planning) purpose() string {
	if p.want.Workload.IsZero() {
		return "The claim no longer has an image, so its system is removed."
	}
	purpose := fmt.Sprintf("The host will be installed with %s.", p.want.Workload)
	if corrections := p.want.Corrections(p.node); len(corrections) > 0 {
		purpose = correctionNote(corrections) + " " + purpose
	}
	// An import cannot recover the config drive, so a generated configuration lacks it.
	if drive := p.want.ConfigDrive; drive.UserData == "" && drive.NetworkData == nil && !p.config.Unknown("user_data_wo", "network_data") {
		purpose += " The claim gives it no user data and no network data."
	}
	return purpose
}

// gravestInstall is what an install would erase, for a plan that does not know all values yet.
func (p planning) gravestInstall(want claim.Spec) step.Effect {
	if p.config.Unknown(inputNames...) && len(want.CorrectableInputs(p.node)) > 0 {
		return step.ErasesAllDisks // correcting an unfinished create can take a clean reinstall
	}
	return want.ForeseeAnotherImage(p.node)
}

// correctionNote says why a change that would otherwise wait for the next install causes one.
func correctionNote(corrections []string) string {
	return "The claim's create has not finished, so the change of " + strings.Join(corrections, " and ") + " installs the host again."
}

// loss says what becomes of the data on the claim's host.
func (p planning) loss(effect step.Effect) string {
	switch {
	case effect == step.ErasesRootDisk && p.node != nil && p.node.State.Deployed():
		return "Everything on its root disk is lost. Its other disks are kept."
	case effect == step.ErasesRootDisk:
		return "Everything on its root disk is lost."
	}
	return bridge.EraseMeaning(app.UpdateErase(p.want, p.node), p.node)
}

// warnOfImageFormat warns of an image that Ironic cannot use at its defaults. It does not refuse the image, because a
// site's settings or its web server may make the image work.
func warnOfImageFormat(workload spec.Workload, diags *diag.Diagnostics) {
	at := path.Root("image")
	if format := workload.Format; format == "vdi" || format == "vmdk" {
		diags.AddAttributeWarning(at.AtName("format"), "Ironic refuses "+string(format)+" images by default",
			"Unless its permitted_image_formats has that format, the install fails, and only after the host has been erased or "+
				"powered off. Ironic's API does not tell. Ask its operator, or convert the image to qcow2 or raw.")
	}
	// A custom deploy step may unpack the image itself, and the end of an OCI URL is no file name.
	if suffix := compressionSuffix(workload.URL); suffix != "" && workload.CustomMethod == "" && !workload.OCI() {
		diags.AddAttributeWarning(at.AtName("url"), "Ironic does not unpack "+suffix+" images",
			"It uses the file as it is, so the install can succeed and leave a machine that does not boot. "+
				"Unpack the image, and give the URL and checksum of the result.")
	}
}

// warnOfStoredCredentials warns of a login or signature in url, which Terraform stores and shows as it is written.
func warnOfStoredCredentials(workload spec.Workload, diags *diag.Diagnostics) {
	if !workload.WriteOnly && spec.CarriesCredentials(workload.URL) {
		diags.AddAttributeWarning(path.Root("image").AtName("url"), "The image's URL has a password or a signature",
			"Terraform writes url to state and shows it in plans, and each new signature is a change. Give it as url_wo instead, with "+
				"the image's digest as checksum. If checksum is that digest already, the change reinstalls nothing.")
	}
}

// compressionSuffix returns ".xz", ".gz" or ".bz2" if the URL's file name ends in that, and else an empty string.
func compressionSuffix(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	for _, suffix := range []string{".xz", ".gz", ".bz2"} {
		if strings.HasSuffix(strings.ToLower(parsed.Path), suffix) {
			return suffix
		}
	}
	return ""
}
