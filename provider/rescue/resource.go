package rescue

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// NewResource returns the resource baremetal_rescue.
func NewResource() resource.Resource {
	return bridge.NewAttachmentResource[Model](bridge.Attachment[rescue.Spec]{
		Name:           "rescue",
		Kind:           app.Rescues,
		Schema:         resourceSchema,
		InEffectName:   "active",
		DecidingNames:  []string{"iso_url", "password_wo_version"},
		MovingNames:    []string{"uid"},
		ReplacingNames: []string{"host", "iso_url"},
		WarnOfApply:    warnOfApply,
		WarnOfDestroy:  warnOfDestroy,
	})
}
