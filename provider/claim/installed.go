package claim

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// installedModel is the attribute installed.
type installedModel struct {
	URL             *string `tfsdk:"url"`
	Digest          *string `tfsdk:"digest"`
	Time            *string `tfsdk:"time"`
	UserDataVersion *string `tfsdk:"user_data_wo_version"`
}

func installedAttribute() schema.Attribute {
	return bridge.ComputedObject("The system that is on the host, also if somebody else has replaced the claim's. It is null if "+
		"nothing is installed, or an install has begun to write and has not succeeded. So is each part that is not known.", bridge.Attributes{
		"url": bridge.ComputedString("Where the image came from, without its login or signature. Null for `url_wo`."),
		"digest": bridge.ComputedString("The image's digest. With a checksum list, it is the one that the list had at the install. Giving it " +
			"as `image.checksum` reinstalls nothing."),
		"time":                 bridge.ComputedString("When the claim's install ended, by Ironic's clock, in RFC 3339."),
		"user_data_wo_version": bridge.ComputedString("The claim's `user_data_wo_version` at that install."),
	})
}

func newInstalledModel(system *node.System) *installedModel {
	if system == nil {
		return nil
	}
	return &installedModel{
		URL: bridge.OrNull(system.URL), Digest: bridge.OrNull(system.Digest), Time: bridge.OrNull(system.At.Seconds()),
		UserDataVersion: bridge.OrNull(system.UserDataVersion),
	}
}
