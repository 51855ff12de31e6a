package provider

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

var (
	// inertHostNames may be unknown without making the host's status unknown.
	inertHostNames = []string{
		"labels", "description", "root_device_hints", "reboot_mode", "timeouts",
		"bmc.username", "bmc.password_wo", "bmc.password_wo_version", "ironic.driver_info_wo_version",
	}
	// hardwareNames are the arguments whose change can lead to another value of hardware.
	hardwareNames = []string{"inspect_trigger", "inspection_mode", "externally_provisioned", "raid", "firmware_components", "boot_mac_address"}
)

// planHostStatus leaves unknown what the forecast, which began at the private state, changes.
func (b *backend) planHostStatus(ctx context.Context, plan *planEditor, config *configReader, state hostModel, seen privateState, forecast core.Forecast) {
	n, after := seen.Node, forecast.Seen.Node
	outlook := statusOutlook[hostModel]{before: state, after: state, untouched: []string{"uuid", "raid_id", "last_erase"}, signal: "operational_status"}
	// Whether another manager's host is taken depends on a baremetal_manager, which may be planned before it or after.
	outlook.uncertain = isUncertain(config, b.settings, forecast, n, inertHostNames) || seen.Registry != nil
	if !outlook.uncertain {
		outlook.before.hostStatusModel, outlook.after.hostStatusModel = newHostStatus(n, ""), newHostStatus(after, "")
	}
	if n != nil && !n.ReleaseFailed() {
		outlook.untouched = append(outlook.untouched, "consumer")
	}
	recorded := &node.Node{Host: seen.HostRecord()}
	mayInspect := plan.changes(hardwareNames...) || recorded.HostRecord().Inspection.Due || recorded.Waiting() != ""
	if !mayInspect {
		outlook.untouched = append(outlook.untouched, "hardware")
	}
	planStatus(ctx, plan, outlook)

	// The model of Ironic cannot say what an inspection finds.
	if mayInspect && forecast.Seen.Inventory != nil && recorded.Host != nil {
		if plan.unknown("hardware"); state.Hardware == nil || recorded.Host.BootMACProblem() != "" {
			plan.unknown("conditions")
		}
	}
	if guessesPower(forecast) {
		plan.unknown("powered_on")
	}
}
