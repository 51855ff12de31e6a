package manager

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func resourceSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Says that the provider's `manager` is present. Only a manager that is present takes hosts over with " +
			"`take_over_from`, and those hosts should depend on this resource. Destroying it lets their former manager take " +
			"them back at its next apply. It touches no machine.",
		Attributes: bridge.Attributes{
			"id":     bridge.ComputedString("The provider's `manager`. A change of that replaces the resource."),
			"exists": bridge.ExistsAttribute(),
		},
	}
}
