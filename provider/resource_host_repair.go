package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// warnOfRepair tells the operator what no difference in the plan would show. n is the node as the refresh saw it.
func warnOfRepair(diags *diag.Diagnostics, plan *planEditor, n *node.Node, forecast core.Forecast) {
	after := forecast.Seen.Node
	if n == nil || after == nil {
		return
	}
	subject := "Host " + n.Label()
	switch {
	case !after.Releasing():
	case n.ReleaseFailed():
		diags.AddWarning(subject+" is parked with a claim's data", n.ReleaseProblem())
	case n.State.AtRest():
		diags.AddWarning(subject+" has a release that is not finished", "If no destroy of its claim is running, one was cut short, "+
			"and the claim's data may still be on its disks. Destroy that claim again. If it is in no state any more, import it "+
			"and destroy it or, if it has no binding left, park the host with `baremetal node add trait "+n.UUID+" "+node.ReleaseFailedTrait+"`.")
	}
	if record := after.HostRecord(); record.Inspection.Due && record.Hardware != nil && after.InUse() && plan.changes("inspect_trigger") {
		diags.AddWarning(subject+" is not inspected yet, so its hardware is stale", "Ironic inspects no host that has a system on it, "+
			"so this waits for the first apply that finds the host free. Only a host that a claim has merely reserved is "+
			"inspected at once, with inspection_mode = \"fast\".")
	}
}

// mayBecomeFree is false for a host that stays claimed or parked through the apply. after is the forecast of n.
func mayBecomeFree(config *configReader, n, after *node.Node) bool {
	switch {
	case n == nil || after == nil:
		return true
	case n.LeftWithData():
		return !after.LeftWithData() || config.unknown("unpark_trigger")
	}
	return !n.InUse()
}
