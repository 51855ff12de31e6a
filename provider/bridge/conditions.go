package bridge

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// ConditionModel is one entry of the attribute conditions.
type ConditionModel struct {
	Type    string `tfsdk:"type"`
	Status  string `tfsdk:"status"`
	Reason  string `tfsdk:"reason"`
	Message string `tfsdk:"message"`
}

// NewConditionModels converts the core's conditions.
func NewConditionModels(conditions []node.Condition) []ConditionModel {
	var models []ConditionModel
	for _, condition := range conditions {
		models = append(models, ConditionModel(condition))
	}
	return models
}

// ConditionsAttribute describes a list of conditions. kinds names the conditions that the list can have, in their
// order.
func ConditionsAttribute(kinds string) schema.ListNestedAttribute {
	return ComputedObjects("Conditions, as in Kubernetes, in this order: "+kinds+".", Attributes{
		"type":    ComputedString("Name of the condition."),
		"status":  ComputedString("`True`, `False` or `Unknown`."),
		"reason":  ComputedString("The cause, in one word."),
		"message": ComputedString("The cause, and what to do about it."),
	})
}
