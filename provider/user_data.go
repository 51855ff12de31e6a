package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// userData reads a claim's user_data_wo.
func (r *configReader) userData(text *string) string {
	unpacked, _ := spec.UnpackUserData(parse(r, path.Root("user_data_wo"), text, atMost(maxUserDataBytes)), maxUserDataBytes)
	return unpacked
}

// warnOfUserData does not refuse, since an image of the user's own may unpack it.
func (r *configReader) warnOfUserData(text *string) {
	if _, err := spec.UnpackUserData(value(text), maxUserDataBytes); err != nil {
		r.diags.AddAttributeWarning(path.Root("user_data_wo"), "The user data reaches the machine as base64",
			spec.Capitalise(err.Error())+". So it is passed on as it is, and cloud-init, Ignition and Talos will not read it. Give the text itself.")
	}
}
