package ironic

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// deploymentKeys are the entries of instance_info that describe an install: ours, and those that Ironic adds to them.
var deploymentKeys = strings.Fields(`image_source image_url image_checksum image_os_hash_algo image_os_hash_value
	image_disk_format image_type image_pull_secret image_request_authorization_secret oci_image_manifest_url boot_iso
	kernel ramdisk deploy_interface root_device capabilities configdrive`)

// detectsAlgorithmVersion is that of Ironic 23. The agents of earlier releases take a checksum list for one of MD5
// digests, unless they are told the algorithm.
const detectsAlgorithmVersion Version = 87

// unknownContent stands for the content of an image whose digest is not known. The hosts of one apply then share
// Ironic's copy of the image, and the next apply gets a new one.
var unknownContent = rand.Text()

// pinImage is the deployment as Ironic gets it: with the digest in place of a checksum list, and with a tagged URL.
//
// Ironic and its agent misread lists in several ways: with an algorithm beside one, with a "+" in a file's name, with
// digests in upper case, and after a redirect or the conductor's cache has changed the name. A digest has none of these.
func (c *Client) pinImage(ctx context.Context, d spec.Deployment, version Version) spec.Deployment {
	// An OCI image is cached by its digest. The URL of a live ISO may go to a BMC, and that of a custom deploy to its step.
	if d.URL == "" || d.OCI() || d.Workload.DeployInterface() != "" {
		return d
	}
	digest := c.images.CurrentDigest(ctx, d.Workload)
	if digest != "" {
		d.Checksum = digest
	} else if version >= detectsAlgorithmVersion {
		d.ChecksumType = spec.AutoChecksum // beside an algorithm, the conductor takes the list's URL for a digest
	}
	d.URL = spec.TagImageURL(d.URL, cmp.Or(digest, unknownContent))
	return d
}

// withPinnedDigest notes in the install that the record announces which digest pinImage has taken from a checksum list.
// instance_info cannot tell that later, because Ironic replaces the digest of an image that it converts.
func withPinnedDigest(record *node.ClaimRecord, pinned spec.Deployment) *node.ClaimRecord {
	if record == nil || record.Pending == nil || spec.Same(record.Pending, record.Installed) {
		return record // an undo writes no image
	}
	noted, install := *record, *record.Pending
	install.Result.Image.Digest, noted.Pending = pinned.Digest(), &install
	return &noted
}

// deployment writes the entries of instance_info that describe an install, in place of those of the last one.
func (p *patch) deployment(n *node.Node, u step.UpdateNode) {
	const field = "/instance_info/"
	for _, key := range n.InstanceKeys {
		if (u.Deployment != nil || u.ClearInstance) && slices.Contains(deploymentKeys, key) || u.Deployment != nil && key == failureKey {
			p.remove(field + key)
		}
	}
	p.text(field+"deploy_interface", u.DeployInterface)
	if d := u.Deployment; d != nil {
		p.edit(field, spec.Edits{Set: imageSettings(n, *d)})
		if d.PullSecret != "" {
			p.set(field+"image_pull_secret", d.PullSecret)
		}
		if len(d.RootDevice) > 0 {
			p.set(field+"root_device", d.RootDevice)
		}
		if d.SecureBoot {
			p.set(field+"capabilities", spec.Settings{"secure_boot": "true"})
		}
	}
}

func imageSettings(node *node.Node, d spec.Deployment) spec.Settings {
	settings := spec.Settings{}
	// The deploy interface goes into instance_info, where it lasts only as long as the install. The node's own
	// deploy_interface is left to the host resource.
	if override := d.DeployInterface(); override != "" {
		settings["deploy_interface"] = override
	} else if own := node.Interfaces["deploy"]; (own == "ramdisk" || own == "custom-agent") &&
		!slices.Contains(node.HostRecord().Owned.Interfaces, "deploy") {
		settings["deploy_interface"] = "direct" // another tool left the node set up for its last install
	}

	switch {
	case d.DeployInterface() == "ramdisk":
		settings["boot_iso"] = d.URL
		return settings
	case d.URL == "":
		return settings
	}
	settings["image_source"] = d.URL
	if d.Format != "" {
		settings["image_disk_format"] = string(d.Format)
	}
	switch algorithm := d.Algorithm(); {
	case d.Checksum == "":
	case algorithm == "" || algorithm == "md5":
		settings["image_checksum"] = d.Checksum
	default:
		settings["image_os_hash_algo"], settings["image_os_hash_value"] = string(algorithm), d.Checksum
	}
	return settings
}
