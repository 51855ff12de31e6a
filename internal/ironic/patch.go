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

// structuredProperties are those on which the agent fails if they are sent as text.
var structuredProperties = []string{spec.RootDeviceProperty, spec.SkipDisksProperty}

// edit changes single entries of a field, so that other people's entries stay.
func (p *patch) edit(field string, edits spec.Edits) {
	for _, key := range slices.Sorted(maps.Keys(edits.Set)) {
		// Some drivers take any text that is not empty as true.
		if value := edits.Set[key]; field == "/properties/" && slices.Contains(structuredProperties, key) && json.Valid([]byte(value)) {
			p.set(field+key, json.RawMessage(value))
		} else if (value == "true" || value == "false") && !strings.HasSuffix(key, "_username") {
			p.set(field+key, value == "true")
		} else {
			p.set(field+key, value)
		}
	}
	for _, key := range edits.Remove {
		p.remove(field + key)
	}
}

func nodePatch(node *node.Node, u step.UpdateNode) (patch, error) {
	var p patch
	p.guardByHolder(node, u)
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
		record := *u.Host
		record.Serial = max(record.Serial, node.HostRecord().Serial) + 1
		stored, err := fitted(record)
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
	p.releaseRevision(node, u)
	p.eraseSetup(node, u)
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
		record := *u.Claim
		record.Serial++
		p.instanceRecord(n, claimKey, n.Revisions.Claim, encodeOpaque(record.ID.String(), record))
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
	if u.Past != "" {
		p.set("/instance_info/"+pastKey, encodeOpaque("whoever holds the host", u.Past))
	}
	if u.InstallFailure != "" {
		p.set("/instance_info/"+failureKey, encodeOpaque("the last claim", u.InstallFailure))
	}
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
