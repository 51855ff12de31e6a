package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

// SkipDisks are the hints of the disks that no erase or install touches. A disk is skipped if any of them matches it.
type SkipDisks []Hints

// Property spells the hints as the node's skip_block_devices.
func (s SkipDisks) Property() string {
	entries := []Settings{}
	for _, hints := range s {
		if entries = append(entries, hints.RootDevice()); hints.DeviceName != "" {
			entries = append(entries, partitionsAt(hints.DeviceName))
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // so that it compares with what Ironic sends back
	_ = encoder.Encode(entries)  // maps of text always encode
	return strings.TrimSpace(text.String())
}

// ParseSkipDisks is the inverse of Property. It is false for a list that another tool has spelled in its own way.
func ParseSkipDisks(property string) (SkipDisks, bool) {
	var entries []Settings
	if err := json.Unmarshal([]byte(cmp.Or(property, "[]")), &entries); err != nil {
		return nil, false
	}
	skipped := SkipDisks{}
	for _, entry := range entries {
		if last := len(skipped) - 1; last >= 0 && maps.Equal(entry, partitionsAt(skipped[last].DeviceName)) {
			continue
		}
		hints, ours := HintsOf(entry)
		if !ours {
			return nil, false
		}
		skipped = append(skipped, hints)
	}
	return skipped, true
}

// Skips reports whether the agent leaves the disk alone.
func (s SkipDisks) Skips(disk Disk) bool {
	return disk.SeenByAgent() && slices.ContainsFunc(s, func(hints Hints) bool { return hints.Matches(disk) })
}

// partitionsAt matches the partitions of the disk at this path. The agent wipes each partition that no hint matches.
func partitionsAt(byPath string) Settings { return Settings{"by_path": "<in> " + byPath + "-part"} }

// CheckSkipHints refuses hints that would not spare a disk at every boot, with all its partitions.
func CheckSkipHints(h Hints) error {
	identifying := Hints{DeviceName: h.DeviceName, SerialNumber: h.SerialNumber, WWN: h.WWN, WWNWithExtension: h.WWNWithExtension}
	if h == (Hints{}) || h != identifying || h.ByPosition() || h.DeviceName != "" && h != (Hints{DeviceName: h.DeviceName}) {
		return errors.New("name the disk by serial_number, wwn or wwn_with_extension, or by a device_name under " + byPathFolder +
			" alone: other names change between boots, and the agent would still wipe the partitions of a disk that is named by its size or model")
	}
	return nil
}
