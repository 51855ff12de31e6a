package spec

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// BIOSConfig is Ironic's copy of a machine's BIOS settings. Ironic renews it when it registers, cleans or services the node.
type BIOSConfig struct {
	Settings map[string]BIOSSetting `json:"settings,omitempty"`
	// HasRegistry is set if the BMC describes its settings. Without that, nothing can be checked beforehand.
	HasRegistry bool `json:"has_registry,omitempty"`
	// Absent is set if Ironic has asked the BMC, and got no settings at all.
	Absent bool `json:"absent,omitempty"`
	// PassesReadOnly is set if Ironic sends the BMC a setting that its copy has as read-only. Newer releases refuse that.
	PassesReadOnly bool `json:"passes_read_only,omitempty"`
}

// BIOSSetting is a value, and what the registry allows.
type BIOSSetting struct {
	Value      string      `json:"value"`
	Type       SettingType `json:"type,omitempty"`
	ReadOnly   bool        `json:"read_only,omitempty"`
	Allowed    []string    `json:"allowed,omitempty"`
	LowerBound *int64      `json:"lower_bound,omitempty"`
	UpperBound *int64      `json:"upper_bound,omitempty"`
	MinLength  *int64      `json:"min_length,omitempty"`
	MaxLength  *int64      `json:"max_length,omitempty"`
}

// SettingType is a type of Redfish's attribute registry.
type SettingType string

// The types that are not plain text.
const (
	EnumerationSetting SettingType = "Enumeration"
	IntegerSetting     SettingType = "Integer"
	BooleanSetting     SettingType = "Boolean"
	PasswordSetting    SettingType = "Password"
)

// BIOSChange is a value to send, spelled as the BMC wants it.
type BIOSChange struct {
	Name, Value string
	Type        SettingType
}

var (
	errPassword = errors.New("a BIOS password cannot be set here: it would be stored in state, and cannot be read back")
	errNoBIOS   = errors.New("the BMC gave Ironic no BIOS settings at all, so it seems to have no BIOS resource. If it has one, " +
		"Ironic asks again when it next cleans the host, or when the host is enrolled anew")
	// passwordPolicy matches settings that are about passwords and hold none, such as Dell's PasswordStatus.
	passwordPolicy = regexp.MustCompile(`(?i)password.*(status|state|check|length|policy|prompt|period|interval|cycle|attempts|complexity|enabled?)$`)
	// settingNumber matches the number with which Supermicro ends a name, as in PasswordCheck_0119.
	settingNumber = regexp.MustCompile(`[_#][0-9A-F]{4}$`)
	// secretName matches settings that hold a secret other than a BIOS password, such as Dell's IscsiDev1Con1ChapSecret.
	secretName = regexp.MustCompile(`(?i:passwd|passphrase|passcode|pwd|secret|credential|(private|shared|encryption|auth|chap|api|access|license)_?key|(token|salt|psk)\d*$)`)
)

// CheckSettingName applies the rules that need no registry.
func CheckSettingName(name string) error {
	switch {
	case name == "" || name != strings.TrimSpace(name):
		return errors.New("a setting's name cannot be empty, or start or end with a space")
	case namesPassword(name):
		return errPassword
	}
	return nil
}

func namesPassword(name string) bool {
	return strings.Contains(strings.ToLower(name), "password") && !passwordPolicy.MatchString(settingNumber.ReplaceAllString(name, ""))
}

// IsSecretSetting reports whether a setting holds a password, its hash or salt, or another secret. The type is not
// enough to tell, because vendors give most of these the type String. It is empty where no registry tells it.
func IsSecretSetting(name string, kind SettingType) bool {
	switch kind {
	case PasswordSetting:
		return true
	case EnumerationSetting, BooleanSetting, IntegerSetting:
		return false
	}
	return namesPassword(name) || secretName.MatchString(settingNumber.ReplaceAllString(name, ""))
}

// shown is a value of the named setting with its secrets hidden. A boot URL may have a login or a signature.
func (s BIOSSetting) shown(name, value string) string {
	if value != "" && IsSecretSetting(name, s.Type) {
		return Mask
	}
	return RedactURLs(value)
}

// Has reports whether the setting has the value, however either is spelled.
func (b *BIOSConfig) Has(name, value string) bool {
	setting, present := b.Settings[name]
	setting = setting.typedFor(value, 0)
	return present && setting.spell(setting.Value) == setting.spell(value)
}

// spell gives one spelling to values that mean the same, such as "TRUE" and "true".
func (s BIOSSetting) spell(text string) string {
	switch s.Type {
	case IntegerSetting:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return strconv.FormatInt(number, 10)
		}
	case BooleanSetting:
		if flag, err := strconv.ParseBool(strings.ToLower(text)); err == nil {
			return strconv.FormatBool(flag)
		}
	case EnumerationSetting:
		if choice, err := OneOf(s.Allowed...)(text); err == nil && !slices.Contains(s.Allowed, text) {
			return choice
		}
	}
	return strings.TrimSpace(text)
}

