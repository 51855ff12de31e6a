package dataimage

import (
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type Model struct {
	ID        *string        `tfsdk:"id"`
	Host      *string        `tfsdk:"host"`
	URL       *string        `tfsdk:"url"`
	Reboot    *bool          `tfsdk:"reboot"`
	InstallID *string        `tfsdk:"install_id"`
	UID       *string        `tfsdk:"uid"`
	HostUUID  *string        `tfsdk:"host_uuid"`
	Attached  *bool          `tfsdk:"attached"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
}

func (m Model) Spec(reader *bridge.Reader, s bridge.Settings) dataimage.Spec {
	parseURL := func(text string) (string, error) { return spec.ParseURL(text, "http", "https") }
	return dataimage.Spec{
		Host: reader.HostID(m.Host, s), Manager: s.Manager, AdoptExisting: s.AdoptExisting,
		URL: reader.URL(path.Root("url"), m.URL, parseURL), InstallID: reader.ShortText(path.Root("install_id"), m.InstallID), Reboot: bridge.Value(m.Reboot),
	}
}

// saved is the data image that this state and private state describe.
func (m Model) saved(s bridge.Settings, private bridge.PrivateState) app.DataImage {
	return app.DataImage{Spec: m.Spec(bridge.StateReader(), s), UID: bridge.Value(m.UID), HostUUID: bridge.Value(m.HostUUID), Attached: bridge.Value(m.Attached), Memory: private.Memory}
}
