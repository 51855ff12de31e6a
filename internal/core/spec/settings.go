package spec

import (
	"maps"
	"slices"
	"strings"
)

// Edits change some entries of a field and keep the rest.
type Edits struct {
	Set    Settings `json:"set,omitempty"`
	Remove []string `json:"remove,omitempty"`
}

// Empty reports whether the edits change nothing.
func (e Edits) Empty() bool { return len(e.Set) == 0 && len(e.Remove) == 0 }

// Keys of a node's properties.
const (
	ArchitectureProperty = "cpu_arch"
	CapabilitiesProperty = "capabilities"
	// RootDeviceProperty has the hints that the agent follows when an install gives none, as JSON.
	RootDeviceProperty = "root_device"
	// SkipDisksProperty has the hints of the disks that the agent neither erases nor installs on, as JSON.
	SkipDisksProperty = "skip_block_devices"
)

// ParseCapabilities reads Ironic's "key:value,key:value".
func ParseCapabilities(text string) Settings {
	capabilities := Settings{}
	for entry := range strings.SplitSeq(text, ",") {
		if key, value, ok := strings.Cut(entry, ":"); ok {
			capabilities[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return capabilities
}

// Difference sets what differs, and removes only what the configuration once set.
func Difference(observed, wanted Settings, owned []string) Edits {
	edits := Edits{Set: Settings{}}
	for key, value := range wanted {
		if found, present := observed[key]; !present || found != value {
			edits.Set[key] = value
		}
	}
	for _, key := range owned {
		_, present := observed[key]
		if _, still := wanted[key]; present && !still {
			edits.Remove = append(edits.Remove, key)
		}
	}
	return edits
}

// Edited is a copy with the edits made.
func (s Settings) Edited(e Edits) Settings {
	after := Settings{}
	maps.Copy(after, s)
	maps.Copy(after, e.Set)
	for _, key := range e.Remove {
		delete(after, key)
	}
	return after
}

// Settings are the entries of one of a node's JSON fields, as text.
type Settings map[string]string

// SortedKeys gives messages and requests a stable order.
func SortedKeys[M ~map[string]string](m M) []string { return slices.Sorted(maps.Keys(m)) }
