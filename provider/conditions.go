package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

type conditionModel struct {
	Type    string `tfsdk:"type"`
	Status  string `tfsdk:"status"`
	Reason  string `tfsdk:"reason"`
	Message string `tfsdk:"message"`
}

func newConditionModels(conditions []node.Condition) []conditionModel {
	var models []conditionModel
	for _, condition := range conditions {
		models = append(models, conditionModel(condition))
	}
	return models
}

func conditionsAttribute(kinds string) schema.ListNestedAttribute {
	return computedObjects("Conditions, as in Kubernetes, in this order: "+kinds+".", attributes{
		"type":    computedString("Name of the condition."),
		"status":  computedString("`True` or `False`. Until the next refresh, `Unknown` for one that the plan expected and that did not come."),
		"reason":  computedString("The cause, in one word."),
		"message": computedString("The cause, and what to do about it."),
	})
}
