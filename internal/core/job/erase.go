package job

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	eraseKey    step.Key = "erase"
	dissolveKey step.Key = "dissolve"
	siteKey     step.Key = "site's cleaning"
	restoreKey  step.Key = "restore root_device"

	// maxEraseTries allows for one erase whose end the run has missed.
	maxEraseTries = 2
)

// Erase is an erase of all disks, for a host and for a claim alike. Whoever asks for it keeps others off the node.
//
// The erase requests Ironic's clean step by name, because the site's automated cleaning may shred for hours or erase
// nothing.
type Erase struct {
	Mode spec.CleaningMode
	// AfterSite runs the site's automated cleaning first. If that is seen to overwrite the disks, it is the erase.
	AfterSite bool
	// Advice follows a failure.
	Advice string
}

// OwesErase reports whether an erase in this mode is still needed, because nothing proves that one has taken place.
func (o Engine) OwesErase(mode spec.CleaningMode) bool {
	n, wanted := o.Node, node.DisksAfter(mode)
	if !n.HasAgent() || wanted == node.DisksUnknown {
		return false
	}
	if o.Run.Refused[noteKey] {
		return !o.erasedWithNoProof(wanted)
	}
	return n.Disks() < wanted || n.LacksArrays()
}

// erasedWithNoProof reports whether this run has seen the wanted erase succeed. It serves credentials that may set no
// traits. They cannot store a proof, so their erase counts only until the run ends.
func (o Engine) erasedWithNoProof(wanted node.Disks) bool {
	n := o.Node
	if n.Disks() >= wanted || o.Tried(eraseKey) && o.Run.Cleaning.BySite || o.Tried(eraseKey) && n.State == node.Available {
		return true // the run provides the node only once it has confirmed its erase
	}
	work, _ := o.lastCleaning()
	return node.DisksAfter(work.Erase) >= wanted
}

// RequestedErase reports whether Ironic has accepted a request of this run's for an erase.
func (o Engine) RequestedErase() bool { return o.Tried(eraseKey) || o.Tried(dissolveKey) }

// KeepOutOfPool puts the node into maintenance before an undeploy that runs no cleaning. Such an undeploy ends in available
// at once, where another tool could take the node with the data still on its disks.
func (o Engine) KeepOutOfPool() step.Step {
	if n := o.Node; n.ErasesByAgent() && !n.CleansByItself() && !n.Maintenance {
		return step.Do("keep other tools off the host", step.StartMaintenance{For: node.ForErase})
	}
	return step.Step{}
}

// CheckErase is zero if nothing shows that the erase would fail, leave data behind or hit a volume that others use.
func (o Engine) CheckErase(mode spec.CleaningMode) step.Step {
	const untouched = "Nothing was erased. "
	switch n := o.Node; {
	case !n.HasAgent() || node.DisksAfter(mode) == node.DisksUnknown:
	case n.SANProblem() != "":
		return step.Refuse(step.EraseStep, n.SANProblem(), untouched+node.SANAdvice)
	case n.TraitProblem() != "":
		return step.Refuse(step.EraseStep, n.TraitProblem(), untouched+"Have the operator remove that many with `openstack baremetal node remove trait`.")
	case mode != spec.CleanFull:
	case n.AgentSeesNoDisk():
		return step.Refuse(step.EraseStep, "the deploy ramdisk found no disk at the last inspection, so it would overwrite none",
			untouched+"Have the operator give the ramdisk a driver for the disks, and change the host's inspect_trigger.")
	case o.Driver == nil:
		return step.Ask("look up the driver", step.ReadDriver{Name: n.Driver, IfAllowed: true})
	case !o.Driver.Assumed && n.Driver != "fake-hardware" && !slices.Contains(o.Driver.Enabled["raid"], spec.AgentRAID):
		return step.Refuse(step.EraseStep, "a full erase must first take any software RAID apart, and Ironic lacks the RAID interface \"agent\"",
			untouched+"Have the operator add it to enabled_raid_interfaces in Ironic's configuration.")
	}
	return step.Step{}
}

// NextErase is the next step of the erase, for a node at rest that has no system. It is zero once the erase is proven.
func (o Engine) NextErase(e Erase) step.Step {
	n := o.Node
	if !n.HasAgent() {
		return step.Step{}
	}
	if next := o.NoteErase(); next.Action != nil {
		return next
	}
	if _, question := o.lastCleaning(); o.Run.Refused[noteKey] && question.Action != nil {
		return question
	}
	if !o.OwesErase(e.Mode) {
		return o.EndEraseSetup()
	}
	if failure := o.eraseFailure(e); failure.Action != nil {
		return o.EndEraseSetup().Or(failure)
	}

	return o.CheckErase(e.Mode).OrElse(func() step.Step {
		switch {
		case n.State == node.Available:
			return step.LeavePool()
		case n.State != node.Manageable:
			return o.LeaveFailure()
		case n.MaintainedBy(node.ForErase):
			return step.Do("end the maintenance", step.EndMaintenance{})
		case n.Disks() >= node.DisksAfter(e.Mode):
			return o.clean(eraseKey, spec.DriverSteps{DissolveRAID: true, Erase: spec.CleanMetadata, RebuildRAID: true})
		case e.AfterSite && !o.Run.SiteHasCleaned && !o.Tried(siteKey) && !n.Retired:
			return o.cleanAsSite()
		}
		dissolves := e.Mode == spec.CleanFull || n.LacksArrays()
		return o.clean(eraseKey, spec.DriverSteps{DissolveRAID: dissolves, Erase: e.Mode, RebuildRAID: dissolves && n.HasSoftwareRAID})
	})
}

