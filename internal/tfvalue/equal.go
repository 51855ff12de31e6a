package tfvalue

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Equal is a.Equal(b), for two values of one type.
func Equal(a, b tftypes.Value) bool {
	switch {
	case a.Type() == nil || b.Type() == nil:
		return a.Equal(b)
	case !a.IsKnown() || !b.IsKnown() || a.IsNull() || b.IsNull():
		return a.IsKnown() == b.IsKnown() && a.IsNull() == b.IsNull()
	}
	switch a.Type().(type) {
	case tftypes.Object, tftypes.Map:
		first, second := Attributes(a), Attributes(b)
		return reflect.ValueOf(first).Pointer() == reflect.ValueOf(second).Pointer() || maps.EqualFunc(first, second, Equal)
	case tftypes.List:
		return slices.EqualFunc(Elements(a), Elements(b), Equal)
	}
	if a.Type().Is(tftypes.String) {
		var first, second string
		return a.As(&first) == nil && b.As(&second) == nil && first == second
	}
	return a.Equal(b)
}

// Attributes is the value's own map, not a copy. It is empty unless the value is a known object or map.
func Attributes(value tftypes.Value) map[string]tftypes.Value {
	var attributes map[string]tftypes.Value
	if value.IsNull() || value.As(&attributes) != nil {
		return nil
	}
	return attributes
}

// Elements is the value's own slice, not a copy. It is empty unless the value is a known list or set.
func Elements(value tftypes.Value) []tftypes.Value {
	var elements []tftypes.Value
	if value.IsNull() || value.As(&elements) != nil {
		return nil
	}
	return elements
}
