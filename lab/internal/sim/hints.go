package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// node is the part of Ironic's node that the agent reads.
type node struct {
	Properties   hintHolder      `json:"properties"`
	InstanceInfo hintHolder      `json:"instance_info"`
	RAID         json.RawMessage `json:"target_raid_config"`
}

type hintHolder struct {
	RootDevice hints `json:"root_device"`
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

// choose returns the first disk that meets every hint. With no hints that is
// the smallest, which is also the real agent's choice.
func (h hints) choose(disks []Disk) (int, error) {
	index := slices.IndexFunc(disks, h.match)
	if index < 0 {
		return 0, fmt.Errorf("no suitable device was found for deployment using these hints: %v", h)
	}
	return index, nil
}

func (h hints) match(disk Disk) bool {
	properties := map[string]string{
		"name":                 disk.Name,
		"by_path":              disk.ByPath,
		"serial":               disk.Serial,
		"wwn":                  disk.WWN,
		"wwn_with_extension":   disk.WWNWithExtension,
		"wwn_vendor_extension": disk.WWNVendorExtension,
		"model":                disk.Model,
		"vendor":               disk.Vendor,
		"hctl":                 disk.HCTL,
		"size":                 strconv.FormatInt(disk.SizeBytes>>30, 10),
		"rotational":           strconv.FormatBool(disk.Rotational),
	}
	for name, wanted := range h {
		if actual, known := properties[name]; !known || !wanted.holds(strings.ToLower(actual)) {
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
