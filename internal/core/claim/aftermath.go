package claim

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	oldSystemIntact  = "The old system is intact: nothing was written to the disk."
	oldSystemUnknown = "Whether the old system is intact is not known: "
	putItBack        = "put the claim's configuration back as it was, and apply."
)

// aftermath says what has become of the old system, for any failure during a reinstall or an undo.
func (c Spec) aftermath(seen step.Observed, kind step.FailureKind) string {
	d, n := decide(c, seen), seen.Node
	// A request may have reached Ironic since the node was last seen.
	outdated := kind == step.TimedOut || kind == step.Interrupted || d.Sent(d.attempt(installKey)) || d.Sent(undeployKey)
	switch {
	case !c.Owns(n) || c.Workload.IsZero():
		return ""
	case d.record.Installed == nil && c.Prior != nil && c.Prior.Installed != nil && n.UUID == c.HostUUID && d.lostOldSystem():
		return "The old system was removed before this install. Putting the configuration back installs the old image anew."
	case d.record.Installed == nil || d.record.Pending == nil && !n.IsKept():
		return ""
	case d.intact() && d.isWanted(d.record.Installed):
		return oldSystemIntact
	case d.intact() && (!outdated || d.deployFailed()):
		return oldSystemIntact + " To boot it again, " + putItBack
	case n.State == node.DeployFailed && !d.intact():
		return oldSystemUnknown + "Ironic does not tell whether the write had begun. Putting the configuration back " +
			"therefore installs the old image anew, and erases what is on the root disk."
	case d.undoAnnounced() && d.isWanted(d.record.Installed):
		return "" // an undo is under way, and writes nothing
	case n.State.Running() && d.Begun(d.installOnce()):
		return "The new system is installed."
	case n.State.Running() && !outdated:
		return oldSystemIntact + " To keep it, " + putItBack
	}
	return oldSystemUnknown + "Ironic may still be at the reinstall. The next plan tells."
}

// lostOldSystem reports whether a host with no installed system in its record has really lost the old one. It has not if the
// record is merely missing, or not read yet.
func (d decision) lostOldSystem() bool { return d.relation == Kept || d.Node.Claim != nil }
