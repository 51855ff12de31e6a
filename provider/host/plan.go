package host

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (r *adapter) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		state, _ := bridge.ReadConfig[Model](ctx, req.State, diags)
		seen := bridge.LoadPrivate(ctx, req.Private, req.State, diags)
		warnOfDroppedErase(diags, seen.Node)
		prior := state.saved(r.Settings, seen)
		r.App.ExpectHostRemoval(prior.Spec.ID)
		r.warnOfDestroy(diags, prior)
		return
	}
	config, reader := bridge.ReadConfig[Model](ctx, req.Config, diags)
	want := config.Spec(reader, r.Settings)
	if !reader.OK() {
		return
	}
	warnOfUnusedNetworkData(diags, want)
	plan := bridge.NewPlanEditor(req, resp)
	defer plan.Finish()
	plan.SetID(want.ID)
	if req.State.Raw.IsNull() {
		r.offerHost(want)
		r.checkFeatures(ctx, reader, want)
		config.checkNew(reader, want)
		checkRamdiskNetworkData(reader, want.NetworkData, nil)
		plan.Null("last_erase")
		planned := r.App.PlanHost(ctx, atWorst(reader, want), nil, true)
		r.expectHost(reader, planned, nil)
		planNewPreparation(plan, reader, planned)
		planBurnIn(plan, reader, planned, nil)
		plan.SetActions(planned.Actions, !reader.UnknownBesides(inertNames...) && r.Namespace != "" && r.Manager != "")
		warnOfFirstInspection(diags, want)
		warnOfLessee(r.Backend, diags, want, nil)
		r.warnOfTakeOver(ctx, reader, config, want)
		r.warnOfObstacles(ctx, reader, want, nil)
		return
	}

	state, _ := bridge.ReadConfig[Model](ctx, req.State, diags)
	seen := bridge.LoadPrivate(ctx, req.Private, req.State, diags)
	plan.KeepComputed()
	if !reader.Unknown("automated_cleaning_mode") {
		keepFormerDefault(plan, config, state, seen.Node)
	}
	changed := plan.Changes()
	planned := r.App.PlanHost(ctx, asRecorded(reader, atWorst(reader, want), seen.Node), new(state.saved(r.Settings, seen)), changed)
	want, forecast := planned.Spec, planned.Forecast
	r.PlannedHosts.Store(want.ID, true)
	bridge.Show(diags, planned.Report)
	warnOfLessee(r.Backend, diags, want, seen.Node)
	rejectSettings(reader, planned)
	checkRamdiskNetworkData(reader, want.NetworkData, seen.Node)
	if planned.Waits {
		return
	}
	if planned.Acts {
		r.expectHost(reader, planned, seen.Node)
		if mayBecomeFree(reader, seen.Node, forecast.Seen.Node) && !staysShort(forecast) {
			r.offerHost(want)
		}
		r.checkFeatures(ctx, reader, want)
		r.warnOfObstacles(ctx, reader, want, seen.Node)
		r.planStatus(ctx, plan, reader, state, seen, planned.Repeatable)
		// Whether the apply takes another manager's host depends on a baremetal_manager, which Terraform may plan later.
		plan.SetActions(planned.Actions, seen.Registry == nil && bridge.ActionsAreCertain(reader, r.Settings, planned.Repeatable, seen.Node, inertNames))
	}
	if reader.OK() {
		bridge.WarnOfFirstTriggers(diags, "Host "+want.ID.String(), want.FirstTriggers(seen.Node))
		warnOfMACs(diags, forecast.Seen.Node)
		warnOfNextInspection(diags, want, forecast)
		warnOfDisks(diags, forecast.Seen.Node)
		if forecast.Seen.Inventory == nil { // a forecast cannot say what an inspection finds
			warnOfShortfall(diags, forecast.Seen.Node)
		}
		planPreparation(plan, reader, planned, seen.Node)
		planErase(plan, reader, planned, seen.Node)
		planBurnIn(plan, reader, planned, seen.Node)
		warnOfRepair(diags, plan, seen.Node, forecast)
		warnOfUpdate(diags, want, seen.Node, forecast, changed)
	}
	newAddress := reader.Unknown("bmc.address") || !config.bmc(bridge.StateReader()).SameMachine(state.bmc(bridge.StateReader()))
	warnOfMachine(diags, want, seen.Node, forecast, newAddress)
	if seen.Node != nil && seen.Node.Consumer() != "" && plan.Changes("reboot_trigger", "online") {
		diags.AddWarning("Host "+want.ID.String()+" is claimed, so its power is the claim's",
			"online and reboot_trigger on a host apply only while no claim holds it. Set them on claim "+seen.Node.Consumer()+" instead.")
	}
}

