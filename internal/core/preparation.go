package core

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// This file says what a host declares about RAID and firmware, and what of that is still to do. All of it follows
// from the node, since a claim in another state acts on it too.

// MaxComponents leaves room for a mark of each among Ironic's 50 traits of a node.
const MaxComponents = 8

// FirmwareGoal is what an operator wants of a machine's firmware.
type FirmwareGoal struct {
	Settings   Settings    `json:"settings,omitempty"`
	Components []Component `json:"components,omitempty"`
	// SettingsOnReboot and UpdatesOnReboot let a requested reboot of a running system make the change.
	SettingsOnReboot bool `json:"settings_on_reboot,omitempty"`
	UpdatesOnReboot  bool `json:"updates_on_reboot,omitempty"`
}

// Component is one firmware image.
type Component struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Digest stands for the name and the whole URL, also where that is redacted.
	Digest string `json:"digest"`
}

// NewComponent takes a parsed name and URL.
func NewComponent(name, imageURL string) Component {
	return Component{Name: name, URL: imageURL, Digest: shortDigest([]string{name, imageURL})}
}

var nicComponent = regexp.MustCompile(`^(?i:nic):([[:graph:]]{1,128})$`)

// ParseComponentName accepts "bios", "bmc" and "nic:ID".
func ParseComponentName(text string) (string, error) {
	if match := nicComponent.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		return "nic:" + match[1], nil
	}
	name, err := OneOf("bios", "bmc")(text)
	if err != nil {
		return "", fmt.Errorf(`%.80q is not "bios", "bmc", or "nic:" and an adapter's id`, text)
	}
	return name, nil
}

// ParseFirmwareURL never quotes the URL, which may be signed.
func ParseFirmwareURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	u, err := url.Parse(text)
	switch {
	case err != nil || strings.Contains(text, " "):
		return "", errors.New("this is not a valid URL; write a space as %20")
	case u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return "", errors.New("this must be an http:// or https:// URL that the BMC can reach")
	}
	return u.Scheme + text[len(u.Scheme):], nil
}

func redactComponents(components []Component) []Component {
	components = slices.Clone(components)
	for i := range components {
		components[i].URL = RedactURLs(components[i].URL)
	}
	return components
}

// Preparation is the part of a host's record about RAID and firmware.
type Preparation struct {
	// RAID and FirmwareGoal are as last declared.
	RAID *RAID `json:"raid,omitempty"`
	FirmwareGoal
	// SettingsDiffer is what the host's last apply saw, for those who do not read the BIOS.
	SettingsDiffer bool `json:"settings_differ,omitempty"`

	// Built is the digest of the layout on the disks, or empty if that is not known.
	Built  string `json:"built,omitempty"`
	RAIDID string `json:"raid_id,omitempty"`
	// BuiltKind is the kind of volumes that the disks may have, also after a build that failed.
	BuiltKind RAIDKind `json:"built_kind,omitempty"`
	// Flashed has the digest of each component's image, unless a mark is newer.
	Flashed Settings `json:"flashed,omitempty"`
	// Assumed has the digests of a layout and of images that were declared for a machine with an unknown past. They
	// count as done for as long as they stay declared.
	Assumed []string `json:"assumed,omitempty"`
	// Former has the digests that counted as done for the former manager, in case the host is handed back.
	Former []string `json:"former,omitempty"`

	// Begun says that the work lock is taken for preparing.
	Begun bool `json:"begun,omitempty"`
	Work
}

// IsZero keeps the record of a host that uses none of this as it was.
func (p Preparation) IsZero() bool { return same(p, Preparation{}) }

// HasResults reports whether work has been done that a new enrolment would do again.
func (p Preparation) HasResults() bool {
	return p.Built != "" || len(p.Flashed) > 0 || p.Job != nil && len(p.Job.Flash) > 0
}

func (p Preparation) raidDue() bool {
	return p.RAID != nil && shortDigest(p.RAID) != p.Built && !slices.Contains(p.Assumed, shortDigest(p.RAID))
}

// afterLoss is the record for a node that has lost its marks, and with them what reboots have flashed.
func (p Preparation) afterLoss() Preparation {
	if p.Job != nil && p.Job.RAID != nil {
		p.Built, p.BuiltKind = "", p.Job.RAID.Kind // nobody knows how far it got
	}
	p.Begun, p.Work = false, Work{}
	if p.UpdatesOnReboot {
		p.Assumed = slices.Concat(p.Assumed, digestsOf(nil, p.Components))
	}
	return p
}

// prepared has the digests of what is declared and counts as done.
func (n *Node) prepared() []string {
	p, due := n.HostRecord().Preparation, n.dueComponents()
	if p.raidDue() {
		p.RAID = nil
	}
	return digestsOf(p.RAID, slices.DeleteFunc(slices.Clone(p.Components), func(c Component) bool { return slices.Contains(due, c) }))
}

