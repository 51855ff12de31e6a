package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// skipList holds the hints of properties.skip_block_devices. The agent leaves alone a device that matches any of them.
type skipList []hints

// hintNames are the hints that the agent knows, in the order in which its errors list them.
var hintNames = []string{
	"size", "model", "wwn", "serial", "vendor", "wwn_with_extension", "wwn_vendor_extension", "name", "rotational", "hctl", "by_path",
}

// parseSkipList fails where the real agent does, which checks the property only when it uses it.
func parseSkipList(encoded json.RawMessage) (skipList, error) {
	var text string
	if encoded == nil || json.Unmarshal(encoded, &text) == nil {
		if text == "" {
			return nil, nil
		}
		// The real agent loops over the text as if it were a list, and so takes its first character for a hint.
		return nil, invalidHints(text[:1])
	}
	var entries []map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &entries); err != nil {
		return nil, invalidHints(string(encoded))
	}
	var list skipList
	for _, entry := range entries {
		// Such an entry names a software array, and the arrays here have no names.
		if _, namesArray := entry["volume_name"]; namesArray {
			continue
		}
		parsed, err := parseSkipHints(entry)
		if err != nil {
			return nil, err
		}
		list = append(list, parsed)
	}
	return list, nil
}

func parseSkipHints(entry map[string]json.RawMessage) (hints, error) {
	if len(entry) == 0 {
		return nil, agentError("TypeError: 'NoneType' object is not iterable")
	}
	parsed := hints{}
	for _, name := range slices.Sorted(maps.Keys(entry)) {
		value := entry[name]
		switch takesText := name != "size" && name != "rotational"; {
		case !slices.Contains(hintNames, name):
			return nil, invalidHints(name)
		case takesText && value[0] != '"':
			return nil, agentError(fmt.Sprintf("ValueError: Root device hint %q is not a string value. Hint expression: %s", name, value))
		case string(value) == `""`:
			return nil, agentError(fmt.Sprintf("ValueError: Root device hint %s expression is empty", name))
		}
		var wanted expression
		if err := json.Unmarshal(value, &wanted); err != nil {
			return nil, err
		}
		parsed[name] = wanted
	}
	return parsed, nil
}

func invalidHints(names string) error {
	return agentError(`ValueError: The hints "` + names + `" are invalid. Valid hints are: "` + strings.Join(hintNames, ", ") + `"`)
}

func (l skipList) names(disk Disk) bool {
	return slices.ContainsFunc(l, func(h hints) bool { return h.match(disk) })
}

// sparesFromErase matches only what is in the inventory. Unlike the choice of a root disk,
// an erase does not ask udev for a disk's second serial number and WWN.
func (l skipList) sparesFromErase(disk Disk) bool {
	disk.UdevSerial, disk.UdevWWN = "", ""
	return l.names(disk)
}

// sparesPartitions reports whether the hints also match a disk's partitions, which a metadata erase lists as
// devices of their own. A partition has its disk's serial number and WWN, but not its model, path, address or size.
func (l skipList) sparesPartitions(disk Disk) bool {
	partition := Disk{
		Name: disk.Name + "1", Serial: disk.Serial, Rotational: disk.Rotational, SizeBytes: disk.SizeBytes / 2,
		WWN: disk.WWN, WWNWithExtension: disk.WWNWithExtension, WWNVendorExtension: disk.WWNVendorExtension,
	}
	if disk.ByPath != "" {
		partition.ByPath = disk.ByPath + "-part1"
	}
	return l.names(partition)
}

// skipListFor returns the node's skip list. With no device to match it against, the agent does not read it.
func (n node) skipListFor(devices []blockDevice) (skipList, error) {
	if len(devices) == 0 {
		return nil, nil
	}
	return parseSkipList(n.Properties.SkipList)
}