// offerHost counts a host that this plan creates or changes as one that a new claim may take. Without it, the plan
// would warn of too few hosts.
func (r *adapter) offerHost(want host.Spec) {
	switch id := want.ID; {
	case want.Cordoned:
	case id.Name == "" || id.Namespace == "":
		r.SupplyChanges.Store(true)
	default:
		r.Supply.Offer(id.NodeName())
	}
}

func (r *adapter) checkFeatures(ctx context.Context, reader *bridge.Reader, want host.Spec) {
	version := r.Version(ctx, reader.Diags)
	checkFirmwareVersion(reader, want.Firmware, version)
	if version != 0 && want.DisablePowerOff && version < ironic.DisablePowerOffVersion {
		reader.Reject(path.Root("disable_power_off"), fmt.Sprintf("this needs Ironic API %s, and this Ironic has %s", ironic.DisablePowerOffVersion, version))
	}
}

// checkNew applies the rules that hold only for a new host. An imported host needs no credentials, since Ironic has
// them.
func (m Model) checkNew(reader *bridge.Reader, want host.Spec) {
	if m.BMC == nil || m.Ironic != nil || reader.Unknown("bmc", "ironic", "take_over_from") {
		return
	}
	if want.TakeOverFrom != "" {
		// Ironic keeps the password, but drops a user name that only the former manager declared.
		if m.BMC.Username == nil {
			reader.Reject(path.Root("bmc"), "a host that is taken over needs username")
		}
		return
	}
	if m.BMC.Username == nil || m.BMC.Password == nil {
		reader.Reject(path.Root("bmc"), "a new host needs username and password_wo")
	}
	lacksBootMAC := want.BootMAC == "" && !reader.Unknown("boot_mac_address")
	if !m.bmc(reader).BootsISO && lacksBootMAC && want.Inspection == spec.InspectDisabled && !want.External {
		reader.Diags.AddAttributeWarning(path.Root("boot_mac_address"), "Host "+want.ID.String()+" cannot be installed without a boot MAC address",
			"It boots from the network, and with inspection disabled nothing else finds its interfaces. Set boot_mac_address.")
	}
}

// asRecorded replaces an unknown lessee or unknown ports with what the node's record has. Unknown values read as null,
// so the forecast would otherwise end the lease or delete the ports.
func asRecorded(reader *bridge.Reader, want host.Spec, n *node.Node) host.Spec {
	if n != nil && reader.Unknown("lessee") {
		want.Lessee = n.HostRecord().Lessee
	}
	if n != nil && reader.Unknown("ports", "port_groups") {
		want.Wiring = n.HostRecord().Wiring.Declared
	}
	return want
}

// undecided stands in for a value that is known only during apply. It differs from any recorded value.
const undecided = "(known after apply)"

// atWorst replaces unknown values with ones that lead to a RAID change or an erase. An apply may do no more than its
// plan has shown, so the plan must show the worst case.
func atWorst(reader *bridge.Reader, want host.Spec) host.Spec {
	if reader.Unknown("raid") {
		want.RAID = &spec.RAID{Kind: spec.SoftwareRAID, Volumes: []spec.Volume{{Level: undecided}}}
	}
	if reader.Unknown("erase_trigger") {
		want.EraseTrigger = undecided
	}
	want.BurnIn = burnInAtWorst(reader, want.BurnIn)
	if (want.RAID != nil || want.EraseTrigger != "" || want.BurnIn.TestsDisks()) && reader.Unknown("unpark_trigger") {
		want.UnparkTrigger = undecided
	}
	return want
}

