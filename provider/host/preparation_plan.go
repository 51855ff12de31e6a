package host

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// rejectSettings reports the new settings that the BIOS would not take.
func rejectSettings(reader *bridge.Reader, planned app.HostPlan) {
	for _, name := range slices.Sorted(maps.Keys(planned.BadSettings)) {
		reader.Reject(path.Root("firmware_settings").AtMapKey(name), fmt.Sprintf("on host %s, %s", planned.Spec.ID, planned.BadSettings[name]))
	}
}

func checkFirmwareVersion(reader *bridge.Reader, want spec.FirmwareConfig, version ironic.Version) {
	need := func(name string, used bool, least ironic.Version) {
		if used && version != 0 && version < least {
			reader.Reject(path.Root(name), fmt.Sprintf("this needs Ironic API %s, and this Ironic has %s", least, version))
		}
	}
	need("firmware_components", len(want.Components) > 0, ironic.ComponentsVersion)
	need("update_policy", want.SettingsOnReboot || want.UpdatesOnReboot, ironic.ServiceVersion)
}

// planNewPreparation plans raid_id and the warnings about RAID and firmware for a new host.
func planNewPreparation(plan *bridge.PlanEditor, reader *bridge.Reader, planned app.HostPlan) {
	plan.Set("raid_id", nil)
	if want := planned.Spec; want.RAID != nil || len(want.Firmware.Components)+len(want.BurnIn.Tests) > 0 {
		planPreparation(plan, reader, planned, nil)
	}
}

// planPreparation leaves raid_id unknown exactly when the apply may change RAID, which erases all disks. It also warns
// of what becomes of a change to RAID or firmware: whether the change runs, waits or is only recorded.
func planPreparation(plan *bridge.PlanEditor, reader *bridge.Reader, planned app.HostPlan, n *node.Node) {
	want, forecast := planned.Spec, planned.Forecast
	host, after := "Host "+want.ID.String(), forecast.Seen.Node
	if want.ID.Name == "" || want.ID.Namespace == "" {
		host = "A host"
	}
	switch erases := planned.Permit.RAID; {
	case erases && reader.Unknown("raid", "burn_in", "unpark_trigger"):
		plan.Unknown("raid_id")
		reader.Diags.AddWarning(host+" may have all its disks erased", "Whether its RAID changes is known only during apply. If it does, "+
			"everything on all of its disks is lost.")
	case erases:
		plan.Unknown("raid_id")
		reader.Diags.AddWarning(host+" will have all its disks erased", raidChange(*want.RAID)+" Everything on all of its disks is lost, "+
			"also on any in skip_disks. Nothing is overwritten, so this does not count as a full erase.")
	case n != nil && after != nil && after.Host != nil && len(forecast.Steps) > 0 && after.Host.Preparation.RAIDID != "":
		// An interrupted apply may have finished a RAID change whose id is not in state yet.
		plan.Set("raid_id", &after.Host.Preparation.RAIDID)
	}

	warnOfAssumptions(reader.Diags, host, forecast, n)
	if n != nil && reader.Unknown("firmware_components", "firmware_settings") {
		reader.Diags.AddWarning(host+" may be rebooted for its firmware", "Part of that is known only during apply. If it differs and the "+
			"host is free, apply boots the deploy ramdisk to change it. That erases no disk.")
	}
	changeWaits := after != nil && forecast.Failure == nil && after.Waiting() != ""
	if changeWaits && plan.Changes("raid", "burn_in", "firmware_settings", "firmware_components", "update_policy", "ports", "port_groups") {
		reader.Diags.AddWarning(host+" is not changed yet", after.Waiting()+" No new claim can take the host until then.")
	}
}

func warnOfAssumptions(diags *diag.Diagnostics, h string, forecast core.Forecast, before *node.Node) {
	if host.Assumes(forecast, before) {
		diags.AddWarning(h+" keeps its RAID and firmware as they are", "It is imported, taken over or registered again, so raid, "+
			"firmware_components and burn_in are only recorded, and not checked against the machine. A later change to them is carried out. "+
			"To have these carried out, apply once without them, then add them again.")
	}
}

func raidChange(layout spec.RAID) string {
	if len(layout.Volumes) == 0 {
		return "Apply deletes its RAID volumes."
	}
	return fmt.Sprintf("Apply builds the %s RAID that is declared, in place of the volumes it has.", layout.Kind)
}
