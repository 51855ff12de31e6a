package claim

import (
	"cmp"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	rivalInstallKey step.Key = "deployed by a rival"
	missingWipeKey  step.Key = "deployed with no wipe"
)

// noteInstall brings the record up to date with what is on the host.
func (d decision) noteInstall() step.Step {
	n, r := d.Node, &d.record
	switch done := n.State.Running() && d.Begun(d.installOnce()); {
	case done && d.deployedByRival():
		r.Pending, r.Intent = nil, node.Intent{}
		return d.save("record that the install was not its own").As(rivalInstallKey)
	case d.Sent(rivalInstallKey):
		return stopForRivalInstall()
	case done && d.confirmWipe().Action != nil:
		return d.confirmWipe()
	case d.Sent(missingWipeKey):
		return stopForMissingWipe()
	case done && n.LastInstallFailed():
		return step.Do("clear the mark of a failed install", step.RemoveTrait{Trait: node.FailedTrait})
	case done:
		if !d.undoAnnounced() {
			r.Rollout.Hostname = d.want.Rollout.Hostname
		}
		r.Installed, r.Pending, r.Intent, r.Intact, r.Dirty, r.Reinstalling = n.Completed(*r.Pending), nil, node.Intent{}, nil, false, false
		r.Power = step.PowerRecordOf(d.want.Power, r.Power) // the install was a reboot
		if r.Unfinished && !d.want.Detached && !d.want.Paused {
			next := d.work()
			// Power on first. Ironic still shows the install afterwards, so one write can record both.
			if power, switches := next.Action.(step.SetPower); switches && power.Target == node.PowerOn && !d.Sent(next.Key) {
				return next
			}
			r.Unfinished = next.Action != nil
		}
		return d.save("record the install")
	case r.Dirty && n.State == node.Available && !d.jobs().OwesErase(d.installErase()):
		r.Dirty = false
		return d.save("record the cleaning")
	case r.Pending != nil && d.isWanted(r.Installed) && (n.State.Running() || n.State.Idle()):
		return d.withdrawInstall()
	case r.Installed != nil && r.Pending == nil && d.isWanted(r.Installed):
		current := *r.Installed
		current.Identity, current.Trigger, current.Workload = d.want.Workload.Identity(), d.want.ReprovisionTrigger, d.want.Workload.Redacted()
		if !spec.Same(current, *r.Installed) {
			current.Result.Image = cmp.Or(current.Result.Image, node.ImageOf(r.Installed.Workload))
			if d.want.Workload.WriteOnly {
				current.Result.Image.URL = "" // the former URL may be the one that is secret now
			}
			r.Installed = &current
			return d.save("record the image's new source")
		}
	}
	return step.Step{}
}

// withdrawInstall drops an install that was announced and never begun. The announcement has put its image into
// instance_info, where Ironic would use a live ISO at the next boot, so the installed image takes its place again.
func (d decision) withdrawInstall() step.Step {
	d.record.Pending, d.record.Intent, d.record.Intact = nil, node.Intent{}, nil
	update := d.update()
	if installed := d.record.Installed; installed != nil && d.Node.State.Running() && !strings.Contains(d.want.Workload.URL, spec.Mask) {
		update.Deployment = new(d.deployment(installed.RootDevice))
	}
	return step.Do("withdraw the install", update)
}

// deployedByRival reports whether somebody else has deployed the host after this create announced its install, and before
// it sent the request. That system has the rival's config drive, so it must not be recorded as this claim's.
func (d decision) deployedByRival() bool {
	work := d.installOnce()
	// An earlier run's request for the same install may arrive late, and then counts.
	resumed := d.Run.Found != nil && d.Run.Found.BoundClaim().Pending != nil && d.isWanted(d.Run.Found.Claim.Pending)
	return d.want.creating() && d.record.Installed == nil && d.Announced(work) && !d.Sent(work.Key) && !resumed
}

func stopForRivalInstall() step.Step {
	return step.Fail(installStep, "somebody else has deployed the host in the meantime, with a config drive of their own",
		"Check that no other state creates a claim of this name. Then apply again, which erases the host and installs it.")
}

