package node

import (
	"cmp"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Preparation is the part of a host's record about RAID, firmware and burn-in.
type Preparation struct {
	// RAID and FirmwareConfig are as last declared.
	RAID *spec.RAID `json:"raid,omitempty"`
	spec.FirmwareConfig
	// BurnIn is as last declared, but keeps a trigger that was removed.
	BurnIn spec.BurnIn `json:"burn_in,omitzero"`
	// SettingsDiffer is what the host's last apply saw, for those who do not read the BIOS.
	SettingsDiffer bool `json:"settings_differ,omitempty"`

	// Built is the digest of the layout on the disks, or empty if that is not known.
	Built  string `json:"built,omitempty"`
	RAIDID string `json:"raid_id,omitempty"`
	// BuiltKind is the kind of volumes that the disks may have, also after a build that failed.
	BuiltKind spec.RAIDKind `json:"built_kind,omitempty"`
	// Flashed has the digest of each component's image, unless a mark is newer.
	Flashed spec.Settings `json:"flashed,omitempty"`
	// BurnInResults has the last verdict on each part that was tested.
	BurnInResults []BurnInResult `json:"burn_in_results,omitempty"`
	// Assumed has the digests of a layout, of images and of tests that were declared for a machine with an unknown past. They
	// count as done for as long as they stay declared.
	Assumed []string `json:"assumed,omitempty"`
	// Former has the digests that counted as done for the former manager, in case the host is handed back.
	Former []string `json:"former,omitempty"`

	JobStatus
}

// IsZero lets the record of a host with no RAID or firmware leave this part out.
func (p Preparation) IsZero() bool { return spec.Same(p, Preparation{}) }

// HasResults reports whether work has been done that a new enrolment would do again.
func (p Preparation) HasResults() bool {
	return p.Built != "" || len(p.Flashed) > 0 || len(p.BurnInResults) > 0 || p.Job != nil && (len(p.Job.Flash) > 0 || p.Job.Kind == JobBurnIn)
}

// RAIDDue reports whether the declared RAID layout has yet to be built.
func (p Preparation) RAIDDue() bool {
	return p.RAID != nil && spec.ShortDigest(p.RAID) != p.Built && !slices.Contains(p.Assumed, spec.ShortDigest(p.RAID))
}

// AfterLoss is the record for a node that Ironic has lost. The traits that told what reboots had flashed are gone, so
// those images are assumed to be flashed.
func (p Preparation) AfterLoss() Preparation {
	if p.Job != nil && p.Job.RAID != nil {
		p.Built, p.BuiltKind = "", p.Job.RAID.Kind // nobody knows how far it got
	}
	if p.Job != nil && p.Job.BurnIn.Part == spec.DiskPart {
		p = p.AfterDiskTest()
	}
	p.JobStatus = JobStatus{}
	if p.UpdatesOnReboot {
		p.Assumed = slices.Concat(p.Assumed, spec.DigestsOf(nil, p.Components))
	}
	return p
}

// Prepared has the digests of what is declared and counts as done.
func (n *Node) Prepared() []string {
	p, due := n.HostRecord().Preparation, n.DueComponents()
	if p.RAIDDue() {
		p.RAID = nil
	}
	flashed := slices.DeleteFunc(slices.Clone(p.Components), func(c spec.Component) bool { return slices.Contains(due, c) })
	return slices.Concat(spec.DigestsOf(p.RAID, flashed), p.testedDigests())
}

// Awaits reports whether the digest is of something that is declared and known not to be done.
func (n *Node) Awaits(digest string) bool {
	p := n.HostRecord().Preparation
	return slices.Contains(spec.DigestsOf(p.RAID, p.Components), digest) && !slices.Contains(n.Prepared(), digest)
}

// HandedBack is the record for a host that returns to its former manager. What that manager had applied counts as done
// again.
func (p Preparation) HandedBack() Preparation {
	missing := slices.DeleteFunc(slices.Clone(p.Former), func(done string) bool { return slices.Contains(p.Assumed, done) })
	p.Assumed, p.Former = slices.Concat(p.Assumed, missing), nil
	return p
}

// A reboot notes what it has applied in traits: a claim may not write the host's record, and its own ends with it.
// Each subject, a component or the settings, has one at most. These spellings are part of the stored format.
const (
	firmwareTraitPrefix = "CUSTOM_BAREMETAL_FIRMWARE_"
	SettingsSubject     = "settings"
	// Drifted stands in the place of the settings' digest once a claim has found them changed.
	Drifted = "drifted"
)

// FirmwareTrait says that a reboot has applied this digest to the subject.
func FirmwareTrait(subject, applied string) string {
	return firmwareTraitPrefix + strings.ToUpper(spec.ShortDigest(subject)+"_"+applied)
}

// FirmwareMark is the digest of what a reboot last applied, or empty.
func (n *Node) FirmwareMark(subject string) string {
	prefix := FirmwareTrait(subject, "")
	for _, trait := range n.Traits {
		if applied, ok := strings.CutPrefix(trait, prefix); ok {
			return strings.ToLower(applied)
		}
	}
	return ""
}

// DueComponents are the declared firmware images that have yet to be flashed.
func (n *Node) DueComponents() []spec.Component {
	p := n.HostRecord().Preparation
	return slices.DeleteFunc(slices.Clone(p.Components), func(c spec.Component) bool {
		return c.Digest == cmp.Or(n.FirmwareMark(c.Name), p.Flashed[c.Name]) || slices.Contains(p.Assumed, c.Digest)
	})
}

// SettingsDue reports whether the declared BIOS settings have yet to be applied.
func (n *Node) SettingsDue() bool {
	p := n.HostRecord().Preparation
	mark := n.FirmwareMark(SettingsSubject)
	return p.SettingsDiffer && mark != spec.ShortDigest(p.Settings) || mark == Drifted && len(p.Settings) > 0
}

// SettingsWait reports whether a plan should leave differing BIOS settings alone: the host is paused, or the
// difference is already recorded and the host is not free for the change.
func (n *Node) SettingsWait() bool {
	return n.Paused() || n.SettingsDue() && (!n.OpenForJobs() || n.Detached() || n.ForeignMaintenance())
}

// unprepared reports whether a claim that took the host now would not get the machine that its operator declared.
func (n *Node) unprepared() bool {
	p := n.HostRecord().Preparation
	return n.HostRecord().Erase.Due != "" || n.HostRecord().ReservedFor.Prepares() || p.RAIDDue() || n.SettingsDue() || len(n.DueComponents()) > 0 ||
		len(p.DueTests()) > 0
}

// Waiting says what is declared and not done, and what it waits for. It is empty if there is nothing.
func (n *Node) Waiting() string {
	p := n.HostRecord().Preparation
	var sentences []string
	add := func(due bool, what string, onReboot bool) {
		when := "the first apply that finds the host free"
		if onReboot && n.State.Running() && n.HostRecord().Lessee == "" {
			when = "the next reboot that a reboot_trigger asks for, or " + when
		}
		if due {
			sentences = append(sentences, what+" waits for "+when+".")
		}
	}
	if erase := n.EraseWaiting(); erase != "" {
		sentences = append(sentences, erase)
	}
	add(p.RAIDDue(), "A RAID change, which erases the disks,", false)
	add(n.SettingsDue(), "A change of BIOS settings", p.SettingsOnReboot)
	add(len(n.DueComponents()) > 0, "A firmware update", p.UpdatesOnReboot)
	add(len(p.DueTests()) > 0 && !p.DiskTestDue(), "A burn-in", false)
	add(p.DiskTestDue(), "A burn-in, which erases the disks,", false)
	add(n.HostRecord().Wiring.Due, "A change of ports", false)
	return strings.Join(sentences, " ")
}

// tenantView leaves out the signatures of URLs, and BMC details.
func (p Preparation) tenantView(n *Node) Preparation {
	p.Components, p.JobStatus = spec.RedactComponents(p.Components), p.TenantView(n)
	return p
}

// FlashedSince reports whether the node records a flash of the component that the earlier node does not.
func (n *Node) FlashedSince(earlier *Node, component string) bool {
	flashed := func(n *Node) string {
		return cmp.Or(n.FirmwareMark(component), n.HostRecord().Preparation.Flashed[component])
	}
	return flashed(n) != "" && flashed(n) != flashed(earlier)
}
