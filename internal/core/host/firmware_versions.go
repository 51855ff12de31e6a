package host

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// lostVersionKey is the key of the write that makes a flash due because the reported version has changed during this run.
const lostVersionKey step.Key = "lost version"

// noteFirmware makes the record agree with the versions that the machine reports. An image that the machine has already
// counts as flashed, and one that it has lost is due again. Like noteBIOS, it does so even while the host is not free.
func (d decision) noteFirmware() step.Step {
	n, p := d.Node, &d.record.Preparation
	switch {
	case !spec.NamesVersions(p.Components) || n.State == node.Enroll || len(n.AnnouncedFlashes()) > 0:
		return step.Step{}
	case d.Firmware == nil:
		return step.AskFirmware()
	}
	for _, c := range p.Components {
		found, due := d.Firmware[c.Name], slices.Contains(n.DueComponents(), c)
		var edits spec.Edits
		switch {
		case c.Version == "" || found == "" || slices.Contains(p.Assumed, c.Digest):
			continue
		case found == c.Version && due:
			edits.Set = spec.Settings{c.Name: c.Digest}
		case found != c.Version && !due:
			edits.Remove = []string{c.Name}
		default:
			continue
		}
		p.Flashed = p.Flashed.Edited(edits)
		save := d.save("record the version of the " + c.Name + " firmware")
		if found != c.Version && d.Run.FoundFirmware[c.Name] == c.Version {
			save = save.As(lostVersionKey)
		}
		// A mark from an earlier reboot would count before the record.
		return job.MarkFirmware(n, c.Name, "").Or(save)
	}
	return step.Step{}
}

// checkFlashWasPlanned stops a flash that has become due during this run. Ironic reads the versions from the BMC only when
// it works on the machine. So an earlier job can reveal a version that the plan did not see.
func (d decision) checkFlashWasPlanned(work job.Job) step.Step {
	if len(work.Steps.Flash) == 0 || !d.Tried(lostVersionKey) {
		return step.Step{}
	}
	return step.Replan(work.Name, "the machine now reports another version of its firmware than the plan saw")
}
