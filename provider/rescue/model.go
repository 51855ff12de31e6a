package rescue

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// maxPasswordBytes is the longest password that Ironic can hash.
const maxPasswordBytes = 511

// Model is the configuration, plan or state of a rescue.
type Model struct {
	bridge.AttachmentModel
	ISOURL          *string `tfsdk:"iso_url"`
	Password        *string `tfsdk:"password_wo"`
	PasswordVersion *string `tfsdk:"password_wo_version"`
	RebootMode      *string `tfsdk:"reboot_mode"`
	Active          *bool   `tfsdk:"active"`
}

// Spec is what the configuration asks for.
func (m *Model) Spec(reader *bridge.Reader, s bridge.Settings) rescue.Spec {
	parseURL := func(text string) (string, error) { return spec.ParseURL(text, "http", "https") }
	want := rescue.Spec{
		Host: reader.HostID(m.Host, s), Manager: s.Manager, AdoptExisting: s.AdoptExisting, Kind: node.RescueByRamdisk,
		ISOURL:          reader.URL(path.Root("iso_url"), m.ISOURL, parseURL),
		Password:        bridge.Parse(reader, path.Root("password_wo"), m.Password, parsePassword),
		PasswordVersion: reader.ShortText(path.Root("password_wo_version"), m.PasswordVersion),
		Mode:            cmp.Or(bridge.Parse(reader, path.Root("reboot_mode"), m.RebootMode, bridge.ParseRebootMode), spec.Soft),
	}
	if m.ISOURL != nil || reader.Unknown("iso_url") && m.Password == nil {
		want.Kind = node.RescueByISO
	}
	switch {
	case m.ISOURL != nil && m.Password != nil:
		reader.Reject(path.Root("password_wo"), "set only one of iso_url and password_wo: an ISO brings its own logins")
	case m.ISOURL != nil && m.PasswordVersion != nil:
		reader.Reject(path.Root("password_wo_version"), "this goes with password_wo, and means nothing for an ISO")
	case m.ISOURL == nil && m.Password == nil && !reader.Unknown("iso_url", "password_wo"):
		reader.Reject(path.Root("iso_url"), "set iso_url to boot an ISO, or password_wo to boot Ironic's rescue ramdisk")
	}
	return want
}

// parsePassword drops the line break that file() leaves at the end, and refuses a password that nobody could type at a
// login prompt.
func parsePassword(text string) (string, error) {
	password := strings.TrimRight(text, "\r\n")
	switch {
	case strings.TrimSpace(password) == "":
		return "", errors.New("the password is empty, which Ironic refuses")
	case strings.ContainsAny(password, "\r\n\x00"):
		return "", errors.New("the password has a line break or a null byte in it, so nobody could type it")
	}
	return bridge.AtMost(maxPasswordBytes)(password)
}

// Describe sets the arguments from an imported spec.
func (m *Model) Describe(imported rescue.Spec) {
	m.ISOURL, m.PasswordVersion = bridge.OrNull(imported.ISOURL), bridge.OrNull(imported.PasswordVersion)
	m.RebootMode = new(string(imported.Mode))
}

// InEffect is the value of active.
func (m *Model) InEffect() bool { return bridge.Value(m.Active) }

// SetInEffect sets active.
func (m *Model) SetInEffect(active bool) { m.Active = &active }
