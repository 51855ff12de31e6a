package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
)

func newManagerResource() resource.Resource {
	return &entryResource[managerModel]{resourceBase{&backend{}, "manager"}, registry.Manager, schema.Schema{
		MarkdownDescription: "Says that the provider's `manager` is present. Only a manager that is present takes hosts over with " +
			"`take_over_from`, and those hosts should depend on this resource. Destroying it lets their former manager take " +
			"them back at its next apply. It touches no machine.",
		Attributes: attributes{
			"id":     computedString("The provider's `manager`. A change of that replaces the resource."),
			"exists": existsAttribute(),
		},
	}}
}

type managerModel struct {
	entryStatusModel
	ID *string `tfsdk:"id"`
}

func (managerModel) entry(_ *configReader, s settings) registry.Entry {
	return registry.Entry{ID: s.manager}
}

func (managerModel) refreshed(found registry.Entry) managerModel { return managerModel{ID: &found.ID} }
