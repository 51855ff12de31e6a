package spec

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

const byPathFolder = "/dev/disk/by-path"

// Hints choose the disk to install on. With none, Ironic's agent picks the smallest disk of at least 4 GiB.
type Hints struct {
	DeviceName         string `json:"device_name,omitempty"`
	HCTL               string `json:"hctl,omitempty"`
	Model              string `json:"model,omitempty"`
	Vendor             string `json:"vendor,omitempty"`
	SerialNumber       string `json:"serial_number,omitempty"`
	WWN                string `json:"wwn,omitempty"`
	WWNWithExtension   string `json:"wwn_with_extension,omitempty"`
	WWNVendorExtension string `json:"wwn_vendor_extension,omitempty"`
	MinSizeGigabytes   int64  `json:"min_size_gigabytes,omitempty"`
	Rotational         *bool  `json:"rotational,omitempty"`
}

// ParseDeviceName accepts the two forms of device name that Ironic's agent can match.
func ParseDeviceName(text string) (string, error) {
	name := strings.TrimSpace(text)
	if folder, file := path.Split(name); file == "" || folder != "/dev/" && folder != byPathFolder+"/" {
		return "", fmt.Errorf("%q must be directly under /dev/ or %s/; for other links use serial_number or wwn",
			text, byPathFolder)
	}
	return name, nil
}

// textHint pairs a hint with the matching fact of a disk.
type textHint struct {
	key, wanted, found string
	substring          bool
}

func (h Hints) against(d Disk) []textHint {
	device := textHint{key: "name", wanted: h.DeviceName, found: d.Name}
	if strings.HasPrefix(h.DeviceName, byPathFolder) {
		device = textHint{key: "by_path", wanted: h.DeviceName, found: d.ByPath}
	}
	return slices.DeleteFunc([]textHint{
		device,
		{key: "hctl", wanted: h.HCTL, found: d.HCTL},
		{key: "model", wanted: h.Model, found: d.Model, substring: true},
		{key: "vendor", wanted: h.Vendor, found: d.Vendor, substring: true},
		{key: "serial", wanted: h.SerialNumber, found: d.SerialNumber},
		{key: "wwn", wanted: h.WWN, found: d.WWN},
		{key: "wwn_with_extension", wanted: h.WWNWithExtension, found: d.WWNWithExtension},
		{key: "wwn_vendor_extension", wanted: h.WWNVendorExtension, found: d.WWNVendorExtension},
	}, func(hint textHint) bool { return hint.wanted == "" })
}

// RootDevice spells the hints as Ironic's root_device.
func (h Hints) RootDevice() Settings {
	device := Settings{}
	for _, hint := range h.against(Disk{}) {
		operator := "s== "
		if hint.substring {
			operator = "<in> "
		}
		device[hint.key] = operator + hint.wanted
	}
	if h.MinSizeGigabytes > 0 {
		device["size"] = fmt.Sprintf(">= %d", h.MinSizeGigabytes)
	}
	if h.Rotational != nil {
		device["rotational"] = strconv.FormatBool(*h.Rotational)
	}
	return device
}

// Matches compares the hints with a disk as the agent listed it.
func (h Hints) Matches(d Disk) bool {
	if d.SizeBytes > 0 && d.Gigabytes() < h.MinSizeGigabytes || h.Rotational != nil && d.Rotational != nil && *h.Rotational != *d.Rotational {
		return false
	}
	return !slices.ContainsFunc(h.against(d), func(hint textHint) bool {
		if hint.substring {
			return !containsFold(hint.found, hint.wanted)
		}
		return !strings.EqualFold(hint.found, hint.wanted)
	})
}

// CouldMatch also allows for udev's forms of a serial number and a WWN, which the agent matches and does not list:
// the serial number behind the model's name, the WWN as a serial number, and the WWN without its extension.
func (h Hints) CouldMatch(d Disk) bool {
	wwn := strings.TrimPrefix(d.WWN, "0x")
	if containsFold(h.SerialNumber, d.SerialNumber) || containsFold(h.SerialNumber, wwn) {
		h.SerialNumber = ""
	}
	if containsFold(d.WWN, h.WWN) || containsFold(h.WWN, wwn) {
		h.WWN = ""
	}
	return h.Matches(d)
}

func containsFold(text, part string) bool {
	return part != "" && strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// Fit is false only when all of the host's disks are known, and none of them can match.
func (h Hints) Fit(disks []Disk) bool {
	// An empty drive bay is listed with no size.
	disks = slices.DeleteFunc(slices.Clone(disks), func(d Disk) bool { return d.SizeBytes == 0 })
	// A BMC lists drives by size only, and a RAID volume can be as large as all of them together.
	var drives Disk
	for _, d := range disks {
		if !d.SeenByAgent() {
			drives.SizeBytes += d.SizeBytes
		} else if h.CouldMatch(d) {
			return true
		}
	}
	return len(disks) == 0 || drives.SizeBytes > 0 && drives.Gigabytes() >= h.MinSizeGigabytes
}

// HintsOf is the inverse of RootDevice. It is false for hints that another tool has spelled in its own way.
func HintsOf(rootDevice Settings) (Hints, bool) {
	text := func(key string) string { _, value, _ := strings.Cut(rootDevice[key], " "); return value }
	hints := Hints{
		DeviceName: cmp.Or(text("name"), text("by_path")), HCTL: text("hctl"), Model: text("model"), Vendor: text("vendor"),
		SerialNumber: text("serial"), WWN: text("wwn"), WWNWithExtension: text("wwn_with_extension"), WWNVendorExtension: text("wwn_vendor_extension"),
	}
	hints.MinSizeGigabytes, _ = strconv.ParseInt(text("size"), 10, 64) // absent means any size
	if rotational, err := strconv.ParseBool(rootDevice["rotational"]); err == nil {
		hints.Rotational = &rotational
	}
	return hints, maps.Equal(hints.RootDevice(), rootDevice)
}

// ByPosition reports whether the hints go by a name or a SCSI address, which can be another disk's at the next boot.
func (h Hints) ByPosition() bool {
	return h.HCTL != "" || h.DeviceName != "" && !strings.HasPrefix(h.DeviceName, byPathFolder)
}
