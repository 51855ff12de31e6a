package ironic

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// operation is one entry of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

type patch []operation

func (p *patch) set(path string, value any) { *p = append(*p, operation{"add", path, value}) }

func (p *patch) remove(path string) { *p = append(*p, operation{Op: "remove", Path: path}) }

// text sets a field, or resets it to its default for an empty value.
func (p *patch) text(path string, value *string) {
	switch {
	case value == nil:
	case *value == "":
		p.remove(path)
	default:
		p.set(path, *value)
	}
}

func (p *patch) flag(path string, value *bool) {
	if value != nil {
		p.set(path, *value)
	}
}

// edit changes single entries of a field, so that other people's entries stay.
func (p *patch) edit(field string, edits spec.Edits) {
	for _, key := range slices.Sorted(maps.Keys(edits.Set)) {
		// Some drivers take any text that is not empty as true.
		if value := edits.Set[key]; (value == "true" || value == "false") && !strings.HasSuffix(key, "_username") {
			p.set(field+key, value == "true")
		} else {
			p.set(field+key, value)
		}
	}
	for _, key := range edits.Remove {
		p.remove(field + key)
	}
}

// deploymentKeys are the entries of instance_info that describe an install: ours, and those that Ironic adds to them.
var deploymentKeys = strings.Fields(`image_source image_url image_checksum image_os_hash_algo image_os_hash_value
	image_disk_format image_type image_pull_secret image_request_authorization_secret oci_image_manifest_url boot_iso
	kernel ramdisk deploy_interface root_device capabilities configdrive`)

func nodePatch(node *node.Node, u step.UpdateNode) (patch, error) {
	var p patch
	p.text("/name", u.Name)
	p.text("/description", u.Description)
	p.text("/driver", u.Driver)
	p.text("/resource_class", u.ResourceClass)
	p.text("/lessee", u.Lessee)
	p.text("/instance_uuid", u.InstanceUUID)
	p.flag("/automated_clean", u.AutomatedClean)
	p.flag("/disable_power_off", u.DisablePowerOff)
	p.flag("/protected", u.Protected)
	if u.ConductorGroup != nil {
		p.set("/conductor_group", *u.ConductorGroup)
	}
	if u.NetworkData != nil {
		p.set("/network_data", json.RawMessage(orEmptyObject(*u.NetworkData)))
	}
	if u.RetiredReason != nil {
		p.set("/retired", *u.RetiredReason != "") // Ironic drops the reason with the flag
		if *u.RetiredReason != "" {
			p.set("/retired_reason", *u.RetiredReason)
		}
	}

	for _, kind := range slices.Sorted(maps.Keys(u.Interfaces.Set)) {
		p.set("/"+kind+"_interface", u.Interfaces.Set[kind])
	}
	for _, kind := range u.Interfaces.Remove {
		p.remove("/" + kind + "_interface")
	}
	p.edit("/properties/", u.Properties)
	p.edit("/driver_info/", u.DriverInfo)
	for _, key := range slices.Sorted(maps.Keys(u.Secrets)) {
		p.set("/driver_info/"+key, u.Secrets[key])
	}
	if u.Host != nil {
		stored, err := fitted(*u.Host)
		if err != nil {
			return nil, err
		}
		p.guard("/extra/"+extraKey, node.Revisions.Host)
		p.set("/extra/"+extraKey, stored)
	}
	if u.EmptyInstanceInfo {
		p.set("/instance_info", spec.Settings{})
	}
	p.records(node, u)
	p.deployment(node, u)
	return p, nil
}

func orEmptyObject(document string) string {
	if document == "" {
		return "{}"
	}
	return document
}

// records writes and removes those in instance_info.
func (p *patch) records(n *node.Node, u step.UpdateNode) {
	switch {
	case u.Claim != nil:
		p.instanceRecord(n, claimKey, n.Revisions.Claim, encodeOpaque(u.Claim.ID.String(), u.Claim))
	case u.ClearInstance:
		p.instanceRecord(n, claimKey, n.Revisions.Claim, nil)
	}
	switch {
	case u.DataImage != nil:
		p.instanceRecord(n, dataImageKey, n.Revisions.DataImage, encodeOpaque(u.DataImage.Manager, u.DataImage))
	case u.ClearDataImage || u.ClearInstance:
		p.instanceRecord(n, dataImageKey, n.Revisions.DataImage, nil)
	}
	switch {
	case u.Rescue != nil:
		p.instanceRecord(n, rescueKey, n.Revisions.Rescue, encodeOpaque(u.Rescue.Manager, u.Rescue))
	case u.ClearRescue || u.ClearInstance:
		p.instanceRecord(n, rescueKey, n.Revisions.Rescue, nil)
	}
	if u.InstallFailure != "" {
		p.set("/instance_info/"+failureKey, encodeOpaque("the last claim", u.InstallFailure))
	}
}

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
	// In instance_info the interface lasts only as long as the install, and the host stays the one writer of its own.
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

// document turns the patch of an empty node into the body that creates it.
func (p patch) document() map[string]any {
	body := map[string]any{}
	for _, op := range p {
		field, key, nested := strings.Cut(op.Path[1:], "/")
		switch {
		case op.Op != "add":
		case !nested:
			body[field] = op.Value
		default:
			entries, ok := body[field].(map[string]any)
			if !ok {
				entries = map[string]any{}
				body[field] = entries
			}
			entries[key] = op.Value
		}
	}
	return body
}