// adopt tells Ironic that the claim's system runs on a node that was registered again. It changes no power and no disk.
func (d decision) adopt() step.Step {
	const name = "adopt its running system"
	switch n := d.Node; {
	case n.State == node.Enroll:
		return step.Fail(name, cmp.Or(n.HostRecord().Error.Message, "the host is not registered yet"), operatorAdvice)
	case d.record.Installed == nil || n.State.Deployed():
		return step.Step{}
	case n.State.In(node.Manageable, node.AdoptFailed) && d.record.Installed.Workload.Format == spec.LiveISO && !d.Tried(declareKey):
		// Unless it is told of the live ISO, Ironic assumes a system on disk, and ejects the ISO.
		update := d.update()
		update.Deployment = &spec.Deployment{Workload: d.record.Installed.Workload}
		if d.isWanted(d.record.Installed) {
			update.Deployment.Workload = d.want.Workload // the record has only the redacted URL
		}
		return step.Do("declare its live ISO", update).As(declareKey)
	case n.State.In(node.Manageable, node.AdoptFailed):
		return d.NoRetry(step.Send(name, node.Adopt), "Correct the cause, then apply again. The machine was not touched.")
	case n.State == node.Available:
		return step.LeavePool()
	}
	return d.LeaveFailure()
}

// isWanted reports whether an install, or the lack of one, is what the configuration asks for.
func (d decision) isWanted(install *node.Install) bool {
	if install == nil {
		return d.want.Workload.IsZero()
	}
	// A configuration generated by an import has the URL as it was stored, with its signature masked.
	asImported := strings.Contains(d.want.Workload.URL, spec.Mask) && d.want.Workload.Identity() == install.Workload.Identity()
	sameImage := asImported || install.Identity == d.want.Workload.Identity() || d.want.pinsDigestOf(install)
	triggered := !d.want.Workload.IsZero() && spec.Fires(d.want.ReprovisionTrigger, install.Trigger)
	corrected := len(d.want.changedInputs(d.want.correctable(d.record, install))) > 0
	return sameImage && !triggered && !corrected && !install.Result.Overwritten
}

// pinsDigestOf reports whether the configuration names the digest that a checksum list had when the install was made.
func (c Spec) pinsDigestOf(install *node.Install) bool {
	digest := c.Workload.Digest()
	return digest != "" && digest == install.Result.Image.Digest && install.Workload.ChecksumURL() != "" && c.Workload.DeployInterface() == ""
}

func (d decision) newInstall(rootDevice spec.Settings) *node.Install {
	install := &node.Install{
		ID: d.want.InstallID, Identity: d.want.Workload.Identity(), Trigger: d.want.ReprovisionTrigger,
		Workload: d.want.Workload.Redacted(), RootDevice: rootDevice, Result: node.InstallResult{Image: node.ImageOf(d.want.Workload)},
	}
	// A live ISO has no config drive and no root disk, so it uses none of the inputs.
	if d.want.Workload.Format != spec.LiveISO {
		install.Inputs, install.UserDataVersion = d.want.Inputs(), d.want.UserDataVersion
		install.Addresses, install.FixedIPs = d.Node.HostRecord().Addresses, d.fixedIPs()
	}
	return install
}

// importedInstall describes a system that another tool has deployed, which the configuration's image stands for from now on.
func (d decision) importedInstall(rootDevice spec.Settings) *node.Install {
	n, install := d.Node, d.newInstall(rootDevice)
	install.ID, install.AnyDisk = d.want.Imported.InstallID, n.Deployment.IsZero() && len(rootDevice) == 0
	install.Inputs, install.UserDataVersion, install.Addresses, install.FixedIPs = nil, "", nil, nil
	install.Result = node.InstallResult{Image: n.Source, Receipt: n.Receipts.Deploy}
	if d.want.Workload.WriteOnly {
		install.Result.Image.URL = ""
	}
	return install
}

// isAnnounced reports whether the record announces this install. The request that stores an announcement adds the digest
// from a checksum list, so the results are not compared.
func (d decision) isAnnounced(install node.Install) bool {
	if d.record.Pending == nil {
		return false
	}
	install.Result = d.record.Pending.Result
	return spec.Same(install, *d.record.Pending)
}
