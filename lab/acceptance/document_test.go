package acceptance

import (
	"fmt"
	"strconv"
	"strings"
)

// document is JSON from Ironic or from a state file, read by dotted paths such as "hardware.storage.0.name".
type document map[string]any

func (d document) at(path string) any {
	var current any = map[string]any(d)
	for step := range strings.SplitSeq(path, ".") {
		switch container := current.(type) {
		case map[string]any:
			current = container[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i >= len(container) {
				return nil
			}
			current = container[i]
		default:
			return nil
		}
	}
	return current
}

// text is empty for null.
func (d document) text(path string) string {
	switch found := d.at(path).(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(found, 'f', -1, 64)
	default:
		return fmt.Sprint(found)
	}
}

func (d document) object(path string) document {
	found, _ := d.at(path).(map[string]any)
	return found
}

func (d document) count(path string) int {
	found, _ := d.at(path).([]any)
	return len(found)
}

// condition is "Status Reason".
func (d document) condition(kind string) string {
	for i := range d.count("conditions") {
		if found := d.object("conditions." + strconv.Itoa(i)); found.text("type") == kind {
			return found.text("status") + " " + found.text("reason")
		}
	}
	return ""
}
