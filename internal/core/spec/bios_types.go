package spec

import (
	"maps"
	"strconv"
	"strings"
)

// With no registry, the type of a BIOS setting is not known. Ironic gives every value as text, and a flag as "1" or "0",
// while the BMC takes only the right type. So the likeliest type is sent first, and the next one if the BMC refuses that.

// TypeRefusals counts, for each setting, the types that the BMC has refused for it.
type TypeRefusals map[string]int

// typesFor lists the types that the setting may have, the likeliest first. The empty type is text.
func (s BIOSSetting) typesFor(wanted string) []SettingType {
	isBit := func(text string) bool { return text == "0" || text == "1" }
	_, notFlag := strconv.ParseBool(s.Value)
	switch {
	case s.Type != "":
		return []SettingType{s.Type}
	case isBit(s.Value) && isBit(wanted):
		return []SettingType{IntegerSetting, BooleanSetting, ""}
	case isInteger(s.Value) && isInteger(wanted):
		return []SettingType{IntegerSetting, ""}
	case notFlag == nil && (strings.EqualFold(wanted, "true") || strings.EqualFold(wanted, "false")):
		return []SettingType{BooleanSetting, ""}
	}
	return []SettingType{""}
}

// typedFor is the setting with the type to try for a wanted value, after this many refusals.
func (s BIOSSetting) typedFor(wanted string, refusals int) BIOSSetting {
	types := s.typesFor(wanted)
	s.Type = types[max(0, min(refusals, len(types)-1))]
	return s
}

// AfterRefusal adds to the earlier refusals that the BMC has refused the types of the named settings. It returns nil if
// there are no names, or if one of those settings has no other type to try.
func (b *BIOSConfig) AfterRefusal(wanted Settings, earlier TypeRefusals, names []string) TypeRefusals {
	if len(names) == 0 {
		return nil
	}
	refusals := TypeRefusals{}
	maps.Copy(refusals, earlier)
	for _, name := range names {
		value, isWanted := wanted[name]
		if refusals[name] = earlier[name] + 1; !isWanted || refusals[name] >= len(b.Settings[name].typesFor(value)) {
			return nil
		}
	}
	return refusals
}

func isInteger(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}