// eraseFailure is zero unless a cleaning that this run asked for has failed, or cannot be confirmed.
func (o Engine) eraseFailure(e Erase) step.Step {
	n, c := o.Node, o.Run.Cleaning
	switch {
	case o.Run.Refused[eraseKey] || o.Run.Refused[dissolveKey]:
		return step.Fail(step.EraseStep, o.Run.LastRefusal, "A full erase first has the agent take any software RAID apart. Have the operator load the "+
			"provider's current "+spec.PolicyFile+", and check that enabled_raid_interfaces has \"agent\". "+e.Advice)
	case c.Requested && c.End != nil && c.End.JobProblem() != "" && c.End.Trouble.Kind == node.SecureEraseFailed:
		return step.Fail(step.EraseStep, c.End.JobProblem(), "A disk would not erase itself. The usual cause is a SATA disk that the firmware has frozen. "+
			"Ironic does not let the agent overwrite it instead. Have the operator set [deploy] continue_if_disk_secure_erase_fails = true "+
			"in Ironic's configuration. "+e.Advice)
	case c.Requested && c.End != nil && c.End.JobProblem() != "":
		return step.Fail(step.EraseStep, c.End.JobProblem(), e.Advice)
	case e.Mode == spec.CleanFull && n.ShredsNothing && o.RequestedErase():
		return step.Fail(step.EraseStep, "Ironic has the agent overwrite a disk no times, so a full erase may leave all data in place",
			"Have the operator raise [deploy] shred_random_overwrite_iterations, or turn shred_final_overwrite_with_zeros on, in "+
				"Ironic's configuration. "+e.Advice)
	case o.Run.Tried[eraseKey] >= maxEraseTries:
		return step.Fail(step.EraseStep, "Ironic reported no error, but nothing shows that the erase ran to its end", e.Advice)
	}
	return step.Step{}
}

// cleanAsSite runs the site's automated cleaning. It takes software RAID apart first, which that cleaning does not do,
// so that the site's overwrite covers every disk and need not be repeated.
func (o Engine) cleanAsSite() step.Step {
	n := o.Node
	work, question := o.lastCleaning()
	switch {
	case question.Action != nil:
		return question
	case !work.Dissolves && o.Run.Tried[dissolveKey] >= maxEraseTries:
		return step.Fail(step.EraseStep, "Ironic reported no error, but nothing shows that software RAID was taken apart", "Apply or destroy again to retry.")
	case !work.Dissolves:
		return o.clean(dissolveKey, spec.DriverSteps{DissolveRAID: true})
	case !n.CleansByItself():
		return o.EndEraseSetup().Or(step.Do("resume Ironic's automated cleaning", step.UpdateNode{AutomatedClean: new(true)}))
	}
	return o.EndEraseSetup().Or(step.Send("run the site's automated cleaning", node.Provide).As(siteKey))
}

// clean requests a cleaning, once the node is set up for it.
func (o Engine) clean(key step.Key, steps spec.DriverSteps) step.Step {
	n := o.Node
	next := o.Next(Job{Kind: KindOfErase(steps.Erase), Name: step.EraseStep, Key: key, Steps: steps, SetUp: func() step.Step {
		if !steps.DissolveRAID || n.EraseSetup != nil {
			return step.Step{}
		}
		return step.Do("choose the agent's RAID interface", step.UpdateNode{EraseSetup: &node.EraseSetup{RootDevice: n.Properties[spec.RootDeviceProperty]}})
	}})
	// Credentials that may not read the driver learn only from this request whether Ironic has the agent's RAID interface.
	// The request is optional so that, after a refusal, the run can still undo the setup.
	if next.Key == key && steps.DissolveRAID && o.Driver != nil && o.Driver.Assumed {
		return next.IfAllowed()
	}
	return next
}

// EndEraseSetup is zero once the node has its own RAID interface and root device again.
func (o Engine) EndEraseSetup() step.Step {
	n := o.Node
	switch setup := n.EraseSetup; {
	case setup == nil:
		return step.Step{}
	case setup.RootDevice != "" && n.Properties[spec.RootDeviceProperty] == "" && !o.Run.Refused[restoreKey]:
		restored := spec.Edits{Set: spec.Settings{spec.RootDeviceProperty: setup.RootDevice}}
		return step.Do("restore the node's root_device", step.UpdateNode{Properties: restored}).As(restoreKey).IfPermitted()
	}
	return step.Do("restore the RAID interface", step.UpdateNode{EndEraseSetup: true})
}