// awaits reports whether the digest is of something that is declared and known not to be done.
func (n *Node) awaits(digest string) bool {
	p := n.HostRecord().Preparation
	return slices.Contains(digestsOf(p.RAID, p.Components), digest) && !slices.Contains(n.prepared(), digest)
}

// handedBack keeps the former manager from doing again what it had done, whatever was declared in between.
func (p Preparation) handedBack() Preparation {
	missing := slices.DeleteFunc(slices.Clone(p.Former), func(done string) bool { return slices.Contains(p.Assumed, done) })
	p.Assumed, p.Former = slices.Concat(p.Assumed, missing), nil
	return p
}

func digestsOf(layout *RAID, components []Component) []string {
	var digests []string
	if layout != nil {
		digests = append(digests, shortDigest(layout))
	}
	for _, component := range components {
		digests = append(digests, component.Digest)
	}
	return digests
}

func shortDigest[T any](value T) string { return digest(value)[:16] }

// A reboot notes what it has applied in traits: a claim may not write the host's record, and its own ends with it.
// Each subject, a component or the settings, has one at most. These spellings are part of the stored format.
const (
	firmwareTraitPrefix = "CUSTOM_BAREMETAL_FIRMWARE_"
	settingsSubject     = "settings"
)

func firmwareTrait(subject, applied string) string {
	return firmwareTraitPrefix + strings.ToUpper(shortDigest(subject)+"_"+applied)
}

// firmwareMark is the digest of what a reboot last applied, or empty.
func (n *Node) firmwareMark(subject string) string {
	prefix := firmwareTrait(subject, "")
	for _, trait := range n.Traits {
		if applied, ok := strings.CutPrefix(trait, prefix); ok {
			return strings.ToLower(applied)
		}
	}
	return ""
}

// markFirmware is zero once the subject's mark is the given digest. An empty one removes the mark.
func (n *Node) markFirmware(subject, applied string) Step {
	switch found := n.firmwareMark(subject); found {
	case applied:
		return Step{}
	case "":
		return do("record the firmware change", AddTrait{Trait: firmwareTrait(subject, applied)})
	default:
		return do("record that a firmware change is outdated", RemoveTrait{Trait: firmwareTrait(subject, found)})
	}
}

func (n *Node) dueComponents() []Component {
	p := n.HostRecord().Preparation
	return slices.DeleteFunc(slices.Clone(p.Components), func(c Component) bool {
		return c.Digest == cmp.Or(n.firmwareMark(c.Name), p.Flashed[c.Name]) || slices.Contains(p.Assumed, c.Digest)
	})
}

func (n *Node) settingsDue() bool {
	p := n.HostRecord().Preparation
	return p.SettingsDiffer && n.firmwareMark(settingsSubject) != shortDigest(p.Settings)
}

// free reports whether the machine is nobody's, so that it may be booted and its disks rearranged.
func (n *Node) free() bool {
	return !n.inUse() && !n.Parked() && !n.HostRecord().External && len(n.Holds()) == 0
}

// SettingsWait reports whether BIOS settings that differ are no news, or nothing that an apply could take up.
func (n *Node) SettingsWait() bool {
	return n.Paused() || n.settingsDue() && (!n.free() || n.Detached() || n.foreignMaintenance())
}

// unprepared reports whether a claim that took the host now would not get the machine that its operator declared.
func (n *Node) unprepared() bool {
	p := n.HostRecord().Preparation
	return p.Begun || p.raidDue() || n.settingsDue() || len(n.dueComponents()) > 0
}

// Waiting says what is declared and not done, and what it waits for. It is empty if there is nothing.
func (n *Node) Waiting() string {
	p := n.HostRecord().Preparation
	var sentences []string
	add := func(due bool, what string, onReboot bool) {
		when := "the first apply that finds the host free"
		if onReboot && n.State.Running() {
			when = "the next reboot that a reboot_trigger asks for, or " + when
		}
		if due {
			sentences = append(sentences, what+" waits for "+when+".")
		}
	}
	add(p.raidDue(), "A RAID change, which erases the disks,", false)
	add(n.settingsDue(), "A change of BIOS settings", p.SettingsOnReboot)
	add(len(n.dueComponents()) > 0, "A firmware update", p.UpdatesOnReboot)
	return strings.Join(sentences, " ")
}

// tenantView leaves out the signatures of URLs, and BMC details.
func (p Preparation) tenantView(n *Node) Preparation {
	p.Components, p.Work = redactComponents(p.Components), p.Work.tenantView(n)
	return p
}
