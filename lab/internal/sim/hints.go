package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// node is the part of Ironic's node that the agent reads.
type node struct {
	Properties   hintHolder      `json:"properties"`
	InstanceInfo hintHolder      `json:"instance_info"`
	RAID         json.RawMessage `json:"target_raid_config"`
	Cleaning     cleaning        `json:"driver_internal_info"`
	BurnIn       burnInSettings  `json:"driver_info"`
}

// UnmarshalJSON fills in the real agent's defaults for the settings that Ironic has not sent.
func (n *node) UnmarshalJSON(encoded []byte) error {
	type fields node
	*n = node{Cleaning: cleaning{ShredPasses: 1, ShredWithZeros: true, ATASecureErase: true, NVMeSecureErase: true}}
	return json.Unmarshal(encoded, (*fields)(n))
}

type hintHolder struct {
	RootDevice hints `json:"root_device"`
	// SkipList counts only in the node's properties. Ironic lets it be any JSON.
	SkipList json.RawMessage `json:"skip_block_devices"`
}

// hints maps a disk property to an expression, such as "size" to ">= 500".
type hints map[string]expression

// expression is a value, with or without an operator in front.
type expression string

// UnmarshalJSON also takes numbers and booleans, as their text.
func (e *expression) UnmarshalJSON(encoded []byte) error {
	var text string
	if json.Unmarshal(encoded, &text) != nil {
		text = string(encoded)
	}
	*e = expression(text)
	return nil
}

// rootDeviceHints prefers the instance's hints, as the real agent does.
func (n node) rootDeviceHints() hints {
	if len(n.InstanceInfo.RootDevice) > 0 {
		return n.InstanceInfo.RootDevice
	}
	return n.Properties.RootDevice
}

// minRootDiskBytes is the size below which the agent takes no disk unless a hint names it.
const minRootDiskBytes = 4 << 30

// choose returns the first device that meets every hint.
func (h hints) choose(devices []blockDevice) (blockDevice, error) {
	if len(h) == 0 {
		return guessRootDisk(devices)
	}
	index := slices.IndexFunc(devices, func(d blockDevice) bool { return h.match(d.Disk) })
	if index < 0 {
		return blockDevice{}, agentError("No suitable device was found for deployment using these hints " + h.String())
	}
	return devices[index], nil
}

// String prints the hints in the form of a Python dictionary, as the real agent's errors do.
func (h hints) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(h)) {
		pairs = append(pairs, fmt.Sprintf("'%s': '%s'", name, h[name]))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

// guessRootDisk takes the smallest device that is large enough, and among equals the first by name.
func guessRootDisk(devices []blockDevice) (blockDevice, error) {
	large := slices.DeleteFunc(slices.Clone(devices), func(d blockDevice) bool { return d.SizeBytes < minRootDiskBytes })
	if len(large) == 0 {
		return blockDevice{}, agentError(fmt.Sprintf("No suitable device was found for deployment - root device hints were not provided "+
			"and all found block devices are smaller than %dB.", minRootDiskBytes))
	}
	return slices.MinFunc(large, func(a, b blockDevice) int {
		return cmp.Or(cmp.Compare(a.SizeBytes, b.SizeBytes), cmp.Compare(a.Name, b.Name))
	}), nil
}

func (h hints) match(disk Disk) bool {
	properties := map[string][]string{
		"name":                 {disk.Name},
		"by_path":              {disk.ByPath},
		"serial":               {disk.Serial, disk.UdevSerial},
		"wwn":                  {disk.WWN, disk.UdevWWN},
		"wwn_with_extension":   {disk.WWNWithExtension},
		"wwn_vendor_extension": {disk.WWNVendorExtension},
		"model":                {disk.Model},
		"vendor":               {disk.Vendor},
		"hctl":                 {disk.HCTL},
		"size":                 {strconv.FormatInt(disk.SizeBytes>>30, 10)},
		"rotational":           {strconv.FormatBool(disk.Rotational)},
	}
	for name, wanted := range h {
		if !slices.ContainsFunc(properties[name], func(actual string) bool { return actual != "" && wanted.holds(strings.ToLower(actual)) }) {
			return false
		}
	}
	return true
}

func (e expression) holds(actual string) bool {
	text := strings.ToLower(strings.TrimSpace(string(e)))
	operator, operand, _ := strings.Cut(text, " ")
	operand = strings.TrimSpace(operand)
	switch operator {
	case "<in>":
		return strings.Contains(actual, operand)
	case "<or>":
		return slices.ContainsFunc(strings.Split(operand, "<or>"), func(choice string) bool {
			return strings.TrimSpace(choice) == actual
		})
	case "s==", "s!=", "s<", "s<=", "s>", "s>=":
		return satisfies(operator[1:], strings.Compare(actual, operand))
	case "=", "==", "!=", "<", "<=", ">", ">=":
		have, haveErr := strconv.ParseFloat(actual, 64)
		want, wantErr := strconv.ParseFloat(operand, 64)
		return haveErr == nil && wantErr == nil && satisfies(operator, cmp.Compare(have, want))
	default:
		return text == actual
	}
}

func satisfies(operator string, order int) bool {
	switch operator {
	case "==":
		return order == 0
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	default: // In Ironic's syntax a lone "=" means ">=" too.
		return order >= 0
	}
}
