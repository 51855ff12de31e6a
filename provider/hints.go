package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

type hintsModel struct {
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

func hintsAttribute(description string) schema.SingleNestedAttribute {
	return optionalObject(description+" All that are given must match. A change erases nothing: it applies to the next "+
		"install on a cleaned host, and a rebuild always rewrites the disk of the install before it.", hintAttributes())
}

func hintAttributes() attributes {
	return attributes{
		"device_name":          optionalString("A name directly under `/dev/` or `/dev/disk/by-path/`. Names such as `/dev/sda` can change between boots."),
		"hctl":                 optionalString("SCSI address, such as `0:0:0:0`."),
		"model":                optionalString("Part of the model's name."),
		"vendor":               optionalString("Part of the vendor's name."),
		"serial_number":        optionalString("The whole serial number."),
		"wwn":                  optionalString("World wide name."),
		"wwn_with_extension":   optionalString("World wide name with the vendor's extension."),
		"wwn_vendor_extension": optionalString("The vendor's extension alone."),
		"min_size_gigabytes":   optionalNumber("Least size, in GiB."),
		"rotational":           optionalBool("`true` for a spinning disk, `false` for solid state."),
	}
}

func (m *hintsModel) hints(reader *configReader) spec.Hints {
	return m.hintsAt(reader, path.Root("root_device_hints"))
}

func (m *hintsModel) hintsAt(reader *configReader, at path.Path) spec.Hints {
	if m == nil {
		return spec.Hints{}
	}
	text := func(name string, hint *string) string {
		trimmed := strings.TrimSpace(reader.shortText(at.AtName(name), hint))
		if hint != nil && strings.TrimSpace(*hint) == "" {
			reader.reject(at.AtName(name), "an empty hint would match any disk; leave it out if that is meant")
		}
		return trimmed
	}
	return spec.Hints{
		DeviceName: parse(reader, at.AtName("device_name"), m.DeviceName, spec.ParseDeviceName),
		HCTL:       text("hctl", m.HCTL), Model: text("model", m.Model), Vendor: text("vendor", m.Vendor),
		SerialNumber: text("serial_number", m.SerialNumber), WWN: text("wwn", m.WWN),
		WWNWithExtension:   text("wwn_with_extension", m.WWNWithExtension),
		WWNVendorExtension: text("wwn_vendor_extension", m.WWNVendorExtension),
		MinSizeGigabytes:   reader.notNegative(at.AtName("min_size_gigabytes"), m.MinSizeGigabytes), Rotational: m.Rotational,
	}
}

func newHintsModel(h spec.Hints) *hintsModel {
	if h == (spec.Hints{}) {
		return nil
	}
	return &hintsModel{
		DeviceName: orNull(h.DeviceName), HCTL: orNull(h.HCTL), Model: orNull(h.Model), Vendor: orNull(h.Vendor),
		SerialNumber: orNull(h.SerialNumber), WWN: orNull(h.WWN), WWNWithExtension: orNull(h.WWNWithExtension),
		WWNVendorExtension: orNull(h.WWNVendorExtension), MinSizeGigabytes: orNull(h.MinSizeGigabytes), Rotational: h.Rotational,
	}
}
