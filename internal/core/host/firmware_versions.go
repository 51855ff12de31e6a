package host

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/job"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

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
		// A mark from an earlier reboot would count before the record.
		return job.MarkFirmware(n, c.Name, "").Or(d.save("record the version of the " + c.Name + " firmware"))
	}
	return step.Step{}
}