// Check says why the BIOS would not take the named one of the wanted settings.
func (b *BIOSConfig) Check(name string, wanted Settings) error {
	value := wanted[name]
	setting, present := b.Settings[name]
	switch {
	case b.Absent:
		return errNoBIOS
	case !b.HasRegistry:
		return nil
	case !present:
		for _, other := range slices.Sorted(maps.Keys(b.Settings)) {
			if strings.EqualFold(other, name) {
				return fmt.Errorf("the BIOS spells this setting %q", other)
			}
		}
		return fmt.Errorf("the BIOS has no setting %q; the baremetal_host data source lists those that it has", name)
	case setting.Type == PasswordSetting:
		return errPassword
	case b.Has(name, value):
		return nil
	case setting.ReadOnly && !b.PassesReadOnly:
		return fmt.Errorf("the setting is read-only, and its value is %q. This Ironic goes by what the BMC said when the host was "+
			"enrolled, even if another setting unlocks this one. In that case change it at the BMC, and leave it out here", setting.shown(name, setting.Value))
	case setting.ReadOnly && !b.mayUnlock(wanted):
		return fmt.Errorf("the setting is read-only, and its value is %q. If another setting unlocks it, declare that one too",
			setting.shown(name, setting.Value))
	}
	return setting.check(setting.spell(value))
}

// mayUnlock reports whether one of the wanted settings is a choice that could make a read-only one writable, as Dell's
// SysProfile does for ProcCStates. Ironic keeps neither the registry's dependencies nor its later flags, so the BMC must judge.
func (b *BIOSConfig) mayUnlock(wanted Settings) bool {
	for name := range wanted {
		if s := b.Settings[name]; !s.ReadOnly && (s.Type == EnumerationSetting || s.Type == BooleanSetting) {
			return true
		}
	}
	return false
}

func (s BIOSSetting) check(value string) error {
	switch s.Type {
	case EnumerationSetting:
		if len(s.Allowed) > 0 && !slices.Contains(s.Allowed, value) {
			return fmt.Errorf("%q is not one of %q", value, s.Allowed)
		}
		return nil
	case BooleanSetting:
		if value != "true" && value != "false" {
			return fmt.Errorf("%q is neither true nor false", value)
		}
		return nil
	case IntegerSetting:
		number, err := strconv.ParseInt(value, 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", value)
		}
		return checkRange("the value", number, s.LowerBound, s.UpperBound)
	}
	return checkRange("the text's length", int64(utf8.RuneCountInString(value)), s.MinLength, s.MaxLength)
}

func checkRange(what string, number int64, least, most *int64) error {
	switch {
	case least != nil && number < *least:
		return fmt.Errorf("%s is %d, and the BIOS takes no less than %d", what, number, *least)
	case most != nil && number > *most:
		return fmt.Errorf("%s is %d, and the BIOS takes no more than %d", what, number, *most)
	}
	return nil
}

// CheckAll is Check for each of the wanted settings.
func (b *BIOSConfig) CheckAll(wanted Settings) error {
	for _, name := range SortedKeys(wanted) {
		if err := b.Check(name, wanted); err != nil {
			return fmt.Errorf("firmware_settings[%q]: %w", name, err)
		}
	}
	return nil
}

// Changes are the wanted settings that differ.
func (b *BIOSConfig) Changes(wanted Settings) []BIOSChange { return b.ChangesAfter(wanted, nil) }

// ChangesAfter are the wanted settings that differ, each with the likeliest type that the BMC has not refused.
func (b *BIOSConfig) ChangesAfter(wanted Settings, refusals TypeRefusals) []BIOSChange {
	var changes []BIOSChange
	for _, name := range SortedKeys(wanted) {
		if b.Has(name, wanted[name]) {
			continue
		}
		setting := b.Settings[name].typedFor(wanted[name], refusals[name])
		changes = append(changes, BIOSChange{Name: name, Value: setting.spell(wanted[name]), Type: setting.Type})
	}
	return changes
}

// Shortfall names the wanted settings that the BIOS does not have, or is empty.
func (b *BIOSConfig) Shortfall(wanted Settings) string {
	var missed []string
	for _, change := range b.Changes(wanted) {
		name, setting := change.Name, b.Settings[change.Name]
		found, asked := setting.shown(name, setting.Value), setting.shown(name, change.Value)
		if found == asked {
			missed = append(missed, name+" has another value")
		} else {
			missed = append(missed, fmt.Sprintf("%s is %q, not %q", name, found, asked))
		}
	}
	return strings.Join(missed, "; ")
}

// Only is the part that concerns the given settings. A whole BIOS has hundreds, too many to keep in state.
// A secret stays only if it is the wanted value, which the configuration has anyway.
func (b *BIOSConfig) Only(wanted Settings) *BIOSConfig {
	if b == nil || len(wanted) == 0 {
		return nil
	}
	part := &BIOSConfig{HasRegistry: b.HasRegistry, Absent: b.Absent, PassesReadOnly: b.PassesReadOnly, Settings: map[string]BIOSSetting{}}
	for name := range wanted {
		if setting, present := b.Settings[name]; present {
			if !b.Has(name, wanted[name]) {
				setting.Value = setting.shown(name, setting.Value)
			}
			part.Settings[name] = setting
		}
	}
	return part
}

// Values are all settings but those that hold a secret.
func (b *BIOSConfig) Values() Settings {
	values := Settings{}
	for name, setting := range b.Settings {
		if !IsSecretSetting(name, setting.Type) {
			values[name] = RedactURLs(setting.spell(setting.Value))
		}
	}
	return values
}
