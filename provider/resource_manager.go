package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

type managerResource struct{ entryResource[managerModel] }

func newManagerResource() resource.Resource {
	return &managerResource{entryResource[managerModel]{resourceBase{&backend{}, "manager"}, registry.Manager, schema.Schema{
		MarkdownDescription: "Says that the provider's `manager` is present. Only a manager that is present takes hosts over with " +
			"`take_over_from`, and those hosts should depend on this resource. Destroying it lets their former manager take " +
			"them back at its next apply. It touches no machine.",
		Attributes: attributes{"id": computedString("The provider's `manager`. A change of that replaces the resource.")},
	}}}
}

type managerModel struct {
	ID *string `tfsdk:"id"`
}

func (managerModel) entry(_ *configReader, s settings) registry.Entry {
	return registry.Entry{ID: s.manager}
}

func (managerModel) refreshed(found registry.Entry) managerModel { return managerModel{ID: &found.ID} }

func (r *managerResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	r.entryResource.ModifyPlan(ctx, req, resp)
	if req.State.Raw.IsNull() {
		r.managerArrives.Store(true)
	}
}

// withArrival is what a host will see once this plan's baremetal_manager, if it has a new one, is created.
func (b *backend) withArrival(seen step.Observed) step.Observed {
	if seen.Registry != nil && b.managerArrives.Load() {
		seen.Registry = &spec.Registry{Entries: append([]string{spec.ManagerEntry(b.manager)}, seen.Registry.Entries...)}
	}
	return seen
}
