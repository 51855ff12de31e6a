package networkdata

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// argument is one part of the function's argument, which checks its own shape. The function has to take a dynamic
// value, because a parameter of an object type cannot have optional attributes.
type argument struct {
	// at is its path: "links[0].mtu".
	at    string
	value tftypes.Value
	// problem points to the first error in the whole argument. All parts share it.
	problem *error
}

// maxEntries allows for every VLAN there is.
const maxEntries = 4096

func (a argument) reject(problem string) {
	if *a.problem == nil {
		*a.problem = fmt.Errorf("%s", strings.TrimPrefix(a.at+": "+problem, ": "))
	}
}

// object checks that the argument is an object with no attributes but the named ones. It returns a function that gets
// an attribute by name.
func (a argument) object(names ...string) func(name string) argument {
	var fields map[string]tftypes.Value
	if a.value.IsNull() || a.value.As(&fields) != nil {
		a.reject("expected an object, with some of " + strings.Join(names, ", "))
	}
	field := func(name string) argument {
		return argument{strings.TrimPrefix(a.at+"."+name, "."), fields[name], a.problem}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(names, name) {
			field(name).reject("there is no such attribute; use " + strings.Join(names, ", "))
		}
	}
	return field
}

// entries reads a list, tuple or set. It leaves out null entries, so that a conditional expression can drop one.
func entries[T any](a argument, read func(argument) T) []T {
	var values []tftypes.Value
	if !a.value.IsNull() && a.value.As(&values) != nil {
		a.reject("expected a list")
	}
	if len(values) > maxEntries {
		a.reject(fmt.Sprintf("this has %d entries, and the limit is %d", len(values), maxEntries))
		return nil
	}
	var all []T
	for i, entry := range values {
		if !entry.IsNull() {
			all = append(all, read(argument{fmt.Sprintf("%s[%d]", a.at, i), entry, a.problem}))
		}
	}
	return all
}

func (a argument) isList() bool { return !a.value.IsNull() && a.value.As(new([]tftypes.Value)) == nil }

// text returns the argument as text, and converts a number or bool as Terraform would. Null gives an empty string.
func (a argument) text() string {
	var (
		text   string
		number big.Float
		flag   bool
	)
	switch {
	case a.value.IsNull():
	case a.value.As(&text) == nil:
	case a.value.As(&number) == nil:
		text = number.Text('g', 20)
	case a.value.As(&flag) == nil:
		text = strconv.FormatBool(flag)
	default:
		a.reject("expected a single value, not a list or an object")
	}
	if _, err := bridge.AtMost(bridge.MaxTextLength)(text); err != nil {
		a.reject(err.Error())
		return ""
	}
	return strings.TrimSpace(text)
}

// optional parses the argument, and gives the zero value for null. Empty text counts as null, because a CSV file has no
// other way to leave a value out.
func optional[T any](a argument, parser func(string) (T, error)) T {
	text := a.text()
	if text == "" {
		return *new(T)
	}
	parsed, err := parser(text)
	if err != nil {
		a.reject(err.Error())
	}
	return parsed
}

func required[T any](a argument, parser func(string) (T, error)) T {
	if a.text() == "" {
		a.reject("a value is required")
	}
	return optional(a, parser)
}

func anyText(text string) (string, error) { return text, nil }

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least || number > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return number, nil
	}
}

func parseFlag(text string) (bool, error) {
	word, err := spec.OneOf("true", "false")(text)
	return word == "true", err
}
