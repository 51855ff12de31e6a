package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

func (r *hostResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		state, _ := readConfig[hostModel](ctx, req.State, diags)
		seen := loadPrivate(ctx, req.Private, req.State, diags)
		warnOfDroppedErase(diags, seen.Node)
		prior := state.saved(r.settings, seen)
		r.app.ExpectHostRemoval(prior.Spec.ID)
		r.warnOfRemoval(diags, prior)
		return
	}
	config, reader := readConfig[hostModel](ctx, req.Config, diags)
	want := config.host(reader, r.settings)
	if !reader.ok() {
		return
	}
	plan := newPlanEditor(req, resp)
	defer plan.finish()
	plan.setID(want.ID)
	if req.State.Raw.IsNull() {
		r.offerHost(want)
		r.checkFeatures(ctx, reader, want)
		config.checkNew(reader, want)
		reader.checkRamdiskNetworkData(want.NetworkData, nil)
		plan.null("last_erase")
		planned := r.app.PlanHost(ctx, atWorst(reader, want), nil, true)
		r.expectHost(reader, planned, nil)
		planNewPreparation(plan, reader, planned)
		warnOfFirstInspection(diags, want)
		r.warnOfLessee(diags, want, nil)
		r.warnOfTakeOver(ctx, reader, config, want)
		r.warnOfObstacles(ctx, reader, want, nil)
		return
	}

	state, _ := readConfig[hostModel](ctx, req.State, diags)
	seen := loadPrivate(ctx, req.Private, req.State, diags)
	plan.keepComputed()
	if !reader.unknown("automated_cleaning_mode") {
		keepFormerDefault(plan, config, state, seen.Node)
	}
	changed := plan.changes()
	planned := r.app.PlanHost(ctx, asRecorded(reader, atWorst(reader, want), seen.Node), new(state.saved(r.settings, seen)), changed)
	want, forecast := planned.Spec, planned.Forecast
	r.plannedHosts.Store(want.ID, true)
	show(diags, planned.Report)
	r.warnOfLessee(diags, want, seen.Node)
	rejectSettings(reader, planned)
	reader.checkRamdiskNetworkData(want.NetworkData, seen.Node)
	if planned.Waits {
		return
	}
	if planned.Acts {
		r.expectHost(reader, planned, seen.Node)
		if mayBecomeFree(reader, seen.Node, forecast.Seen.Node) {
			r.offerHost(want)
		}
		r.checkFeatures(ctx, reader, want)
		r.warnOfObstacles(ctx, reader, want, seen.Node)
		r.planHostStatus(ctx, plan, reader, state, seen, planned.Repeatable)
	}
	if reader.ok() {
		warnOfFirstTriggers(diags, "Host "+want.ID.String(), want.FirstTriggers(seen.Node))
		warnOfBootMAC(diags, forecast.Seen.Node)
		warnOfDisks(diags, forecast.Seen.Node)
		planPreparation(plan, reader, planned, seen.Node)
		planErase(plan, reader, planned, seen.Node)
		warnOfRepair(diags, plan, seen.Node, forecast)
		warnOfHostPlan(diags, want, seen.Node, forecast, changed)
	}
	warnOfMachine(diags, want, seen.Node, forecast, reader.unknown("bmc.address") || !config.bmc(stateReader()).SameMachine(state.bmc(stateReader())))
	if seen.Node != nil && seen.Node.Consumer() != "" && plan.changes("reboot_trigger", "online") {
		diags.AddWarning("Host "+want.ID.String()+" is claimed, so its power is the claim's",
			"online and reboot_trigger on a host apply only while no claim holds it. Set them on claim "+seen.Node.Consumer()+" instead.")
	}
}

// offerHost counts a host that this plan creates or changes as one that a new claim may take.
func (b *backend) offerHost(want host.Spec) {
	switch id := want.ID; {
	case want.Cordoned:
	case id.Name == "" || id.Namespace == "":
		b.supplyChanges.Store(true)
	default:
		b.supply.Offer(id.NodeName())
	}
}

func (b *backend) checkFeatures(ctx context.Context, reader *configReader, want host.Spec) {
	version := b.version(ctx, reader.diags)
	checkFirmwareVersion(reader, want.Firmware, version)
	if version != 0 && want.DisablePowerOff && version < ironic.DisablePowerOffVersion {
		reader.reject(path.Root("disable_power_off"), fmt.Sprintf("this needs Ironic API %s, and this Ironic has %s", ironic.DisablePowerOffVersion, version))
	}
}

// checkNew applies the rules for new hosts only. An imported host needs no credentials, since Ironic has them.
func (m hostModel) checkNew(reader *configReader, want host.Spec) {
	if m.BMC == nil || m.Ironic != nil || reader.unknown("bmc", "ironic", "take_over_from") {
		return
	}
	if want.TakeOverFrom != "" {
		// Ironic keeps the password, but drops a user name that only the former manager declared.
		if m.BMC.Username == nil {
			reader.reject(path.Root("bmc"), "a host that is taken over needs username")
		}
		return
	}
	if m.BMC.Username == nil || m.BMC.Password == nil {
		reader.reject(path.Root("bmc"), "a new host needs username and password_wo")
	}
	if !m.bmc(reader).BootsISO && want.BootMAC == "" && !reader.unknown("boot_mac_address") && want.Inspection == spec.InspectDisabled && !want.External {
		reader.diags.AddAttributeWarning(path.Root("boot_mac_address"), "Host "+want.ID.String()+" cannot be installed without a boot MAC address",
			"It boots from the network, and with inspection disabled nothing else finds its interfaces. Set boot_mac_address.")
	}
}

