package claim

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// A tenant is root on its machine, and can change BIOS settings that the operator has declared. Only the operator's
// apply puts them back. Until it has, a mark keeps claims off the host.

// markChangedBIOS is zero if the host's declared BIOS settings are in place, or are marked as not.
func (d decision) markChangedBIOS() step.Step {
	n, declared := d.Node, d.Node.HostRecord().Preparation.Settings
	switch {
	case len(declared) == 0 || n.SettingsDue() || d.Run.Refused[biosKey]:
		return step.Step{}
	case d.BIOS == nil:
		return step.AskBIOS()
	case !d.biosHasChanged():
		return step.Step{}
	}
	return job.MarkFirmware(n, node.SettingsSubject, node.Drifted).As(biosKey).IfPermitted()
}

const biosKey step.Key = "mark the BIOS"

// biosHasChanged reports whether a declared BIOS setting has another value in Ironic's copy, which every cleaning renews.
func (d decision) biosHasChanged() bool {
	return d.BIOS != nil && slices.ContainsFunc(d.BIOS.Changes(d.Node.HostRecord().Preparation.Settings), func(change spec.BIOSChange) bool {
		_, known := d.BIOS.Settings[change.Name]
		return known
	})
}

// checkBIOS stops a new claim between its erase and its install if the BIOS settings are not as declared. The erase renews
// Ironic's copy of the settings, so a change may show only then.
func (d decision) checkBIOS() step.Step {
	if !d.jobs().RequestedErase() || d.hasOwnData() || len(d.Node.HostRecord().Preparation.Settings) == 0 {
		return step.Step{}
	}
	return d.markChangedBIOS().OrElse(func() step.Step {
		if !d.biosHasChanged() || !d.want.creating() {
			return step.Step{}
		}
		return step.Refuse(installStep, "the host's BIOS settings are not those that its operator has declared: "+
			d.BIOS.Shortfall(d.Node.HostRecord().Preparation.Settings), "Apply again, which takes another host. This one is free once its operator has applied.")
	})
}
