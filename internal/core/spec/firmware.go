package spec

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// MaxComponents leaves room for a mark of each among Ironic's 50 traits of a node.
const MaxComponents = 8

// FirmwareConfig is what an operator wants of a machine's firmware.
type FirmwareConfig struct {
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
	// Version is what the machine reports once it has the image. It is empty if the configuration does not say.
	Version string `json:"version,omitempty"`
	// Digest stands for the name and the version or, with no version, for the name and the whole URL, also where that is redacted.
	Digest string `json:"digest"`
}

// NewComponent takes a parsed name and URL.
func NewComponent(name, imageURL string) Component {
	return Component{Name: name, URL: imageURL, Digest: ShortDigest([]string{name, imageURL})}
}

// WithVersion is the component known by its version, so that another URL does not make it another image. An empty version
// changes nothing.
func (c Component) WithVersion(version string) Component {
	if version != "" {
		c.Version, c.Digest = version, ShortDigest([]string{c.Name, "version", version})
	}
	return c
}

// NamesVersions reports whether any component is known by its version.
func NamesVersions(components []Component) bool {
	return slices.ContainsFunc(components, func(c Component) bool { return c.Version != "" })
}

// FirmwareVersions has the version of each component, by its name, as Ironic last read it from the BMC.
type FirmwareVersions map[string]string

// After is the versions once these components have been flashed. It is never nil.
func (v FirmwareVersions) After(flashed []Component) FirmwareVersions {
	after := FirmwareVersions(maps.Collect(maps.All(v)))
	for _, c := range flashed {
		after[c.Name] = c.Version
	}
	return after
}

// Shortfall says how the machine fails to report the component's version. It is empty if it does, or if there is none.
func (v FirmwareVersions) Shortfall(c Component) string {
	switch found := v[c.Name]; {
	case c.Version == "" || found == c.Version:
		return ""
	case found == "":
		return fmt.Sprintf("the BMC reports no version of the %s firmware, where %q was expected", c.Name, c.Version)
	default:
		return fmt.Sprintf("the %s firmware has version %q, and not %q", c.Name, found, c.Version)
	}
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

// RedactComponents is a copy with no signatures in its URLs.
func RedactComponents(components []Component) []Component {
	components = slices.Clone(components)
	for i := range components {
		components[i].URL = RedactURLs(components[i].URL)
	}
	return components
}

// DigestsOf lists the digests of a layout and of images.
func DigestsOf(layout *RAID, components []Component) []string {
	var digests []string
	if layout != nil {
		digests = append(digests, ShortDigest(layout))
	}
	for _, component := range components {
		digests = append(digests, component.Digest)
	}
	return digests
}
