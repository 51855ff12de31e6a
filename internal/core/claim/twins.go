package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// checkTwinsBeforeInstall keeps an install from erasing a machine that is in use through another host.
func (d decision) checkTwinsBeforeInstall() step.Step { return d.CheckNoOccupiedTwin(installStep) }

// checkTwinsBeforeRelease orders the releases of two claims whose hosts are one machine, so that both can be destroyed. The
// claim that installed last erases first, because the system on the machine is its own.
func (d decision) checkTwinsBeforeRelease() step.Step {
	return d.IfTwinIsOccupied(func(twin *node.Node) step.Step {
		name := "wait for host " + twin.Label() + " to be released"
		lead, known := twin.Receipts.Deploy.Until(d.Node.Receipts.Deploy)
		switch {
		case twin.Custody().InRelease() && twin.Busy():
			return step.Step{Name: name, Action: step.Wait{}}
		case twin.Custody().InRelease():
			return contend.Outwait(d.Observed, "twin's release", name) // one that has stopped has no system left to lose
		case known && lead > 0, twin.Custody().InUse() && !twin.State.Deployed():
			return step.Step{}
		}
		return contend.Outwait(d.Observed, "twin", name).Or(step.Refuse(releaseStep,
			"its host has the same BMC and system as host "+twin.Label()+", whose system an erase would destroy",
			"The machine was not touched. Destroy that host's claim first, or have the operator destroy that host. To leave the "+
				"machine running instead, remove this claim from state, and have the operator detach and destroy host "+d.Node.Label()+"."))
	})
}
