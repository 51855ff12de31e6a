package dataimage

import (
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// Model is the configuration, plan or state of a data image.
type Model struct {
	bridge.AttachmentModel
	URL       *string `tfsdk:"url"`
	Reboot    *bool   `tfsdk:"reboot"`
	InstallID *string `tfsdk:"install_id"`
	Attached  *bool   `tfsdk:"attached"`
}

// Spec is what the configuration asks for.
func (m *Model) Spec(reader *bridge.Reader, s bridge.Settings) dataimage.Spec {
	parseURL := func(text string) (string, error) { return spec.ParseURL(text, "http", "https") }
	return dataimage.Spec{
		Host: reader.HostID(m.Host, s), Manager: s.Manager, AdoptExisting: s.AdoptExisting,
		URL: reader.URL(path.Root("url"), m.URL, parseURL), InstallID: reader.ShortText(path.Root("install_id"), m.InstallID), Reboot: bridge.Value(m.Reboot),
	}
}

// Describe sets the arguments from an imported spec.
func (m *Model) Describe(imported dataimage.Spec) {
	m.URL, m.InstallID, m.Reboot = bridge.OrNull(imported.URL), bridge.OrNull(imported.InstallID), &imported.Reboot
}

// InEffect is the value of attached.
func (m *Model) InEffect() bool { return bridge.Value(m.Attached) }

// SetInEffect sets attached.
func (m *Model) SetInEffect(attached bool) { m.Attached = &attached }
