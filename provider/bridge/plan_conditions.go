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

// plannedConditions plans the conditions that the node has after the forecast. A condition that the forecast leaves
// alone keeps its value from state. Of any other, only the type is known.
func plannedConditions(prior, before, after tftypes.Value) tftypes.Value {
	planned := elementsOf(after)
	for i, condition := range planned {
		kept, isKept := conditionLike(condition, prior)
		was, _ := conditionLike(condition, before)
		changes := !tfvalue.Equal(condition, kept) && !tfvalue.Equal(condition, was)
		if planned[i] = kept; !isKept || changes {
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
			// The expected condition did not come. Terraform rejects a list of another length than planned, so the
			// condition stays until the next refresh.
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

// withDetails replaces a condition's status, reason and message. The type stays, because configurations look a
// condition up by its type. T is a string or the unknown value.
func withDetails[T any](condition tftypes.Value, status, explanation T) tftypes.Value {
	attributes := maps.Clone(tfvalue.Attributes(condition))
	attributes["status"] = tftypes.NewValue(tftypes.String, status)
	attributes["reason"], attributes["message"] = tftypes.NewValue(tftypes.String, explanation), tftypes.NewValue(tftypes.String, explanation)
	return tftypes.NewValue(condition.Type(), attributes)
}

// elementsOf returns a copy of a list's elements, or nil if the value is not a known list.
func elementsOf(list tftypes.Value) []tftypes.Value {
	var elements []tftypes.Value
	if list.Type() == nil || !list.Type().Is(tftypes.List{}) || list.As(&elements) != nil {
		return nil
	}
	return slices.Clone(elements)
}
