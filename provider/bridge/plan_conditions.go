package bridge

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// Terraform prints a list that is unknown as if all of it were removed. So a plan has the conditions one by one, and
// matches them by type, because some come and go.

const conditionType = "type"

// plannedConditions has the conditions of after. Those that the forecast leaves alone are as in state.
func plannedConditions(prior, before, after tftypes.Value) tftypes.Value {
	planned := elementsOf(after)
	for i, condition := range planned {
		kept, isKept := conditionLike(condition, prior)
		was, _ := conditionLike(condition, before)
		if planned[i] = kept; !isKept || !tfvalue.Equal(condition, kept) && !tfvalue.Equal(condition, was) {
			planned[i] = withDetails(condition, tftypes.UnknownValue, tftypes.UnknownValue)
		}
	}
	return tftypes.NewValue(after.Type(), planned)
}

// withPlannedConditions fills in the planned conditions from an Update's result.
func withPlannedConditions(planned, result tftypes.Value) tftypes.Value {
	conditions := elementsOf(planned)
	for i, condition := range conditions {
		if condition.IsFullyKnown() {
			continue
		}
		var found bool
		if conditions[i], found = conditionLike(condition, result); !found {
			// The plan has fixed the list, so only the next refresh can drop it.
			conditions[i] = withDetails(condition, "Unknown", "")
		}
	}
	return tftypes.NewValue(planned.Type(), conditions)
}

// conditionLike finds the condition of the same type in a list.
func conditionLike(condition, list tftypes.Value) (tftypes.Value, bool) {
	for _, other := range elementsOf(list) {
		if tfvalue.Attributes(other)[conditionType].Equal(tfvalue.Attributes(condition)[conditionType]) {
			return other, true
		}
	}
	return tftypes.NewValue(condition.Type(), nil), false
}

// withDetails keeps only the condition's type, by which configurations look it up. T is a string or the unknown value.
func withDetails[T any](condition tftypes.Value, status, explanation T) tftypes.Value {
	attributes := maps.Clone(tfvalue.Attributes(condition))
	attributes["status"] = tftypes.NewValue(tftypes.String, status)
	attributes["reason"], attributes["message"] = tftypes.NewValue(tftypes.String, explanation), tftypes.NewValue(tftypes.String, explanation)
	return tftypes.NewValue(condition.Type(), attributes)
}

// elementsOf is a copy of a list's elements, and empty for any other value.
func elementsOf(list tftypes.Value) []tftypes.Value {
	var elements []tftypes.Value
	if list.Type() == nil || !list.Type().Is(tftypes.List{}) || list.As(&elements) != nil {
		return nil
	}
	return slices.Clone(elements)
}