// mayBecomeFree reports whether a new claim may be able to take the host after the apply. That is not so for a host
// that stays claimed or parked. n is the node now, and after is the node as forecast.
func mayBecomeFree(config *bridge.Reader, n, after *node.Node) bool {
	switch {
	case n == nil || after == nil:
		return true
	case n.Custody().LeftWithData():
		return !after.Custody().LeftWithData() || config.Unknown("unpark_trigger")
	}
	return !n.Custody().InUse()
}

// staysShort reports whether the host will still fall short of what is expected, because the apply does not inspect it.
func staysShort(forecast core.Forecast) bool {
	after := forecast.Seen.Node
	return after != nil && forecast.Failure == nil && forecast.Seen.Inventory == nil && after.HostRecord().FallsShort()
}

// expectHost notes a host's create or update for the replacements of claims that are planned later. Such a replacement
// then stops before its erase if this change leaves it no host.
func (r *adapter) expectHost(config *bridge.Reader, plan app.HostPlan, before *node.Node) {
	if config.Unknown("name", "namespace", "labels", "addresses", "root_device_hints", "unpark_trigger") {
		r.App.ExpectUnknown()
	} else {
		r.App.ExpectHost(plan, before)
	}
}

var (
	// inertNames are the arguments that can be unknown without making the host's status unknown.
	inertNames = []string{
		"labels", "addresses", "description", "root_device_hints", "reboot_mode", "timeouts",
		"bmc.username", "bmc.password_wo", "bmc.password_wo_version", "ironic.driver_info_wo_version",
	}
	// hardwareNames are the arguments whose change can lead to another value of hardware.
	hardwareNames = []string{"inspect_trigger", "inspection_mode", "externally_provisioned", "raid", "burn_in", "firmware_components", "boot_mac_address"}
)

// planStatus leaves unknown the status attributes that the forecast changes. The forecast began at the node in seen.
func (r *adapter) planStatus(ctx context.Context, plan *bridge.PlanEditor, config *bridge.Reader, state Model, seen bridge.PrivateState, forecast core.Forecast) {
	n, after := seen.Node, forecast.Seen.Node
	outlook := bridge.StatusOutlook[Model]{Before: state, After: state, Untouched: []string{"uuid", "raid_id", "last_erase"}, Signal: "operational_status"}
	// The course is also uncertain for another manager's host. Whether the apply takes that host depends on a
	// baremetal_manager, which Terraform may plan before or after the host.
	outlook.Uncertain = bridge.IsUncertain(config, r.Settings, forecast, n, inertNames) || seen.Registry != nil
	if !outlook.Uncertain {
		outlook.Before.StatusModel, outlook.After.StatusModel = NewStatus(n, ""), NewStatus(after, "")
	}
	if n != nil && !n.Custody().ReleaseHasStopped() {
		outlook.Untouched = append(outlook.Untouched, "consumer")
	}
	recorded := &node.Node{Host: seen.HostRecord()}
	mayInspect := plan.Changes(hardwareNames...) || recorded.HostRecord().Inspection.Due || recorded.Waiting() != ""
	if !mayInspect {
		outlook.Untouched = append(outlook.Untouched, "hardware")
	}
	bridge.PlanStatus(ctx, plan, outlook)

	// The model of Ironic cannot say what an inspection finds.
	if mayInspect && forecast.Seen.Inventory != nil && recorded.Host != nil {
		expects := after != nil && !after.HostRecord().Expect.IsZero()
		if plan.Unknown("hardware"); expects || state.Hardware == nil || recorded.Host.BootMACProblem() != "" || !forecast.Seen.Node.HostRecord().Wiring.Declared.IsZero() {
			plan.Unknown("conditions")
		}
	}
	if bridge.GuessesPower(forecast) {
		plan.Unknown("powered_on")
	}
}
