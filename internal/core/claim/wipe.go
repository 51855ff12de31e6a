package claim

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A wipe that comes just before an install is the first step of that install, which saves the boot of a cleaning. Ironic fails
// an install whose agent lacks a step that was asked for. The claim's record has Dirty from the announcement of such an install
// until it has succeeded, so that another attempt wipes again.

// owesWipe reports whether the erase that the claim owes before its install is a wipe.
func (d decision) owesWipe() bool {
	return d.installErase() == spec.CleanMetadata && d.jobs().OwesErase(spec.CleanMetadata)
}

// wipesInInstall reports whether the claim owes a wipe, and the install can make it. Otherwise a cleaning does.
func (d decision) wipesInInstall() bool {
	n, workload := d.Node, d.want.Workload
	switch {
	case !d.owesWipe() || workload.IsZero() || workload.Format == spec.LiveISO:
		return false
	case !slices.Contains([]string{"direct", "autodetect"}, n.Interfaces["deploy"]) || n.DeployTemplates:
		return false // the install may have no agent, or may have steps that come before ours
	case n.LacksArrays():
		return false // only a cleaning builds them again
	case n.State == node.Manageable && n.Maintenance:
		return false // an earlier run has begun with a cleaning
	case d.Run.Refused[suspendKey]:
		return false // providing the node runs the site's cleaning, which the plan allows only on wiped disks
	case d.Run.Refused[installKey]:
		return false // the site allows no such deploy step
	}
	return !d.mayHaveChangedBIOS()
}

// mayHaveChangedBIOS reports whether an earlier user of the host may have changed declared BIOS settings. Only a cleaning has
// Ironic read those again, for checkBIOS.
func (d decision) mayHaveChangedBIOS() bool {
	return len(d.Node.HostRecord().Preparation.Settings) > 0 && d.Node.HasBeenUsed() && !d.hasOwnData()
}

// attempt is the key for providing or installing the host, each of which a run does once. If Ironic has forbidden an install with
// a wipe, the run cleans the host and does both again, under keys of their own.
func (d decision) attempt(key step.Key) step.Key {
	if d.Run.Refused[installKey] {
		return key + " after a cleaning"
	}
	return key
}

// confirmWipe judges an announced install that has succeeded, if it was to wipe the disks. It notes the wipe, or drops the
// announcement if another install has taken its place. It is zero when the install may be recorded.
func (d decision) confirmWipe() step.Step {
	if !d.record.Dirty || d.record.Installed != nil {
		return step.Step{}
	}
	switch wipe, question := d.jobs().WipeInInstall(d.record.Began); {
	case question.Action != nil:
		return question
	case wipe == node.Wipes:
		return d.jobs().NoteWipeInInstall()
	case wipe == node.WipedBefore:
		// The install did all that it had to. What runs now is drift, which never erases.
		replaced := *d.record.Pending
		replaced.Result.Foreign = true
		d.record.Pending, d.record.Dirty = &replaced, false
		return d.save("record that somebody has replaced the install")
	case wipe == node.WipeUnknown && d.Node.Receipts.ConfigDrive:
		return step.Step{} // the claim's request has a config drive, and a plain deploy by hand has none
	}
	d.record.Pending, d.record.Intent = nil, node.Intent{}
	return d.save("record that the install lacked its wipe").As(missingWipeKey)
}

func stopForMissingWipe() step.Step {
	return step.Fail(step.EraseStep, "Ironic has installed the host without the step that wipes its disks",
		"Check that nobody else deploys the host, and that Ironic's API and conductor have the same [api] disallow_deploy_steps. "+
			"Then apply again, which erases the host and installs it.")
}
