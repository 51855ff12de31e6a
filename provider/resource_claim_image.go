package provider

import (
	"net/url"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// warnOfImageFormat does not refuse, since a site's settings or its web server may make such an image work.
func warnOfImageFormat(workload spec.Workload, diags *diag.Diagnostics) {
	at := path.Root("image")
	if format := workload.Format; format == "vdi" || format == "vmdk" {
		diags.AddAttributeWarning(at.AtName("format"), "Ironic refuses "+string(format)+" images by default",
			"Unless its permitted_image_formats has that format, the install fails, and only after the host has been erased or "+
				"powered off. Ironic's API does not tell. Ask its operator, or convert the image to qcow2 or raw.")
	}
	// A custom deploy step may unpack the image itself, and the end of an OCI URL is no file name.
	if suffix := compressionSuffix(workload.URL); suffix != "" && workload.CustomMethod == "" && !workload.OCI() {
		diags.AddAttributeWarning(at.AtName("url"), "Ironic does not unpack "+suffix+" images",
			"It uses the file as it is, so the install can succeed and leave a machine that does not boot. "+
				"Unpack the image, and give the URL and checksum of the result.")
	}
}

// compressionSuffix is empty unless the URL's file name ends as that of a compressed file.
func compressionSuffix(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	for _, suffix := range []string{".xz", ".gz", ".bz2"} {
		if strings.HasSuffix(strings.ToLower(parsed.Path), suffix) {
			return suffix
		}
	}
	return ""
}
