package policy

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// NewResource returns the resource baremetal_host_deploy_policy.
func NewResource() resource.Resource {
	identity := bridge.Identity{Parts: []string{"namespace", "name"}}
	return identity.Wrap(bridge.NewEntryResource[Model]("host_deploy_policy", registry.Policy, resourceSchema()))
}
