package namespace

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func resourceSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Gives a namespace labels, for a deploy policy's `has_labels` to match. A namespace needs no " +
			"resource otherwise. Changing or destroying it touches no host and evicts no claim.",
		Attributes: bridge.Attributes{
			"id":     bridge.ComputedString("The name."),
			"exists": bridge.ExistsAttribute(),
			"name":   bridge.RequiredString("A lower-case DNS label. A change replaces the resource."),
			"labels": bridge.OptionalMap("Labels for policies to match, by Kubernetes' rules. Defaults to none. A change never evicts a claim."),
		},
	}
}
