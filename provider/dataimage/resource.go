package dataimage

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// NewResource returns the resource baremetal_data_image.
func NewResource() resource.Resource {
	return bridge.NewAttachmentResource[Model](bridge.Attachment[dataimage.Spec]{
		Name:          "data_image",
		Kind:          app.DataImages,
		Schema:        resourceSchema,
		InEffectName:  "attached",
		DecidingNames: []string{"url", "install_id", "reboot"},
		WarnOfApply:   warnOfApply,
		WarnOfDestroy: warnOfDestroy,
	})
}
