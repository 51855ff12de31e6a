package datacenter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// describe is a disk as the agent's inventory has it. The bay is its index in the machine.
func describe(disk Disk, bay int) object {
	model, hctl := fmt.Sprintf("Model SSD %d", disk.GiB), fmt.Sprintf("0:0:%d:0", bay)
	if disk.Rotational {
		model = fmt.Sprintf("Model HDD %d", disk.GiB)
	}
	return object{
		"name": disk.Name, "serial": disk.Serial, "size": disk.GiB << 30, "rotational": disk.Rotational, "model": model,
		"vendor": "MODEL", "hctl": hctl, "by_path": "/dev/disk/by-path/pci-0000:00:05.0-scsi-" + hctl,
		"wwn": disk.wwn, "wwn_with_extension": disk.wwn, "wwn_vendor_extension": nil,
	}
}

// matches reports whether a disk meets every one of a set of device hints.
func matches(disk Disk, bay int, hints object) (bool, error) {
	facts := describe(disk, bay)
	facts["size"] = disk.GiB // hints give it in GiB
	all := len(hints) > 0
	for _, name := range slices.Sorted(maps.Keys(hints)) {
		fact, known := facts[name]
		if !known {
			return false, fmt.Errorf("the hint %q is invalid", name)
		}
		all = all && fact != nil && satisfies(strings.ToLower(text(fact)), strings.ToLower(text(hints[name])))
	}
	return all, nil
}

// satisfies evaluates an expression such as "s== abc", ">= 100" or "<or> a <or> b". One with no operator asks for equality.
func satisfies(fact, expression string) bool {
	operator, operand, _ := strings.Cut(expression, " ")
	operand = strings.TrimSpace(operand)
	var order int
	switch operator {
	case "<in>":
		return strings.Contains(fact, operand)
	case "<or>":
		return slices.ContainsFunc(strings.Split(operand, "<or>"), func(choice string) bool { return strings.TrimSpace(choice) == fact })
	case "s==", "s!=", "s<", "s<=", "s>", "s>=":
		operator, order = operator[1:], strings.Compare(fact, operand)
	case "=", "==", "!=", "<", "<=", ">", ">=":
		have, _ := strconv.ParseFloat(fact, 64)
		want, _ := strconv.ParseFloat(operand, 64)
		order = cmp.Compare(have, want)
	default:
		return fact == expression
	}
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
	}
	return order >= 0 // "=" too means "at least"
}
