package host

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// warnOfDestroy says what destroying a host does to its machine, and warns if the destroy will be refused.
func (r *adapter) warnOfDestroy(diags *diag.Diagnostics, prior app.Host) {
	plan := prior.PlanDestroy()
	want, goal, forecast, n := prior.Spec, plan.Goal, plan.Forecast, prior.Memory.Node
	bridge.WarnOfNotice(diags, goal, forecast.Outcome)
	if forecast.Effect() == step.ChangesPower {
		diags.AddWarning("Destroying a free host powers it off", "To leave the machine running, apply detached = true first.")
	}
	if n == nil {
		return
	}
	_, released := r.ReleasedHosts.Load(n.UUID)
	switch {
	case forecast.Failure == nil && forecast.Seen.Node != nil: // the host goes back to its former manager, and stays in Ironic
	case forecast.Failure == nil || released && !n.Cleans():
		warnOfDataLeft(diags, want.ID, n)
	case released:
	case r.claimMayGoToo(n):
		// One summary for all hosts, so that Terraform folds them into one warning.
		diags.AddWarning("A claimed host can be destroyed only with its claim", "Host "+want.ID.String()+" is held by "+n.Consumer()+
			". Unless this plan destroys that claim too, apply will stop here. "+forecast.Failure.Advice)
	default:
		bridge.WarnOfFailure(diags, forecast.Failure, false)
	}
}

// claimMayGoToo reports whether this plan may yet destroy the host's claim: the claim is this manager's, and has not
// been planned so far. Terraform plans the resources that were removed from a configuration in no particular order.
func (r *adapter) claimMayGoToo(n *node.Node) bool {
	record := n.BoundClaim()
	_, planned := r.PlannedClaims.Load(record.ID)
	return record.Manager != "" && record.Manager == r.Manager && !planned
}

func warnOfDataLeft(diags *diag.Diagnostics, id spec.ID, n *node.Node) {
	const detail = "Destroying a host only removes it from Ironic. Whoever gets the machine next can read what is on its disks."
	switch subject := "The data on host " + id.String() + " stays on its disks"; {
	case n.State.Deployed() || n.Custody() == node.Parked || n.HostRecord().External:
		diags.AddWarning(subject, "It has a system installed. "+detail)
	case n.Disks() == node.DisksHoldData:
		diags.AddWarning(subject, "A system was installed on it, and nothing shows that it was erased since. "+detail)
	case n.Disks() == node.DisksWiped && n.HasBeenUsed():
		diags.AddWarning(subject, "Only their metadata has been wiped. To erase them in full, change erase_trigger and apply that first. "+detail)
	}
}

// warnOfDroppedErase warns that destroying a host does not carry out an erase that is still waiting. An operator who
// decommissions a machine may be counting on that erase.
func warnOfDroppedErase(diags *diag.Diagnostics, n *node.Node) {
	if n != nil && n.EraseWaiting() != "" {
		diags.AddWarning("Host "+n.Label()+" keeps its data", "Its erase_trigger has not been carried out, and a destroy does not do that. "+
			"Apply the host first, while it is free.")
	}
}
