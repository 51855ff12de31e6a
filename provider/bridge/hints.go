package bridge

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// HintsModel has the hints that name a disk.
type HintsModel struct {
	DeviceName         *string `tfsdk:"device_name"`
	HCTL               *string `tfsdk:"hctl"`
	Model              *string `tfsdk:"model"`
	Vendor             *string `tfsdk:"vendor"`
	SerialNumber       *string `tfsdk:"serial_number"`
	WWN                *string `tfsdk:"wwn"`
	WWNWithExtension   *string `tfsdk:"wwn_with_extension"`
	WWNVendorExtension *string `tfsdk:"wwn_vendor_extension"`
	MinSizeGigabytes   *int64  `tfsdk:"min_size_gigabytes"`
	Rotational         *bool   `tfsdk:"rotational"`
}

// HintsAttribute describes root_device_hints. description says whose hints they are, and what the default is.
func HintsAttribute(description string) schema.SingleNestedAttribute {
	return OptionalObject(description+" All that are given must match. A change erases nothing. It applies to the next first install "+
		"or clean reinstall, because a rebuild always writes the disk that the system is on.", HintAttributes())
}

// HintAttributes describes the attributes of HintsModel.
func HintAttributes() Attributes {
	return Attributes{
		"device_name":          OptionalString("A name directly under `/dev/` or `/dev/disk/by-path/`. Names such as `/dev/sda` can change between boots."),
		"hctl":                 OptionalString("SCSI address, such as `0:0:0:0`."),
		"model":                OptionalString("Part of the model's name."),
		"vendor":               OptionalString("Part of the vendor's name."),
		"serial_number":        OptionalString("The whole serial number."),
		"wwn":                  OptionalString("World wide name."),
		"wwn_with_extension":   OptionalString("World wide name with the vendor's extension."),
		"wwn_vendor_extension": OptionalString("The vendor's extension alone."),
		"min_size_gigabytes":   OptionalNumber("Least size, in GiB."),
		"rotational":           OptionalBool("`true` for a spinning disk, `false` for solid state."),
	}
}

// Hints reads root_device_hints.
func (m *HintsModel) Hints(reader *Reader) spec.Hints {
	return m.HintsAt(reader, path.Root("root_device_hints"))
}

// HintsAt reads the hints at a path. A nil model gives no hints.
func (m *HintsModel) HintsAt(reader *Reader, at path.Path) spec.Hints {
	if m == nil {
		return spec.Hints{}
	}
	text := func(name string, hint *string) string {
		trimmed := strings.TrimSpace(reader.ShortText(at.AtName(name), hint))
		if hint != nil && strings.TrimSpace(*hint) == "" {
			reader.Reject(at.AtName(name), "an empty hint would match any disk; leave it out if that is meant")
		}
		return trimmed
	}
	return spec.Hints{
		DeviceName: Parse(reader, at.AtName("device_name"), m.DeviceName, spec.ParseDeviceName),
		HCTL:       text("hctl", m.HCTL), Model: text("model", m.Model), Vendor: text("vendor", m.Vendor),
		SerialNumber: text("serial_number", m.SerialNumber), WWN: text("wwn", m.WWN),
		WWNWithExtension:   text("wwn_with_extension", m.WWNWithExtension),
		WWNVendorExtension: text("wwn_vendor_extension", m.WWNVendorExtension),
		MinSizeGigabytes:   reader.NotNegative(at.AtName("min_size_gigabytes"), m.MinSizeGigabytes), Rotational: m.Rotational,
	}
}

// NewHintsModel converts the core's hints, and returns nil if there are none.
func NewHintsModel(h spec.Hints) *HintsModel {
	if h == (spec.Hints{}) {
		return nil
	}
	return &HintsModel{
		DeviceName: OrNull(h.DeviceName), HCTL: OrNull(h.HCTL), Model: OrNull(h.Model), Vendor: OrNull(h.Vendor),
		SerialNumber: OrNull(h.SerialNumber), WWN: OrNull(h.WWN), WWNWithExtension: OrNull(h.WWNWithExtension),
		WWNVendorExtension: OrNull(h.WWNVendorExtension), MinSizeGigabytes: OrNull(h.MinSizeGigabytes), Rotational: h.Rotational,
	}
}
