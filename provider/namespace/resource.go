package namespace

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// NewResource returns the resource baremetal_namespace.
func NewResource() resource.Resource {
	identity := bridge.Identity{Parts: []string{"name"}}
	return identity.Wrap(bridge.NewEntryResource[Model]("namespace", registry.Namespace, resourceSchema()))
}
