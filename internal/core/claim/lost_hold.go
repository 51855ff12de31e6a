package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// stayOffAfterReturn keeps the run that takes a lost host back from powering it on. Ironic has lost the host's power
// holds too, and a hold that depends on the claim is placed again only after this run.
func (d decision) stayOffAfterReturn() step.Step {
	n, found, online := d.Node, d.Run.Found, d.want.Power.Online
	returned := d.want.Prior != nil && n.UUID == d.want.HostUUID && (found == nil || found.Custody() == node.Parked) && !d.Sent(d.attempt(installKey))
	onlyDrift := online != nil && *online && d.record.Power.Phase == "" && !step.AsksForPower(d.want.Power, d.record.Power, n)
	// A backup has the power of its time. Ironic would switch a running machine off to match that, unless it is told otherwise.
	if !returned || d.want.IronicIsBehind(found) || !onlyDrift || n.Power != node.PowerOff || len(n.PowerHolds()) > 0 {
		return step.Step{}
	}
	return step.Done("Host " + n.Label() + " is off, and Ironic may have lost a power hold on it. The next apply powers it on, unless a hold is back by then.")
}
