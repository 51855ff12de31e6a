package host

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// This file warns of what an inspection does to a machine, and of what it has found.

// warnOfFirstInspection warns of what the inspection does to a new host. The summary is the same for all hosts, so that
// Terraform folds the warnings into one.
func warnOfFirstInspection(diags *diag.Diagnostics, want host.Spec) {
	switch {
	case want.External || want.Detached || want.Paused || want.TakeOverFrom != "":
	case want.Inspection == spec.InspectAgent:
		diags.AddWarning("New hosts are rebooted to be inspected",
			"That erases no disk. For a machine that is in service, set externally_provisioned = true, which leaves it alone.")
	case want.Inspection == spec.InspectFast:
		warnOfFastInspection(diags)
	}
}

// warnOfNextInspection warns if the apply inspects an existing host through its BMC. An inspection by the agent is a
// reboot, of which warnOfUpdate tells.
func warnOfNextInspection(diags *diag.Diagnostics, want host.Spec, forecast core.Forecast) {
	inspects := slices.ContainsFunc(forecast.Steps, func(next step.Step) bool {
		request, isVerb := next.Action.(step.SetState)
		return isVerb && request.Verb == node.Inspect
	})
	if inspects && want.Inspection == spec.InspectFast {
		warnOfFastInspection(diags)
	}
}

func warnOfFastInspection(diags *diag.Diagnostics) {
	diags.AddWarning("Hosts may be powered off if their fast inspection fails", "Some BMCs tell too little for inspection_mode \"fast\", and "+
		"Ironic then powers the machine off. That erases no disk. Mode \"agent\" works with those BMCs. For a machine that is in "+
		"service, set externally_provisioned = true, which leaves it alone.")
}

// warnOfMACs warns if inspection has found no interface with a MAC address that the configuration names. n is the node as
// the apply has left it, or would leave it.
func warnOfMACs(diags *diag.Diagnostics, n *node.Node) {
	record := bridge.Value(bridge.Value(n).Host)
	if problem := record.BootMACProblem(); problem != "" {
		diags.AddAttributeWarning(path.Root("boot_mac_address"), "Host "+n.Label()+" has no interface with its boot MAC address", problem)
	}
	if problem := record.PortsProblem(); problem != "" {
		diags.AddAttributeWarning(path.Root("ports"), "Host "+n.Label()+" has no interface for one of its ports", problem)
	}
}

// warnOfArchitecture warns if the BMC has not told Ironic the architecture, and the configuration does not give it either.
func warnOfArchitecture(diags *diag.Diagnostics, n *node.Node) {
	if n != nil && n.InspectsByBMC() && n.HostRecord().Hardware != nil && n.Architecture() == "" {
		diags.AddWarning("The architecture of host "+n.Label()+" is not known", "Ironic did not learn it from the BMC, so a claim that "+
			"selects by architecture passes the host over. Set the host's architecture, or set inspection_mode = \"agent\" and change inspect_trigger.")
	}
}