func warnOfHostPlan(diags *diag.Diagnostics, want host.Spec, n *node.Node, forecast core.Forecast, changed bool) {
	host := "Host " + want.ID.String()
	after := forecast.Seen.Node
	warnOfNotice(diags, want.Goal(), forecast.Outcome)
	if n == nil && after != nil {
		next := " and parks it, without touching the machine. Its former claim, if it had one, takes it back. To return it to " +
			"the pool instead, change unpark_trigger."
		if want.External {
			next = ", and adopts its running system."
		}
		diags.AddWarning(host+" is missing from Ironic", "Apply registers it again under the same UUID"+next)
	}
	restored := want.IronicIsBehind(n)
	if restored {
		diags.AddWarning("Ironic has an older record of host "+want.ID.String()+" than this state", "Its database has probably been restored "+
			"from a backup. Apply writes the record again and parks the host, without touching the machine. Its claim, if it has one, takes "+
			"it back. To return it to the pool instead, change unpark_trigger.")
	}
	switch {
	case forecast.Failure != nil:
		warnOfFailure(diags, forecast.Failure, app.Refuses(forecast.Failure, changed))
	case forecast.Effect().Erases(): // planPreparation or planErase has warned, and the cases below say that no disk is erased
	case forecast.Effect() != step.NoEffect:
		diags.AddWarning(host+" will be "+powerOutcome(forecast), stepList(forecast))
	case (n == nil || n.State == node.Enroll) && after != nil && value(want.Power.Online) && !after.Parked():
		diags.AddWarning(host+" may be powered on", "Ironic does not know its power yet, and online is true.")
	case n == nil || restored:
	case n.Host != nil && after.HostRecord().Manager != n.Host.Manager:
		diags.AddWarning(fmt.Sprintf("%s moves from manager %q to %q", host, n.Host.Manager, want.Manager), stepList(forecast))
	case !changed && !forecast.Idle():
		diags.AddWarning(host+" is not as configured", problemOf(n)+stepList(forecast))
	}
	if (n == nil || restored || n.LeftWithData()) && after != nil && !after.LeftWithData() && !after.InUse() && !want.External && !want.Erases(forecast) {
		diags.AddWarning(host+" will return to the pool", "Its disks may hold somebody's data. The next claim that takes it erases them.")
	}
	if n != nil && !restored && !n.LeftWithData() && after != nil && after.Parked() {
		diags.AddWarning(host+" will be parked", "It is no longer externally_provisioned. It keeps running, and no claim can take it "+
			"until its unpark_trigger changes.")
	}
	if n != nil && n.Status("").Operational == node.StatusMaintenance {
		diags.AddWarning(host+" is in maintenance", problemOf(n)+"The provider leaves the machine alone until whoever started the maintenance ends it.")
	}
}

// warnOfFirstInspection has one summary for all hosts, so that Terraform folds the warnings into one.
func warnOfFirstInspection(diags *diag.Diagnostics, want host.Spec) {
	if want.Inspection == spec.InspectAgent && !want.External && !want.Detached && !want.Paused && want.TakeOverFrom == "" {
		diags.AddWarning("New hosts are rebooted to be inspected",
			"That erases no disk. For a machine that is in service, set externally_provisioned = true, which leaves it alone.")
	}
}

// warnOfMachine says what becomes of a host whose BMC address may lead to another machine.
func warnOfMachine(diags *diag.Diagnostics, want host.Spec, n *node.Node, forecast core.Forecast, newAddress bool) {
	if n == nil || !n.HostRecord().Registered {
		return
	}
	subject, record, at := "Host "+want.ID.String(), n.HostRecord(), path.Root("bmc").AtName("address")
	vouches := spec.Fires(want.UnparkTrigger, record.UnparkTrigger) && want.UUID != "" // a take-over only records it
	switch after := forecast.Seen.Node; {
	case vouches && (newAddress || record.Unidentified != ""):
		diags.AddAttributeWarning(at, subject+" takes the machine behind its BMC address for its own",
			"The change of unpark_trigger is your word for that. From then on, a claim of this host erases that machine.")
	case newAddress && record.System != "":
		diags.AddAttributeWarning(at, subject+" gets a new BMC address", "Apply asks the BMC which machine it controls, and fails if "+
			"that is another. For a new machine, change unpark_trigger too.")
	case newAddress:
		diags.AddAttributeWarning(at, subject+" gets a new BMC address: check that it is the same machine",
			"Unless the BMC gives the same system UUID at both addresses, nothing is erased, installed or switched until you change unpark_trigger.")
	case after != nil && after.HostRecord().Unidentified != "":
		diags.AddAttributeWarning(at, subject+" may not be the machine that it was", spec.Capitalise(node.UnidentifiedReason)+". "+node.UnidentifiedAdvice)
	}
}

func problemOf(node *node.Node) string {
	if message := node.Status("").Error.Message; message != "" {
		return strings.TrimRight(message, ". ") + ".\n\n"
	}
	return ""
}
